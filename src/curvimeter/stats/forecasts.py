"""A caller's predictions, as one confidence and one outcome each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from curvimeter.errors import InputError
from curvimeter.io.arrays import as_numbers
from curvimeter.io.scales import IGNORED_LABEL, ROUNDING, Said, as_chances, top_classes


class Forecasts(NamedTuple):
    confidence: np.ndarray
    correct: np.ndarray
    kept: np.ndarray  # which of the caller's they are: all but those labelled −100
    labels: np.ndarray | None = None  # the true classes, where each class has a score


def forecasts_of(confidence: ArrayLike, correct: ArrayLike, logits: bool | None) -> Forecasts:
    scores, outcomes = as_numbers(confidence, "confidence"), as_numbers(correct, "correct")
    if (
        scores.ndim > 1
        and scores.shape == outcomes.shape
        and _are_classes(scores, outcomes, logits)
    ):
        outcomes = outcomes.argmax(axis=-1)
    by_class = scores.ndim > 1 and scores.shape != outcomes.shape and scores.shape[-1] > 1
    count = scores.size // scores.shape[-1] if by_class else scores.size
    if not count or (outcomes.size != count if by_class else scores.shape != outcomes.shape):
        raise InputError(
            f"confidence has shape {scores.shape} and correct {outcomes.shape}. Give both the same "
            "shape, or scores for each class with one label a row."
        )
    kept = outcomes.ravel() != IGNORED_LABEL
    scores, outcomes = scores.reshape(count, -1)[kept], outcomes.ravel()[kept]
    valid = np.isin(outcomes, np.arange(scores.shape[1] if by_class else 2))
    if not (kept.any() and valid.all()):
        rule = f"a label from 0 to {scores.shape[1] - 1}" if by_class else "0 or 1"
        odd = (
            f"prediction {np.flatnonzero(kept)[~valid][0] + 1:,} has not"
            if kept.any()
            else "none is"
        )
        raise InputError(f"every value of correct must be {rule}, and {odd}. Correct it.")
    cure = "Correct it, or if the scores are logits, pass logits=True."
    if not by_class:
        chances, _ = as_chances(scores[:, 0], Said("logit" if logits else "probability", cure=cure))
        return Forecasts(chances, outcomes, kept)
    said = Said("logit" if logits else None, "probability" if logits is False else None, cure)
    chances, top, _ = top_classes(scores, said)
    return Forecasts(chances, (top == outcomes).astype(float), kept, outcomes)


def _are_classes(scores: np.ndarray, outcomes: np.ndarray, logits: bool | None) -> bool:
    """Whether the last axis holds classes, with one-hot labels, and not more predictions."""
    if scores.shape[-1] < 2 or not scores.size:
        return False
    one_hot = ((outcomes.sum(axis=-1) == 1) & (outcomes.max(axis=-1) == 1)).all()
    add_up = (np.abs(scores.sum(axis=-1) - 1) < 0.03).all()
    are_logits = logits or scores.min() < -ROUNDING or scores.max() > 1 + ROUNDING
    if one_hot and (add_up or are_logits):
        return True
    if (one_hot or add_up) and scores[..., 0].size > 3:
        raise InputError(
            "each row may be one prediction's classes, or several predictions. For classes, give "
            "rows that add up to 1 with one label each. Otherwise flatten both with .ravel()."
        )
    return False
