"""Rows that repeat others, exactly or to within rounding, as batched encoders leave them."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

_DRIFT = 3e-5  # of a row's length: float32's rounding, as it adds up through a deep network
_SKETCH_WIDTH, _SAMPLE = 8, 256


def first_of_each(values: np.ndarray, directions: bool = False, rounding: float = 0) -> np.ndarray:
    """Rows that repeat no earlier one. `rounding` is that of the type they were stored in."""
    if not len(values):
        return np.zeros(0, int)
    if directions:
        values = values / np.abs(values).max(axis=1, keepdims=True).clip(1e-37)
    first: dict[int, int] = {}
    for index, row in enumerate(values):
        first.setdefault(hash((row + 0.0).tobytes()), index)  # adding 0 turns −0 into 0
    rows = np.array(list(first.values()), int)
    if len(rows) < 3:
        return rows
    distinct = values if len(rows) == len(values) else values[rows]
    return rows[~_nearly_repeated(distinct, max(_DRIFT, 4 * rounding))]


def _nearly_repeated(values: np.ndarray, drift: float) -> np.ndarray:
    """Whether each row is within rounding of an earlier one.

    A few random projections find the suspects, which are then compared in full.
    """
    unit = max(float(values.max()), -float(values.min()))
    axes = np.random.default_rng(0).normal(size=(values.shape[1], _SKETCH_WIDTH))
    parts = np.array_split(values, 1 + values.size // 2**22)
    sketch = np.concatenate([part @ (axes / unit) for part in parts]) / _SKETCH_WIDTH**0.5
    # Far from the origin, or along a dense curve, distinct points are close beside their length.
    reach = np.minimum(drift * np.linalg.norm(sketch, axis=1), 0.01 * _least_spacing(sketch))
    tree = KDTree(sketch)
    repeated = np.zeros(len(values), bool)
    gaps = tree.query(sketch, 2, distance_upper_bound=3 * reach.max())[0][:, 1]
    for suspect in np.flatnonzero(gaps <= 3 * reach):
        if not repeated[suspect]:
            near = np.array(tree.query_ball_point(sketch[suspect], 3 * reach[suspect]))
            later = near[near > suspect]
            apart = np.linalg.norm((values[later].astype(float) - values[suspect]) / unit, axis=1)
            repeated[later[apart <= reach[suspect]]] = True
    return repeated


def _least_spacing(points: np.ndarray) -> float:
    """The usual gap between distinct neighbours, if the points lay along one curve."""
    sample = points[np.random.default_rng(0).permutation(len(points))[:_SAMPLE]]
    apart = cdist(sample, sample)
    apart[apart <= 1e-3 * np.median(apart, axis=1, keepdims=True)] = np.inf
    return float(np.median(apart.min(axis=1))) * len(sample) / len(points)
