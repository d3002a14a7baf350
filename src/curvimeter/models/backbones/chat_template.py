"""A model's own chat template. It is a program, which only transformers' sandbox ever runs."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import transformers

from curvimeter.errors import InputError, first_line
from curvimeter.io.hub import ModelRef
from curvimeter.models.backbones.loading import explained
from curvimeter.text.chats import Render, Turn

_FILES = "tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja"
_TODAY = datetime(2025, 1, 1)  # some templates write the date, and results must not follow it


def template_of(origin: Any, label: str) -> Render:
    """`origin` is what the tokenizer came from: a `ModelRef`, or a loaded tokenizer."""
    tokenizer = _stored_tokenizer(origin) if isinstance(origin, ModelRef) else origin
    if not getattr(tokenizer, "chat_template", None):
        raise InputError(
            f"the text holds chats, and {label} has no chat template. Choose an instruction-tuned "
            "model, or save the turns as plain text."
        )

    def render(turns: Sequence[Turn]) -> str:
        messages = [turn._asdict() for turn in turns]
        try:
            text = tokenizer.apply_chat_template(
                messages, tokenize=False, strftime_now=_TODAY.strftime
            )
        except Exception as error:  # a template may raise anything
            raise InputError(
                f"the chat template of {label} fails on a chat ({first_line(error)}). Change the "
                "chats to suit it, or choose another model."
            ) from error
        return str(text)

    return render


def _stored_tokenizer(model: ModelRef) -> Any:
    """In the library's plain class, so that no code of the model's is ever asked for."""
    folder = model.file("tokenizer.json").parent
    for name in _FILES:
        model.find(name)
    with explained(model.name, "a tokenizer"):
        return transformers.PreTrainedTokenizerFast.from_pretrained(folder)
