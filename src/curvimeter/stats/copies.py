"""Predictions that were written more than once, and so are not independent."""

import numpy as np

from curvimeter.stats.calibration import BINS, bin_index


def copies(confidence: np.ndarray, correct: np.ndarray) -> np.ndarray | None:
    """A number for each prediction, which its copies share. None if none are shown to be copies.

    Rounding makes confidences equal too, but then their outcomes differ as often as others' do.
    """
    _, value, sizes = np.unique(confidence, return_inverse=True, return_counts=True)
    hits = np.bincount(value, correct)
    # A value that very many share, such as 1, is where the scale ends.
    is_tied = (sizes > 1) & (sizes <= 10 * np.median(sizes))
    place = bin_index(confidence, BINS, "width")
    accuracy = np.bincount(place, correct)[place] / np.bincount(place)[place]
    # Both estimate the same sum of variances, if tied outcomes are independent.
    expected = (accuracy * (1 - accuracy))[is_tied[value]].sum()
    seen = (hits * (sizes - hits))[is_tied] @ (1 / (sizes[is_tied] - 1))
    if seen >= min(expected / 2, expected - 3 * np.sqrt(expected)):
        return None
    label = np.where(is_tied[value], value, -1 - np.arange(len(value)))
    return np.unique(label, return_inverse=True)[1]
