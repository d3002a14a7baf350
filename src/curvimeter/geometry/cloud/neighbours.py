"""Exact nearest neighbours, found once and shared by the measures."""

from typing import NamedTuple

import numpy as np

from curvimeter.geometry.cloud.neighbour_kernel import new_lists, offer_tile
from curvimeter.geometry.cloud.points import Points, Vectors
from curvimeter.geometry.graph.structure import Graph, simple_graph
from curvimeter.progress import progress
from curvimeter.threads import blocks, run_threaded

TILE = 504  # not a power of two, at which a tile's columns would compete for the cache
# float32 gives a squared distance to about 1e-3 if it is this share of the point's squared norm.
_RESOLVED, _DOUBTFUL_SHARE, _NARROW = 3e-4, 0.002, 16


class Neighbours(NamedTuple):
    """`[points, k]`, from the nearest. Ties go to the lower index."""

    points: np.ndarray
    distance: np.ndarray

    def graph(self, k: int) -> Graph:
        """The graph that joins each point to its `k` nearest. One end's choice makes an edge."""
        chosen = np.sort(self.points[:, :k], axis=1)
        choosers = np.repeat(np.arange(len(chosen)), chosen.shape[1])
        return simple_graph(len(chosen), np.c_[choosers, chosen.ravel()])


def nearest(points: Points, k: int, threads: int = 1) -> Neighbours:
    """Each point's `k` nearest, searched in float32 where that is faster and precise enough."""
    k = min(k, len(points) - 1)
    if not isinstance(points, Vectors):
        index, squared = _search(points, None, k, threads)
    else:
        wide = points.values.shape[1] > _NARROW
        values = points.values.astype(np.float32 if wide else float, copy=False)
        index, squared = _search(points, values, k, threads)
        norms = np.einsum("ij,ij->i", values, values)
        if wide and (squared[:, 0] < _RESOLVED * norms).mean() > _DOUBTFUL_SHARE:
            index, squared = _search(points, points.values.astype(float), k, threads)
    return Neighbours(index, np.sqrt(squared.clip(1e-16 * squared[:, -1:] + 1e-300)))


def _search(
    points: Points, values: np.ndarray | None, k: int, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """The indices and squared distances of each point's `k` nearest.

    Each tile on or above the diagonal serves its rows and its columns.
    """
    count = len(points)
    parts = blocks(count, TILE)
    if values is None:
        norms = np.zeros(count)
    else:
        norms = np.einsum("ij,ij->i", values, values, dtype=float)
    # Those on the diagonal come first, since they tell how near a neighbour must be.
    tiles = [
        pair for apart in range(len(parts)) for pair in zip(parts, parts[apart:], strict=False)
    ]
    threads = min(threads, len(parts))

    def search_share(thread: int) -> tuple[np.ndarray, np.ndarray]:
        lists = new_lists(count, k, TILE)
        for rows, columns in tiles[thread::threads]:
            if values is None:
                products = points.squared(rows, columns) / -2
            else:
                products = values[rows] @ values[columns].T
            offer_tile(products, norms, rows.start, columns.start, lists)
            bar.update()
        return lists.points, lists.squared

    with progress(None, "neighbours", total=len(tiles)) as bar:
        by_thread = run_threaded(search_share, range(threads), threads)
    index, squared = map(np.hstack, zip(*by_thread, strict=True))
    if threads == 1:
        return index, squared
    order = np.lexsort((index, squared))[:, :k]
    return np.take_along_axis(index, order, 1), np.take_along_axis(squared, order, 1)
