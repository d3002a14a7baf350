"""Louvain's method (Blondel et al. 2008), compiled so that replicates can run on threads.

igraph's holds the interpreter's lock and shares one random generator among all callers.
"""

import numpy as np
from scipy import sparse

from curvimeter.geometry.compiling import compiled, interpreted_if_small
from curvimeter.geometry.graph.structure import Graph

_STEPS_A_LINK = 40


def louvain(graph: Graph, resolution: float, seed: int, weights: np.ndarray | None) -> np.ndarray:
    """Each node's community. Groups become the nodes of the next level, until none merge."""
    generator = np.random.default_rng(seed)
    nodes = graph.nodes
    membership = np.arange(nodes)
    # Each edge is listed in both directions.
    links = np.c_[graph.edges.T, graph.edges.T[::-1]]
    weights = np.ones(len(graph.edges)) if weights is None else weights.astype(float)
    weights = np.r_[weights, weights]
    while True:
        # New labels, so that neither the order of visits nor a tie follows the input's order.
        labels = generator.permutation(nodes)
        joined = sparse.csr_array((weights, tuple(labels[links])), shape=(nodes, nodes))
        strength = joined.sum(axis=1)
        group = np.arange(nodes)
        interpreted_if_small(_move_nodes, _STEPS_A_LINK * len(weights))(
            starts=joined.indptr.astype(np.int64),
            neighbours=joined.indices.astype(np.int64),
            weights=joined.data,
            strength=strength,
            penalty=resolution / weights.sum(),
            group=group,
            by_group=np.array([strength, np.zeros(nodes)]),
            lists=np.tile(group, (2, 1)),
            waiting=np.ones(nodes, bool),
        )
        kept, group = np.unique(group, return_inverse=True)
        if len(kept) == nodes:
            return membership
        membership = group[labels[membership]]
        entries = joined.tocoo()
        links, weights = group[np.array(entries.coords)], entries.data
        nodes = len(kept)


@compiled
def _move_nodes(
    starts: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    strength: np.ndarray,
    penalty: float,
    group: np.ndarray,
    by_group: np.ndarray,
    lists: np.ndarray,
    waiting: np.ndarray,
) -> None:
    """Move each node to its best neighbouring group, and visit again those that it leaves."""
    volume, pull = by_group[0], by_group[1]  # `pull` is the weight from the node to each group
    queue, touched = lists[0], lists[1]
    nodes = len(group)
    head, tail = 0, nodes
    while head < tail:
        node = queue[head % nodes]
        head += 1
        current = group[node]
        waiting[node] = False
        touched_count = 0
        for arc in range(starts[node], starts[node + 1]):
            other = group[neighbours[arc]]
            if neighbours[arc] != node and weights[arc] > 0:
                if pull[other] == 0:
                    touched[touched_count] = other
                    touched_count += 1
                pull[other] += weights[arc]
        volume[current] -= strength[node]
        cost = penalty * strength[node]
        best = current
        best_gain = pull[current] - cost * volume[current] + 1e-12 * strength[node]
        for place in range(touched_count):
            other = touched[place]
            gain = pull[other] - cost * volume[other]
            if gain > best_gain:
                best, best_gain = other, gain
            pull[other] = 0
        volume[best] += strength[node]
        group[node] = best
        if best == current:
            continue
        for arc in range(starts[node], starts[node + 1]):
            neighbour = neighbours[arc]
            if group[neighbour] != best and not waiting[neighbour]:
                queue[tail % nodes] = neighbour
                waiting[neighbour] = True
                tail += 1
