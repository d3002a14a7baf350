"""Medians of values that come in dependent groups, with intervals and tests that agree."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from curvimeter.stats import jackknife
from curvimeter.stats.bootstrap import MIN_DOCUMENTS, Estimate
from curvimeter.stats.nulls import LEVEL


class Median(NamedTuple):
    estimate: Estimate  # with no interval if there are too few groups
    p_value: float  # against 0, by the sign test. NaN where there is no interval.
    freedom: float


def median_with_test(values: np.ndarray, groups: np.ndarray) -> Median:
    """Of the finite values, by Woodruff's method.

    The share of values above the median is a mean, so leaving out groups gives its error. The
    interval holds the quantiles within that error of one half.
    """
    is_finite = np.isfinite(values)
    values, group = values[is_finite], np.unique(groups[is_finite], return_inverse=True)[1]
    median = float(np.median(values)) if len(values) else np.nan
    if len(set(group)) < MIN_DOCUMENTS:
        return Median({"value": median, "interval": None}, np.nan, np.nan)
    if_independent = 0.5 / np.sqrt(len(values))
    error = max(jackknife.standard_error(np.sign(values - median) / 2, group), if_independent)
    freedom = jackknife.freedom(group)
    reach = min(stdtrit(freedom, 1 - LEVEL / 2) * error, 0.5)
    interval = np.quantile(values, [0.5 - reach, 0.5 + reach]).tolist()
    # Zeros count against a difference.
    beyond_half = max((values > 0).mean(), (values < 0).mean(), 0.5) - 0.5
    p_value = float(2 * stdtr(freedom, -beyond_half / error))
    return Median({"value": median, "interval": interval}, p_value, freedom)


def p_of_equal_medians(first: Median, second: Median) -> float:
    """For independent samples. Each has the error of that side of its interval which faces the
    other, since the values may be very skewed."""
    lower, higher = sorted([first, second], key=lambda median: median.estimate["value"])
    if not (lower.estimate["interval"] and higher.estimate["interval"]):
        return np.nan
    reaches = (
        lower.estimate["interval"][1] - lower.estimate["value"],
        higher.estimate["value"] - higher.estimate["interval"][0],
    )
    errors = np.divide(reaches, stdtrit([lower.freedom, higher.freedom], 1 - LEVEL / 2))
    gap = higher.estimate["value"] - lower.estimate["value"]
    freedom = min(lower.freedom, higher.freedom)
    return float(2 * stdtr(freedom, -gap / max(np.hypot(*errors), 1e-9)))
