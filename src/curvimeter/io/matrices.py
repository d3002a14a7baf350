"""Adjacency matrices in tables. An entry that is neither zero nor empty is an edge."""

from collections.abc import Hashable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from curvimeter import limits
from curvimeter.errors import InputError, setting
from curvimeter.io.cells import NumberReader, Row, all_numbers, is_number
from curvimeter.io.columns import as_label, match_column
from curvimeter.io.edge_columns import named_ends
from curvimeter.io.edges import EdgeList, GraphFile, sided
from curvimeter.io.layout import TOTAL
from curvimeter.io.table import Table

ROUNDING = 1e-5  # of float32, and of six printed digits


def is_symmetric(matrix: Any) -> bool:
    """Whether a sparse matrix is symmetric, to within rounding."""
    matrix = matrix.astype(float)
    excess = abs(matrix - matrix.T) - ROUNDING * (abs(matrix) + abs(matrix.T))
    return not matrix.nnz or bool(excess.max() <= 1e-12 * abs(matrix).max())


def is_matrix(file: GraphFile, table: Table) -> bool:
    """Whether the table is a square that has matching labels, a zero diagonal or symmetry."""
    if file.format or file.source:
        return file.format in ("matrix", "two-mode-matrix")
    label, places = _columns(table)
    if len(places) < 3 or sum(1 for _ in islice(table.rows(), len(places) + 1)) != len(places):
        return False
    if label is not None and table.header:
        names = {as_label(table.heading(place)) for place in places}
        return names.issuperset(map(as_label, table.sampled_columns[label]))
    if named_ends(table.header) or not all(
        all_numbers(table.sampled_columns[place]) for place in places
    ):
        return False
    rows = islice(table.rows(), len(table.sample))
    corner = np.array([_entries(table, row, places, NumberReader()) for row in rows])
    corner = corner[:, : len(corner)]
    hollow = np.abs(corner.diagonal()).max() <= ROUNDING * np.abs(corner).max()
    return bool(hollow) or (len(places) > 3 and is_symmetric(sparse.csr_array(corner)))


