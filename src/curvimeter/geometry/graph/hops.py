"""Run the hop kernel over a graph's edges, on threads."""

import threading

import numpy as np

from curvimeter.geometry.compiling import interpreted_if_small
from curvimeter.geometry.graph import hop_kernel
from curvimeter.geometry.graph.masses import balls
from curvimeter.geometry.graph.structure import Graph
from curvimeter.progress import progress
from curvimeter.threads import blocks, run_threaded

BATCHES_A_THREAD = 16
FLOW_ROOM = 8
_STEPS_A_NEIGHBOUR = 100


def hop_curvature(
    graph: Graph, edges: np.ndarray, alpha: float, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """Ollivier curvature and triangle count of each of `edges`. With weights, none are counted."""
    rank, starts, neighbours = graph.adjacency
    masses = np.zeros(0, np.int64)
    if graph.weights is not None:
        starts, neighbours, _, masses = balls(graph, alpha, self_last=False)
    first, second = rank[edges].T
    hubs, others = np.maximum(first, second), np.minimum(first, second)
    order = np.argsort(-hubs)  # the dearest first, so that threads finish together
    hubs, others = hubs[order], others[order]
    kappa, triangles = np.empty(len(edges)), np.empty(len(edges), np.int64)
    scratch = threading.local()
    steps = _STEPS_A_NEIGHBOUR * int(graph.degrees[edges].sum())
    solve_edges = interpreted_if_small(hop_kernel.solve_edges, steps)

    def solve(batch: slice) -> None:
        if not hasattr(scratch, "arrays"):
            scratch.room = FLOW_ROOM
            scratch.arrays = hop_kernel.workspace(starts, neighbours, scratch.room)
        while not solve_edges(
            *scratch.arrays,
            hubs[batch],
            others[batch],
            masses,
            alpha,
            kappa[batch],
            triangles[batch],
        ):
            scratch.room *= 2
            scratch.arrays = hop_kernel.workspace(starts, neighbours, scratch.room)
        bar.update(len(hubs[batch]))

    size = min(len(edges) // (BATCHES_A_THREAD * threads), 4096) + 1
    with progress(None, "edges", total=len(edges)) as bar:
        run_threaded(solve, blocks(len(edges), size), threads)
    restore = np.empty_like(order)
    restore[order] = np.arange(len(order))
    return kappa[restore], triangles[restore]
