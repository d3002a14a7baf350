"""One procedure that measures a real cloud and its nulls alike."""

import numpy as np

from curvimeter.geometry.cloud.dimension import across_scales, intrinsic_dimension
from curvimeter.geometry.cloud.hyperbolicity import relative_delta
from curvimeter.geometry.cloud.neighbours import Neighbours, nearest
from curvimeter.geometry.cloud.points import Points
from curvimeter.geometry.cloud.triangles import triangle_curvature
from curvimeter.geometry.graph.measures import ollivier

NEIGHBOURS, GRAPH_NEIGHBOURS, ALPHA = 32, 10, 0.5


def mean_curvature(neighbours: Neighbours, k: int = GRAPH_NEIGHBOURS, threads: int = 1) -> float:
    graph = neighbours.graph(k)
    return float(ollivier(graph, graph.edges, ALPHA, threads).mean())


def basic_measures(
    points: Points, neighbours: Neighbours, stream: np.random.Generator
) -> dict[str, float]:
    return {
        "dimension": intrinsic_dimension(neighbours.distance),
        "ollivier": mean_curvature(neighbours),
        "delta": relative_delta(points, stream),
    }


def all_measures(points: Points, stream: np.random.Generator) -> dict[str, float]:
    neighbours = nearest(points, NEIGHBOURS)
    measures = basic_measures(points, neighbours, stream)
    measures["triangles"] = triangle_curvature(neighbours, stream)
    scales = across_scales(neighbours.distance)
    return measures | {f"dimension_{scale['neighbour']}": scale["dimension"] for scale in scales}
