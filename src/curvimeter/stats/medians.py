"""Medians of values that come in dependent groups, with intervals and tests that agree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit
from scipy.stats import rankdata

from curvimeter.stats import jackknife
from curvimeter.stats.bootstrap import MIN_DOCUMENTS, Estimate
from curvimeter.stats.nulls import LEVEL


class Median(NamedTuple):
    estimate: Estimate  # with no interval if there are too few groups
    p_value: float  # against 0, by the sign test. NaN where there is no interval.


def median_with_test(values: np.ndarray, groups: np.ndarray) -> Median:
    """Of the finite values, by Woodruff's method.

    The share of values above the median is a mean, so leaving out groups gives its error. The
    interval holds the quantiles within that error of one half.
    """
    values, group = _finite(values, groups)
    median = float(np.median(values)) if len(values) else np.nan
    if len(set(group)) < MIN_DOCUMENTS:
        return Median({"value": median, "interval": None}, np.nan)
    if_independent = 0.5 / np.sqrt(len(values))
    error = max(jackknife.standard_error(np.sign(values - median) / 2, group), if_independent)
    freedom = jackknife.freedom(group)
    reach = min(stdtrit(freedom, 1 - LEVEL / 2) * error, 0.5)
    interval = np.quantile(values, [0.5 - reach, 0.5 + reach]).tolist()
    # Zeros count against a difference.
    beyond_half = max((values > 0).mean(), (values < 0).mean(), 0.5) - 0.5
    p_value = float(2 * stdtr(freedom, -beyond_half / error))
    return Median({"value": median, "interval": interval}, p_value)


def p_of_no_shift(values: Sequence[np.ndarray], groups: Sequence[np.ndarray]) -> float:
    """Brunner and Munzel's rank test of two independent samples, leaving out groups for its error.

    It asks whether a value of one exceeds a value of the other more than half the time.
    """
    samples = [_finite(*sample) for sample in zip(values, groups, strict=True)]
    if min(len(set(group)) for _, group in samples) < MIN_DOCUMENTS:
        return np.nan
    (first, _), (second, _) = samples
    among_all = np.split(rankdata(np.r_[first, second]), [len(first)])
    # For each value, the share of the other sample that lies below it.
    shares = [
        (among_all[0] - rankdata(first)) / len(second),
        (among_all[1] - rankdata(second)) / len(first),
    ]
    errors = [
        jackknife.standard_error(share, group)
        for share, (_, group) in zip(shares, samples, strict=True)
    ]
    # Samples that do not overlap show no spread, so the error is at least that of chance.
    if_independent = np.sqrt((1 / len(first) + 1 / len(second)) / 12)
    freedom = sum(jackknife.freedom(group) for _, group in samples)
    shift = abs(shares[0].mean() - 0.5) / max(float(np.linalg.norm(errors)), if_independent)
    return float(2 * stdtr(freedom, -shift))


def _finite(values: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With their groups numbered from 0."""
    is_finite = np.isfinite(values)
    return values[is_finite], np.unique(groups[is_finite], return_inverse=True)[1]
