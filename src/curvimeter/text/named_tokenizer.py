"""A tokenizer with what results call it, from the hub, from a folder or from memory."""

from dataclasses import dataclass
from typing import Any, Self

from tokenizers import Tokenizer

from curvimeter.errors import InputError
from curvimeter.io.hub import ModelRef
from curvimeter.io.paths import shown
from curvimeter.text.tokenizing import as_plain_text, load_tokenizer


@dataclass(frozen=True)
class NamedTokenizer:
    tokenizer: Tokenizer
    label: str
    revisions: dict[str, str]
    origin: Any = None  # what it was made from, which may also have a chat template

    @classmethod
    def of(cls, given: Any) -> Self:
        """From a `ModelRef`, a `tokenizers.Tokenizer`, or a fast tokenizer of transformers."""
        if isinstance(given, ModelRef):
            return cls(
                load_tokenizer(given.file("tokenizer.json")), given.label, given.resolved(), given
            )
        backend = getattr(given, "backend_tokenizer", given)
        if not isinstance(backend, Tokenizer):
            raise InputError(
                f"the tokenizer is a {type(given).__name__}. Give a fast tokenizer of "
                "transformers, a tokenizers.Tokenizer, a hub name or a folder."
            )
        # A copy, since reading plain text changes its truncation, padding and special tokens.
        copied = as_plain_text(Tokenizer.from_str(backend.to_str()))
        return cls(copied, shown(getattr(given, "name_or_path", "") or "your tokenizer"), {}, given)
