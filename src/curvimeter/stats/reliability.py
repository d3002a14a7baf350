"""ECE with an interval that allows for its bias, and the report on anyone's predictions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import gammaincinv, stdtrit

from curvimeter.errors import InputError, whole_number
from curvimeter.io.records import Floats, Record
from curvimeter.stats.bootstrap import Estimate
from curvimeter.stats.calibration import BINS, Binning, bin_index, expected_calibration_error
from curvimeter.stats.forecasts import forecasts_of

DRAWS, _NORMAL = 4000, 1.96


class CalibrationReport(Record):
    """`ece_floor` is the mean ECE of a perfectly calibrated predictor with these confidences."""

    ece: float
    ece_low: float
    ece_high: float
    ece_floor: float
    brier: float
    brier_low: float
    brier_high: float
    accuracy: float
    confidence: float
    predictions: int
    groups: int
    bins: int
    reliability: dict[str, Floats]  # by filled bin: confidence, accuracy, its error, and count


class Ece(NamedTuple):
    estimate: Estimate
    floor: float


def calibration_report(
    confidence: ArrayLike,
    correct: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    logits: bool | None = None,
    bins: int = BINS,
    seed: int = 0,
) -> CalibrationReport:
    """ECE with a 95% interval and its floor, the Brier score, and a reliability diagram's bins.

    Give confidences `[n]` with outcomes of 0 or 1, or else probabilities or logits `[n, classes]`
    with labels from 0 or one-hot, whose top class is then judged. Rows that do not add up to 1 or
    100, and leave [0, 1], are logits, unless `logits` says. The label −100 is passed over.
    Predictions in one of `groups` may depend on each other.

    >>> calibration_report([0.9] * 100, [1] * 70 + [0] * 30).ece_low > 0.05
    True
    """
    scores, outcomes, kept = forecasts_of(confidence, correct, logits)
    expected_calibration_error(scores, outcomes, bins)  # refuses bad bins
    if len(scores) < 2:
        raise InputError("there is one prediction, and an interval needs more. Give several.")
    group = _numbered(groups, kept)
    ece = ece_with_interval(scores, outcomes, group, whole_number("seed", seed, 0), bins)
    low, high = ece.estimate["interval"] or (np.nan, np.nan)
    squares, place = (scores - outcomes) ** 2, bin_index(scores, bins, "width")
    reach = _widening(group) * _NORMAL * np.sqrt(_covariance(squares, place, group).sum().clip(0))
    count = np.bincount(place)
    means = (np.bincount(place, own)[count > 0] / count[count > 0] for own in (scores, outcomes))
    by_bin = dict(zip(("confidence", "accuracy"), means, strict=True), count=count[count > 0])
    by_bin["error"] = np.sqrt(by_bin["confidence"] * (1 - by_bin["confidence"]) / by_bin["count"])
    return CalibrationReport(
        ece=ece.estimate["value"],
        ece_low=low,
        ece_high=high,
        ece_floor=ece.floor,
        brier=float(squares.mean()),
        brier_low=float(max(squares.mean() - reach, 0)),
        brier_high=float(min(squares.mean() + max(reach, _rare_reach(squares)), 1)),
        accuracy=float(outcomes.mean()),
        confidence=float(scores.mean()),
        predictions=len(scores),
        groups=int(group.max()) + 1,
        bins=int(bins),
        reliability={name: values.tolist() for name, values in by_bin.items()},
    )


def ece_with_interval(
    confidence: np.ndarray,
    correct: np.ndarray,
    group: np.ndarray,
    seed: int,
    bins: int = BINS,
    binning: Binning = "width",
) -> Ece:
    """ECE is ‖μ‖₁, for the bins' excesses μ, and we see μ + ε. `group` numbers groups from 0.

    The truth is at least the value less ‖ε‖₁, and at most the value less ε summed with μ's signs.
    ε is drawn by a Gaussian multiplier bootstrap of the groups. Few predictions can understate it,
    so it is never taken for less than a calibrated predictor's.
    """
    generator, place = np.random.default_rng(seed), bin_index(confidence, bins, binning)
    excess, count = np.bincount(place, confidence - correct) / len(place), np.bincount(place)
    chance = (np.bincount(place, confidence) / count.clip(1)).clip(0, 1)
    calibrated = (generator.binomial(count, chance, (DRAWS, len(count))) - count * chance) / len(
        place
    )
    value, floor = float(np.abs(excess).sum()), float(np.abs(calibrated).sum(axis=1).mean())
    if not group.max():
        return Ece({"value": value, "interval": None}, floor)
    variances, axes = np.linalg.eigh(_covariance(confidence - correct, place, group))
    drawn = generator.standard_normal(calibrated.shape) * np.sqrt(variances.clip(0)) @ axes.T
    noises = drawn * _widening(group), calibrated
    below = max(np.quantile(np.abs(own).sum(axis=1), 0.975) for own in noises)
    signs = np.c_[np.sign(excess), np.ones(len(excess))]
    above = _NORMAL * max((own @ signs).std(axis=0).max() for own in noises)
    above = max(above, _rare_reach(confidence - correct))
    interval = [float(max(value - below, 0)), float(min(value + above, 1))]
    return Ece({"value": value, "interval": interval}, floor)


def _rare_reach(values: np.ndarray) -> float:
    """How far their true mean may lie above theirs, if it is made of a few errors of size 1.

    The bound for a Poisson count holds where a normal one does not: with no error at all, it is
    3.7 of them. It comes down to 1.96 standard errors as they grow many.
    """
    errors = len(values) * values.var()
    return float((gammaincinv(errors + 1, 0.975) - errors) / len(values))


def _covariance(values: np.ndarray, place: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Of each bin's sum of values over the number of predictions, as groups are resampled."""
    sums, sizes = sparse.csr_array((values, (group, place))), np.bincount(group).astype(float)
    mean = sums.sum(axis=0) / len(values)
    across = np.outer(sizes @ sums, mean)
    scatter = (sums.T @ sums).toarray() - across - across.T + sizes @ sizes * np.outer(mean, mean)
    return np.asarray(scatter / len(values) ** 2)


def _widening(group: np.ndarray) -> float:
    """Student's allowance for few groups."""
    freedom = group.max()
    return float(stdtrit(freedom, 0.975) / _NORMAL * np.sqrt(1 + 1 / freedom))


def _numbered(groups: ArrayLike | None, kept: np.ndarray) -> np.ndarray:
    if groups is None:
        return np.arange(kept.sum())
    labels = (
        np.asarray(groups.tolist() if hasattr(groups, "tolist") else groups).astype(str).ravel()
    )
    if len(labels) != len(kept):
        raise InputError(
            f"groups has {len(labels):,} entries for {len(kept):,} predictions. Match them."
        )
    if len(set(labels[kept])) < 2:
        raise InputError("all predictions are in one group. Give several groups, or none.")
    return np.unique(labels[kept], return_inverse=True)[1]
