"""The records of a JSON array, or of JSON lines."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curvimeter import limits
from curvimeter.errors import InputError, first_line
from curvimeter.io.streams import BLOCK, opened_as_text, opening_of, read_lines

SUFFIXES = ".jsonl", ".ndjson", ".json"
BARE = "text"  # the key given to an array's items that are strings
_CURE = "Save an array of objects, or one on each line."


def json_records(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the number of each line or item, with its record."""
    is_array = opening_of(path, encoding).startswith("[")
    records = _items(path, encoding) if is_array else _lines(path, encoding)
    for number, record in records:
        if is_array and isinstance(record, str):
            record = {BARE: record}
        if not isinstance(record, dict):
            raise InputError(
                f"{path} {'item' if is_array else 'line'} {number} is not a JSON object. {_CURE}"
            )
        yield number, record


def holds_json(opening: str) -> bool:
    """Whether a file's first characters are JSON records, for when its name does not say."""
    try:
        first, _ = json.JSONDecoder().raw_decode(opening.lstrip("[ \n"))
    except (ValueError, RecursionError):
        return opening.startswith('{"') and len(opening) > BLOCK // 2  # cut off where we stopped
    return isinstance(first, dict) and bool(first)


def _lines(path: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            yield number, record


def _items(path: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    import ijson

    items = ijson.sendable_list()
    parser = ijson.items_coro(items, "item", use_float=True)
    done = 0  # items
    unfinished = 0  # characters since the last whole item
    try:
        with opened_as_text(path, encoding) as stream:
            block = stream.read(BLOCK).removeprefix("\ufeff")
            while block:
                parser.send(block.encode())
                unfinished = 0 if items else unfinished + len(block)
                limits.check_length(unfinished, f"{path} item {done + 1}")
                yield from enumerate(items, done + 1)
                done += len(items)
                items.clear()
                # The parser rereads an unfinished string with each block, so the blocks grow.
                block = stream.read(min(BLOCK + unfinished, limits.LINE_CHARACTERS // 16))
            parser.close()
    except ijson.JSONError as error:
        raise InputError(f"{path} is not one JSON array ({first_line(error)}). {_CURE}") from error
