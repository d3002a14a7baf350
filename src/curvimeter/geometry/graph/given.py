"""The edges of a graph that a caller holds in memory. Only what the caller names is used."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress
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
MATRIX_OR_EDGES_CURE = (
    "Pass a matrix as scipy.sparse.csr_array(matrix), and edges as tuples, such as "
    "list(zip(*edge_index.tolist()))."
)


def edges_in_memory(edges: Any, wanted: Amounts, directed: bool, what: str) -> EdgeList:
    """List the edges of a DataFrame, a NetworkX graph or tuples. Messages call them `what`."""
    listed = EdgeList(Notes(what))
    if isinstance(edges, pd.DataFrame):
        _add_data_frame(edges, wanted, directed, listed)
    elif hasattr(edges, "is_multigraph"):
        _add_networkx(edges, wanted, listed)
    elif isinstance(edges, Iterable) and not isinstance(edges, dict):
        _add_tuples(edges, wanted, listed)
    else:
        raise InputError(
            f"cannot use a {type(edges).__name__} as {what}. Pass a NetworkX graph, pairs of "
            "nodes, a DataFrame of edges or a file's path."
        )
    return listed


def is_labelled_matrix(frame: Any) -> bool:
    """Whether `frame` is a DataFrame of numbers whose rows and columns have the same labels."""
    if not isinstance(frame, pd.DataFrame) or frame.shape[0] != frame.shape[1]:
        return False
    unnamed = isinstance(frame.columns, pd.RangeIndex)
    same_labels = set(map(str, frame.index)) == set(map(str, frame.columns))
    numeric = frame.select_dtypes(["number", "bool"]).shape == frame.shape
    may_be_edges = unnamed and len(frame) < 4  # three edges in three columns are square too
    return same_labels and numeric and not may_be_edges


def _add_data_frame(frame: pd.DataFrame, wanted: Amounts, directed: bool, listed: EdgeList) -> None:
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
    add_table(file, Table(listed.notes, header, len(header), rows, lambda: [len(frame)]), listed)


def _add_networkx(graph: Any, wanted: Amounts, listed: EdgeList) -> None:
    """Add all edges at once, since a call for each would take longer than its curvature in hops."""
    adjacent = dict(graph.adjacency())
    listed.nodes = dict(graph.nodes)
    names = list(adjacent)
    number_of = {name: number for number, name in enumerate(names)}.__getitem__
    attributes: Iterator[Any]
    if graph.is_multigraph():
        numbered_ends = np.fromiter(map(number_of, chain.from_iterable(graph.edges())), np.int64)
        attributes = (edge[2] for edge in graph.edges(data=True))
    else:  # in the order of `graph.edges`
        heads = np.fromiter(map(number_of, chain.from_iterable(adjacent.values())), np.int64)
        tails = np.arange(len(names)).repeat(np.fromiter(map(len, adjacent.values()), np.int64))
        is_listed = (tails <= heads) | graph.is_directed()
        numbered_ends = np.c_[tails, heads][is_listed].ravel()
        by_arc = chain.from_iterable(neighbours.values() for neighbours in adjacent.values())
        attributes = compress(by_arc, is_listed.tolist())
    ends, joined = pd.factorize(numbered_ends)
    listed.position = {names[node]: place for place, node in enumerate(joined.tolist())}
    listed.ends.frombytes(ends.astype(np.int64).tobytes())
    listed.directed = graph.is_directed()
    listed.two_way = [] if listed.directed else list(range(len(ends) // 2))
    by_edge = list(attributes) if wanted else []
    for option, name in wanted.items():
        listed.amounts[option] = [of_an_edge.get(name) for of_an_edge in by_edge]


def _add_tuples(edges: Any, wanted: Amounts, listed: EdgeList) -> None:
    plain_edges = list(map(_plain, _plain(edges)))
    _refuse_a_grid(plain_edges, wanted)
    for edge in plain_edges:
        try:
            if isinstance(edge, str):  # it would unpack into letters
                raise TypeError
            source, target, *rest = map(_plain, edge)
            if len(rest) > 2:
                raise ValueError
            listed.add(source, target)
        except (TypeError, ValueError):
            raise InputError(
                f"{edge!r:.60} in {listed.notes.subject} is no pair of nodes. "
                f"{MATRIX_OR_EDGES_CURE}"
            ) from None
        for option, place in wanted.items():
            listed.measure(option, _amount(edge, rest, option, place))
    listed.merge_accents()


def _plain(value: Any) -> Any:
    """Turn an array or a tensor into Python values, lest two equal tensors be two nodes."""
    return value.tolist() if hasattr(value, "tolist") else value


def _refuse_a_grid(rows: Sequence[Any], wanted: Amounts) -> None:
    """Refuse lists that may be a small adjacency matrix or edge index, and not a few edges."""
    if not 2 <= len(rows) <= 4 or not all(isinstance(row, list) for row in rows):
        return
    if len({*map(len, rows)}) > 1 or not all(isinstance(x, Real) for x in chain(*rows)):
        return
    grid = np.array(rows, float)
    count, width = grid.shape
    whole = (grid == grid.round()).all()
    may_be_index = count == 2 and width > 2 and whole and not wanted
    may_be_matrix = count == width > 2 and (
        not grid.diagonal().any() or grid.max() <= 1 or is_symmetric(sparse.csr_array(grid))
    )
    if may_be_index or may_be_matrix:
        cause = "an edge index" if may_be_index else "an adjacency matrix"
        raise InputError(f"these lists may be {cause}, or {count} edges. {MATRIX_OR_EDGES_CURE}")


def _amount(edge: Any, rest: list[Any], option: str, place: str | int) -> object:
    """The edge's length or weight, taken from `rest`, the items after its two ends."""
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
