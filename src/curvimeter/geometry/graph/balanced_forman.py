"""Balanced Forman curvature: Definition 1 of Topping et al. 2022."""

import numpy as np

from curvimeter.geometry.compiling import compiled, interpreted_if_small
from curvimeter.geometry.graph.structure import Graph
from curvimeter.threads import run_threaded


def balanced_forman(graph: Graph, edges: np.ndarray, threads: int) -> np.ndarray:
    rank, starts, neighbours = graph.plain.adjacency
    ends = np.sort(rank[edges], axis=1)
    order = np.argsort(ends[:, 1])
    counts = np.zeros((len(edges), 3), np.int64)
    low, high = np.diff(starts)[ends].T  # the two degrees
    count_cycles = interpreted_if_small(_count_cycles, 5 * int((low * high + 10).sum()))

    def count(thread: int) -> None:
        thread_edges = order[ends[order, 1] % threads == thread]
        by_node = np.full((6, graph.nodes), -1)
        listed = np.empty(len(neighbours), np.uint32)
        count_cycles(starts, neighbours, ends, thread_edges, by_node, listed, counts)

    threads = threads if len(edges) > 5000 else 1
    run_threaded(count, range(threads), threads)
    triangles, squares, most = counts.T
    value = (2 + triangles) / low + (2 + 2 * triangles + squares / most.clip(1)) / high - 2
    return np.where(low > 1, value, 0.0)


@compiled
def _count_cycles(
    starts: np.ndarray,
    neighbours: np.ndarray,
    ends: np.ndarray,
    order: np.ndarray,
    by_node: np.ndarray,
    listed: np.ndarray,
    counts: np.ndarray,
) -> None:
    """For each edge: triangles, nodes on squares without a diagonal, and the most squares at one.

    Edges come grouped by their larger end, the hub. What a node shares with it is listed once.
    """
    # The rows of `by_node`.
    beside_hub, beside_end, listed_for, first, last, visits = 0, 1, 2, 3, 4, 5
    hub, used = -1, 0
    for edge in order:
        end = ends[edge, 0]
        if hub != ends[edge, 1]:
            hub, used = ends[edge, 1], 0
            for arc in range(starts[hub], starts[hub + 1]):
                by_node[beside_hub, neighbours[arc]] = hub
        by_node[beside_end, end] = edge
        for arc in range(starts[end], starts[end + 1]):
            by_node[beside_end, neighbours[arc]] = edge
        triangles = squares = most = 0
        base = edge << 32  # so that counts need no clearing
        for arc in range(starts[end], starts[end + 1]):
            node = neighbours[arc]
            if node == hub or by_node[beside_hub, node] == hub:
                triangles += node != hub
                continue
            if by_node[listed_for, node] != hub:
                by_node[listed_for, node] = hub
                by_node[first, node] = used
                # Each candidate is written, and kept only if `used` moves on: that spares a branch.
                if starts[node + 1] - starts[node] < 32 * (starts[hub + 1] - starts[hub]):
                    for place in range(starts[node], starts[node + 1]):
                        listed[used] = neighbours[place]
                        used += by_node[beside_hub, neighbours[place]] == hub
                else:  # the node's list is far longer than the hub's, so bisect it
                    for place in range(starts[hub], starts[hub + 1]):
                        low, high = starts[node], starts[node + 1]
                        while high - low > 1:
                            middle = (low + high) // 2
                            above = neighbours[middle] > neighbours[place]
                            low, high = (low, middle) if above else (middle, high)
                        listed[used] = neighbours[place]
                        used += neighbours[low] == neighbours[place]
                by_node[last, node] = used
            through = 0
            for place in range(by_node[first, node], by_node[last, node]):
                other = listed[place]
                if by_node[beside_end, other] != edge:
                    before = by_node[visits, other] - base
                    before = before if 0 < before < 1 << 32 else 0
                    by_node[visits, other] = base + before + 1
                    squares += before == 0
                    most = max(most, before + 1)
                    through += 1
            squares += through > 0
            most = max(most, through)
        counts[edge, 0], counts[edge, 1], counts[edge, 2] = triangles, squares, most
