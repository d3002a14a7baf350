"""Open a table, whether it is delimited text, a workbook, JSON or Parquet."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from curvimeter.io import json_rows, parquet, workbooks
from curvimeter.io.cells import Row
from curvimeter.io.columns import match_column, select_columns
from curvimeter.io.delimited import BLANK, SEPARATORS, quotes_its_cells, rows_in
from curvimeter.io.layout import SAMPLE_ROWS, Hints, Layout, find_separator
from curvimeter.io.notes import Notes
from curvimeter.io.streams import line_batches, opened, opening_of, read_lines, suffix_of
from curvimeter.io.table import Table

TABLE_SUFFIXES = (
    ".csv", ".tsv", ".arrow", *json_rows.SUFFIXES, *parquet.SUFFIXES, *workbooks.SUFFIXES
)  # fmt: skip

Record = dict[str, Any]
Names = Sequence[str]


def open_table(path: Path, encoding: str, hints: Hints, notes: Notes) -> Table:
    suffix = suffix_of(path)
    if suffix in parquet.SUFFIXES:
        return parquet.ParquetTable(partial(opened, path), notes)
    if suffix == ".arrow":
        return parquet.arrow_table(path, notes)
    if suffix in workbooks.SUFFIXES:
        rows = workbooks.sheet_rows(path, hints)
        layout = Layout(lambda: iter(rows), "", hints, notes)
        return Table(notes, layout.header, layout.width, layout.rows)
    if is_json(path, encoding):
        return _json_table(path, encoding, notes)
    return _text_table(path, encoding, hints, notes)


def is_json(path: Path, encoding: str) -> bool:
    return suffix_of(path) in json_rows.SUFFIXES or json_rows.holds_json(opening_of(path, encoding))


def open_text_table(path: Path, required: Names, encoding: str, notes: Notes) -> Table:
    """Open a table whose cells may be sentences, so that spaces and `#` are only text."""
    order = "\t" + SEPARATORS if suffix_of(path) == ".tsv" else "," + SEPARATORS
    hints = Hints(
        names=lambda cells: all(match_column(wanted, cells) for wanted in required),
        separators="".join(dict.fromkeys(order)),
        comments=False,
    )
    notes.next_file()
    return open_table(path, encoding, hints, notes)


def read_records(
    path: Path, required: Names, optional: Names, encoding: str, notes: Notes
) -> Iterator[Record]:
    """The named columns of a table of text. An absent optional column is left out."""
    yield from records_of(open_text_table(path, required, encoding, notes), required, optional)


def records_of(table: Table, required: Names, optional: Names) -> Iterator[Record]:
    if not (table.header or table.sample):
        return
    names = table.header or table.sample[0]
    columns = select_columns(table.place, names, required, optional)
    for row in table.cells([names.index(name) for name in columns.values()]):
        yield dict(zip(columns, row.cells, strict=True))


def chosen_cells(place: object, row: Mapping[str, Any], required: Names, optional: Names) -> Record:
    columns = select_columns(place, list(row), required, optional)
    return {wanted: row[name] for wanted, name in columns.items()}


def _text_table(path: Path, encoding: str, hints: Hints, notes: Notes) -> Table:
    lines = partial(read_lines, path, encoding)
    separator = find_separator(lines, hints)
    quoted = quotes_its_cells(lines(), separator)
    layout = Layout(lambda: rows_in(lines(), separator, quoted), separator, hints, notes)

    def batch_sizes() -> Iterator[int]:
        if any("\n" in row.text[:-1] for row in islice(layout.rows(), SAMPLE_ROWS)):
            return  # lines are no guide to rows
        yield 1 - layout.first_line
        for batch in line_batches(path, encoding):
            yield sum(map(bool, map(str.strip, batch, repeat(BLANK))))

    return Table(notes, layout.header, layout.width, layout.rows, batch_sizes, separator)


def _json_table(path: Path, encoding: str, notes: Notes) -> Table:
    """A table whose columns are the keys of the first records, in whatever letter case."""
    header: list[str] = []
    for _, record in islice(json_rows.json_records(path, encoding), SAMPLE_ROWS):
        if header:
            header += [key for key in record if not match_column(key, header)]
        else:
            header = list(record)

    def rows() -> Iterator[Row]:
        for number, record in json_rows.json_records(path, encoding):
            keys = list(record)
            matched = keys if keys == header else [match_column(name, keys) for name in header]
            yield Row(number, [record.get(key or "") for key in matched])

    return Table(notes, header, len(header), rows)
