"""ECE with an interval that allows for its bias, the Brier score, and the signed gap."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv, ndtri, stdtrit

from curvimeter.stats import jackknife
from curvimeter.stats.bootstrap import Estimate
from curvimeter.stats.calibration import BINS, Binning, bin_index

DRAWS, _NORMAL = 4000, 1.96


class Ece(NamedTuple):
    estimate: Estimate
    floor: float


def brier_with_interval(
    confidence: np.ndarray, correct: np.ndarray, group: np.ndarray
) -> tuple[float, float, float]:
    """The Brier score, and the ends of its 95% interval. `group` numbers groups from 0."""
    squares = (confidence - correct) ** 2
    reach = _widening(group) * _NORMAL * jackknife.standard_error(squares, group)
    brier = float(squares.mean())
    return (
        brier,
        float(max(brier - reach, 0)),
        float(min(brier + max(reach, rare_reach(squares)), 1)),
    )


def ece_with_interval(
    confidence: np.ndarray,
    correct: np.ndarray,
    group: np.ndarray,
    seed: int,
    bins: int = BINS,
    binning: Binning = "width",
    false_alarms: float = 0.025,
) -> Ece:
    """ECE is ‖μ‖₁, for the bins' excesses μ, and we see μ + ε. `group` numbers groups from 0.

    The truth is at least the value less ‖ε‖₁, and at most the value less ε summed with μ's signs.
    ε is Gaussian, with the covariance that leaving out groups gives. Few predictions can understate
    it, so it is never taken for less than a calibrated predictor's. `false_alarms` is how often
    the lower end may exceed the truth.
    """
    generator, place = np.random.default_rng(seed), bin_index(confidence, bins, binning)
    excess, count = np.bincount(place, confidence - correct) / len(place), np.bincount(place)
    chance = (np.bincount(place, confidence) / count.clip(1)).clip(0, 1)
    correct_by_chance = generator.binomial(count, chance, (DRAWS, len(count)))
    calibrated = (correct_by_chance - count * chance) / len(place)
    value, floor = float(np.abs(excess).sum()), float(np.abs(calibrated).sum(axis=1).mean())
    if not group.max():
        return Ece({"value": value, "interval": None}, floor)
    sums = jackknife.binned_sums(confidence - correct, place, group)
    variances, axes = np.linalg.eigh(jackknife.covariance(sums, group))
    drawn = generator.standard_normal(calibrated.shape) * np.sqrt(variances.clip(0)) @ axes.T
    noises = drawn * _widening(group), calibrated
    below = max(np.quantile(np.abs(noise).sum(axis=1), 1 - false_alarms) for noise in noises)
    signs = np.c_[np.sign(excess), np.ones(len(excess))]
    above = _NORMAL * max((noise @ signs).std(axis=0).max() for noise in noises)
    above = max(above, rare_reach(confidence - correct))
    interval = [float(max(value - below, 0)), float(min(value + above, 1))]
    return Ece({"value": value, "interval": interval}, floor)


def overconfidence(confidence: np.ndarray, correct: np.ndarray, group: np.ndarray) -> Estimate:
    """Mean confidence less accuracy, with a 97.5% interval, since ECE's test takes the other 2.5%.

    Its error is never taken for less than a calibrated predictor's.
    """
    excess, upper = confidence - correct, 1 - 0.025 / 2
    error, freedom = jackknife.standard_error(excess, group), jackknife.freedom(group)
    if_calibrated = confidence @ (1 - confidence) / len(excess) ** 2
    reach = max(stdtrit(freedom, upper) * error, ndtri(upper) * if_calibrated**0.5)
    value = float(excess.mean())
    return {"value": value, "interval": [value - float(reach), value + float(reach)]}


def rare_reach(values: np.ndarray) -> float:
    """How far their true mean may lie above theirs, if it is made of a few errors of size 1.

    The bound for a Poisson count holds where a normal one does not: with no error at all, it is
    3.7 of them. It comes down to 1.96 standard errors as they grow many.
    """
    errors = len(values) * values.var()
    return float((gammaincinv(errors + 1, 0.975) - errors) / len(values))


def _widening(group: np.ndarray) -> float:
    """Student's allowance for few groups."""
    return float(stdtrit(jackknife.freedom(group), 0.975) / _NORMAL)
