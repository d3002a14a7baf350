"""Tests and intervals that treat a whole graph as one observation, since edges are dependent."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

LEVEL = 0.05
MIN_REPLICATES = 39


def against_null(observed: float | None, replicates: ArrayLike) -> dict[str, Any] | None:
    """A two-sided rank test. None where the statistic is undefined too often to test.

    `null_interval` holds a fresh replicate with probability 95% or more, and the graph is
    `different` exactly when it lies outside. `effect_size` is in the null's standard deviations.
    """
    null = np.sort(np.array(replicates, float)).round(12)  # order of summation is no difference
    null = null[np.isfinite(null)]
    if observed is None or not np.isfinite(observed) or len(null) < MIN_REPLICATES:
        return None
    value = float(np.round(observed, 12))
    tail = min((null >= value).sum(), (null <= value).sum())
    rank = int((len(null) + 1) * LEVEL / 2 + 1e-9)
    low, high = null[rank - 1], null[-rank]
    spread = null.std(ddof=1)
    return {
        "observed": value,
        "null_mean": null.mean(),
        "null_sd": spread,
        "null_interval": [low, high],
        "difference": value - null.mean(),
        "difference_interval": [value - high, value - low],
        "effect_size": (value - null.mean()) / spread if spread > 1e-12 else None,
        "p_value": min(1.0, 2 * (1 + tail) / (len(null) + 1)),
        "different": bool(value < low or value > high),
        "replicates": len(null),
    }


def half_sample_interval(observed: float | None, halves: ArrayLike) -> list[float] | None:
    """A 95% interval from `[splits, 2]` values on complementary halves of the documents.

    Two halves are independent, and only their difference is used, so the bias of a smaller corpus
    cancels. A half has twice the variance of the whole for a smooth statistic. A graph varies by
    the pairs that cross its threshold, whose number falls as 1/√tokens, which gives only √2 times.
    Taking the lesser errs on the wide side.
    """
    pairs = np.array(halves, float).reshape(-1, 2)
    differences = pairs[:, 0] - pairs[:, 1]
    differences = differences[np.isfinite(differences)]
    if observed is None or len(differences) < 2:
        return None
    variance = (differences**2).mean() / 2 / np.sqrt(2)
    reach = stdtrit(len(differences), 1 - LEVEL / 2) * np.sqrt(variance)
    return [observed - reach, observed + reach]
