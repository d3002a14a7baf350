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
    """Places count the file's own columns from 0, empty ones included."""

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
        """Empty if it has none, as where a row is wider than the header."""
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
        """By place, without those that have neither a name nor a cell."""
        columns = columns_of([self.header, *self.sample])
        return {at: column[1:] for at, column in enumerate(columns) if any(column)}

    def check_size(self, check: Callable[[int], None]) -> None:
        for count in accumulate(self.batch_sizes()):
            check(count)

    def check_points(self, places: Iterable[int]) -> None:
        """Where spreadsheets divide cells by semicolons, they mark thousands with a point."""
        cells = (cell for at in places for cell in self.sampled_columns.get(at, ()))
        if self.separator == ";" and (doubtful := point_for_thousands(cells)):
            raise doubtful_mark(self.place, doubtful)

    def cells(self, places: Sequence[int]) -> Iterator[Row]:
        """Those columns of each row."""
        needed = max(places, default=0) + 1
        for row in self.rows():
            own = row.cells
            if len(own) > self.width and any(own[self.width :]):
                raise InputError(
                    f"{self.place_of(row)} has {len(trimmed(own))} cells where {self.width} are "
                    "expected. Put a cell that holds the separator inside double quotes."
                )
            own = own + [None] * (needed - len(own))
            yield Row(row.line, [own[at] for at in places])

    def column(self, place: int) -> list[Any]:
        return [row.cells[0] for row in self.cells([place])]

    def numbers(self, places: Sequence[int]) -> "np.ndarray":
        """`[rows, columns]`, or for one column of lists `[rows, their length]`."""
        import numpy as np

        self.check_size(lambda rows: limits.check_numbers(rows * len(places), self.place))
        self.check_points(places)
        number, rows, count = NumberReader(), self.cells(places), 0
        blocks: list[np.ndarray] = []
        while batch := list(islice(rows, 1 + _CELLS_AT_ONCE // max(len(places), 256))):
            try:
                block = np.array([row.cells for row in batch], float).reshape(len(batch), -1)
            except (TypeError, ValueError):
                block = None
            width = blocks[0].shape[1] if blocks else None
            if block is None or np.isnan(block).any() or width not in (None, block.shape[1]):
                block = np.array(list(self._spelt_numbers(batch, places, number, width)))
            blocks.append(block)
            limits.check_numbers(count := count + block.size, self.place)
        number.check_marks(self.place)
        return np.concatenate(blocks) if blocks else np.empty((0, len(places)))

    def _spelt_numbers(
        self, rows: list[Row], places: Sequence[int], number: NumberReader, width: int | None
    ) -> Iterator[list[float]]:
        """The slow way, which knows decimal commas and can name a fault."""
        for row in rows:
            values = []
            for at, cell in zip(places, row.cells, strict=True):
                try:
                    value = number(cell)
                except (TypeError, ValueError):
                    found = "nothing" if cell in (None, "") else f'"{cell!s:.30}"'
                    raise InputError(
                        f"{self.place_of(row)} has {found} under {self.name_of(at)}, where a "
                        "number belongs. Correct or remove the row."
                    ) from None
                values += value if isinstance(value, list) else [value]
            if len(values) != (width := width or len(values)):
                raise InputError(
                    f"{self.place_of(row)} has {len(values)} numbers, and the first has {width}. "
                    "Make them equally long."
                )
            yield values
