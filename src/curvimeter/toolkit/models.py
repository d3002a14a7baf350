"""The model that a Python function was given, and the promise to leave it as it was."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from curvimeter.errors import InputError, concerning
from curvimeter.models.backbones.borrowing import borrowed, unwrapped
from curvimeter.models.backbones.chat_template import template_of
from curvimeter.models.backbones.given import GivenModel
from curvimeter.text.sources import Source, opens_with_a_chat
from curvimeter.toolkit.arguments import is_a_path, model_reference, named_tokenizer


@contextmanager
def using_model(model: Any, tokenizer: Any, precision: str) -> Iterator[GivenModel]:
    """A name or a folder is loaded onto the CPU. A loaded model runs where and as it is."""
    named = None if tokenizer is None else named_tokenizer(tokenizer)
    with _callers_state_kept():
        if is_a_path(model):
            yield GivenModel.stored(model_reference(model), precision, torch.device("cpu"), named)
            return
        inner = unwrapped(model)
        if named is None:
            raise InputError("a loaded model needs its tokenizer. Pass that as tokenizer=.")
        if precision != "auto":
            raise InputError("a loaded model runs in the precision that it has. Leave that out.")
        with borrowed(inner):
            yield GivenModel.loaded(inner, named)


def check_models(
    models: Mapping[str, Any], tokenizers: Mapping[str, Any], precision: str, text: Source
) -> None:
    """Refuse any that is sure to fail on the text, before the first is measured."""
    has_chats = opens_with_a_chat(text)
    for name, model in models.items():
        with concerning(str(name)), using_model(model, tokenizers.get(name), precision) as given:
            if has_chats:
                template_of(given.tokenizer_origin, given.label)


@contextmanager
def _callers_state_kept() -> Iterator[None]:
    """Building a model draws from torch's generator on the CPU, and silences transformers."""
    verbosity = transformers.logging.get_verbosity()
    shows_bars = transformers.logging.is_progress_bar_enabled()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        if shows_bars:
            transformers.logging.enable_progress_bar()
