"""ECE and the Brier score with their intervals, and the bins of a reliability diagram."""

import numpy as np
from numpy.typing import ArrayLike

from curvimeter.analyses.reliability.records.calibration import Calibration
from curvimeter.errors import InputError
from curvimeter.stats.calibration import Binning, bin_index, expected_calibration_error
from curvimeter.stats.copies import copies
from curvimeter.stats.forecasts import forecasts_of
from curvimeter.stats.reliability import brier_with_interval, ece_with_interval, overconfidence


def measure_calibration(
    confidence: ArrayLike,
    correct: ArrayLike,
    groups: ArrayLike | None,
    *,
    logits: bool | None = None,
    bins: int,
    seed: int,
) -> Calibration:
    scores, outcomes, kept, _ = forecasts_of(confidence, correct, logits)
    expected_calibration_error(scores, outcomes, bins)  # refuses bad bins
    if len(scores) < 2:
        raise InputError("there is one prediction, and an interval needs more. Give several.")
    group, notes = numbered(groups, kept), []
    if groups is None and (of_copies := copies(scores, outcomes)) is not None:
        group = of_copies
        notes.append(
            f"{len(group) - group.max() - 1:,} predictions repeat another's confidence, and its "
            "outcome more often than chance allows, so each set of copies counts as one group"
        )
    ece = ece_with_interval(scores, outcomes, group, seed, bins)
    by_mass = ece_with_interval(scores, outcomes, group, seed, bins, "mass", false_alarms=0.005)
    ece_low, ece_high = ece.estimate["interval"] or (np.nan, np.nan)
    brier, brier_low, brier_high = brier_with_interval(scores, outcomes, group)
    return Calibration(
        ece=ece.estimate["value"],
        ece_low=ece_low,
        ece_high=ece_high,
        ece_floor=ece.floor,
        brier=brier,
        brier_low=brier_low,
        brier_high=brier_high,
        overconfidence=overconfidence(scores, outcomes, group),
        accuracy=float(outcomes.mean()),
        confidence=float(scores.mean()),
        predictions=len(scores),
        groups=int(group.max()) + 1,
        bins=int(bins),
        reliability=_filled_bins(scores, outcomes, bins, "width"),
        ece_equal_mass=by_mass.estimate,
        reliability_equal_mass=_filled_bins(scores, outcomes, bins, "mass"),
        reading=notes,
    )


def _filled_bins(
    scores: np.ndarray, outcomes: np.ndarray, bins: int, binning: Binning
) -> dict[str, list[float]]:
    """`error` is the standard error of a bin's accuracy, were its confidence right."""
    bin_of_each = bin_index(scores, bins, binning)
    count = np.bincount(bin_of_each)
    filled = count > 0
    confidence = np.bincount(bin_of_each, scores)[filled] / count[filled]
    accuracy = np.bincount(bin_of_each, outcomes)[filled] / count[filled]
    return {
        "confidence": confidence.tolist(),
        "accuracy": accuracy.tolist(),
        "count": count[filled].tolist(),
        "error": np.sqrt(confidence * (1 - confidence) / count[filled]).tolist(),
    }


def numbered(groups: ArrayLike | None, kept: np.ndarray) -> np.ndarray:
    """The number, from 0, of each kept prediction's group. Without groups, each is its own."""
    if groups is None:
        return np.arange(kept.sum())
    listed = groups.tolist() if hasattr(groups, "tolist") else groups
    labels = np.asarray(listed).astype(str).ravel()
    if len(labels) != len(kept):
        raise InputError(
            f"groups has {len(labels):,} entries for {len(kept):,} predictions. Match them."
        )
    if len(set(labels[kept])) < 2:
        raise InputError("all predictions are in one group. Give several groups, or none.")
    return np.unique(labels[kept], return_inverse=True)[1]