def add_matrix(file: GraphFile, table: Table, edge_list: EdgeList) -> None:
    file.refuse_options("source", because="is read as a matrix")
    two_mode = file.format == "two-mode-matrix"
    label, places = _columns(table)
    table.check_points(places)
    header = [table.heading(place) for place in places] if table.header else []
    row_names: list[Hashable] = []
    sparse_rows = []
    entries = 0
    read_number = NumberReader()
    for index, row in enumerate(table.rows()):
        name = index if label is None else row.cells[label]
        if not two_mode:
            name = match_column(str(name), header) or name
        row_names.append(name)
        values = _entries(table, row, places, read_number, diagonal=None if two_mode else index)
        sparse_rows.append(sparse.csr_array(values[None]))
        entries += sparse_rows[-1].nnz
        limits.check_edges(entries if two_mode else (entries - len(row_names)) // 2, file.path)
    read_number.check_marks(file.path)
    matrix = sparse.vstack(sparse_rows, format="csr")
    column_names: Sequence[Hashable] = header or range(len(places))
    for names in row_names, column_names:
        if len(set(names)) < len(names):
            raise InputError(f"{file.path} gives one name to two rows or columns. Rename one.")
    if two_mode and set(map(str, row_names)) & set(map(str, column_names)):
        row_names = [sided(0, name) for name in row_names]
        column_names = [sided(1, name) for name in column_names]
    if not two_mode:
        both_named = bool(header) and label is not None
        names_differ = both_named and set(row_names) != set(column_names)
        if len(row_names) != len(column_names) or names_differ:
            raise InputError(
                f"{file.path} has other rows than columns. If they are two kinds of node, use "
                f"{setting('format', 'two-mode-matrix')}."
            )
        if both_named:
            row_of = {name: index for index, name in enumerate(row_names)}
            matrix = matrix[[row_of[name] for name in column_names]]
        if header:
            row_names = list(column_names)
        column_names = row_names
        matrix = _with_directions(file, matrix, edge_list)
    listed = matrix.tocoo()
    limits.check_edges(listed.nnz, file.path)
    for tail, head in zip(listed.row.tolist(), listed.col.tolist(), strict=True):
        edge_list.add(row_names[tail], column_names[head])
    edge_list.read_as = "a two-mode matrix" if two_mode else "a square matrix"
    edge_list.take_values(file, listed.data.tolist(), "its entries")
    edge_list.count_lone_nodes([*row_names, *column_names])


def _columns(table: Table) -> tuple[int | None, list[int]]:
    """The column that names the rows, if there is one, and those of the entries."""
    first, *others = table.sampled_columns
    first_cells = table.sampled_columns[first]
    names = set(map(as_label, table.header))
    corner = table.heading(first) if table.header else "0"
    is_named = not is_number(corner) and len(set(first_cells)) > 2 and names.issuperset(first_cells)
    last_heading = table.heading(others[-1]) if others else ""
    last_cells = set(table.sampled_columns[others[-1]]) if others else set()
    if len(last_cells) > 2 and not all_numbers(last_cells) and last_cells <= set(table.header):
        return others[-1], [first, *others[:-1]]
    if TOTAL.fullmatch(last_heading) and last_heading not in first_cells:
        table.notes.pass_over("columns of totals", 0)
        others.pop()
    if not corner or is_named or not all_numbers(first_cells[1:]):
        return first, others
    return None, [first, *others]


def _with_directions(file: GraphFile, matrix: Any, edge_list: EdgeList) -> Any:
    """One triangle of a symmetric matrix, and the whole of one that states directions."""
    _refuse_distances(file, matrix)
    if file.directed:
        return matrix
    if is_symmetric(matrix) or (file.unweighted and is_symmetric(matrix != 0)):
        return sparse.triu(matrix, format="csr")
    if not (file.undirected or (sparse.triu(matrix, 1).nnz and sparse.tril(matrix, -1).nnz)):
        raise InputError(
            f"{file.path} fills one triangle of a matrix, which may state directions or only save "
            f"space. Use {setting('directed', True)} or {setting('undirected', True)}."
        )
    edge_list.directed = True
    return matrix


def _refuse_distances(file: GraphFile, matrix: Any) -> None:
    """Refuse a matrix that may hold distances, which as strengths would mean the opposite."""
    off_diagonal = matrix - sparse.diags_array(matrix.diagonal())
    size = matrix.shape[0]
    largest = abs(matrix).max()
    full = (off_diagonal > 0).nnz >= 0.9 * size * (size - 1)
    hollow = np.abs(matrix.diagonal()).max() <= 100 * ROUNDING * largest
    if file.takes_stated_amounts and full and hollow and len(set(off_diagonal.data) - {0}) > 1:
        raise InputError(
            f"{file.path} is a full matrix with a zero diagonal, so it may hold distances or "
            f"strengths. Use {setting('length', 'entries')}, {setting('weight', 'entries')} or "
            f"{setting('unweighted', True)}."
        )


def _entries(
    table: Table,
    row: Row,
    places: list[int],
    read_number: NumberReader,
    diagonal: int | None = None,
) -> np.ndarray:
    """One row of the matrix as numbers. What stands on the diagonal need not be one."""

    def entry(index: int, cell: object) -> float:
        try:
            value = float(read_number(cell or 0))
        except (TypeError, ValueError):
            value = np.nan
        if not np.isfinite(value) and index != diagonal:
            raise InputError(
                f'{table.place_of(row)} holds "{cell!s:.20}" in a matrix of numbers. Write 0 where '
                f"there is no edge, or for an edge list use {setting('format', 'edges')}."
            )
        return value if np.isfinite(value) else 0

    if len(row.cells) <= places[-1] or any(row.cells[max(table.sampled_columns) + 1 :]):
        raise InputError(
            f"{table.place_of(row)} has {len(row.cells)} cells, unlike the matrix's other rows. "
            f"Correct it, or choose another {setting('format')}."
        )
    cells = [row.cells[place] for place in places]
    try:
        values = np.array(cells, float)
        if np.isfinite(values).all():
            return values
    except (TypeError, ValueError):
        pass
    return np.array([entry(index, cell) for index, cell in enumerate(cells)])
