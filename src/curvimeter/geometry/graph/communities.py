"""Community detection, seeded. Communities are numbered from the largest."""

import random
import threading
from typing import Any

import numpy as np

from curvimeter.geometry.graph.structure import Graph

_IGRAPHS_GENERATOR = threading.Lock()


def find_communities(
    graph: Graph, weights: np.ndarray, method: str, resolution: float, seed: int
) -> np.ndarray:
    """Each node's community, by the published python-louvain, or by Leiden for large graphs."""
    if method != "louvain":
        return compiled_communities(graph, method, resolution, seed, weights)
    import community
    import networkx as nx

    order = np.lexsort(graph.edges.T[::-1])
    weighted = nx.empty_graph(graph.nodes)
    ends = graph.edges[order].T.tolist()
    weighted.add_weighted_edges_from(zip(*ends, weights[order].tolist(), strict=True))
    partition = community.best_partition(weighted, resolution=resolution, random_state=seed)
    return by_size(np.array([partition[node] for node in range(graph.nodes)]))


def compiled_communities(
    graph: Graph, method: str, resolution: float, seed: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """Each node's community, by our Louvain or igraph's Leiden: fast enough for every null."""
    if method != "leiden":
        from curvimeter.geometry.graph.louvain import louvain

        return by_size(louvain(graph, resolution, seed, weights))
    with _IGRAPHS_GENERATOR:
        network = seeded_igraph(graph, seed)
        partition = network.community_leiden("modularity", weights, resolution, n_iterations=2)
    return by_size(np.array(partition.membership))


def seeded_igraph(graph: Graph, seed: int) -> Any:
    import igraph

    igraph.set_random_number_generator(random.Random(seed))
    return igraph.Graph(graph.nodes, graph.edges.tolist())


def by_size(membership: np.ndarray) -> np.ndarray:
    """The same communities, numbered from the largest."""
    return np.argsort(np.argsort(-np.bincount(membership), kind="stable"))[membership]


def modularity(graph: Graph, membership: np.ndarray) -> float:
    """Newman's modularity, with the graph's weights and without its directions."""
    shares = edge_shares(graph)
    ends = membership[graph.edges]
    volumes = np.bincount(ends.ravel(), shares.repeat(2) / 2)
    return float(shares[ends[:, 0] == ends[:, 1]].sum() - volumes @ volumes)


def edge_shares(graph: Graph) -> np.ndarray:
    """Each edge's share of the total weight."""
    weights = np.ones(len(graph.edges)) if graph.weights is None else graph.weights
    weights = weights / weights.max()
    return np.asarray(weights / weights.sum())
