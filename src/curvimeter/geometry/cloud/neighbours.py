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
        """An edge needs only one end to choose it."""
        chosen = np.sort(self.points[:, :k], axis=1)
        own = np.repeat(np.arange(len(chosen)), chosen.shape[1])
        return simple_graph(len(chosen), np.c_[own, chosen.ravel()])


def nearest(points: Points, k: int, threads: int = 1) -> Neighbours:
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
    """Each tile on or above the diagonal serves its rows and its columns."""
    count, parts = len(points), blocks(len(points), TILE)
    norms = (
        np.zeros(count) if values is None else np.einsum("ij,ij->i", values, values, dtype=float)
    )
    threads = min(threads, len(parts))

    def share(thread: int) -> tuple[np.ndarray, np.ndarray]:
        index, squared = np.full((count, k), count, np.int32), np.full((count, k), np.inf)
        worst = np.full(count, np.inf)
        for at, rows in enumerate(parts):
            for columns in parts[at + (thread + at) % threads :: threads]:
                if values is None:
                    products = points.squared(rows, columns) / -2
                else:
                    products = values[rows] @ values[columns].T
                _offer_tile(products, norms, rows.start, columns.start, index, squared, worst)
            bar.update((len(parts) - at) * (thread == 0))
        return index, squared

    with progress(None, "neighbours", total=len(parts) * (len(parts) + 1) // 2) as bar:
        index, squared = map(
            np.hstack, zip(*run_threaded(share, range(threads), threads), strict=True)
        )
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
    last = index.shape[1] - 1
    for row in range(top, top + len(products)):
        own, first = products[row - top], max(row + 1, left)
        for column in range(first, left + len(own)):
            found = norms[row] + norms[column] - 2.0 * own[column - left]
            if found > worst[row] and found > worst[column]:
                continue
            for point, other in ((row, column), (column, row)):
                at = last + 1
                while at and (
                    found < squared[point, at - 1]
                    or (found == squared[point, at - 1] and other < index[point, at - 1])
                ):
                    at -= 1
                    if at < last:
                        squared[point, at + 1] = squared[point, at]
                        index[point, at + 1] = index[point, at]
                if at <= last:
                    squared[point, at], index[point, at] = found, other
                    worst[point] = squared[point, last]
