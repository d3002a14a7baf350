"""How triangles of shortest paths in the neighbour graph depart from Euclidean ones."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from curvimeter.geometry.cloud.neighbours import Neighbours

BASES, REACH, MIN_APEXES = 8, 0.15, 5  # a base spans that share of the points, to stay local


def triangle_curvature(neighbours: Neighbours, stream: np.random.Generator) -> float:
    """K · base², the median over random bases.

    Take m on the base bc, and an apex a at height h. To first order in a constant curvature K,
    |am|² exceeds its Euclidean value by K h² |bm| |mc| / 3. K is fitted over all nearby apexes.
    """
    count, k = neighbours.points.shape
    lists = neighbours.distance.ravel(), neighbours.points.ravel(), np.arange(count + 1) * k
    one_way = csr_array(lists, (count, count))
    graph = one_way.maximum(one_way.T)
    starts = stream.choice(count, BASES, replace=False)
    distances, predecessors = dijkstra(graph, indices=starts, return_predecessors=True)
    curvatures = []
    for from_b, before in zip(distances, predecessors, strict=True):
        end = np.argsort(from_b)[min(int(REACH * count), np.isfinite(from_b).sum() - 1)]
        base = from_b[end]
        path = [end]
        while before[path[-1]] >= 0:
            path.append(before[path[-1]])
        if len(path) < 3:
            continue
        middle = min(path[1:-1], key=lambda node: abs(from_b[node] - base / 2))
        from_c, from_m = dijkstra(graph, indices=[end, middle], limit=2.1 * base)
        apexes = np.maximum(from_b, from_c) <= 1.5 * base
        b, c, m = ((side[apexes] / base) ** 2 for side in (from_b, from_c, from_m))
        share = from_b[middle] / base
        euclidean = (1 - share) * b + share * c - share * (1 - share)
        lever = (b - ((b - c + 1) / 2) ** 2) * share * (1 - share) / 3
        if (lever > 1e-9).sum() >= MIN_APEXES:
            curvatures.append((m - euclidean) @ lever / (lever @ lever))
    return float(np.median(curvatures)) if curvatures else np.nan
