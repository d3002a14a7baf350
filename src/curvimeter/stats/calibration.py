"""How well a confidence matches outcomes. Weights let one function serve the bootstrap too."""

from typing import Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from curvimeter.errors import InputError
from curvimeter.stats.forecasts import forecasts_of

BINS = 15
COVERAGES = np.linspace(0.05, 1, 20)
Binning = Literal["width", "mass"]


class Curves(TypedDict):
    """Columns by name."""

    reliability: dict[str, np.ndarray]
    risk_coverage: dict[str, np.ndarray]


def expected_calibration_error(
    confidence: ArrayLike, correct: ArrayLike, bins: int = BINS, binning: Binning = "width"
) -> float:
    """Σ over bins of (share of predictions) · |accuracy − mean confidence|.

    `width` bins are [i/bins, (i+1)/bins), and the last also holds 1. `mass` bins have their
    edges at quantiles of the confidence, and tied confidences stay in one bin.

    >>> expected_calibration_error([0.95, 1.0], [1, 0], bins=10)
    0.475
    """
    scores, outcomes, *_ = forecasts_of(confidence, correct, None)
    if not isinstance(bins, int | np.integer) or bins < 1 or binning not in ("width", "mass"):
        raise InputError('bins must be a positive integer, and binning "width" or "mass".')
    excess = np.bincount(bin_index(scores, bins, binning), scores - outcomes)
    return float(np.abs(excess).sum() / scores.size)


def bin_index(confidence: np.ndarray, bins: int, binning: Binning) -> np.ndarray:
    inner = np.arange(1, bins) / bins
    edges = inner if binning == "width" else np.quantile(confidence, inner)
    return np.searchsorted(edges, confidence, side="right")


class Forecast:
    """Confidences with their outcomes, sorted and binned once for repeated reweighting."""

    def __init__(self, confidence: np.ndarray, correct: np.ndarray) -> None:
        self.confidence, self.correct = confidence.astype(float), correct.astype(float)
        self._error = self.confidence - self.correct
        self.losses = -np.log(np.maximum(1 - np.abs(self._error), 1e-12))
        self._width = bin_index(self.confidence, BINS, "width")
        self._mass = bin_index(self.confidence, BINS, "mass")
        self._ranking = Ranking(self.confidence, correct)

    def scores(self, weights: np.ndarray) -> dict[str, float]:
        share = weights / weights.sum()
        accuracy, brier = share @ self.correct, share @ self._error**2
        mass = np.bincount(self._width, share)
        excess = np.abs(np.bincount(self._width, share * self._error))
        spread = accuracy * (1 - accuracy)
        return {
            "ece": excess.sum(),
            "ece_equal_mass": np.abs(np.bincount(self._mass, share * self._error)).sum(),
            "mce": (excess[mass > 0] / mass[mass > 0]).max(),
            "brier": brier,
            "brier_skill": 1 - brier / spread if spread > 1e-12 else np.nan,
            "log_loss": share @ self.losses,
            "auroc": self._ranking.auroc(weights),
        }

    def curves(self) -> Curves:
        """The reliability diagram's filled bins, and the error rate at each coverage."""
        count = np.bincount(self._width)
        filled = count > 0
        everything = np.ones(len(self.correct))
        return {
            "reliability": {
                "confidence": np.bincount(self._width, self.confidence)[filled] / count[filled],
                "accuracy": np.bincount(self._width, self.correct)[filled] / count[filled],
                "count": count[filled],
            },
            "risk_coverage": {
                "coverage": COVERAGES,
                "risk": self._ranking.risk(everything, COVERAGES),
            },
        }


class Ranking:
    """Cases ordered from the highest score down, with tied scores as one step."""

    def __init__(self, score: np.ndarray, positive: np.ndarray) -> None:
        steps, step = np.unique(-score, return_inverse=True)
        self._cell, self._cells = 2 * (step + 1) + (positive != 0), 2 * (len(steps) + 1)

    def _running(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weight of the positives and of the negatives at or above each step, from zero."""
        # As one complex sum, both run at once.
        both = np.bincount(self._cell, weights, self._cells).view(complex).cumsum()
        return both.imag, both.real

    def auroc(self, weights: np.ndarray) -> float:
        hits, false_alarms = self._running(weights)
        pairs = hits[-1] * false_alarms[-1]
        return float(np.trapezoid(hits, false_alarms) / pairs) if pairs else np.nan

    def false_positive_rate(self, weights: np.ndarray, recall: float = 0.95) -> float:
        hits, false_alarms = self._running(weights)
        alarms = false_alarms[np.searchsorted(hits, recall * hits[-1])]
        return float(alarms / false_alarms[-1]) if false_alarms[-1] else np.nan

    def risk(self, weights: np.ndarray, coverage: np.ndarray) -> np.ndarray:
        """The share of negatives among the top `coverage` of cases."""
        hits, misses = self._running(weights)
        kept = coverage * (hits[-1] + misses[-1])
        return np.asarray(np.interp(kept, hits + misses, misses) / kept)
