"""Where a fit begins: the eigenvectors of cos(√K·D), after Keller-Ressel and Nargang (2020)."""

import numpy as np
from scipy.sparse.linalg import eigsh

from curvimeter.analyses.spaces.measure.layout import Layout
from curvimeter.geometry.cloud.points import gram
from curvimeter.geometry.eigen import leading_eigenpairs
from curvimeter.kernels import kernel

_DENSE = 300  # points, up to which a dense solver is the quicker


def eigen_start(distances: np.ndarray, dimension: int, curvature: float) -> Layout:
    """It is exact for distances of that curvature and dimension."""
    if not curvature:
        return Layout(_leading(gram(distances**2), dimension), 0.0)
    root = np.sqrt(abs(curvature))
    if curvature < 0:
        inner = np.cosh(root * distances)
        # Scaled, or the farthest points alone would decide the directions.
        time = np.abs(_leading(inner, 1)[:, 0])
        radius = np.arccosh(time.clip(1))
        directions = _leading(1 - inner / np.outer(time, time), dimension)
    else:
        on_the_sphere = _leading(np.cos(root * distances), dimension + 1)
        height, directions = on_the_sphere[:, 0], on_the_sphere[:, 1:]
        radius = np.arctan2(np.linalg.norm(directions, axis=1), height * np.sign(height.sum() or 1))
    lengths = np.linalg.norm(directions, axis=1).clip(1e-300)
    return Layout(directions * (radius / root / lengths)[:, None], curvature)


def filled(distances: np.ndarray, known: np.ndarray) -> np.ndarray:
    """With a guess for each pair that is not `known`, made from the known pairs alone.

    It is what the two points' mean distances suggest, kept within what their triangles allow.
    """
    hidden = np.where(known, distances, 0)
    means = hidden.sum(axis=1) / known.sum(axis=1).clip(1)
    first, second = np.nonzero(np.tril(~known, -1))
    low, high = _bounds(hidden.astype(np.float32), first, second)
    guess = np.minimum(np.maximum(means[first] + means[second] - means.mean(), low), high)
    hidden[first, second] = hidden[second, first] = guess
    return hidden


@kernel(fastmath={"nnan", "nsz", "reassoc"})
def _bounds(hidden: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`[2, pairs]`, through every point whose distance to both is known, and so above 0."""
    bounds, zero, far = np.empty((2, len(first))), np.float32(0), np.float32(1e30)
    for pair in range(len(first)):
        one, other = hidden[first[pair]], hidden[second[pair]]
        # Positive floats are in the order of their bits, and only integers' extremes vectorise.
        low, high = zero.view(np.int32), far.view(np.int32)
        for via in range(len(one)):
            is_known = min(one[via], other[via]) > zero
            low = max(
                low, np.float32(abs(one[via] - other[via]) if is_known else zero).view(np.int32)
            )
            high = min(high, np.float32(one[via] + other[via] if is_known else far).view(np.int32))
        bounds[0, pair] = np.int32(low).view(np.float32)
        bounds[1, pair] = np.int32(high).view(np.float32)
    return bounds


def _leading(inner: np.ndarray, count: int) -> np.ndarray:
    """`[n, count]`, whose products come nearest to `inner`.

    An axis with no variance gets a little, since a fit could never leave the others' plane.
    """
    size, stream = len(inner), np.random.default_rng(0)
    if size <= max(_DENSE, 6 * count):
        values, vectors = leading_eigenpairs(inner, count)
    else:
        values, vectors = eigsh(inner, count, which="LA", tol=1e-6, rng=stream)
    return np.asarray((vectors * np.sqrt(values.clip(1e-8 * abs(values).max())))[:, ::-1])
