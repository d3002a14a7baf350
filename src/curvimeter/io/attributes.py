"""The attributes of nodes and edges, which are carried from a user's file to the one written."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from curvimeter.io.edges import Attributes

# GEXF's elements for a node's look, and the attributes under which Gephi puts them in GraphML.
LOOKS = {
    "position": {"x": "x", "y": "y", "z": "z"},
    "color": {"r": "r", "g": "g", "b": "b"},
    "size": {"value": "size"},
}
_WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,17})")
_REAL = re.compile(r"-?(0|[1-9][0-9]{0,14})?(\.[0-9]*)?([eE][-+]?[0-9]+)?")
# XML 1.0 cannot hold these at all, and parsers turn a carriage return into a newline.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def writable(text: str) -> str:
    r"""Spell control characters out, as in `\x07`."""
    return _UNWRITABLE.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def as_declared(text: str | None, kind: str) -> object:
    """Convert `text` to its declared type, or leave it as text if it does not fit."""
    if text is not None:
        with suppress(ValueError):
            if kind in ("int", "integer", "long") or (kind == "number" and text.isdecimal()):
                return int(text)
            if kind in ("float", "double", "number"):
                return float(text)
        if kind == "boolean":
            return {"true": True, "1": True, "false": False, "0": False}.get(text.lower(), text)
    return text


def flattened(data: Mapping[str, object], prefix: str = "") -> Attributes:
    """Join GML's nested attributes into names such as `graphics_x`, which other formats hold."""
    flat: Attributes = {}
    for key, value in data.items():
        name = prefix + key
        if isinstance(value, Mapping):
            flat |= flattened(value, f"{name}_")
        else:
            flat[name] = value
    return flat


def infer_numbers(rows: Sequence[Attributes]) -> None:
    """A text column of numbers becomes numbers, unless one is written like the code `007`."""
    for name in {name for row in rows for name in row}:
        filled = [row for row in rows if row.get(name) not in (None, "")]
        for pattern, kind in (_WHOLE, "long"), (_REAL, "double"):
            if all(pattern.fullmatch(str(row[name])) for row in filled):
                for row in filled:
                    row[name] = as_declared(str(row[name]), kind)
                break
