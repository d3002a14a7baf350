"""Which columns of a table are coordinates. `docs/inputs.md` lists the rules."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from itertools import islice, pairwise
from pathlib import Path

from curvimeter.errors import InputError, setting
from curvimeter.io.cells import (
    Row,
    counts_up,
    is_fraction,
    is_hollow_square,
    mostly_numbers,
    trimmed,
)
from curvimeter.io.columns import as_label, column_place
from curvimeter.io.delimited import rows_in
from curvimeter.io.layout import Hints
from curvimeter.io.notes import Notes
from curvimeter.io.streams import read_lines, suffix_of
from curvimeter.io.table import Table
from curvimeter.io.tables import TABLE_SUFFIXES, open_table

_ABOUT_A_ROW = re.compile(
    r"unnamed: 0|_*index(_level_\d+_*)?|(.*[_ ])?(id|label|class|target|name|word|token|group"
    r"|category|cluster)s?"
)
_NUMBERED = re.compile(r"(\D*)\d+")  # emb_0, emb_1...
_LIST = re.compile(r"\[\s*[-+.\d].*\]$", re.DOTALL)
_WITH_A_UNIT = re.compile(r"[-+]?\d[\d.,]*\s[^\s\d]{1,5}")  # 2.5 km
_COLUMNS_CURE = f"Set {setting('columns')} to the coordinates, such as 2-7 or emb_*."


def open_vector_table(path: Path, encoding: str, notes: Notes) -> tuple[Table, int | None]:
    """The file's table, and the number of rows that its first line promises, if it does."""
    if suffix_of(path) not in TABLE_SUFFIXES:
        spaced_rows = rows_in(read_lines(path, encoding), " ", quoted=False)
        head = [row.cells for row in islice(spaced_rows, 8)]
        rows_grow = all(len(above) + 1 == len(below) for above, below in pairwise(head[1:]))
        if len(head) > 3 and rows_grow:
            raise InputError(f"{path} holds one triangle of distances. Save the whole square.")
        two_over_more = len(head) > 1 and len(head[0]) == 2 and len(head[1]) > 2
        if two_over_more and "".join(head[0]).isdecimal():
            promised, width = head[0]
            return _word2vec(path, encoding, notes, int(width), head[1]), int(promised)
    hints = Hints(comments=True)
    table = open_table(path, encoding, hints, notes)
    if not table.sample:
        raise InputError(f"{path} holds no vectors. Give one on each line.")
    if not table.header and any(map(_is_name_over_lists, _sampled_cells(table))):
        return open_table(path, encoding, replace(hints, header=True), notes), None
    if table.separator == " " and not (table.header or mostly_numbers(_sampled_cells(table)[0])):
        rows = table.rows
        table = replace(table, rows=lambda: _with_whole_names(rows(), table.width - 1))
    return table, None


def _is_name_over_lists(column: Sequence[str]) -> bool:
    return bool(_LIST.match(column[-1])) and not _LIST.match(column[0])


def list_columns(table: Table) -> list[int]:
    return [place for place, cells in table.sampled_columns.items() if any(map(_LIST.match, cells))]


def chosen_columns(table: Table, choice: str) -> list[int]:
    """The places that `choice` lists, with commas between names, patterns, numbers or ranges."""
    places: list[int] = []
    for part in map(str.strip, choice.split(",")):
        matching = [place for place, name in enumerate(table.header) if fnmatch(name, part)]
        if span := re.fullmatch(r"([1-9]\d{0,8})-(\d{1,9})", part):
            places += range(int(span[1]) - 1, min(int(span[2]), table.width + 1))
        else:
            places += matching or [column_place(table.place, table.header, part, "columns")]
    if not places or max(places) >= table.width:
        raise InputError(f"{table.place} has {table.width} columns. {_COLUMNS_CURE}")
    return places


