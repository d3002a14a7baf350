"""Chats as people store them, and where their turns lie once a template has laid them out."""

import ast
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from curvimeter.errors import InputError
from curvimeter.io.columns import as_label

COLUMN = re.compile(r"messages|conversations?|chat|dialog(ue)?|turns")
ASSISTANT = "assistant"
_ROLES = {"human": "user", "gpt": ASSISTANT, "bot": ASSISTANT, "model": ASSISTANT, "ai": ASSISTANT}
_SPELT_OUT = re.compile(r"""\s*\[\s*\{\s*['"](role|content|from|value)['"]\s*:""", re.IGNORECASE)
_MARK = "\ue000"  # for private use, so no template holds it


class Turn(NamedTuple):
    role: str
    content: str


Render = Callable[[Sequence[Turn]], str]  # a model's chat template


def is_a_chat(cell: object) -> bool:
    if isinstance(cell, str):
        return bool(_SPELT_OUT.match(cell))
    return isinstance(cell, list | tuple) and any(isinstance(turn, Mapping) for turn in cell)


def turns_of(cell: Any) -> tuple[Turn, ...]:
    """From messages with `role` and `content`, or ShareGPT's `from` and `value`.

    A table's cell may spell them out, in JSON or as Python prints them.

    >>> turns_of('[{"from": "gpt", "value": "Hello"}]')
    (Turn(role='assistant', content='Hello'),)
    """
    turns = []
    for message in _parsed(cell) if isinstance(cell, str) else cell:
        fields = {as_label(key): value for key, value in _items(message)}
        role = as_label(fields.get("role") or fields.get("from"))
        if not role or not {"content", "value", "tool_calls"} & set(fields):
            raise InputError("a chat's message lacks its role or its content. Give each both.")
        text = _text_of(fields.get("content") or fields.get("value") or "")
        # JSON can spell half of a surrogate pair, which no tokenizer accepts.
        text = text.encode(errors="replace").decode().replace("\r\n", "\n")
        turns.append(Turn(_ROLES.get(role, role), text))
    return tuple(turns)


def is_wanted(turn: Turn, which: str | None) -> bool:
    return which != ASSISTANT or turn.role == ASSISTANT


def laid_out(
    turns: Sequence[Turn], render: Render, which: str | None
) -> tuple[str, list[tuple[int, int]]]:
    """The template's text, and the start and end there of each wanted turn's content.

    A second rendering, with marks for contents, shows what the template puts before each turn. So
    a short turn is not mistaken for some of its words. A turn that it rewrites is not found.
    """
    text = render(turns)
    marked = [Turn(turn.role, f"{_MARK}{number}{_MARK}") for number, turn in enumerate(turns)]
    parts = re.split(rf"{_MARK}(\d+){_MARK}", render(marked))
    spans, cursor = [], 0
    for before, number in zip(parts[::2], parts[1::2], strict=False):
        turn, opening = turns[int(number)], before.strip()
        if (place := text.find(opening, cursor)) >= 0:
            cursor = place + len(opening)
        content = turn.content.strip()
        if content and (start := text.find(content, cursor)) >= 0:
            cursor = start + len(content)
            if is_wanted(turn, which):
                spans.append((start, cursor))
    return text, spans


def _parsed(cell: str) -> Any:
    try:
        is_json = cell.lstrip("[{ \n\t").startswith('"')
        return list(json.loads(cell) if is_json else ast.literal_eval(cell.strip()))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise InputError(
            "a cell begins as a chat does, and is not a whole one. Save the chats as JSON lines."
        ) from None


def _items(message: object) -> Iterator[tuple[object, Any]]:
    return iter(message.items() if isinstance(message, Mapping) else ())


def _text_of(content: Any) -> str:
    """Content may be a list of parts, of which only the text is read."""
    if not isinstance(content, list):
        return str(content)
    parts = (dict(_items(part)).get("text") or part for part in content)
    return "\n".join(part for part in parts if isinstance(part, str))
