"""A graph's separate pieces, and which of its nodes lie among cycles."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from curvimeter.geometry.graph.structure import Graph


def pieces(nodes: int, edges: np.ndarray) -> np.ndarray:
    """The number of each node's connected piece, whatever the edges' directions."""
    joined = coo_array((np.ones(len(edges), bool), tuple(edges.T)), shape=(nodes, nodes))
    return np.asarray(connected_components(joined, directed=False)[1])


def cycles(graph: Graph) -> int:
    """How many edges it has beyond those of a tree in each piece, whatever its directions."""
    edges = graph.plain.edges
    return int(len(edges) - graph.nodes + pieces(graph.nodes, edges).max() + 1)


def among_cycles(graph: Graph) -> np.ndarray:
    """Whether each node is left once leaves are cut off again and again: the graph's 2-core."""
    edges = graph.plain.edges
    degree = np.bincount(edges.ravel(), minlength=graph.nodes)
    # Once a node has one neighbour left, the sum of its neighbours' numbers is that neighbour.
    neighbours = np.zeros(graph.nodes, np.int64)
    np.add.at(neighbours, edges.ravel(), edges[:, ::-1].ravel())
    leaves = np.flatnonzero(degree == 1).tolist()
    while leaves:
        leaf = leaves.pop()
        if degree[leaf] == 1:
            parent = neighbours[leaf]
            neighbours[parent] -= leaf
            degree[leaf] -= 1
            degree[parent] -= 1
            leaves.append(parent)
    return degree > 0
