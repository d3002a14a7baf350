"""The article's claim that space is flatter and cheaper where training data is dense."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import rankdata

from curvimeter.analyses.heads.records.probe import Trend
from curvimeter.stats import bootstrap
from curvimeter.stats.bootstrap import DocumentBootstrap

NEIGHBOURS = 20


def density(train_points: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Rises with the density of training tokens around each point, in the head's coordinates."""
    to_the_kth_nearest, _ = KDTree(train_points).query(points, [min(NEIGHBOURS, len(train_points))])
    return np.asarray(-to_the_kth_nearest[:, 0])


def rank_correlation(first: np.ndarray, second: np.ndarray) -> Callable[[np.ndarray], float]:
    """Spearman's ρ as a function of weights; NaN where either side is constant."""
    ranks = np.stack([rankdata(first), rankdata(second)])

    def weighted(weights: np.ndarray) -> float:
        (xx, xy), (_, yy) = np.cov(ranks, aweights=weights, ddof=0)
        return float(xy / np.sqrt(xx * yy)) if min(xx, yy) > 1e-9 else np.nan

    return weighted


def dense_regions(
    seeds: Sequence[Mapping[str, np.ndarray]], resampler: DocumentBootstrap
) -> dict[str, Trend]:
    """Does density go with less curvature (`norm`) or a smaller volume element (`cost`)?

    Yes needs the first seed's interval below zero and every seed on that side.
    """
    result = {}
    for name, claim in ("norm", "flatter"), ("cost", "cheaper"):
        correlations = [rank_correlation(seed["density"], seed[name]) for seed in seeds]
        by_seed = [rho(np.ones(len(seeds[0][name]))) for rho in correlations]
        first = bootstrap.estimate(resampler.draws_of(correlations[0]))
        holds = bootstrap.agreed_side(first, by_seed) < 0
        result[claim] = Trend(spearman=first, by_seed=by_seed, holds=holds)
    return result
