"""The sum over a whole small vocabulary."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import qr

from curvimeter.threads import blocks

ROWS_AT_ONCE = 1024
PARALLEL = 1e-7  # the sine below which two directions span no plane
_SMALLEST = 1e-200  # so that a product of two roots is still a number
_EPSILON = np.finfo(float).eps
# Gives the planes `[k, 2, r]` to be measured at a state. They may depend on its metric, so it gets
# a function that gives a matrix R with RRᵀ in proportion to that.
PlanesUnder = Callable[[Callable[[], np.ndarray]], np.ndarray]


def orthonormal(pairs: np.ndarray) -> np.ndarray:
    """An orthonormal basis of each pair `[..., n, 2]`, or NaN where it spans no plane."""
    with np.errstate(all="ignore"):
        basis, triangle = np.linalg.qr(pairs / np.linalg.norm(pairs, axis=-2, keepdims=True))
    return np.where(np.abs(triangle[..., 1:, 1:]) > PARALLEL, basis, np.nan)


@np.errstate(all="ignore")  # what overflows is flagged by its rounding
def exact_sum(
    rows: np.ndarray,
    probability: np.ndarray,
    planes_under: PlanesUnder,
    stream: np.random.Generator,
) -> np.ndarray:
    """K, an error of 0 and K's rounding: a row for all planes, and one for each chosen plane.

    The sum runs in three sets of coordinates, whose disagreement shows rounding.
    """
    rank = rows.shape[1]
    order = np.argsort(-probability)  # heavy rows first keeps QR accurate in each row
    order = order[probability[order] > _SMALLEST]
    if len(order) <= rank:
        return np.full((1, 3), np.nan)
    root = np.sqrt(probability[order])
    offsets = rows[order] - rows[order[0]]  # from the likeliest, which a certain mean equals
    weighted = root[:, None] * (offsets - probability[order] @ offsets)
    planes = planes_under(lambda: weighted.T)
    estimates = np.empty((1 + len(planes), 3))
    turns = np.linalg.qr(stream.standard_normal((3, rank, rank))).Q
    bases = [qr(weighted @ turn, mode="economic", pivoting=True)[0] for turn in turns]
    sums = [_scalar(basis, root) for basis in bases]
    # The sum is a difference of terms that grow as a prediction nears certainty.
    sizes = np.sort((bases[0] ** 2).sum(axis=1) / root)
    rounding = max(np.ptp(sums), _EPSILON * sizes[1:] @ sizes[:-1].cumsum())
    estimates[0] = np.array([np.mean(sums), 0, rounding]) / (rank * (rank - 1))
    for row, plane in enumerate(planes, start=1):
        u, v = orthonormal(weighted @ plane.T).T
        products = np.array([u * v, u * u, v * v]) / root
        uv, uu, vv = np.stack([products @ basis for basis in bases], axis=1)
        values = (uv**2 - uu * vv).sum(axis=1) / 4
        terms = np.linalg.norm(uu[0]) * np.linalg.norm(vv[0])
        estimates[row] = values.mean(), 0, np.maximum(np.ptp(values), _EPSILON * terms)
    return estimates


def _scalar(basis: np.ndarray, root: np.ndarray) -> float:
    """The scalar curvature, from the rows √p·z.

    It is summed over the entries of T or over pairs of tokens, whichever are fewer.
    """
    size, rank = basis.shape
    leverage = (basis**2).sum(axis=1)
    if size > max(rank**2, ROWS_AT_ONCE):
        whitened = basis / root[:, None]
        squares = sum((((whitened * axis[:, None]).T @ basis) ** 2).sum() for axis in basis.T)
        return float(squares - ((leverage @ whitened) ** 2).sum()) / 4
    total = 0.0
    for block in blocks(size, ROWS_AT_ONCE):
        inner = basis[block] @ basis.T
        # A token's two terms with itself cancel, and are huge.
        np.fill_diagonal(inner[:, block.start :], 0)
        terms = inner * (inner**2 - leverage[block, None] * leverage)
        total += (1 / root[block]) @ terms @ (1 / root)
    return total / 4