def coordinate_columns(table: Table, label: int | None) -> list[int]:
    """The columns of numbers, but for those that a name or the data shows to describe the rows."""
    columns = table.sampled_columns
    for place, cells in columns.items():
        if not mostly_numbers(cells) and mostly_numbers(cell.strip("[](),") for cell in cells):
            raise InputError(
                f"{table.place} has numbers among brackets in {table.name_of(place)}. "
                "Put each list inside double quotes, or leave the brackets out."
            )
        if place != label and _are_measurements_with_a_unit(cells):
            raise InputError(
                f"{table.place} has numbers with a unit in {table.name_of(place)}. "
                f"Remove the unit. {_COLUMNS_CURE}"
            )
    numeric = [
        place for place, cells in columns.items() if mostly_numbers(cells) and place != label
    ]
    if table.header:
        numeric = [place for place in numeric if not _describes_rows(table, place)]
    first = min(columns)
    whole = {place for place in numeric if not any(map(is_fraction, columns[place]))}
    if first in numeric and _names_rows(table, first, whole == {first}):
        numeric.remove(first)
    if not numeric:
        raise InputError(f"{table.place} has no column of numbers. Give a vector in each row.")
    if table.header:
        return _one_family(table, numeric, whole)
    _refuse_whole_numbers_at_the_ends(table, numeric, whole)
    return numeric


def _are_measurements_with_a_unit(cells: Sequence[str]) -> bool:
    has_units = all(map(_WITH_A_UNIT.fullmatch, cells))
    return has_units and any(is_fraction(cell.split()[0]) for cell in cells)


def _refuse_whole_numbers_at_the_ends(table: Table, numeric: list[int], whole: set[int]) -> None:
    """Refuse columns of whole numbers around the measurements, which may be ids or labels."""
    doubtful = whole.intersection(numeric)
    measured = [place for place in numeric if place not in whole]
    if not doubtful or len(measured) < 2 or len(table.sample) <= 20:
        return
    # Whole numbers among the measurements are the zeros of sparse coordinates.
    if not any(measured[0] < place < measured[-1] for place in doubtful):
        raise InputError(
            f"{table.place} has only whole numbers in {table.name_of(min(doubtful))}, so they "
            "may be labels or a coordinate. If they are labels, "
            f"use {setting('label_column', str(min(doubtful) + 1))}. {_COLUMNS_CURE}"
        )


def _sampled_cells(table: Table) -> list[tuple[str, ...]]:
    return list(table.sampled_columns.values())


def _describes_rows(table: Table, column: int) -> bool:
    """Whether a column is named like an id or a label, or is pandas' unnamed index."""
    if name := as_label(table.heading(column)):
        return _ABOUT_A_ROW.fullmatch(name) is not None
    return not any(map(is_fraction, table.sampled_columns[column]))


def _names_rows(table: Table, first: int, only_whole: bool) -> bool:
    """Whether the first column holds row numbers, a matrix's labels, or ids before measurements."""
    cells = table.sampled_columns[first]
    if len(set(cells)) < max(len(cells), 10):
        return False
    labels_a_matrix = set(cells) <= set(table.header) or is_hollow_square(_sampled_cells(table)[1:])
    return counts_up(cells) or labels_a_matrix or (only_whole and not table.header)


def _one_family(table: Table, numeric: list[int], whole: set[int]) -> list[int]:
    """Keep only emb_0, emb_1... if counts stand beside them, and refuse any other mixture."""
    families = defaultdict(list)
    for place in numeric:
        if numbered := _NUMBERED.fullmatch(as_label(table.heading(place))):
            families[numbered[1]].append(place)
    family = max(families.values(), key=len, default=[])
    others = sorted(set(numeric) - set(family))
    if len(family) < 3 or not others:
        return numeric
    if whole.issuperset(others) and not whole.issuperset(family):
        return family
    raise InputError(
        f"{table.place} has {table.name_of(others[0])} beside the columns from "
        f"{table.name_of(family[0])} to {table.name_of(family[-1])}, and it may be a coordinate "
        f"or not. {_COLUMNS_CURE}"
    )


def _word2vec(path: Path, encoding: str, notes: Notes, width: int, first: Sequence[str]) -> Table:
    """The table below word2vec's first line, which gives the numbers of rows and coordinates."""
    has_names = len(first) > width

    def rows() -> Iterator[Row]:
        below = islice(rows_in(read_lines(path, encoding), " ", quoted=False), 1, None)
        return _with_whole_names(below, width) if has_names else below

    axes = [f"x{axis}" for axis in range(min(width, 2**20))]
    header = ["name", *axes] if has_names else axes
    return Table(notes, header, len(header), rows, separator=" ")


def _with_whole_names(rows: Iterator[Row], numbers: int) -> Iterator[Row]:
    """Rejoin names that hold spaces, by counting the numbers from the end of the line."""
    for row in rows:
        cells = trimmed(row.cells)
        name = cells[:-numbers]
        if len(name) > 1 and not any(map(is_fraction, name[1:])):
            row = row._replace(cells=[" ".join(name), *cells[-numbers:]])
        yield row
