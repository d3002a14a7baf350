"""What is to be placed, known by the distances among any sample of its points."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from curvimeter.errors import InputError
from curvimeter.geometry.cloud.given import as_table, given_points, metric_of
from curvimeter.geometry.graph.named import NamedGraph
from curvimeter.geometry.graph.pieces import pieces
from curvimeter.geometry.graph.structure import Graph
from curvimeter.io.notes import Notes
from curvimeter.kernels import kernel
from curvimeter.threads import blocks

FEWEST_POINTS = 8
_DISTANCES_AT_ONCE, _TRIANGLES = 2**23, 20_000


@dataclass(frozen=True)
class Subject:
    kind: str  # `graph`, `distances` or `vectors`
    names: Sequence[Hashable]
    among: Callable[[np.ndarray], np.ndarray]  # the distances among some points, by their places
    notes: Notes
    graph: Graph | None = None

    @classmethod
    def of_a_graph(cls, named: NamedGraph) -> Self:
        """Its largest piece, since there is no distance from one piece to another."""
        whole, notes = named.graph, Notes("the graph")
        piece = pieces(whole.nodes, whole.edges)
        is_kept = piece == np.bincount(piece).argmax()
        notes.count(
            "nodes outside the largest connected piece, left out", times=int((~is_kept).sum())
        )
        if whole.weights is not None and whole.lengths is None:
            notes.count(
                "edges whose weight is set aside, since it is no length", times=len(whole.edges)
            )
        if is_kept.sum() < FEWEST_POINTS:
            raise InputError(f"the graph has no piece of {FEWEST_POINTS} nodes. Give a larger one.")
        inside = is_kept[whole.edges[:, 0]]
        lengths = None if whole.lengths is None else whole.lengths[inside]
        graph = Graph(int(is_kept.sum()), (is_kept.cumsum() - 1)[whole.edges[inside]], lengths)
        names = [named.names[node] for node in np.flatnonzero(is_kept).tolist()]
        return cls("graph", names, lambda nodes: graph_distances(graph, nodes), notes, graph)

    @classmethod
    def of_a_table(
        cls, values: Any, metric: str | None, names: Sequence[Hashable] | None, seed: int
    ) -> Self:
        table = as_table(values)
        metric = metric or metric_of(table)
        given = given_points(table, metric, np.random.default_rng([seed, 1]), FEWEST_POINTS)
        kind = "distances" if metric == "precomputed" else "vectors"
        notes = Notes(f"the {kind}")
        notes.count("points at no distance from an earlier one, left out", times=given.repeats)
        notes.count("points too far from the rest, left out", times=given.outliers)
        notes.count("zero vectors, left out", times=given.zeros if metric == "cosine" else 0)
        notes.count("rows beyond a first sample, left out", times=len(table) - given.drawn)

        def among(rows: np.ndarray) -> np.ndarray:
            squared = given.points.squared(rows, rows)
            distances = given.unit * np.sqrt((squared + squared.T) / 2)
            np.fill_diagonal(distances, 0)
            return np.asarray(distances)

        named = given.rows.tolist() if names is None else [names[row] for row in given.rows]
        return cls(kind, named, among, notes)

    def sampled(self, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to `count` places in order, and their distances. Smaller samples lie within larger."""
        places = np.sort(np.random.default_rng([seed, 0]).permutation(len(self.names))[:count])
        return places, self.among(places)


def broken_triangles(distances: np.ndarray, seed: int) -> float:
    """The share of a sample of triangles whose longest side is over 1% more than the others."""
    a, b, c = np.random.default_rng([seed, 2]).integers(len(distances), size=(3, _TRIANGLES))
    short, middle, long = np.sort([distances[a, b], distances[b, c], distances[a, c]], axis=0)
    return float((long > 1.01 * (short + middle))[short > 0].mean())


def graph_distances(graph: Graph, nodes: np.ndarray) -> np.ndarray:
    """Among the `nodes`, by paths through the whole of a connected graph."""
    if graph.lengths is None:
        rank, starts, neighbours = graph.adjacency
        return np.asarray(_hops(starts, neighbours, rank[nodes]))
    matrix = csr_array((graph.lengths, tuple(graph.edges.T)), (graph.nodes,) * 2)
    batches = blocks(len(nodes), 1 + _DISTANCES_AT_ONCE // graph.nodes)
    distances = np.concatenate(
        [dijkstra(matrix, False, nodes[batch])[:, nodes] for batch in batches]
    )
    return np.asarray(np.minimum(distances, distances.T))


@kernel()
def _hops(starts: np.ndarray, neighbours: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Breadth first from 64 nodes at once, each a bit."""
    count, one = len(starts) - 1, np.uint64(1)
    hops, place = np.zeros((len(nodes), len(nodes))), np.full(count, -1)
    place[nodes] = np.arange(len(nodes))
    front, upcoming = np.empty(count, np.int64), np.empty(count, np.int64)
    for first in range(0, len(nodes), 64):
        seen = np.zeros(count, np.uint64)
        fresh, arriving = seen.copy(), seen.copy()
        sources = size = min(64, len(nodes) - first)
        for bit in range(sources):
            front[bit] = node = nodes[first + bit]
            seen[node] = fresh[node] = one << np.uint64(bit)
        level = 0
        while size:
            level, reached = level + 1, 0
            for node in front[:size]:
                for slot in range(starts[node], starts[node + 1]):
                    other = np.int64(neighbours[slot])
                    new = fresh[node] & ~seen[other]
                    if new:
                        if not arriving[other]:
                            upcoming[reached] = other
                            reached += 1
                        arriving[other] |= new
                        seen[other] |= new
            for node in upcoming[:reached]:
                fresh[node], arriving[node] = arriving[node], np.uint64(0)
                if place[node] >= 0:
                    for bit in range(sources):
                        if fresh[node] >> np.uint64(bit) & one:
                            hops[place[node], first + bit] = level
            front, upcoming, size = upcoming, front, reached
    return hops
