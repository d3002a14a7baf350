"""Two claims that the article made and never tested: detecting shifts, and local thresholds."""

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from curvimeter.analyses.heads.records.evaluation import Detection, Thresholds
from curvimeter.stats import bootstrap
from curvimeter.stats.bootstrap import DocumentBootstrap
from curvimeter.stats.calibration import Ranking

Scores = dict[str, np.ndarray]
COVERAGE, REGIONS = 0.5, 4
RIVALS = ("max_softmax", "entropy", "mahalanobis")


def unusualness(values: np.ndarray, validation: np.ndarray) -> np.ndarray:
    """How far into either tail of the validation values each lies, from 0 to 1.

    Two-sided, because the claim gives no direction and choosing one on test text would cheat.
    """
    ordered = np.sort(validation)
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.asarray(np.abs(ranks / len(ordered) - 1))


def detection(
    inside: Scores, outside: Scores, documents: np.ndarray, resamples: int, seed: int
) -> Detection:
    """How well each score tells shifted tokens from test tokens; `documents` covers both."""
    shifted = np.arange(len(documents)) >= len(inside["curvature"])
    rankings = {name: Ranking(np.r_[inside[name], outside[name]], shifted) for name in inside}
    resampler = DocumentBootstrap(documents, resamples, seed)

    def draws(ranking: Ranking) -> bootstrap.Draws:
        return resampler.draws(
            lambda w: {"auroc": ranking.auroc(w), "fpr95": ranking.false_positive_rate(w)}
        )

    drawn = {name: draws(ranking) for name, ranking in rankings.items()}
    rival = max(RIVALS, key=lambda name: np.nan_to_num(drawn[name]["auroc"][0]))
    gain = bootstrap.estimate(drawn["curvature"]["auroc"] - drawn[rival]["auroc"])
    scores = {name: bootstrap.estimates(of_one) for name, of_one in drawn.items()}
    return Detection(scores=scores, best_rival=rival, curvature_minus_best_rival=gain)


def local_thresholds(validation: Scores, test: Scores, resampler: DocumentBootstrap) -> Thresholds:
    """One threshold for each curvature quartile against one for all, keeping half the tokens.

    The best local thresholds equalise the chance of being right at the margin. So each region's
    confidence is recalibrated on validation, and one cut through the result sets them all.
    """
    edges = np.unique(np.quantile(validation["curvature"], np.arange(1, REGIONS) / REGIONS))

    def design(part: Scores) -> np.ndarray:
        region = np.eye(len(edges) + 1)[np.searchsorted(edges, part["curvature"])]
        odds = logit(part["confidence"].astype(float).clip(1e-9, 1 - 1e-9))[:, None]
        return np.c_[odds, region, region * odds]

    local = test["confidence"]
    if np.ptp(validation["curvature"]) > 0 and np.ptp(validation["correct"]) > 0:
        fitted = LogisticRegression(max_iter=1000).fit(design(validation), validation["correct"])
        local = fitted.decision_function(design(test))
    rankings = {
        "local": Ranking(local, test["correct"]),
        "global": Ranking(test["confidence"], test["correct"]),
    }

    def risks(weights: np.ndarray) -> dict[str, float]:
        coverage = np.array(COVERAGE)
        return {name: float(ranking.risk(weights, coverage)) for name, ranking in rankings.items()}

    draws = resampler.draws(risks)
    difference = bootstrap.estimate(draws["local"] - draws["global"])
    risk = bootstrap.estimates(draws)
    return Thresholds(coverage=COVERAGE, risk=risk, local_minus_global=difference)
