"""Adjacency matrices in tables. An entry that is neither zero nor empty is an edge."""

from collections.abc import Hashable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from curvimeter import limits
from curvimeter.errors import InputError
from curvimeter.io.cells import NumberReader, Row, all_numbers, is_number
from curvimeter.io.columns import as_label, match_column
from curvimeter.io.edge_columns import named_ends
from curvimeter.io.edges import EdgeList, GraphFile, sided
from curvimeter.io.layout import TOTAL
from curvimeter.io.table import Table

ROUNDING = 1e-5  # of float32, and of six printed digits


def is_symmetric(matrix: Any) -> bool:
    """Of a sparse matrix, to within rounding."""
    matrix = matrix.astype(float)
    excess = abs(matrix - matrix.T) - ROUNDING * (abs(matrix) + abs(matrix.T))
    return not matrix.nnz or bool(excess.max() <= 1e-12 * abs(matrix).max())


def is_matrix(file: GraphFile, table: Table) -> bool:
    """A square whose labels agree, whose diagonal is zero, or that is symmetric."""
    if file.format or file.source:
        return file.format in ("matrix", "two-mode-matrix")
    label, places = _columns(table)
    if len(places) < 3 or sum(1 for _ in islice(table.rows(), len(places) + 1)) != len(places):
        return False
    if label is not None and table.header:
        names = {as_label(table.heading(at)) for at in places}
        return names.issuperset(map(as_label, table.sampled_columns[label]))
    if named_ends(table.header) or not all(all_numbers(table.sampled_columns[at]) for at in places):
        return False
    rows = islice(table.rows(), len(table.sample))
    corner = np.array([_entries(table, row, places, NumberReader()) for row in rows])
    corner = corner[:, : len(corner)]
    hollow = np.abs(corner.diagonal()).max() <= ROUNDING * np.abs(corner).max()
    return bool(hollow) or (len(places) > 3 and is_symmetric(sparse.csr_array(corner)))


def add_matrix(file: GraphFile, table: Table, found: EdgeList) -> None:
    file.refuse_options("source", because="is read as a matrix")
    two_mode, (label, places) = file.format == "two-mode-matrix", _columns(table)
    table.check_points(places)
    header = [table.heading(at) for at in places] if table.header else []
    labels: list[Hashable] = []
    parts, entries, number = [], 0, NumberReader()
    for at, row in enumerate(table.rows()):
        name = at if label is None else row.cells[label]
        labels.append(name if two_mode else match_column(str(name), header) or name)
        values = _entries(table, row, places, number, diagonal=None if two_mode else at)
        parts.append(sparse.csr_array(values[None]))
        entries += parts[-1].nnz
        limits.check_edges(entries if two_mode else (entries - len(labels)) // 2, file.path)
    number.check_marks(file.path)
    matrix = sparse.vstack(parts, format="csr")
    across: Sequence[Hashable] = header or range(len(places))
    for names in labels, across:
        if len(set(names)) < len(names):
            raise InputError(f"{file.path} gives one name to two rows or columns. Rename one.")
    if two_mode and set(map(str, labels)) & set(map(str, across)):
        labels, across = [sided(0, n) for n in labels], [sided(1, n) for n in across]
    if not two_mode:
        both_named = bool(header) and label is not None
        if len(labels) != len(across) or (both_named and {*labels} != {*across}):
            raise InputError(
                f"{file.path} has other rows than columns. If they are two kinds of node, pass "
                "--format two-mode-matrix."
            )
        if both_named:
            place = {name: at for at, name in enumerate(labels)}
            matrix = matrix[[place[name] for name in across]]
        labels = list(across) if header else labels
        across, matrix = labels, _with_directions(file, matrix, found)
    listed = matrix.tocoo()
    limits.check_edges(listed.nnz, file.path)
    for tail, head in zip(listed.row.tolist(), listed.col.tolist(), strict=True):
        found.add(labels[tail], across[head])
    found.read_as = "a two-mode matrix" if two_mode else "a square matrix"
    found.take_values(file, listed.data.tolist(), "its entries")
    found.count_lone_nodes([*labels, *across])


def _columns(table: Table) -> tuple[int | None, list[int]]:
    """The column that names the rows, if there is one, and those of the entries."""
    first, *others = table.sampled_columns
    cells, names = table.sampled_columns[first], set(map(as_label, table.header))
    corner = table.heading(first) if table.header else "0"
    is_named = not is_number(corner) and len(set(cells)) > 2 and names.issuperset(cells)
    last = table.heading(others[-1]) if others else ""
    last_cells = set(table.sampled_columns[others[-1]]) if others else set()
    if len(last_cells) > 2 and not all_numbers(last_cells) and last_cells <= set(table.header):
        return others[-1], [first, *others[:-1]]
    if TOTAL.fullmatch(last) and last not in cells:
        table.notes.pass_over("columns of totals", 0)
        others.pop()
    if not corner or is_named or not all_numbers(cells[1:]):
        return first, others
    return None, [first, *others]


def _with_directions(file: GraphFile, matrix: Any, found: EdgeList) -> Any:
    """One triangle of a symmetric matrix, and the whole of one that states directions."""
    _refuse_distances(file, matrix)
    if file.directed:
        return matrix
    if is_symmetric(matrix) or (file.unweighted and is_symmetric(matrix != 0)):
        return sparse.triu(matrix, format="csr")
    if not (file.undirected or (sparse.triu(matrix, 1).nnz and sparse.tril(matrix, -1).nnz)):
        raise InputError(
            f"{file.path} fills one triangle of a matrix, which may state directions or only save "
            "space. Pass --directed or --undirected."
        )
    found.directed = True
    return matrix


def _refuse_distances(file: GraphFile, matrix: Any) -> None:
    """Distances leave only the diagonal empty, and as strengths they would mean the opposite."""
    apart = matrix - sparse.diags_array(matrix.diagonal())
    size, largest = matrix.shape[0], abs(matrix).max()
    full = (apart > 0).nnz >= 0.9 * size * (size - 1)
    hollow = np.abs(matrix.diagonal()).max() <= 100 * ROUNDING * largest
    if file.takes_stated_amounts and full and hollow and len(set(apart.data) - {0}) > 1:
        raise InputError(
            f"{file.path} is a full matrix with a zero diagonal, so it may hold distances or "
            "strengths. Pass --length entries, --weight entries or --unweighted."
        )


def _entries(
    table: Table, row: Row, places: list[int], number: NumberReader, diagonal: int | None = None
) -> np.ndarray:
    """What stands on the diagonal need not be a number."""

    def entry(at: int, cell: object) -> float:
        try:
            value = float(number(cell or 0))
        except (TypeError, ValueError):
            value = np.nan
        if not np.isfinite(value) and at != diagonal:
            raise InputError(
                f'{table.place_of(row)} holds "{cell!s:.20}" in a matrix of numbers. Write 0 where '
                "there is no edge, or for an edge list pass --format edges."
            )
        return value if np.isfinite(value) else 0

    if len(row.cells) <= places[-1] or any(row.cells[max(table.sampled_columns) + 1 :]):
        raise InputError(
            f"{table.place_of(row)} has {len(row.cells)} cells, unlike the matrix's other rows. "
            "Correct it, or choose another --format."
        )
    cells = [row.cells[at] for at in places]
    try:
        if np.isfinite(values := np.array(cells, float)).all():
            return values
    except (TypeError, ValueError):
        pass
    return np.array([entry(at, cell) for at, cell in enumerate(cells)])
