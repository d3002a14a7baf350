"""A user's graph: named nodes, from pairs, NetworkX or a sparse matrix."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from curvimeter.errors import InputError
from curvimeter.graphs.structure import Graph, check_size, edge_keys, simple_graph


@dataclass(frozen=True)
class NamedGraph:
    names: Sequence[Hashable]
    graph: Graph

    def locate(self, pairs: Iterable[tuple[Hashable, Hashable]]) -> np.ndarray:
        """Node positions `[k, 2]` of the chosen edges, each of which must exist."""
        chosen = [(first, second) for first, second in pairs]
        position = {name: index for index, name in enumerate(self.names)}
        # An edge list spells as text what another format holds as a number.
        spelt = {str(name): index for name, index in position.items()}
        ends = [position.get(n, spelt.get(str(n), len(position))) for pair in chosen for n in pair]
        edges = np.array(ends, np.int64).reshape(-1, 2)
        absent = ~np.isin(edge_keys(edges), edge_keys(self.graph.edges))
        if absent.any():
            raise InputError(
                f"{chosen[absent.argmax()]} is not an edge of the graph. Choose only its edges."
            )
        return edges


def from_pairs(
    pairs: Iterable[tuple[Hashable, Hashable]], lengths: Sequence[Any] | None = None
) -> NamedGraph:
    position: dict[Hashable, int] = {}
    ends = [position.setdefault(name, len(position)) for pair in pairs for name in pair]
    return _checked(list(position), np.array(ends, np.int64).reshape(-1, 2), lengths)


def from_networkx(graph: Any, length: str | None) -> NamedGraph:
    if graph.is_directed():
        raise InputError(
            "the graph is directed, and curvature is defined here for undirected graphs. "
            "Pass graph.to_undirected(), or --undirected for a file."
        )
    if length is None:
        return from_pairs(graph.edges())
    return from_pairs(graph.edges(), [value for *_, value in graph.edges(data=length)])


def from_sparse(matrix: Any, use_lengths: bool) -> NamedGraph:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"an adjacency matrix must be square, not {matrix.shape}.")
    check_size(matrix.nnz // 2)
    rows = matrix.tocsr()
    values = rows if use_lengths else rows != 0
    if np.isfinite(rows.data).all() and (values != values.T).nnz:
        raise InputError("the matrix is not symmetric, so the graph is directed. Symmetrise it.")
    entries = values.tocoo()
    entries.sum_duplicates()
    upper = entries.row < entries.col
    pairs = np.c_[entries.row[upper], entries.col[upper]].astype(np.int64)
    return _checked(range(matrix.shape[0]), pairs, entries.data[upper] if use_lengths else None)


def _checked(
    names: Sequence[Hashable], pairs: np.ndarray, lengths: Sequence[Any] | None
) -> NamedGraph:
    if lengths is None:
        return NamedGraph(names, simple_graph(len(names), pairs))
    numbers = np.array([_number(value) for value in lengths])
    bad = ~(np.isfinite(numbers) & (numbers > 0)) & (pairs[:, 0] != pairs[:, 1])
    if bad.any():
        at = int(bad.argmax())
        found = "no length" if lengths[at] in (None, "") else f'length "{lengths[at]}"'
        raise InputError(
            f"edge {tuple(names[end] for end in pairs[at])} has {found}. "
            "Give every edge a finite length above zero, written like 1234.5."
        )
    return NamedGraph(names, simple_graph(len(names), pairs, numbers))


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan
