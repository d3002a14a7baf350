"""Lines of text as rows of cells, for a given separator. The `csv` module does the reading."""

import csv
import re
from collections.abc import Iterable, Iterator

from curvimeter import limits
from curvimeter.io.cells import Cells, Row

SEPARATORS = "\t;,|"
BLANK = SEPARATORS + " \n"
_QUOTING_CHARACTERS = 2**25


def rows_in(lines: Iterable[str], separator: str, quoted: bool = True) -> Iterator[Row]:
    """All rows but the blank ones. The separator `" "` stands for any run of spaces and tabs."""
    taken: list[str] = []

    def fed() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line.replace("\t", " ").strip(" \n") + "\n" if separator == " " else line

    csv.field_size_limit(limits.LINE_CHARACTERS)
    reader, number = _reader(fed(), separator, quoted), 1
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = _past_padding("".join(taken), separator)
        text = "".join(taken)
        if cells is None or (len(taken) > 1 and _joins_rows(taken, separator)):
            yield Row(number, next(rows_in(taken, separator, quoted=False)).cells, text, True)
        elif any(cells := _without_padding(cells, text, separator)):
            yield Row(number, cells, text)
        number += len(taken)
        taken.clear()


def quotes_its_cells(lines: Iterable[str], separator: str) -> bool:
    """Spreadsheets and R quote cells whatever the separator. In most TSV files, and in GloVe's,
    a quote is text."""
    if separator not in "\t ":
        return True
    characters, seen = 0, False
    for row in rows_in(lines, separator):
        if row.broken:
            return False
        characters, seen = characters + len(row.text), seen or '"' in row.text
        if characters > _QUOTING_CHARACTERS:
            break
    return seen or separator == "\t"


def _reader(lines: Iterable[str], separator: str, quoted: bool) -> Iterator[Cells | None]:
    return csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )


def _past_padding(text: str, separator: str) -> Cells | None:
    """A strict reader stops at a space after a closing quote, which means nothing."""
    unpadded = re.sub(rf'" +(?={re.escape(separator)}|\n?\Z)', '"', text)
    try:
        return next(_reader([unpadded], separator, True))
    except csv.Error:
        return None


def _joins_rows(lines: list[str], separator: str) -> bool:
    """Whether two stray quotes made one row of lines that are each a row."""
    tabs = {line.count("\t") for line in lines}
    return separator == " " or (separator == "\t" and len(tabs) == 1 and tabs != {0})


def _without_padding(cells: Cells, text: str, separator: str) -> Cells:
    """Quotes keep the space that tells the token " the" from "the"."""
    if separator == " ":  # any other kind of space is a word in GloVe's files
        return cells
    stripped = list(map(str.strip, cells))
    if '"' not in text:
        return stripped
    return [
        cell if cell == bare or '"' + cell.replace('"', '""') + '"' in text else bare
        for cell, bare in zip(cells, stripped, strict=True)
    ]
