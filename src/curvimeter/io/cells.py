"""A table's rows and cells, and the one idea of what a number is."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from curvimeter.errors import InputError

Cells = list[str]

_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d{3})*(\.\d*|,\d+)?|[.,]\d+)([eE][-+−]?\d+)?( ?%)?")
_WHOLE = re.compile(r"[-+−]?\d+([.,]0*)?")
_ZERO = re.compile(r"[0.,]*([eE][-+]?\d+)?")
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


class Row(NamedTuple):
    line: int
    cells: list[Any]  # text, unless the format has types
    text: str = ""  # as it stands in a text file
    broken: bool = False  # its quotes do not pair up


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_fraction(cell: str) -> bool:
    return is_number(cell) and not _WHOLE.fullmatch(cell)


def mostly_numbers(cells: Iterable[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return 2 * sum(map(is_number, filled)) > len(filled)


def all_numbers(cells: Iterable[str]) -> bool:
    """Whether every cell is a number or empty."""
    return all(not cell or is_number(cell) for cell in cells)


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2... or 1, 2, 3..., like row numbers or pandas' column names."""
    return any(list(cells) == list(map(str, range(start, start + len(cells)))) for start in (0, 1))


def is_hollow_square(columns: Sequence[Sequence[str]]) -> bool:
    """Whether the columns make a square with a zero diagonal, as distances do."""
    square = len(columns) > 2 and all(len(column) == len(columns) for column in columns)
    return square and all(_ZERO.fullmatch(column[index]) for index, column in enumerate(columns))


def point_for_thousands(cells: Iterable[str]) -> str | None:
    """A cell such as 1.200, if all with a point are like it and stand among whole numbers."""
    numbers = [cell for cell in cells if is_number(cell)]
    pointed = [cell for cell in numbers if "." in cell]
    doubtful = 0 < len(pointed) < len(numbers) and all(map(_LIKE_THOUSANDS.fullmatch, pointed))
    return pointed[0] if doubtful else None


def doubtful_mark(place: object, cell: str) -> InputError:
    return InputError(
        f"{place} holds {cell}, whose mark may be for decimals or thousands. "
        "Write its numbers like 1234.5."
    )


def trimmed(cells: Cells) -> Cells:
    """The cells without the empty ones at their end."""
    size = len(cells)
    while size and not cells[size - 1]:
        size -= 1
    return cells[:size]


def columns_of(rows: Iterable[Cells]) -> list[tuple[str, ...]]:
    return list(zip_longest(*rows, fillvalue=""))


class NumberReader:
    """Reads one table's numbers as people write them: `1,5`, `−2`, `80%`, `true`, `[1, 2]`."""

    def __init__(self) -> None:
        self._decimal_marks: set[str] = set()
        self._doubtful: dict[str, str] = {}  # a cell such as 1,200 for each mark

    def __call__(self, cell: Any) -> Any:
        """A float, or a list of them. Raises `ValueError` or `TypeError` for anything else."""
        if not isinstance(cell, str):
            return list(map(float, cell)) if isinstance(cell, list) else float(cell)
        text = cell.strip().lower().replace("−", "-")
        if text.startswith("["):
            return list(map(float, text.strip("[]").replace(",", " ").split()))
        if match := _LIKE_THOUSANDS.fullmatch(text):
            self._doubtful.setdefault(match[1], cell)
        else:
            self._decimal_marks.update(mark for mark in ".," if mark in text)
        if text in _TRUTHS:
            return _TRUTHS[text]
        value = float(text.removesuffix("%").replace(",", "."))
        return value / 100 if text.endswith("%") else value

    def check_marks(self, place: object) -> None:
        """Refuse a cell such as 1,200, unless other cells show that its mark is for decimals."""
        doubtful = self._doubtful.get("." if "," in self._decimal_marks else ",")
        if doubtful is None and len(self._decimal_marks) == 2:
            doubtful = self._doubtful.get(",")
        if doubtful:
            raise doubtful_mark(place, doubtful)
