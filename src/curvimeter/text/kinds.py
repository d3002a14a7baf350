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
_CHAT_MARKER = re.compile(
    r"<\|(im_start|im_end|start_header_id|eot_id|user|assistant|system)\|>|\[/?INST\]"
    r"|<(start|end)_of_turn>|<｜(User|Assistant)｜>"
)
_BEFORE_A_FIRST_TURN = re.compile(r"(<[^ ]*> ?)?")  # nothing, or a start token
_JUDGED_DOCUMENTS = 50
_JUDGED_CHARACTERS = 2**16


def is_table(file: Path, column: str | None, encoding: str) -> bool:
    """Whether it has a table's suffix, or JSON, or a header that names the column and fits."""
    if suffix_of(file) in TABLE_SUFFIXES or is_json(file, encoding):
        return True
    name = column or "text"
    name_pattern = re.escape(name).replace("_", ".")
    if not re.search(name_pattern, opening_of(file, encoding)[:8192], re.I):
        return False
    with suppress(InputError):
        table = open_text_table(file, [name], encoding, Notes(file))
        rows_fit = table.width > 1 and all(len(row) == len(table.header) for row in table.sample)
        if match_column(name, table.header):
            return bool(column) or (len(table.sample) > 1 and rows_fit)
    return False


def check_prose(file: Path, encoding: str) -> None:
    """Refuse a file whose first lines show that it is not prose."""
    lines = [line for line in opening_of(file, encoding)[:20_000].split("\n") if line.strip()]
    tab_counts = {line.strip().count("\t") for line in lines[:-1]}
    if len(lines) > 5 and len(tab_counts) == 1 and tab_counts != {0}:
        cause = "a table with no column named text"
        cure = f"Give it a header, set {setting('column')}"
    elif sum(" --> " in line for line in lines) > max(len(lines) / 8, 2):
        cause = "subtitles, with their times"
        cure = "Save the words alone"
    elif suffix_of(file) not in TEXT_SUFFIXES and sum(map(_is_wordy, lines)) < 0.9 * len(lines):
        cause = "of a kind that is not read"
        cure = "Save its text as .txt, or as a table"
    else:
        return
    raise InputError(
        f"{file} seems to be {cause}. {cure}, or to measure it as it stands, "
        f"set {setting('documents')} to file."
    )


def _is_wordy(line: str) -> bool:
    marks = sum(map(line.count, "\t<>{}=\\|_/0123456789"))
    return 8 * marks <= len(line) or line.strip().startswith(("= ", "<|"))


def refusing_markers(documents: Iterable[Document], place: str) -> Iterator[Document]:
    """Pass the documents on, unless the first ones are chats that a template has laid out."""
    judged = characters = markers = opening_as_chats = 0

    def judge() -> None:
        full_of_markers = markers >= 6 and 1000 * markers >= characters
        if full_of_markers or 2 * opening_as_chats > judged:
            raise InputError(
                f"{place} is full of a chat template's markers. Give the chats as lists of "
                f"messages, each with a role and its content, and set {setting('column')} to those."
            )

    remaining = iter(documents)
    for document in remaining:
        text = "" if document.turns else document.text[:_JUDGED_CHARACTERS].lstrip()
        marker_starts = [marker.start() for marker in _CHAT_MARKER.finditer(text)]
        judged += 1
        characters += len(text)
        markers += len(marker_starts)
        if len(marker_starts) > 1 and _BEFORE_A_FIRST_TURN.fullmatch(text[: marker_starts[0]]):
            opening_as_chats += 1
        if judged == _JUDGED_DOCUMENTS or characters >= _JUDGED_CHARACTERS:
            judge()
            yield document
            yield from remaining
            return
        yield document
    judge()
