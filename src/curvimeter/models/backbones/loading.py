"""Turn what transformers raises while building a model into one line."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import transformers
from huggingface_hub.errors import StrictDataclassError

from curvimeter.errors import InputError, first_line
from curvimeter.io.hub import ModelRef
from curvimeter.text.tokenizing import check_rows, load_tokenizer

SUPPORTED = "Choose one that transformers supports without remote code."


@contextmanager
def explained(
    name: str, kind: str = "a causal language model", cure: str = SUPPORTED
) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # transformers and safetensors raise from unrelated families
        # A failed validation's first line only names the validator.
        cause = error.__cause__ if isinstance(error, StrictDataclassError) else None
        raise InputError(
            f"cannot build {name} as {kind} ({first_line(cause or error)}). {cure}"
        ) from error


def check_own_tokenizer(reference: ModelRef, model: Any) -> None:
    if file := reference.find("tokenizer.json"):
        check_rows(load_tokenizer(file), len(model.get_input_embeddings().weight), reference.name)
