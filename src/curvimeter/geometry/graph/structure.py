"""The simple graph that every measure works on."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from curvimeter.errors import InputError
from curvimeter.limits import check_edges


class Adjacency(NamedTuple):
    """Sorted neighbour lists, with nodes renumbered by rising degree."""

    rank: np.ndarray
    starts: np.ndarray
    neighbours: np.ndarray


@dataclass(frozen=True)
class Graph:
    """Nodes `0..nodes-1` and `edges` `[m, 2]`, with no self-loops and no repeats.

    Lengths set distances, and weights set how a node spreads its mass.
    """

    nodes: int
    edges: np.ndarray
    lengths: np.ndarray | None = None
    weights: np.ndarray | None = None
    directed: bool = False
    exponential: bool = False  # mass also falls with length, as exp(−length²)
    is_small: bool = False  # its lengths are measured in plain NumPy, which needs no compiling

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.bincount(self.edges.ravel(), minlength=self.nodes)

    @cached_property
    def plain(self) -> "Graph":
        """This graph without lengths, weights or directions."""
        if self.directed:
            return simple_graph(self.nodes, self.edges)
        if self.lengths is None and self.weights is None:
            return self
        return Graph(self.nodes, self.edges)

    @cached_property
    def adjacency(self) -> Adjacency:
        order = np.argsort(self.degrees, kind="stable")
        rank = np.empty(self.nodes, np.int64)
        rank[order] = np.arange(self.nodes)
        first, second = rank[self.edges].T
        keys = np.r_[first << 32 | second, second << 32 | first]
        neighbours = (np.sort(keys) & 0xFFFFFFFF).astype(np.uint32)
        return Adjacency(rank, np.r_[0, np.cumsum(self.degrees[order])], neighbours)


def edge_keys(pairs: np.ndarray, directed: bool = False) -> np.ndarray:
    """One integer for each pair, whose order counts only if it is directed."""
    first, second = pairs.astype(np.int64).T
    if not directed:
        first, second = np.minimum(first, second), np.maximum(first, second)
    return np.asarray(first << 32 | second)


def simple_graph(
    nodes: int,
    pairs: np.ndarray,
    lengths: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    directed: bool = False,
) -> Graph:
    """Drop self-loops. Repeats merge into the first, at their least length and total weight."""
    check_edges(len(pairs))
    proper = pairs[:, 0] != pairs[:, 1]
    pairs = pairs[proper]
    if not len(pairs):
        raise InputError("the graph has no edges between distinct nodes. Give it at least one.")
    _, first, edge = np.unique(edge_keys(pairs, directed), return_index=True, return_inverse=True)
    order = np.argsort(first)
    if lengths is not None:
        shortest = np.full(len(first), np.inf)
        np.minimum.at(shortest, edge, lengths[proper])
        lengths = shortest[order]
    if weights is not None:
        weights = np.bincount(edge, weights[proper])[order]
        if not np.isfinite(weights).all():
            raise InputError("a repeated edge's weights add up past 1e308. Scale them down.")
    return Graph(nodes, pairs[first[order]], lengths, weights, directed)


def graph_of_labels(pairs: np.ndarray) -> tuple[np.ndarray, Graph]:
    """The sorted labels that occur in distinct pairs, and the graph on their positions."""
    labels, positions = np.unique(pairs, return_inverse=True)
    return labels, Graph(len(labels), positions.reshape(-1, 2))


def places_in(edges: np.ndarray, wanted: np.ndarray, directed: bool) -> np.ndarray:
    """The row of `edges` that holds each of `wanted`, or -1."""
    keys, sought = edge_keys(edges, directed), edge_keys(wanted, directed)
    order = np.argsort(keys)
    places = order[np.searchsorted(keys, sought, sorter=order).clip(max=len(keys) - 1)]
    return np.where(keys[places] == sought, places, -1)
