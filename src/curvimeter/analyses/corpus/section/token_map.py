"""Where the map of tokens puts each, and what its explorer in the page knows."""

import numpy as np

from curvimeter.analyses.corpus.records.token_graph import TokenGraph
from curvimeter.geometry.graph.measures import node_means
from curvimeter.io.results import Json, to_plain

LISTED_NEIGHBOURS = 20


def shown_axes(graph: TokenGraph) -> list[int]:
    """The two SVD axes of the map. The first of three or more mostly reflects frequency."""
    return [1, 2] if graph.position.shape[1] > 2 else [0, 1]


def places(graph: TokenGraph) -> np.ndarray:
    """`[nodes, 2]`, from the directions of the positions, whose lengths also follow frequency."""
    lengths = np.linalg.norm(graph.position, axis=1, keepdims=True).clip(1e-300)
    return np.asarray((graph.position / lengths)[:, shown_axes(graph)])


def mean_by_token(graph: TokenGraph, kappa: np.ndarray) -> np.ndarray:
    return node_means(len(graph.token), graph.edges, kappa)


def for_the_explorer(graph: TokenGraph, kappa: np.ndarray) -> Json:
    """Columns by node. `near` lists each one's commonest neighbours, as nodes, κ and counts."""
    # Each edge once from either end.
    node, neighbour = np.r_[graph.edges, graph.edges[:, ::-1]].T
    both_kappa, both_count = np.tile(kappa.round(3), 2), np.tile(graph.count, 2)
    by_node_then_count = np.lexsort((-both_count, node))
    degrees = graph.graph.degrees
    near = []
    for of_a_node in np.split(by_node_then_count, degrees.cumsum()[:-1]):
        commonest = of_a_node[:LISTED_NEIGHBOURS]
        near.append([column[commonest].tolist() for column in (neighbour, both_kappa, both_count)])
    x, y = places(graph).round(3).T
    columns = {"text": graph.text, "frequency": graph.frequency, "degree": degrees}
    columns |= {"x": x, "y": y, "kappa": mean_by_token(graph, kappa).round(3)}
    return {**to_plain(columns), "near": near}
