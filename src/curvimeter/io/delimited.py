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
    row_lines: list[str] = []  # those that the reader has taken for the current row

    def recorded_lines() -> Iterator[str]:
        for line in lines:
            row_lines.append(line)
            yield line.replace("\t", " ").strip(" \n") + "\n" if separator == " " else line

    csv.field_size_limit(limits.LINE_CHARACTERS)
    reader = _reader(recorded_lines(), separator, quoted)
    line_number = 1
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = _past_padding("".join(row_lines), separator)
        text = "".join(row_lines)
        if cells is None or (len(row_lines) > 1 and _joins_rows(row_lines, separator)):
            unquoted = next(rows_in(row_lines, separator, quoted=False))
            yield Row(line_number, unquoted.cells, text, broken=True)
        else:
            cells = _without_padding(cells, text, separator)
            if any(cells):
                yield Row(line_number, cells, text)
        line_number += len(row_lines)
        row_lines.clear()


def quotes_its_cells(lines: Iterable[str], separator: str) -> bool:
    """Whether quotes enclose cells, as spreadsheets and R write them with any separator.

    In most TSV files, and in GloVe's, a quote is text.
    """
    if separator not in "\t ":
        return True
    characters = 0
    has_quotes = False
    for row in rows_in(lines, separator):
        if row.broken:
            return False
        characters += len(row.text)
        has_quotes = has_quotes or '"' in row.text
        if characters > _QUOTING_CHARACTERS:
            break
    return has_quotes or separator == "\t"


def _reader(lines: Iterable[str], separator: str, quoted: bool) -> Iterator[Cells | None]:
    return csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )


def _past_padding(text: str, separator: str) -> Cells | None:
    """Parse a row again without spaces after its closing quotes; None if it still fails."""
    unpadded = re.sub(rf'" +(?={re.escape(separator)}|\n?\Z)', '"', text)
    try:
        return next(_reader([unpadded], separator, quoted=True))
    except csv.Error:
        return None


def _joins_rows(lines: list[str], separator: str) -> bool:
    """Whether two stray quotes made one row of lines that are each a row."""
    tabs = {line.count("\t") for line in lines}
    return separator == " " or (separator == "\t" and len(tabs) == 1 and tabs != {0})


def _without_padding(cells: Cells, text: str, separator: str) -> Cells:
    """Strip the space around each cell, but not inside quotes, where " the" is not "the"."""
    if separator == " ":  # any other kind of space is a word in GloVe's files
        return cells
    stripped = list(map(str.strip, cells))
    if '"' not in text:
        return stripped
    return [
        cell if cell == bare or '"' + cell.replace('"', '""') + '"' in text else bare
        for cell, bare in zip(cells, stripped, strict=True)
    ]
