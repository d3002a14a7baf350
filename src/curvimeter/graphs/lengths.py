"""Ollivier curvature with real edge lengths: local shortest paths, then POT's exact solver."""

import heapq
import warnings
from collections.abc import Iterator

import numpy as np
from numba import njit

from curvimeter.errors import InputError
from curvimeter.graphs.structure import Graph
from curvimeter.graphs.threads import run_threaded

BLOCK_DISTANCES = 2**24
MAX_PAIRS_AN_EDGE = 10**8
MAX_PIVOTS = 10**9
_OPTIMAL = 1


@njit(nogil=True, cache=True)
def _local_distances(
    starts: np.ndarray,
    neighbours: np.ndarray,
    lengths: np.ndarray,
    sources: np.ndarray,
    radii: np.ndarray,
    column: np.ndarray,
    block: np.ndarray,
) -> None:
    """Dijkstra from each source out to its radius. Fills `block[source, column[node]]`."""
    best = np.full(len(column), np.inf)
    for row, source in enumerate(sources):
        best[source] = 0.0
        touched, heap = [source], [(0.0, source)]
        while heap:
            distance, node = heapq.heappop(heap)
            if distance > best[node]:
                continue
            if column[node] >= 0:
                block[row, column[node]] = distance
            for at in range(starts[node], starts[node + 1]):
                other, further = np.int64(neighbours[at]), distance + lengths[at]
                if further < best[other] and further <= radii[row]:
                    if best[other] == np.inf:
                        touched.append(other)
                    best[other] = further
                    heapq.heappush(heap, (further, other))
        for node in touched:
            best[node] = np.inf


def transport_cost(supply: np.ndarray, demand: np.ndarray, costs: np.ndarray) -> float:
    """Exact W₁. A solver that stops short of the optimum raises."""
    from ot.lp.emd_wrap import emd_c

    scale = costs.max()  # the solver's tolerance is absolute
    solution = emd_c(supply, demand * (supply.sum() / demand.sum()), costs / scale, MAX_PIVOTS, 1)
    if solution[-1] != _OPTIMAL:
        raise RuntimeError(f"the transport solver stopped early (status {solution[-1]})")
    return float(solution[1] * scale)


class _Transport:
    """The transport problems of one graph, solved a batch of nearby edges at a time."""

    def __init__(self, graph: Graph, alpha: float) -> None:
        _, self.starts, self.neighbours, lengths = graph.adjacency
        assert lengths is not None
        self.lengths, self.alpha = lengths, alpha
        self.longest = np.zeros(graph.nodes)
        np.maximum.at(self.longest, self.neighbours, lengths)

    def ball(self, node: int) -> np.ndarray:
        return np.append(self.neighbours[self.starts[node] : self.starts[node + 1]], node)

    def masses(self, size: int) -> np.ndarray:
        mass = np.full(size, (1 - self.alpha) / (size - 1))
        mass[-1] = self.alpha
        return mass

    def batches(self, ends: np.ndarray) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Runs of edges, with the nodes around each end, whose distances fit one block."""
        begin = 0
        around: tuple[set[int], set[int]] = (set(), set())
        for index, pair in enumerate(ends):
            new = [set(self.ball(n).tolist()) - s for n, s in zip(pair, around, strict=True)]
            size = (len(around[0]) + len(new[0])) * (len(around[1]) + len(new[1]))
            if size > BLOCK_DISTANCES and index > begin:
                yield slice(begin, index), np.array(list(around[0])), np.array(list(around[1]))
                begin, around = index, (set(), set())
                new = [set(self.ball(node).tolist()) for node in pair]
            around[0].update(new[0])
            around[1].update(new[1])
        yield slice(begin, len(ends)), np.array(list(around[0])), np.array(list(around[1]))

    def solve(
        self, ends: np.ndarray, sources: np.ndarray, targets: np.ndarray, threads: int
    ) -> np.ndarray:
        row, column = np.full((2, len(self.longest)), -1)
        row[sources], column[targets] = np.arange(len(sources)), np.arange(len(targets))
        radii = np.zeros(len(sources))
        for small, large in ends:  # no needed distance exceeds the path across the edge
            rows = row[self.ball(small)]
            radii[rows] = np.maximum(radii[rows], 2 * self.longest[small] + self.longest[large])
        radii *= 1 + 1e-9
        block, kappa = np.empty((len(sources), len(targets))), np.empty(len(ends))

        def search(part: slice) -> None:
            arrays = self.starts, self.neighbours, self.lengths
            _local_distances(*arrays, sources[part], radii[part], column, block[part])

        def transport(part: slice) -> None:
            for edge in range(len(ends))[part]:
                here, there = map(self.ball, ends[edge])
                kappa[edge] = self.curvature(block[np.ix_(row[here], column[there])])

        for work, count in (search, len(sources)), (transport, len(ends)):
            size = count // (32 * threads) + 1
            run_threaded(work, [slice(at, at + size) for at in range(0, count, size)], threads)
        return kappa

    def curvature(self, costs: np.ndarray) -> float:
        """From the distances between two balls, each with its centre last."""
        supply, demand = self.masses(costs.shape[0]), self.masses(costs.shape[1])
        rows, columns = np.nonzero(costs == 0)
        shared = np.minimum(supply[rows], demand[columns])
        supply[rows] -= shared
        demand[columns] -= shared
        giving, taking = supply > 1e-16, demand > 1e-16
        if not (giving.any() and taking.any()):
            return 1.0
        moved = costs[giving].compress(taking, axis=1)
        return float(1 - transport_cost(supply[giving], demand[taking], moved) / costs[-1, -1])


def length_curvature(graph: Graph, edges: np.ndarray, alpha: float, threads: int) -> np.ndarray:
    """Ollivier curvature of each of `edges`, with d the shortest-path distance under lengths."""
    pairs = int(graph.degrees[edges].prod(axis=1).max(initial=0))
    if pairs > MAX_PAIRS_AN_EDGE:
        raise InputError(
            f"with real lengths the degrees of an edge's ends may multiply to "
            f"{MAX_PAIRS_AN_EDGE:,}, and here they reach {pairs:,}. Use hops, or other edges."
        )
    with warnings.catch_warnings(action="ignore"):
        import ot  # noqa: F401 (once, before the threads)

    ends = np.sort(graph.adjacency.rank[edges], axis=1)
    order = np.argsort(-ends[:, 1], kind="stable")
    ends, kappa, transport = ends[order], np.empty(len(edges)), _Transport(graph, alpha)
    if len(edges):
        for batch, sources, targets in transport.batches(ends):
            kappa[order[batch]] = transport.solve(ends[batch], sources, targets, threads)
    return kappa
