"""A table of any format, as its readers see it: a header, and rows that can be read again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from typing import TYPE_CHECKING, Any

from curvimeter import limits
from curvimeter.errors import InputError
from curvimeter.io.cells import (
    Cells,
    NumberReader,
    Row,
    columns_of,
    doubtful_mark,
    point_for_thousands,
    trimmed,
)
from curvimeter.io.layout import SAMPLE_ROWS
from curvimeter.io.notes import Notes

if TYPE_CHECKING:
    import numpy as np

_CELLS_AT_ONCE = 2**18


@dataclass
class Table:
    """A header and its rows. A column's place counts from 0, with empty columns included."""

    notes: Notes
    header: Cells  # empty if there is none
    width: int
    rows: Callable[[], Iterator[Row]]
    # Counts the rows in batches without parsing them, so that too many are refused quickly.
    batch_sizes: Callable[[], Iterable[int]] = tuple
    separator: str | None = None  # of a text file

    @property
    def place(self) -> object:
        return self.notes.subject

    def place_of(self, row: Row) -> str:
        return f"{self.place} {'line' if self.separator else 'row'} {row.line}"

    def heading(self, column: int) -> str:
        """The column's name, or "" if it has none, as where a row is wider than the header."""
        return self.header[column] if column < len(self.header) else ""

    def name_of(self, column: int) -> str:
        name = self.heading(column)
        return f'"{name}"' if name else f"column {column + 1}"

    @cached_property
    def sample(self) -> list[Cells]:
        """The first rows, as text."""
        rows = islice(self.rows(), min(SAMPLE_ROWS, 3 + _CELLS_AT_ONCE // max(self.width, 1)))
        return [["" if cell is None else str(cell) for cell in row.cells] for row in rows]

    @cached_property
    def sampled_columns(self) -> dict[int, tuple[str, ...]]:
        """The sample's columns by place, without those that have neither a name nor a cell."""
        columns = columns_of([self.header, *self.sample])
        return {place: column[1:] for place, column in enumerate(columns) if any(column)}

    def check_size(self, check: Callable[[int], None]) -> None:
        for count in accumulate(self.batch_sizes()):
            check(count)

    def check_points(self, places: Iterable[int]) -> None:
        """Refuse a cell such as 1.200 between semicolons, where a point may mark thousands."""
        cells = (cell for place in places for cell in self.sampled_columns.get(place, ()))
        doubtful = point_for_thousands(cells) if self.separator == ";" else None
        if doubtful:
            raise doubtful_mark(self.place, doubtful)

    def cells(self, places: Sequence[int]) -> Iterator[Row]:
        """Those columns of each row."""
        needed = max(places, default=0) + 1
        for row in self.rows():
            cells = row.cells
            if len(cells) > self.width and any(cells[self.width :]):
                raise InputError(
                    f"{self.place_of(row)} has {len(trimmed(cells))} cells where {self.width} are "
                    "expected. Put a cell that holds the separator inside double quotes."
                )
            padded = cells + [None] * (needed - len(cells))
            yield Row(row.line, [padded[place] for place in places])

    def column(self, place: int) -> list[Any]:
        return [row.cells[0] for row in self.cells([place])]

    def numbers(self, places: Sequence[int]) -> "np.ndarray":
        """Those columns as `[rows, columns]`, or one column of lists as `[rows, length]`."""
        import numpy as np

        self.check_size(lambda rows: limits.check_numbers(rows * len(places), self.place))
        self.check_points(places)
        read_number = NumberReader()
        rows = self.cells(places)
        batch_size = 1 + _CELLS_AT_ONCE // max(len(places), 256)
        count = 0
        blocks: list[np.ndarray] = []
        while batch := list(islice(rows, batch_size)):
            try:
                block = np.array([row.cells for row in batch], float).reshape(len(batch), -1)
            except (TypeError, ValueError):
                block = None
            width = blocks[0].shape[1] if blocks else None
            if block is None or np.isnan(block).any() or width not in (None, block.shape[1]):
                block = np.array(list(self._spelt_numbers(batch, places, read_number, width)))
            blocks.append(block)
            count += block.size
            limits.check_numbers(count, self.place)
        read_number.check_marks(self.place)
        return np.concatenate(blocks) if blocks else np.empty((0, len(places)))

    def _spelt_numbers(
        self, rows: list[Row], places: Sequence[int], read_number: NumberReader, width: int | None
    ) -> Iterator[list[float]]:
        """Read rows cell by cell, which is slow but knows decimal commas and can name a fault."""
        for row in rows:
            values = []
            for place, cell in zip(places, row.cells, strict=True):
                try:
                    value = read_number(cell)
                except (TypeError, ValueError):
                    cell_in_message = "nothing" if cell in (None, "") else f'"{cell!s:.30}"'
                    raise InputError(
                        f"{self.place_of(row)} has {cell_in_message} under {self.name_of(place)}, "
                        "where a number belongs. Correct or remove the row."
                    ) from None
                values += value if isinstance(value, list) else [value]
            width = width or len(values)
            if len(values) != width:
                raise InputError(
                    f"{self.place_of(row)} has {len(values)} numbers, and the first has {width}. "
                    "Make them equally long."
                )
            yield values
