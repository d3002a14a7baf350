"""The edges of a graph that a caller holds in memory. Only what the caller names is used."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from curvimeter.errors import InputError
from curvimeter.io.cells import Row
from curvimeter.io.edge_tables import add_table
from curvimeter.io.edges import EdgeList, GraphFile
from curvimeter.io.matrices import is_symmetric
from curvimeter.io.notes import Notes
from curvimeter.io.table import Table

Amounts = Mapping[str, str | int]  # where each edge has its `length` and its `weight`
AS_MATRIX_OR_EDGES = (
    "Pass a matrix as scipy.sparse.csr_array(matrix), and edges as tuples, such as "
    "list(zip(*edge_index.tolist()))."
)


def edges_in_memory(edges: Any, wanted: Amounts, directed: bool, what: str) -> EdgeList:
    found = EdgeList(Notes(what))
    if isinstance(edges, pd.DataFrame):
        _add_data_frame(edges, wanted, directed, found)
    elif hasattr(edges, "is_multigraph"):
        _add_networkx(edges, wanted, found)
    elif isinstance(edges, Iterable) and not isinstance(edges, dict):
        _add_tuples(edges, wanted, found)
    else:
        raise InputError(
            f"cannot use a {type(edges).__name__} as {what}. Pass a NetworkX graph, pairs of "
            "nodes, a DataFrame of edges or a file's path."
        )
    return found


def is_labelled_matrix(frame: Any) -> bool:
    """Three edges in three unnamed columns are square too."""
    if not isinstance(frame, pd.DataFrame) or frame.shape[0] != frame.shape[1]:
        return False
    unnamed = isinstance(frame.columns, pd.RangeIndex)
    same_labels = set(map(str, frame.index)) == set(map(str, frame.columns))
    numeric = frame.select_dtypes(["number", "bool"]).shape == frame.shape
    return same_labels and numeric and not (unnamed and len(frame) < 4)


def _add_data_frame(frame: pd.DataFrame, wanted: Amounts, directed: bool, found: EdgeList) -> None:
    if frame.shape[1] < 2:
        raise InputError("the DataFrame has one column. Give it source and target columns.")
    cells = frame.astype(object).where(frame.notna(), None)

    def rows() -> Iterator[Row]:
        for number, row in enumerate(cells.itertuples(index=False, name=None), 1):
            yield Row(number, list(row))

    # pandas' name for an empty corner.
    header = ["" if name == "Unnamed: 0" else str(name) for name in frame.columns]
    columns: dict[str, Any] = {option: str(column) for option, column in wanted.items()}
    file = GraphFile(Path("the DataFrame"), unweighted=not wanted, directed=directed, **columns)
    add_table(file, Table(found.notes, header, len(header), rows, lambda: [len(frame)]), found)


def _add_networkx(graph: Any, wanted: Amounts, found: EdgeList) -> None:
    """In bulk, since a call for each edge would take longer than its curvature in hops."""
    adjacent, found.nodes = dict(graph.adjacency()), dict(graph.nodes)
    names, number = list(adjacent), {name: at for at, name in enumerate(adjacent)}.__getitem__
    if graph.is_multigraph():
        listed = np.fromiter(map(number, chain.from_iterable(graph.edges())), np.int64)
    else:  # in the order of `graph.edges`
        heads = np.fromiter(map(number, chain.from_iterable(adjacent.values())), np.int64)
        tails = np.arange(len(names)).repeat(np.fromiter(map(len, adjacent.values()), np.int64))
        listed = np.c_[tails, heads][(tails <= heads) | graph.is_directed()].ravel()
    ends, joined = pd.factorize(listed)
    found.position = {names[node]: at for at, node in enumerate(joined.tolist())}
    found.ends.frombytes(ends.astype(np.int64).tobytes())
    found.directed = graph.is_directed()
    found.two_way = [] if found.directed else list(range(len(ends) // 2))
    for option, name in wanted.items():
        found.amounts[option] = [edge[2] for edge in graph.edges(data=name)]


def _add_tuples(edges: Any, wanted: Amounts, found: EdgeList) -> None:
    listed = list(map(_plain, _plain(edges)))
    _refuse_a_grid(listed, wanted)
    for edge in listed:
        try:
            source, target, *rest = [] if isinstance(edge, str) else map(_plain, edge)
            if len(rest) > 2:
                raise ValueError
            found.add(source, target)
        except (TypeError, ValueError):
            raise InputError(
                f"{edge!r:.60} in {found.notes.subject} is no pair of nodes. {AS_MATRIX_OR_EDGES}"
            ) from None
        for option, place in wanted.items():
            found.measure(option, _amount(edge, rest, option, place))
    found.merge_accents()


def _plain(value: Any) -> Any:
    """Tensors hash by identity, so two equal ones would be two nodes."""
    return value.tolist() if hasattr(value, "tolist") else value


def _refuse_a_grid(rows: Sequence[Any], wanted: Amounts) -> None:
    """A small adjacency matrix or edge index, as lists, unpacks like a few edges with values."""
    if not 2 <= len(rows) <= 4 or not all(isinstance(row, list) for row in rows):
        return
    if len({*map(len, rows)}) > 1 or not all(isinstance(x, Real) for x in chain(*rows)):
        return
    grid = np.array(rows, float)
    (count, width), whole = grid.shape, (grid == grid.round()).all()
    index = count == 2 < width and whole and not wanted
    matrix = count == width > 2 and (
        not grid.diagonal().any() or grid.max() <= 1 or is_symmetric(sparse.csr_array(grid))
    )
    if index or matrix:
        kind = "an edge index" if index else "an adjacency matrix"
        raise InputError(f"these lists may be {kind}, or {count} edges. {AS_MATRIX_OR_EDGES}")


def _amount(edge: Any, rest: list[Any], option: str, place: str | int) -> object:
    """`rest` follows the edge's two ends."""
    if isinstance(place, Integral):
        if not 3 <= int(place) <= 2 + len(rest):
            raise InputError(f"{edge!r:.60} has no {option} as item {place}. Count from 1.")
        return rest[int(place) - 3]
    if rest and isinstance(rest[-1], Mapping):
        return rest[-1].get(place)
    if place in getattr(edge, "_fields", ()):
        return getattr(edge, str(place))
    if len(rest) == 1 and place in ("weight", option):  # NetworkX's weighted edges
        return rest[0]
    raise InputError(f'{edge!r:.60} has nothing named "{place}". Give {option} its item\'s number.')
