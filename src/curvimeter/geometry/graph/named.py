"""A user's graph: named nodes, from a file, pairs, a table, NetworkX or a sparse matrix."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from curvimeter.errors import InputError, setting
from curvimeter.geometry.graph.given import (
    MATRIX_OR_EDGES_CURE,
    Amounts,
    edges_in_memory,
    is_labelled_matrix,
)
from curvimeter.geometry.graph.structure import Graph, places_in, simple_graph
from curvimeter.io.edges import EdgeList, GraphFile
from curvimeter.io.graph_files import read_edges
from curvimeter.io.matrices import is_symmetric
from curvimeter.io.notes import Notes
from curvimeter.limits import check_edges

Amount = str | int | bool | None  # where each edge has its length or its weight


@dataclass(frozen=True)
class NamedGraph:
    names: Sequence[Hashable]
    graph: Graph
    listed: EdgeList = field(default_factory=lambda: EdgeList(Notes("")))

    @property
    def other_names(self) -> Mapping[Hashable, str]:
        return self.listed.other_names

    def locate(self, edges: Any) -> np.ndarray:
        """Node positions `[k, 2]` of the chosen edges, each of which must exist."""
        position = {name: index for index, name in enumerate(self.names)}
        if _is_one_edge(edges, position):
            edges = [edges]
        if isinstance(edges, str | os.PathLike):
            edges = GraphFile(Path(edges).expanduser(), unweighted=True)
        if isinstance(edges, GraphFile):
            listed = read_edges(edges)
        else:
            listed = edges_in_memory(edges, {}, self.graph.directed, "edges")
        listed.notes.say()
        # An edge list spells as text what another format holds as a number.
        by_text = {
            other_name: position[name]
            for name, other_name in self.other_names.items()
            if name in position
        }
        by_text |= {str(name): index for name, index in position.items()}
        names = list(listed.position)
        no_node = len(position)
        places = [position.get(name, by_text.get(str(name), no_node)) for name in names]
        pairs = np.array(listed.ends, np.int64).reshape(-1, 2)
        chosen = np.array(places, np.int64)[pairs]
        absent = places_in(self.graph.edges, chosen, self.graph.directed) < 0
        if absent.any():
            pair = tuple(names[end] for end in pairs[absent.argmax()])
            raise InputError(f"{pair} is not an edge of the graph. Choose only its edges.")
        return chosen


def named_graph(
    graph: Any, length: Amount = None, weight: Amount = None, directed: bool | None = None
) -> NamedGraph:
    """Make a simple graph, with its nodes' names, from any form that a user may give.

    A file is read with all that it states. An object's attributes are used only if named.
    """
    wanted: dict[str, str | int] = {}
    for option, column in ("length", length), ("weight", weight):
        if column:
            wanted[option] = "weight" if column is True else column
    # Commands and studies give a GraphFile. The Python functions give a path, and say it otherwise.
    if isinstance(graph, GraphFile):
        unweighted_cure = f" To set them aside, use {setting('unweighted', True)}."
    else:
        unweighted_cure = f" To set them aside, use {setting('weight', False)}."
    if isinstance(graph, str | os.PathLike):
        columns: dict[str, Any] = {option: str(column) for option, column in wanted.items()}
        graph = GraphFile(
            Path(graph).expanduser(),
            unweighted=not wanted and (length is False or weight is False),
            directed=directed is True,
            undirected=directed is False,
            **columns,
        )
    if isinstance(graph, GraphFile):
        listed = read_edges(graph)
        directed = graph.directed or (listed.directed and not graph.undirected)
        if graph.takes_stated_amounts:
            return _from_edges(listed, directed, other_cure=unweighted_cure)
        return _from_edges(listed, directed)
    if hasattr(graph, "tocsr"):
        return _from_sparse(graph, range(graph.shape[0]), wanted, bool(directed))
    if is_labelled_matrix(graph):
        values = graph.rename(columns=str)[list(map(str, graph.index))].to_numpy(float)
        return _from_sparse(sparse.csr_array(values), list(graph.index), wanted, bool(directed))
    if isinstance(graph, np.ndarray):  # two rows or two columns could be either
        raise InputError(f"an array may be a matrix or a list of edges. {MATRIX_OR_EDGES_CURE}")
    listed = edges_in_memory(graph, wanted, bool(directed), "the graph")
    if listed.directed and directed is None:
        raise InputError(
            "the graph is directed. Pass directed=True, or directed=False to merge directions."
        )
    return _from_edges(listed, bool(directed))


def _is_one_edge(edges: Any, nodes: Mapping[Hashable, int]) -> bool:
    def is_node(end: object) -> bool:
        try:
            return end in nodes or isinstance(end, str | int | np.integer)
        except TypeError:
            return False

    return (
        isinstance(edges, tuple | list | np.ndarray)
        and len(edges) == 2
        and all(map(is_node, edges))
    )


def _from_edges(listed: EdgeList, directed: bool, other_cure: str = "") -> NamedGraph:
    names = list(listed.position)
    pairs = np.array(listed.ends, np.int64).reshape(-1, 2)
    amounts = {
        option: _checked(option, names, pairs, values, other_cure)
        for option, values in listed.amounts.items()
    }
    two_way = list(listed.two_way) if directed else []
    listed.two_way = two_way
    if two_way:
        listed.notes.count("edges without a direction, which go both ways", times=len(two_way))
        pairs = np.r_[pairs, pairs[two_way, ::-1]]
        amounts = {option: np.r_[values, values[two_way]] for option, values in amounts.items()}
    simple = simple_graph(len(names), pairs, amounts.get("length"), amounts.get("weight"), directed)
    if listed.read_as:
        _say_what_was_read(listed, names, pairs, simple)
    return NamedGraph(names, simple, listed)


def _from_sparse(
    matrix: Any, names: Sequence[Hashable], wanted: Amounts, directed: bool
) -> NamedGraph:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind == "c":
        raise InputError(f"an adjacency matrix must be real and square, not {matrix.shape}.")
    check_edges(matrix.nnz // 2)
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    entries.data[entries.row == entries.col] = 0  # loops are dropped, whatever they hold
    finite = np.isfinite(entries.data)
    if not finite.all():
        bad = int(finite.argmin())
        raise InputError(
            f"the matrix holds {entries.data[bad]} at ({entries.row[bad]}, {entries.col[bad]}). "
            "Store no entry where there is no edge."
        )
    values = entries.tocsr()
    if not (directed or is_symmetric(values) or (not wanted and is_symmetric(values != 0))):
        raise InputError("the matrix is not symmetric. Pass directed=True, or symmetrise it.")
    kept = (entries.row != entries.col) if directed else (entries.row < entries.col)
    if not wanted:  # as a length or a weight, a stored zero is refused below
        kept &= entries.data != 0
    pairs = np.c_[entries.row, entries.col][kept].astype(np.int64)
    amounts = {option: _checked(option, names, pairs, entries.data[kept]) for option in wanted}
    simple = simple_graph(len(names), pairs, amounts.get("length"), amounts.get("weight"), directed)
    return NamedGraph(names, simple)


def _checked(
    option: str, names: Sequence[Hashable], pairs: np.ndarray, values: Any, other_cure: str = ""
) -> np.ndarray:
    """The edges' lengths or weights as numbers, all finite and above zero except on loops."""
    numbers = np.array([_number(value) for value in values])
    bad = ~(np.isfinite(numbers) & (numbers > 0)) & (pairs[:, 0] != pairs[:, 1])
    if not bad.any():
        return numbers
    first_bad = int(bad.argmax())
    number, value = numbers[first_bad], values[first_bad]
    if number <= 0:
        cause = f"{option} {number:g}, and curvature is defined only for {option}s above zero"
        cure = "Leave such edges out, or give their absolute values."
    else:
        cause = f"no {option}" if str(value) in ("None", "") else f'{option} "{value}"'
        cure = f"Give every edge a finite {option}, written like 1234.5."
    edge = tuple(names[end] for end in pairs[first_bad])
    raise InputError(f"edge {edge} has {cause}. {cure}{other_cure}")


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _say_what_was_read(
    listed: EdgeList, names: Sequence[Hashable], pairs: np.ndarray, graph: Graph
) -> None:
    notes = listed.notes
    loops = pairs[:, 0] == pairs[:, 1]
    nodes, edges = np.count_nonzero(graph.degrees), len(graph.edges)
    notes.count("self-loops dropped", repr(names[pairs[loops.argmax(), 0]]), int(loops.sum()))
    merged = "repeated edges merged"
    if graph.weights is not None:
        merged += ", and their weights added"
    notes.count(merged, times=int((~loops).sum()) - edges)
    kind = "directed edges" if graph.directed else "edges"
    aside = ", with its directions set aside" if listed.directed and not graph.directed else ""
    notes.say(f"{nodes:,} nodes and {edges:,} {kind}, read as {listed.read_as}{aside}")
