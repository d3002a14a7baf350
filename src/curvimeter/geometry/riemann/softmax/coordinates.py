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
    """Whether a vocabulary of `size` rows is cheap enough to sum exactly."""
    return size * rank * min(size, rank**2) <= EXACT_OPERATIONS


def whitened(
    read: Reader, size: int, width: int, stored_as: str, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """The whitened rows, and the map that takes states to their coordinates.

    The rows are in float32 unless the family is small.
    """
    if size < 3 or width < 2:
        raise InputError("curvature needs three tokens and two dimensions or more. Give more.")
    first = read(slice(0, 1))[0]

    def shifted(block: slice) -> np.ndarray:
        """The rows less the first. Unlike the mean, that leaves a constant column exactly 0."""
        rows = read(block)
        return np.subtract(rows, first, out=rows)

    sample = slice(0, size, max(1, size // (SAMPLE_A_DIMENSION * width)))
    mean, units, spread, axes = _axes(shifted, [sample], threads)
    # A sample that spans every direction well proves the rank, and float32 can then turn the rows.
    is_plain = not is_small(size, width) and spread[-1] > 2e-3 * spread[0]
    row_blocks = blocks(size, ROWS_AT_ONCE)
    if not is_plain:
        mean, units, spread, axes = _axes(shifted, row_blocks, threads)
    if spread[-1] < 1e-5 * spread[0]:  # squares cannot tell a thin direction from none
        factor = np.empty((0, width))
        for block in row_blocks:
            factor = qr(np.r_[factor, (shifted(block) - mean) / units], mode="r")[0][:width]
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

    def fill(block: slice) -> None:
        part = shifted(block)
        part -= mean
        part /= units
        rows[block] = part.astype(turn.dtype, copy=False) @ turn

    run_threaded(fill, row_blocks, threads)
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
    """Drop the directions that only rounding made, which whitening would raise to full size.

    Rounding is alike in all columns once each is measured by its size, and not by its spread.
    """
    if not noise or spread[-1] * (units / sizes).min() > noise:
        return units, spread, axes
    _, by_size, turned = np.linalg.svd(spread[:, None] * axes * units / sizes, full_matrices=False)
    rank = int((by_size > noise).sum())
    if 0 < rank < len(by_size) and by_size[rank - 1] > _GAP * by_size[rank]:
        return sizes, by_size[:rank], turned[:rank]
    return units, spread, axes


def _axes(read: Reader, row_blocks: list[slice], threads: int) -> tuple[np.ndarray, ...]:
    """The mean and each column's unit, then the spread along each principal axis, and the axes."""

    def count_and_sum(block: slice) -> np.ndarray:
        rows = read(block)
        return np.asarray(np.r_[len(rows), rows.sum(axis=0)])

    def scatter(block: slice) -> np.ndarray:
        centred = read(block) - mean
        return np.asarray(centred.T @ centred)

    total = np.sum(run_threaded(count_and_sum, row_blocks, threads), axis=0)
    count = total[0]
    mean = total[1:] / count
    covariance = np.zeros((len(mean), len(mean)))
    for batch in blocks(len(row_blocks), threads):
        for products in run_threaded(scatter, row_blocks[batch], threads):
            covariance += products / count
    units = np.sqrt(np.diag(covariance)).clip(1e-150)
    squares, axes = np.linalg.eigh(covariance / units / units[:, None])
    return mean, units, np.sqrt(squares[::-1].clip(0)), axes.T[::-1]
