"""Do some features detect anything that known ones do not? Judged on held-out documents."""

from typing import NotRequired, TypedDict

import numpy as np
from scipy.special import expit, ndtri
from scipy.stats import rankdata
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.preprocessing import SplineTransformer

from curvimeter.stats.bootstrap import MIN_DOCUMENTS, DocumentBootstrap, Estimate, estimate
from curvimeter.stats.calibration import Ranking
from curvimeter.threads import blocks

FOLDS = 5
_NEWTON_STEPS = 30


class AddedValue(TypedDict):
    """AUROCs."""

    cases: int
    positives: int
    known: Estimate
    both: Estimate
    added: Estimate
    floored: NotRequired[bool]  # whether counting an AUROC below 0.5 as 0.5 moves that interval


def added_auroc(
    known: np.ndarray,
    extra: np.ndarray,
    label: np.ndarray,
    documents: np.ndarray,
    resamples: int,
    seed: int,
) -> AddedValue | None:
    """Features are `[cases, columns]`. None if too few documents hold each label.

    The known features enter as curves, and the extra ones as their rank among cases that are equal
    in those. So a mere function of the known features earns nothing. Intervals include refitting.
    """
    if min(len(set(documents[label == side])) for side in (True, False)) < MIN_DOCUMENTS:
        return None
    scores = _normal_scores(known)
    curves = SplineTransformer(n_knots=4, degree=2).fit_transform(scores)
    extra = _normal_scores(extra)
    basis = np.c_[scores, curves]
    unexplained = extra - basis @ np.linalg.lstsq(basis, extra)[0]
    features = np.c_[basis, _normal_scores(unexplained)]
    # A resample weights the documents, so no copy of a test document is trained on.
    weights = DocumentBootstrap(documents, resamples, seed).weights()
    held_out = np.empty((2, *weights.shape))
    folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
    for train, test in folds.split(features, label, documents):
        for scores_by_draw, used in zip(held_out, (basis, features), strict=True):
            fitted = logistic_fits(used[train], label[train], weights[:, train])
            scores_by_draw[:, test] = fitted[:, :1] + fitted[:, 1:] @ used[test].T
    before, after = (
        np.array(
            [Ranking(row, label).auroc(counts) for row, counts in zip(rows, weights, strict=True)]
        )
        for rows in held_out
    )
    count = len(set(documents))
    return {
        "cases": len(label),
        "positives": label.sum(),
        "known": estimate(before, count),
        "both": estimate(after, count),
        "added": estimate(after.clip(0.5) - before.clip(0.5), count),  # up to chance is no gain
        "floored": bool((np.minimum(before, after) < 0.5).mean() > 0.025),
    }


def logistic_fits(features: np.ndarray, label: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """An intercept and coefficients for each row of `weights`, by Newton's method on all at once.

    Each is scikit-learn's `LogisticRegression(class_weight="balanced")`, of which thousands would
    take a minute. Unbalanced, a fold's own share of positives would shift its scores from the rest.
    """
    design = np.c_[np.ones(len(label)), features]
    of_its_class = np.where(label, weights @ label[:, None], weights @ ~label[:, None])
    weights = weights * weights.sum(axis=1, keepdims=True) / (2 * of_its_class.clip(1))
    penalty = np.diag([1e-6, *np.ones(features.shape[1])])  # next to none on the intercept
    fitted = np.zeros((len(weights), design.shape[1]))
    for batch in blocks(len(weights), max(1, 2**22 // design.size)):
        for _ in range(_NEWTON_STEPS):
            chance = expit(fitted[batch] @ design.T)
            slope = weights[batch] * (chance - label) @ design + fitted[batch] @ penalty
            bend = (weights[batch] * chance * (1 - chance))[:, None] * design.T @ design + penalty
            step = np.linalg.solve(bend, slope[..., None])[..., 0]
            fitted[batch] -= step
            if np.abs(step).max() < 1e-6:
                break
    return fitted


def _normal_scores(values: np.ndarray) -> np.ndarray:
    return np.asarray(ndtri((rankdata(values.round(9), axis=0) - 0.5) / len(values)))
