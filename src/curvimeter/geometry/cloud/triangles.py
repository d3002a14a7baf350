"""How triangles of shortest paths in the neighbour graph depart from Euclidean ones."""

import numpy as np
from scipy.sparse import csr_array

from curvimeter.geometry.cloud.neighbours import Neighbours
from curvimeter.geometry.graph.distance_kernel import Arcs, distances_from

BASES, REACH, MIN_APEXES = 8, 0.15, 5  # a base spans that share of the points, to stay local


def triangle_curvature(neighbours: Neighbours, stream: np.random.Generator) -> float:
    """K · base², the median over random bases.

    Take m on the base bc, and an apex a at height h. To first order in a constant curvature K,
    |am|² exceeds its Euclidean value by K h² |bm| |mc| / 3. K is fitted over all nearby apexes.
    """
    count = len(neighbours.points)
    arcs = _both_ways(neighbours)
    bases = []  # each as the distances from b, and then c and m
    for from_b in distances_from(arcs, stream.choice(count, BASES, replace=False)):
        end = np.argsort(from_b)[min(int(REACH * count), np.isfinite(from_b).sum() - 1)]
        if inner := _path_back(arcs, from_b, end)[1:-1]:
            bases.append((from_b, end, inner[np.abs(from_b[inner] - from_b[end] / 2).argmin()]))
    from_both = distances_from(arcs, np.array([base[1:] for base in bases], int).ravel())
    curvatures = []
    for (from_b, end, middle), (from_c, from_m) in zip(
        bases, from_both.reshape(-1, 2, count), strict=True
    ):
        base = from_b[end]
        apexes = np.maximum(from_b, from_c) <= 1.5 * base
        b, c, m = ((side[apexes] / base) ** 2 for side in (from_b, from_c, from_m))
        share = from_b[middle] / base
        euclidean = (1 - share) * b + share * c - share * (1 - share)
        lever = (b - ((b - c + 1) / 2) ** 2) * share * (1 - share) / 3
        if (lever > 1e-9).sum() >= MIN_APEXES:
            curvatures.append((m - euclidean) @ lever / (lever @ lever))
    return float(np.median(curvatures)) if curvatures else np.nan


def _both_ways(neighbours: Neighbours) -> Arcs:
    count, k = neighbours.points.shape
    lists = neighbours.distance.ravel(), neighbours.points.ravel(), np.arange(count + 1) * k
    one_way = csr_array(lists, (count, count))
    graph = one_way.maximum(one_way.T)
    ends, nodes = graph.indptr[1:], np.arange(count)
    members = np.insert(graph.indices, ends, nodes).astype(np.uint32)
    return Arcs(graph.indptr + np.arange(count + 1), members, np.insert(graph.data, ends, np.inf))


def _path_back(arcs: Arcs, distances: np.ndarray, end: int) -> list[int]:
    """A shortest path, from `end` to the point from which the `distances` are measured."""
    path = [end]
    while True:
        around = slice(*arcs.starts[path[-1] : path[-1] + 2])
        others = arcs.members[around]
        before = others[(distances[others] + arcs.lengths[around]).argmin()]
        if distances[before] >= distances[path[-1]]:
            return path
        path.append(int(before))
