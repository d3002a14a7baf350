"""Two predictors' scores on the same cases: each difference, with its interval and its test."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtr, stdtrit
from scipy.stats import rankdata

from curvimeter.stats import jackknife
from curvimeter.stats.bootstrap import Estimate
from curvimeter.stats.calibration import BINS, Binning, Forecast, bin_index
from curvimeter.stats.nulls import LEVEL
from curvimeter.stats.reliability import DRAWS, rare_reach

_FEWEST_FOR_AUROC = 5  # right predictions, and wrong ones
_CLEAR_SIGN = 3  # standard errors from zero, beyond which a bin's side is taken as known


class Tested(NamedTuple):
    estimate: Estimate
    p_value: float  # NaN if it cannot be tested


class Predictor:
    """One predictor's scores, and how much each case adds to them, for pairing with another's."""

    def __init__(self, confidence: np.ndarray, correct: np.ndarray) -> None:
        forecast = Forecast(confidence, correct)
        self.confidence, self.correct = forecast.confidence, forecast.correct
        self.scores = forecast.scores(np.ones(len(correct))) | {"accuracy": self.correct.mean()}
        accuracy, squares = self.scores["accuracy"], (self.confidence - self.correct) ** 2
        # A score varies as the mean of these does.
        self.influences = {"accuracy": self.correct, "brier": squares, "log_loss": forecast.losses}
        self.in_rarer_class = int(min(self.correct.sum(), (1 - self.correct).sum()))
        if self.in_rarer_class >= _FEWEST_FOR_AUROC:
            spread = accuracy * (1 - accuracy)
            through_accuracy = squares.mean() * (1 - 2 * accuracy) / spread * self.correct
            self.influences["brier_skill"] = (through_accuracy - squares) / spread
            self.influences["auroc"] = self._auroc_influence()

    def _auroc_influence(self) -> np.ndarray:
        """DeLong's: the share of the other class that each case is rightly ranked against."""
        among_all, is_right = rankdata(self.confidence), self.correct == 1
        influence = np.empty(len(is_right))
        for in_class, should_be_above in (is_right, True), (~is_right, False):
            others_below = among_all[in_class] - rankdata(self.confidence[in_class])
            share = others_below / (~in_class).sum()
            well_ranked = share if should_be_above else 1 - share
            influence[in_class] = (well_ranked - self.scores["auroc"]) / in_class.mean()
        return influence


def paired_differences(
    first: Predictor, second: Predictor, group: np.ndarray, seed: int, bins: int = BINS
) -> dict[str, Tested]:
    """By score, the first's less the second's. `group` numbers dependent cases' groups from 0."""
    differences = {}
    for name in first.scores:
        value = float(first.scores[name] - second.scores[name])
        differences[name] = Tested({"value": value, "interval": None}, np.nan)
        if group.max() and name in first.influences and name in second.influences:
            differences[name] = _of_a_mean(name, value, first, second, group)
    if group.max():
        differences["ece"] = _of_ece((first, second), group, seed, bins, "width")
        differences["ece_equal_mass"] = _of_ece((first, second), group, seed, bins, "mass")
    return differences


def paired_estimates(
    first: Predictor, second: Predictor, documents: np.ndarray, seed: int
) -> dict[str, Estimate]:
    """The same without tests, for cases that are grouped by any labels."""
    group = np.unique(documents, return_inverse=True)[1]
    differences = paired_differences(first, second, group, seed)
    return {name: tested.estimate for name, tested in differences.items()}


def _of_a_mean(
    name: str, value: float, first: Predictor, second: Predictor, group: np.ndarray
) -> Tested:
    by_case = first.influences[name] - second.influences[name]
    error, freedom = jackknife.standard_error(by_case, group), jackknife.freedom(group)
    if name == "auroc":  # it rests on the rarer outcome, however many the others are
        freedom = min(freedom, first.in_rarer_class - 1, second.in_rarer_class - 1)
    if name == "accuracy":  # that they never disagreed here does not show that they never do
        error = max(error, rare_reach(by_case) / stdtrit(freedom, 1 - LEVEL / 2))
    return _tested(value, too_high=(0, error), too_low=(0, error), freedom=freedom)


def _of_ece(
    pair: Sequence[Predictor], group: np.ndarray, seed: int, bins: int, binning: Binning
) -> Tested:
    """ECE is ‖μ‖₁, for the bins' excesses μ, and we see μ + ε.

    In a bin of clear sign, ε adds with that sign and is pure noise. In any other it adds up to |ε|,
    which is a bias. Each end of the interval allows the most bias to the ECE that pushes that way.
    """
    sums, if_calibrated = [], []
    for predictor in pair:
        confidence = predictor.confidence
        place = bin_index(confidence, bins, binning)
        sums.append(jackknife.binned_sums(confidence - predictor.correct, place, group, bins))
        if_calibrated.append(np.bincount(place, confidence * (1 - confidence), bins))
    both = sparse.hstack(sums, format="csr")
    covariance = jackknife.covariance(both, group)
    excess = both.sum(axis=0).reshape(2, bins) / len(group)
    generator = np.random.default_rng(seed)
    variances, axes = np.linalg.eigh(covariance)
    shared = generator.standard_normal((DRAWS, 2 * bins)) * np.sqrt(variances.clip(0)) @ axes.T
    # A bin in which all happened to be right shows too little spread.
    lacking = (np.concatenate(if_calibrated) / len(group) ** 2 - covariance.diagonal()).clip(0)
    noise = (shared + generator.standard_normal(shared.shape) * lacking**0.5).reshape(DRAWS, 2, -1)
    signed = np.sign(excess) * noise
    is_clear = np.abs(excess) > _CLEAR_SIGN * noise.std(axis=0)
    most_added = np.where(is_clear, signed, np.abs(noise)).sum(axis=2)  # [draws, predictors]
    least_added = signed.sum(axis=2)
    too_high, too_low = most_added[:, 0] - least_added[:, 1], most_added[:, 1] - least_added[:, 0]
    value, freedom = float(np.subtract(*np.abs(excess).sum(axis=1))), jackknife.freedom(group)
    tested = _tested(
        value, (too_high.mean(), too_high.std()), (too_low.mean(), too_low.std()), freedom
    )
    # Two ECEs differ by at most ‖μ₁ − μ₂‖₁, which is the closer bound for nearly equal predictors.
    apart = np.abs(shared[:, :bins] - shared[:, bins:]).sum(axis=1)
    reach = apart.mean() + stdtrit(freedom, 1 - LEVEL / 2) * apart.std()
    most = np.abs(excess[0] - excess[1]).sum() + round(reach, 7)
    interval = np.clip(tested.estimate["interval"] or [], -most, most).tolist()
    return Tested({"value": value, "interval": interval}, tested.p_value)


def _tested(
    value: float, too_high: tuple[float, float], too_low: tuple[float, float], freedom: float
) -> Tested:
    """`too_high` is the bias and the spread with which the value may exceed the truth."""
    reach = stdtrit(freedom, 1 - LEVEL / 2)
    low = value - max(too_high[0], 0) - reach * too_high[1]
    high = value + max(too_low[0], 0) + reach * too_low[1]
    bias, spread = too_high if value > 0 else too_low
    beyond = abs(value) - max(bias, 0)
    # Sums in another order differ in their last bits, which is no difference.
    p_value = 2 * stdtr(freedom, -beyond / max(spread, 1e-9)) if beyond > 0 else 1
    return Tested({"value": value, "interval": [float(low), float(high)]}, float(p_value))
