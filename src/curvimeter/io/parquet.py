"""Parquet and Arrow files, in batches of bounded size."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from curvimeter import limits
from curvimeter.errors import InputError, first_line
from curvimeter.io.cells import Row
from curvimeter.io.notes import Notes
from curvimeter.io.streams import opened
from curvimeter.io.table import Table

if TYPE_CHECKING:
    import numpy as np

SUFFIXES = ".parquet", ".pq"


class ParquetTable(Table):
    """A Parquet file, of which only the columns that are asked for are read."""

    def __init__(
        self, stream: Callable[[], AbstractContextManager[IO[bytes]]], notes: Notes
    ) -> None:
        self._stream = stream
        self.notes = notes
        with self._file() as file:
            header = file.schema_arrow.names
            count = file.metadata.num_rows
        everything = range(len(header))
        super().__init__(
            notes,
            header,
            len(header),
            rows=lambda: self.cells(everything),
            batch_sizes=lambda: [count],
        )

    def cells(self, places: Sequence[int]) -> Iterator[Row]:
        number = 0
        for columns in self._batches(places):
            for cells in zip(*(column.to_pylist() for column in columns), strict=True):
                longest = max(len(cell) if isinstance(cell, str) else 0 for cell in cells)
                limits.check_length(longest, f"a cell of {self.place}")
                number += 1
                yield Row(number, list(cells))

    def numbers(self, places: Sequence[int]) -> "np.ndarray":
        """Those columns in their stored type. Anything irregular is left to `Table.numbers`."""
        import numpy as np
        import pyarrow.compute as pc

        rows = sum(self.batch_sizes())
        blocks: list[np.ndarray] = []
        for columns in self._batches(places):
            holds_lists = "list<" in str(columns[0].type)
            if holds_lists and (
                columns[0].null_count or len(pc.list_value_length(columns[0]).unique()) > 1
            ):
                return super().numbers(places)
            flat = [column.flatten() for column in columns] if holds_lists else columns
            arrays = [column.to_numpy(zero_copy_only=False) for column in flat]
            block = np.column_stack(arrays).reshape(len(columns[0]), -1)
            if block.dtype.kind not in "fiub" or (blocks and blocks[0].shape[1] != block.shape[1]):
                return super().numbers(places)
            limits.check_numbers(rows * block.shape[1], self.place)
            blocks.append(block)
        return np.concatenate(blocks) if blocks else np.empty((0, len(places)))

    @contextmanager
    def _file(self) -> Iterator[Any]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        with self._stream() as stream:
            try:
                # Reading ahead runs on Arrow's threads, which abort a process that exits first.
                yield pq.ParquetFile(stream, pre_buffer=False, buffer_size=2**22)
            except (pa.ArrowException, OSError) as error:
                cause = first_line(error)
                raise InputError(
                    f"{self.place} is not a whole Parquet file ({cause}). Write it again."
                ) from error

    def _batches(self, places: Sequence[int]) -> Iterator[list[Any]]:
        """Those columns in batches of a few megabytes, going by the sizes that the file states."""
        names = [self.header[place] for place in places]
        with self._file() as file:
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                row_bytes = group.total_byte_size // max(group.num_rows, 1) + 1
                limits.check_length(row_bytes // 4, f"a cell of {self.place}")  # 4 a character
                size = min(max(2**22 // row_bytes, 1), 1024)
                for batch in file.iter_batches(size, [number], list(set(names)), use_threads=False):
                    yield [batch[name] for name in names]


def arrow_table(path: Path, notes: Notes) -> Table:
    """An Arrow stream, which is how `datasets` saves to disk."""
    import pyarrow as pa

    @contextmanager
    def batches() -> Iterator[Any]:
        try:
            with opened(path) as stream:
                yield pa.ipc.open_stream(stream)
        except pa.ArrowException as error:
            raise InputError(
                f"{path} is not a whole Arrow stream ({first_line(error)}). Save it as Parquet."
            ) from error

    def rows() -> Iterator[Row]:
        with batches() as reader:
            records = (record for batch in reader for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                yield Row(number, list(record.values()))

    with batches() as reader:
        return Table(notes, reader.schema.names, len(reader.schema), rows)
