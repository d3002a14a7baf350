"""A spreadsheet's one sheet, as rows of text."""

import io
import zipfile
from pathlib import Path

from curvimeter import limits
from curvimeter.errors import InputError, first_line
from curvimeter.io.cells import Row
from curvimeter.io.layout import TITLE_ROWS, Hints
from curvimeter.io.streams import check_markup_size, opened

SUFFIXES = ".xlsx", ".xlsm", ".xls", ".ods"


def sheet_rows(path: Path, hints: Hints) -> list[Row]:
    """The rows of the only sheet, or of the one that names the wanted columns."""
    sheets = {name: rows for name, rows in _sheets(path).items() if rows}
    naming = {
        name: rows
        for name, rows in sheets.items()
        if any(hints.names(row.cells) for row in rows[:TITLE_ROWS])
    }
    possible = naming or sheets
    if len(possible) > 1:
        raise InputError(
            f"{path} has tables on the sheets {', '.join(possible)}. "
            "Save the one that you mean as a file of its own."
        )
    return next(iter(possible.values()), [])


def _sheets(path: Path) -> dict[str, list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook

    check_markup_size(path)
    with opened(path) as stream:
        content = io.BytesIO(stream.read())
    try:
        if zipfile.is_zipfile(content):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
            limits.check_markup(unpacked, path)
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        sheets = {}
        for name in book.sheet_names:
            cells = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            rows = (Row(line, list(map(_as_text, row))) for line, row in enumerate(cells, 1))
            sheets[name] = [row for row in rows if any(row.cells)]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path} is not a whole workbook ({first_line(error)}). Save it again."
        ) from error
    return sheets


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():  # a workbook stores 7 as 7.0
        return str(int(cell))
    return str(cell).strip()
