"""Which differences between corpora stand, when all statistics and pairs are tested together."""

import numpy as np
from scipy.special import stdtr, stdtrit

from curvimeter.analyses.corpus.records.differences import Difference, Differences
from curvimeter.stats.nulls import LEVEL, holm


def p_values(differences: Differences) -> np.ndarray:
    """One for each row, from its Student's interval. NaN where it is undefined or a point."""
    rows = [(row["difference"], row["low"], row["high"]) for row in differences.rows]
    value, low, high = np.array(rows, float).T
    error = (
        np.where(high > low, high - low, np.nan) / 2 / stdtrit(differences.splits, 1 - LEVEL / 2)
    )
    return np.asarray(2 * stdtr(differences.splits, -np.abs(value) / error))


def count_of_tests(differences: Differences) -> int:
    return int(np.isfinite(p_values(differences)).sum())


def differing(differences: Differences) -> list[Difference]:
    """By Holm's method."""
    stands = holm(p_values(differences))
    return [
        row for row, is_significant in zip(differences.rows, stands, strict=True) if is_significant
    ]
