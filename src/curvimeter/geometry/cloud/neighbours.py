"""Exact nearest neighbours, found once and shared by the measures."""

from typing import NamedTuple

import numpy as np

from curvimeter.geometry.cloud.points import Points, Vectors
from curvimeter.geometry.graph.structure import Graph, simple_graph
from curvimeter.kernels import kernel
from curvimeter.progress import progress
from curvimeter.threads import blocks, run_threaded

TILE = 512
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
    threads = min(threads, len(parts))

    def search_share(thread: int) -> tuple[np.ndarray, np.ndarray]:
        index, squared = np.full((count, k), count, np.int32), np.full((count, k), np.inf)
        worst = np.full(count, np.inf)
        for band, rows in enumerate(parts):
            for columns in parts[band + (thread + band) % threads :: threads]:
                if values is None:
                    products = points.squared(rows, columns) / -2
                else:
                    products = values[rows] @ values[columns].T
                _offer_tile(products, norms, rows.start, columns.start, index, squared, worst)
            if thread == 0:  # it reports for all
                bar.update(len(parts) - band)
        return index, squared

    with progress(None, "neighbours", total=len(parts) * (len(parts) + 1) // 2) as bar:
        by_thread = run_threaded(search_share, range(threads), threads)
    index, squared = map(np.hstack, zip(*by_thread, strict=True))
    if threads == 1:
        return index, squared
    order = np.lexsort((index, squared))[:, :k]
    return np.take_along_axis(index, order, 1), np.take_along_axis(squared, order, 1)


@kernel()
def _offer_tile(
    products: np.ndarray,
    norms: np.ndarray,
    top: int,
    left: int,
    index: np.ndarray,
    squared: np.ndarray,
    worst: np.ndarray,
) -> None:
    """Insert each pair of a tile into both points' sorted lists, if it is near enough."""
    last = index.shape[1] - 1
    for row in range(top, top + len(products)):
        row_products = products[row - top]
        first = max(row + 1, left)
        for column in range(first, left + len(row_products)):
            candidate = norms[row] + norms[column] - 2.0 * row_products[column - left]
            if candidate > worst[row] and candidate > worst[column]:
                continue
            for point, other in ((row, column), (column, row)):
                place = last + 1
                while place and (
                    candidate < squared[point, place - 1]
                    or (candidate == squared[point, place - 1] and other < index[point, place - 1])
                ):
                    place -= 1
                    if place < last:
                        squared[point, place + 1] = squared[point, place]
                        index[point, place + 1] = index[point, place]
                if place <= last:
                    squared[point, place], index[point, place] = candidate, other
                    worst[point] = squared[point, last]
