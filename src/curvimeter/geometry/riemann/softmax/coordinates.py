"""Rows in coordinates of their span that are well conditioned. Curvature depends on no others."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import qr

from curvimeter.errors import InputError
from curvimeter.threads import blocks, run_threaded

ROWS_AT_ONCE, SAMPLE_A_DIMENSION = 4096, 4
EXACT_OPERATIONS = 2e9
# float32 allows for the sums that made a product; the narrower types are only rounded to.
_SINGLE_PRECISION, _HALF_PRECISION = 1e-6, {"float16": 2.0**-10, "bfloat16": 2.0**-7}
_GAP = 10  # between the thinnest real direction and the widest that rounding made
Reader = Callable[[slice], np.ndarray]  # gives a float64 copy of some rows


def is_small(size: int, rank: int) -> bool:
    return size * rank * min(size, rank**2) <= EXACT_OPERATIONS


def whitened(
    read: Reader, size: int, width: int, stored_as: str, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows, in float32 unless the family is small, and the map that takes states there."""
    if size < 3 or width < 2:
        raise InputError("curvature needs three tokens and two dimensions or more. Give more.")
    first = read(slice(0, 1))[0]

    def shifted(own: slice) -> np.ndarray:
        """Exact for a constant column, which the mean would turn into noise."""
        return np.subtract(rows := read(own), first, out=rows)

    sample = slice(0, size, max(1, size // (SAMPLE_A_DIMENSION * width)))
    mean, units, spread, axes = _axes(shifted, [sample], threads)
    # A sample that spans every direction well proves the rank, and float32 can then turn the rows.
    is_plain = not is_small(size, width) and spread[-1] > 2e-3 * spread[0]
    parts = blocks(size, ROWS_AT_ONCE)
    if not is_plain:
        mean, units, spread, axes = _axes(shifted, parts, threads)
    if spread[-1] < 1e-5 * spread[0]:  # squares cannot tell a thin direction from none
        factor = np.empty((0, width))
        for own in parts:
            factor = qr(np.r_[factor, (shifted(own) - mean) / units], mode="r")[0][:width]
        _, spread, axes = np.linalg.svd(factor / np.sqrt(size), full_matrices=False)
    noise = _noise_of(stored_as, read(sample))
    units, spread, axes = _beyond_rounding(
        units, spread, axes, np.hypot(mean + first, units), noise
    )
    rank = int((spread > 1e-11 * spread[0]).sum())
    if rank < 2:
        raise InputError("the rows of weight lie on a line, which has no curvature. Give others.")
    spread, axes = spread[:rank], axes[:rank].T
    turn = (axes / spread).astype(np.float32 if is_plain else float)
    rows = np.empty((size, rank), float if is_small(size, rank) else np.float32)

    def fill(own: slice) -> None:
        part = shifted(own)
        part -= mean
        part /= units
        rows[own] = part.astype(turn.dtype, copy=False) @ turn

    run_threaded(fill, parts, threads)
    return rows, units[:, None] * axes * spread


def _noise_of(stored_as: str, sample: np.ndarray) -> float:
    """The most that rounding adds to a row, as a share. float32 may have been widened since."""
    if stored_as in _HALF_PRECISION:
        return _HALF_PRECISION[stored_as]
    with np.errstate(over="ignore"):
        return _SINGLE_PRECISION if (sample.astype(np.float32) == sample).all() else 0


def _beyond_rounding(
    units: np.ndarray, spread: np.ndarray, axes: np.ndarray, sizes: np.ndarray, noise: float
) -> tuple[np.ndarray, ...]:
    """Without the directions that only rounding made, which whitening would raise to full size.

    Rounding is alike in all columns once each is measured by its size, and not by its spread.
    """
    if not noise or spread[-1] * (units / sizes).min() > noise:
        return units, spread, axes
    _, by_size, turned = np.linalg.svd(spread[:, None] * axes * units / sizes, full_matrices=False)
    rank = int((by_size > noise).sum())
    if 0 < rank < len(by_size) and by_size[rank - 1] > _GAP * by_size[rank]:
        return sizes, by_size[:rank], turned[:rank]
    return units, spread, axes


def _axes(read: Reader, parts: list[slice], threads: int) -> tuple[np.ndarray, ...]:
    """The mean and each column's unit, then the spread along each principal axis, and the axes."""
    sums = run_threaded(lambda own: np.r_[len(rows := read(own)), rows.sum(axis=0)], parts, threads)
    count, mean = (total := np.sum(sums, axis=0))[0], total[1:] / total[0]
    covariance = np.zeros((len(mean), len(mean)))
    for some in blocks(len(parts), threads):
        for part in run_threaded(lambda own: (c := read(own) - mean).T @ c, parts[some], threads):
            covariance += part / count
    units = np.sqrt(np.diag(covariance)).clip(1e-150)
    squares, axes = np.linalg.eigh(covariance / units / units[:, None])
    return mean, units, np.sqrt(squares[::-1].clip(0)), axes.T[::-1]
