"""Intervals from resampling documents, since tokens of one document are not independent."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict

import numpy as np
from scipy.special import ndtr, stdtrit

MIN_DOCUMENTS = 8  # below which a percentile interval is far too narrow
Statistic = Callable[[np.ndarray], Mapping[str, float]]
Draws = dict[str, np.ndarray]


class Estimate(TypedDict):
    value: float
    interval: list[float] | None


class DocumentBootstrap:
    """Every statistic sees the same resamples, so the difference of two is paired."""

    def __init__(self, documents: np.ndarray, resamples: int, seed: int) -> None:
        labels, self._document = np.unique(documents, return_inverse=True)
        self.documents = len(labels)
        generator = np.random.default_rng(seed)
        drawn = generator.multinomial(len(labels), np.full(len(labels), 1 / len(labels)), resamples)
        # One document cannot be resampled, and its intervals are left undefined.
        self._counts = np.r_[
            np.ones((1, len(labels))), drawn[: resamples if len(labels) > 1 else 0]
        ]

    def draws(self, statistic: Statistic) -> Draws:
        """`statistic(weights)` on the data as it is, and then on each resample."""
        rows = [statistic(counts[self._document]) for counts in self._counts]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    def weights(self) -> np.ndarray:
        """`[draws, cases]`: how often each case counts, in the data and then in each resample."""
        return np.asarray(self._counts[:, self._document])

    def draws_of(self, statistic: Callable[[np.ndarray], float]) -> np.ndarray:
        return self.draws(lambda weights: {"": statistic(weights)})[""]


def estimate(draws: np.ndarray, documents: int | None = None) -> Estimate:
    """The value with its 95% percentile interval.

    That is too narrow for few `documents`. Given their number, it is widened as Student's is.
    """
    resampled, tail = draws[1:][np.isfinite(draws[1:])], 0.025
    if documents and documents > 1:
        tail = ndtr(stdtrit(documents - 1, tail) * np.sqrt(documents / (documents - 1)))
    interval = np.quantile(resampled, [tail, 1 - tail]).tolist() if len(resampled) else None
    return {"value": draws[0], "interval": interval}


def median_of(values: np.ndarray, documents: np.ndarray, resamples: int, seed: int) -> Estimate:
    """Of the finite values, with no interval if they come from too few documents."""
    kept = np.flatnonzero(np.isfinite(values))
    if len(set(documents[kept])) < MIN_DOCUMENTS:
        return {"value": float(np.median(values[kept])) if len(kept) else np.nan, "interval": None}
    bootstrap = DocumentBootstrap(documents[kept], resamples, seed)
    draws = bootstrap.draws_of(
        lambda counts: np.median(np.repeat(values[kept], counts.astype(int)))
    )
    return estimate(draws, bootstrap.documents)


def estimates(draws: Draws) -> dict[str, Estimate]:
    return {name: estimate(values) for name, values in draws.items()}


def side_of(result: Estimate, level: float = 0.0) -> int:
    """+1 if the whole interval lies above `level`, −1 if below, and otherwise 0."""
    if result["interval"] is None:
        return 0
    low, high = result["interval"]
    if low > level:
        return 1
    return -1 if high < level else 0


def agreed_side(result: Estimate, repeats: Sequence[float | None]) -> int:
    """`side_of`, if every repeat lies on that side of zero too."""
    side = side_of(result)
    agree = all(value and np.sign(value) == side for value in repeats)
    return side if agree else 0
