"""What a file holds: prose, a table, or something that must not be measured as either."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from curvimeter.errors import InputError, setting
from curvimeter.io.columns import match_column
from curvimeter.io.notes import Notes
from curvimeter.io.streams import opening_of, suffix_of
from curvimeter.io.tables import TABLE_SUFFIXES, is_json, open_text_table
from curvimeter.text.documents import Document

TEXT_SUFFIXES = (".txt", ".md", ".text", ".markdown", ".rst", ".raw")
CHATS_UNREAD = "and chats are not read. Save the turns that you want as plain text."
_CHAT_MARKER = re.compile(
    r"<\|(im_start|im_end|start_header_id|eot_id|user|assistant|system)\|>|\[/?INST\]"
    r"|<(start|end)_of_turn>|<｜(User|Assistant)｜>"
)
_JUDGED_DOCUMENTS, _JUDGED_CHARACTERS = 50, 2**16


def is_table(file: Path, column: str | None, encoding: str) -> bool:
    """By its suffix, or else by JSON or a header that names the column and fits the rows."""
    if suffix_of(file) in TABLE_SUFFIXES or is_json(file, encoding):
        return True
    name = column or "text"
    if not re.search(re.escape(name).replace("_", "."), opening_of(file, encoding)[:8192], re.I):
        return False
    with suppress(InputError):
        table = open_text_table(file, [name], encoding, Notes(file))
        even = table.width > 1 and all(len(cells) == len(table.header) for cells in table.sample)
        if match_column(name, table.header):
            return bool(column) or (len(table.sample) > 1 and even)
    return False


def check_prose(file: Path, encoding: str) -> None:
    """A suffix proposes that a file is prose, and its first lines must not deny it."""
    lines = [line for line in opening_of(file, encoding)[:20_000].split("\n") if line.strip()]
    tabs = {line.strip().count("\t") for line in lines[:-1]}
    if len(lines) > 5 and len(tabs) == 1 and tabs != {0}:
        kind = f"a table with no column named text. Give it a header, set {setting('column')}"
    elif sum(" --> " in line for line in lines) > max(len(lines) / 8, 2):
        kind = "subtitles, with their times. Save the words alone"
    elif suffix_of(file) not in TEXT_SUFFIXES and sum(map(_is_wordy, lines)) < 0.9 * len(lines):
        kind = "of a kind that is not read. Save its text as .txt, or as a table"
    else:
        return
    raise InputError(
        f"{file} seems to be {kind}, or to measure it as it stands, set {setting('documents')} to file."
    )


def _is_wordy(line: str) -> bool:
    marks = sum(map(line.count, "\t<>{}=\\|_/0123456789"))
    return 8 * marks <= len(line) or line.strip().startswith(("= ", "<|"))


def refusing_chats(documents: Iterable[Document], place: str) -> Iterator[Document]:
    """Judges the first documents. Text that only mentions a template's markers passes."""
    count = characters = markers = opened = 0

    def judge() -> None:
        full = markers >= 6 and 1000 * markers >= characters
        if full or 2 * opened > count:
            raise InputError(f"{place} is full of a chat template's markers, {CHATS_UNREAD}")

    remaining = iter(documents)
    for document in remaining:
        text = document.text[:_JUDGED_CHARACTERS].lstrip()
        found = [marker.start() for marker in _CHAT_MARKER.finditer(text)]
        count, characters, markers = count + 1, characters + len(text), markers + len(found)
        if len(found) > 1 and re.fullmatch(r"(<[^ ]*> ?)?", text[: found[0]]):
            opened += 1
        if enough := count == _JUDGED_DOCUMENTS or characters >= _JUDGED_CHARACTERS:
            judge()
        yield document
        if enough:
            yield from remaining
            return
    judge()
