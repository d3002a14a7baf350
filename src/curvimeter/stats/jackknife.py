"""Errors of means over predictions, from leaving out each group. `group` numbers them from 0."""

import numpy as np
from scipy import sparse


def binned_sums(
    values: np.ndarray, place: np.ndarray, group: np.ndarray, bins: int | None = None
) -> sparse.csr_array:
    """`[groups, bins]`: the sum of the values that each group has in each bin."""
    return sparse.csr_array((values, (group, place)), (group.max() + 1, bins or place.max() + 1))


def covariance(sums: sparse.csr_array, group: np.ndarray) -> np.ndarray:
    """Of each column's total over the number of predictions, as each group is left out.

    A large group pulls the mean towards itself, so its distance from the mean of all would
    understate the spread. Its distance from the mean of the others does not.
    """
    sizes = np.bincount(group).astype(float)
    mean = sums.sum(axis=0) / len(group)
    weights = (1 - 1 / len(sizes)) / (len(group) - sizes) ** 2
    across = np.outer(weights * sizes @ sums, mean)
    squares = (sums.T @ (sums * weights[:, None])).toarray()
    return np.asarray(squares - across - across.T + weights @ sizes**2 * np.outer(mean, mean))


def standard_error(values: np.ndarray, group: np.ndarray) -> float:
    """Of their mean."""
    sums = binned_sums(values, np.zeros(len(values), int), group)
    return float(np.sqrt(covariance(sums, group).sum().clip(0)))


def freedom(group: np.ndarray) -> float:
    """Student's degrees of freedom. Uneven groups count as fewer even ones."""
    sizes = np.bincount(group).astype(float)
    return max(float(sizes.sum() ** 2 / (sizes @ sizes)) - 1, 1)
