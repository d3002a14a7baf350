"""Measured answers to the three claims that the article made and never tested."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.special import logit
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression

from curvimeter.files.results import Json
from curvimeter.uncertainty import bootstrap
from curvimeter.uncertainty.bootstrap import DocumentBootstrap, side_of, with_interval
from curvimeter.uncertainty.calibration import Ranking

Scores = dict[str, np.ndarray]
COVERAGE, REGIONS, NEIGHBOURS = 0.5, 4, 20
RIVALS = {"max_softmax": "max-softmax", "entropy": "entropy", "mahalanobis": "Mahalanobis distance"}


def unusualness(values: np.ndarray, validation: np.ndarray) -> np.ndarray:
    """How far into either tail of the validation values each lies, from 0 to 1.

    Two-sided, because the claim gives no direction and choosing one on test text would cheat.
    """
    ordered = np.sort(validation)
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.asarray(np.abs(ranks / len(ordered) - 1))


def detection(
    inside: Scores, outside: Scores, documents: np.ndarray, resamples: int, seed: int
) -> Json:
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
    return {
        "scores": {name: bootstrap.estimates(own) for name, own in drawn.items()},
        "best_rival": rival,
        "curvature_minus_best_rival": bootstrap.differences(drawn["curvature"], drawn[rival])[
            "auroc"
        ],
    }


def detection_sentence(by_set: dict[str, Json]) -> str:
    def sets_where(test: Any) -> str:
        return f"{sum(map(bool, map(test, by_set.values())))} of {len(by_set)}"

    def span(name: str) -> str:
        values = [found["scores"][name]["auroc"]["value"] for found in by_set.values()]
        return f"{min(values):.2f} to {max(values):.2f}"

    return (
        f"Curvature detects shifted text above chance in "
        f"{sets_where(lambda s: side_of(s['scores']['curvature']['auroc'], 0.5) > 0)} sets "
        f"(AUROC {span('curvature')}; {span('curvature_without_distance')} without the distance "
        f"axis) and beats the best simple score in "
        f"{sets_where(lambda s: side_of(s['curvature_minus_best_rival']) > 0)} "
        f"(Mahalanobis distance: {span('mahalanobis')})."
    )


def local_thresholds(validation: Scores, test: Scores, resampler: DocumentBootstrap) -> Json:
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
    draws = resampler.draws(
        lambda w: {n: float(r.risk(w, np.array(COVERAGE))) for n, r in rankings.items()}
    )
    difference = bootstrap.estimate(draws["local"] - draws["global"])
    outcome = {-1: "beat", 0: "do no better than", 1: "do worse than"}[side_of(difference)]
    return {
        "coverage": COVERAGE,
        "risk": bootstrap.estimates(draws),
        "local_minus_global": difference,
        "sentence": (
            f"Thresholds local to curvature regions {outcome} one global threshold: at "
            f"{COVERAGE:.0%} coverage the error rate changes by "
            f"{with_interval(difference, '+.4f')}."
        ),
    }


def density(train_points: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Rises with the density of training tokens around each point, in the head's coordinates."""
    return np.asarray(
        -KDTree(train_points).query(points, [min(NEIGHBOURS, len(train_points))])[0][:, 0]
    )


def rank_correlation(first: np.ndarray, second: np.ndarray) -> Callable[[np.ndarray], float]:
    """Spearman's ρ as a function of weights; NaN where either side is constant."""
    ranks = np.stack([rankdata(first), rankdata(second)])

    def weighted(weights: np.ndarray) -> float:
        (xx, xy), (_, yy) = np.cov(ranks, aweights=weights, ddof=0)
        return float(xy / np.sqrt(xx * yy)) if min(xx, yy) > 1e-9 else np.nan

    return weighted


def dense_regions(seeds: Sequence[Scores], resampler: DocumentBootstrap) -> Json:
    """Does density go with less curvature (`norm`) or a smaller volume element (`cost`)?

    Yes needs the first seed's interval below zero and every seed on that side.
    """
    result, phrases = {}, []
    for name, less, more in ("norm", "flatter", "more curved"), ("cost", "cheaper", "dearer"):
        correlations = [rank_correlation(seed["density"], seed[name]) for seed in seeds]
        by_seed = np.array([rho(np.ones(len(seeds[0][name]))) for rho in correlations])
        first = bootstrap.estimate(resampler.draws_of(correlations[0]))
        side = side_of(first) if (np.sign(by_seed) == side_of(first)).all() else 0
        result[less] = {"spearman": first, "by_seed": by_seed, "holds": side < 0}
        finding = {-1: less, 0: f"not reliably {less}", 1: more}[side]
        constant = np.isnan(by_seed).all()
        phrases.append(
            f"no {less} (it is the same everywhere)"
            if constant
            else f"{finding} (ρ = {with_interval(first, '+.2f')})"
        )
    return {
        **result,
        "sentence": f"Where training data is dense, the space is {', and it is '.join(phrases)}.",
    }
