"""Summaries of one graph's edge curvatures."""

import numpy as np

HISTOGRAM_EDGES = np.linspace(-2, 1, 121)
VALLEY_BANDWIDTH = 0.1
_POSITIVE = 1e-12


def mean_or_nan(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan


def describe(values: np.ndarray, intra: np.ndarray) -> dict[str, float]:
    """The mean and positive share of `values`, and their means inside and between groups."""
    inside, between = mean_or_nan(values[intra]), mean_or_nan(values[~intra])
    return {
        "mean": mean_or_nan(values),
        "share_positive": mean_or_nan(values > _POSITIVE),
        "intra": inside,
        "inter": between,
        "gap": inside - between,
    }


def same_label(labels: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.asarray(labels[edges[:, 0]] == labels[edges[:, 1]])


def histogram(kappa: np.ndarray) -> np.ndarray:
    """The share of edges in each bin. The nudge keeps a tied value on one side of a bin edge."""
    counts = np.histogram((kappa + 1e-9).clip(-2, 1), HISTOGRAM_EDGES)[0]
    return np.asarray(counts / max(len(kappa), 1))


def valley_depth(kappa: np.ndarray, intra: np.ndarray) -> float:
    """The smoothed density's deepest dip between the intra and inter means, over its peak.

    Zero unless the two kinds of edge form separate modes. Curvatures are fractions of small
    integers, and tests for continuous data take their ties for modes. A fixed bandwidth blurs
    ties, and the null has the same ones.
    """
    if intra.all() or not intra.any():
        return np.nan
    centres = (HISTOGRAM_EDGES[1:] + HISTOGRAM_EDGES[:-1]) / 2
    kernel = np.exp(-0.5 * ((centres[:, None] - centres) / VALLEY_BANDWIDTH) ** 2)
    density = kernel @ histogram(kappa)
    rim = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    low, high = sorted([kappa[intra].mean(), kappa[~intra].mean()])
    return float((rim - density)[(centres > low) & (centres < high)].max(initial=0) / density.max())
