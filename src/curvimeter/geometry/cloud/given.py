"""A caller's vectors or distances, checked, with repeats merged and a sample taken if need be."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from curvimeter.errors import InputError
from curvimeter.geometry.cloud.points import Distances, Vectors
from curvimeter.geometry.cloud.repeats import first_of_each
from curvimeter.io.arrays import as_numbers
from curvimeter.threads import blocks

MIN_POINTS, MAX_POINTS = 50, 2**16
METRICS = "euclidean", "cosine", "precomputed"
_NUMBERS_AT_ONCE = 2**22
_ROUNDING = 1e-4  # of a stored distance, as a share of the largest
_FAR, _FAR_SHARE = 1e4, 0.05  # times the usual distance; and the most rows that may be so far


@dataclass(frozen=True)
class Given:
    points: Vectors | Distances
    unit: float  # the input's length of the points' 1
    rows: np.ndarray  # of the input, for each point
    drawn: int  # rows that were considered: all, or a sample
    repeats: int
    zeros: int  # left out under cosine, and otherwise ordinary points
    outliers: int  # left out


def as_table(values: Any) -> np.ndarray:
    """`values` as a two-dimensional array of finite numbers. A mapped array stays on the disk."""
    if isinstance(values, list | tuple):
        widths = {len(row) for row in values if hasattr(row, "__len__")}
        if len(widths) > 1:
            raise InputError("the rows of vectors differ in length. Make them equally long.")
    is_real = type(values) in (np.ndarray, np.memmap) and values.dtype.kind in "fiub"
    table = values if is_real else as_numbers(values, "vectors")
    if table.ndim != 2 or not table.shape[1]:
        raise InputError(f"vectors has shape {table.shape}. Give a row for each point.")
    for part in _parts(table):
        bad = np.flatnonzero(~np.isfinite(table[part]).all(axis=1))
        if len(bad):
            raise InputError(
                f"row {part.start + bad[0] + 1} holds NaN or an infinity. Correct or remove it."
            )
    return table


def metric_of(table: np.ndarray) -> str:
    """Guess whether `table` holds coordinates or distances, for a caller who does not say."""
    if table.shape[0] != table.shape[1]:
        return "euclidean"
    corner = table[:1000, :1000].astype(float)
    rounding = _ROUNDING * np.abs(corner).max()
    if np.abs(corner.diagonal()).max() <= 10 * rounding and corner.min() >= -rounding:
        return "precomputed"
    if np.abs(corner - corner.T).max() <= rounding:
        raise InputError(
            "the table is square and symmetric, as similarities are, and not zero on its diagonal. "
            "Give distances, or if its rows are coordinates, set the metric to euclidean."
        )
    return "euclidean"


def given_points(
    table: np.ndarray, metric: str, stream: np.random.Generator, fewest: int = MIN_POINTS
) -> Given:
    if metric not in METRICS:
        raise InputError(f"metric is {metric!r:.40}. Choose from {', '.join(METRICS)}.")
    _check_count(len(table), fewest)
    if metric == "precomputed":
        return _given_distances(table, fewest)
    rows = np.sort(stream.permutation(len(table))[:MAX_POINTS])
    rounding = float(np.finfo(table.dtype).eps) if table.dtype.kind == "f" else 0
    values = table[rows].astype(np.result_type(table.dtype, np.float32), copy=False)
    cosine = metric == "cosine"
    has_direction = values.any(axis=1)
    zeros = int((~has_direction).sum())
    usable = np.flatnonzero(has_direction) if cosine else np.arange(len(rows))
    compared = values[usable] if cosine and zeros else values
    distinct = usable[first_of_each(compared, cosine, rounding)]
    _check_count(len(distinct), fewest)
    kept = distinct if cosine else distinct[_within_reach(_radii(values, distinct), rows[distinct])]
    values = values if len(kept) == len(values) else values[kept]
    return Given(
        points=Vectors.of(values, cosine),
        unit=1 if cosine else max(float(values.max()), -float(values.min())),
        rows=rows[kept],
        drawn=len(rows),
        repeats=len(usable) - len(distinct),
        zeros=zeros,
        outliers=len(distinct) - len(kept),
    )


def _given_distances(table: np.ndarray, fewest: int) -> Given:
    matrix = _distances(table)
    unit = float(table.max())
    usual = np.median(matrix[:, :: 1 + len(matrix) // 500], axis=1)
    # The diagonal shows what rounding has made of zero.
    zero = max(2 * float(np.abs(table.diagonal()).max()) / (unit or 1), 1e-6 * np.median(usual))
    distinct = np.flatnonzero((matrix <= zero).argmax(axis=1) == np.arange(len(matrix)))
    _check_count(len(distinct), fewest)
    rows = distinct[_within_reach(usual[distinct], distinct)]
    points = Distances(matrix)
    if len(rows) < len(matrix):
        part = points.only(rows).matrix
        points = Distances(part / part.max())
        unit *= float(part.max())
    repeats, outliers = len(matrix) - len(distinct), len(distinct) - len(rows)
    return Given(points, unit, rows, len(matrix), repeats, 0, outliers)


def _radii(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each row's largest departure from the median row."""
    centre = np.median(values[rows[:: 1 + len(rows) // 500]], axis=0)
    radii = [np.abs(values[part] - centre).max(axis=1) for part in _parts(values)]
    return np.concatenate(radii)[rows]


def _within_reach(radii: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Which rows are not far outliers.

    Beside a row such as 1e10, the others' distances are lost to rounding, in every null too.
    """
    far = radii > _FAR * np.median(radii)
    if far.mean() > _FAR_SHARE:
        raise InputError(
            f"{far.sum():,} rows, such as row {rows[far][0] + 1}, lie over {_FAR:,.0f} times as "
            "far out as the others. Remove them if they mark missing values, or rescale the data."
        )
    return ~far


def _distances(table: np.ndarray) -> np.ndarray:
    """The distance matrix, checked, scaled to a largest entry of 1 and made exactly symmetric."""
    if table.shape[0] != table.shape[1]:
        raise InputError(
            f"a distance matrix is square, and this has shape {table.shape}. Choose another metric."
        )
    matrix = table / max(float(table.max()), 1e-300)
    _refuse_entries(np.abs(matrix - matrix.T) > _ROUNDING, cause="is not symmetric")
    _refuse_entries(matrix < -_ROUNDING, cause="has a negative entry")
    _refuse_entries(
        np.diag(matrix.diagonal() > 10 * _ROUNDING), cause="is not zero on its diagonal"
    )
    matrix = ((matrix + matrix.T) / 2).clip(0)
    np.fill_diagonal(matrix, 0)
    return np.asarray(matrix)


def _refuse_entries(wrong: np.ndarray, cause: str) -> None:
    if wrong.any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        raise InputError(
            f"the distance matrix {cause} (row {row + 1}, column {column + 1}). "
            "Give distances, not similarities, in both triangles."
        )


def _check_count(count: int, fewest: int) -> None:
    if count < fewest:
        raise InputError(f"there are too few distinct points: {count}. Give at least {fewest}.")


def _parts(table: np.ndarray) -> list[slice]:
    return blocks(len(table), max(1, _NUMBERS_AT_ONCE // table.shape[1]))
