"""What a model's scores are: probabilities, percentages, logits or log-probabilities.

The values decide, as a whole. One odd value is refused by its row, and never changes the reading.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from curvimeter.errors import InputError, setting
from curvimeter.threads import blocks

Scale = Literal["probability", "percent", "logit", "logprob"]
SCALE_WORDS: dict[Scale, str] = {
    "probability": "probabilities",
    "percent": "percentages",
    "logit": "logits",
    "logprob": "log-probabilities",
}
IGNORED_LABEL = -100  # PyTorch's
ROUNDING = 1e-4  # by which a probability may pass 0 or 1
_SUM_ROUNDING = 0.03  # by which a row of probabilities, printed to two places, may miss 1


class Said(NamedTuple):
    """What is known of the scale beside the values, and how the caller can state it."""

    stated: Scale | None = None
    proposed: Scale | None = None  # by a column's name
    cure: str = f"Correct it, or set {setting('scale')} to probability, percent, logit or logprob."


def as_chances(scores: np.ndarray, said: Said) -> tuple[np.ndarray, Scale]:
    """Each prediction's score as a chance from 0 to 1, and the scale in which it was read."""
    bad = np.isnan(scores)
    if bad.any():
        raise InputError(f"prediction {bad.argmax() + 1:,} holds NaN. Remove it.")
    scale = said.stated or _scale_of_scores(scores, said.proposed)
    scores = scores.astype(float)
    convert = {"percent": lambda percent: percent / 100, "logit": expit, "logprob": np.exp}
    with np.errstate(over="ignore"):
        chances = convert.get(scale, np.asarray)(scores)
    valid = (chances >= -ROUNDING) & (chances <= 1 + ROUNDING)
    if not valid.all():
        raise InputError(
            f"every confidence must lie in [0, 1], but prediction {valid.argmin() + 1:,} of "
            f"{len(scores):,} has {scores[valid.argmin()]:.10g}. {said.cure}"
        )
    return chances.clip(0, 1), scale


def top_classes(rows: np.ndarray, said: Said) -> tuple[np.ndarray, np.ndarray, Scale]:
    """From scores `[n, classes]`: each row's top probability, its class, and the scale read."""
    bad = ~np.isfinite(rows.max(axis=1))
    if bad.any():
        raise InputError(f"prediction {bad.argmax() + 1:,} holds NaN or an infinity. Remove it.")
    sums = rows.sum(axis=1, dtype=float)
    positive = rows.min(axis=1) >= -ROUNDING
    adds_up: dict[Scale, np.ndarray] = {
        "probability": positive & (np.abs(sums - 1) <= _SUM_ROUNDING),
        "percent": positive & (np.abs(sums / 100 - 1) <= _SUM_ROUNDING),
    }
    scale = said.stated or _scale_of_rows(rows, adds_up, said)
    if scale not in adds_up:
        parts = blocks(len(rows), 1 + 2**22 // rows.shape[1])
        top = np.concatenate([softmax(rows[part].astype(float), axis=1).max(1) for part in parts])
        return top, rows.argmax(axis=1), scale
    total = 100 if scale == "percent" else 1
    if not adds_up[scale].all():
        first_bad = adds_up[scale].argmin()
        raise InputError(
            f"the scores of prediction {first_bad + 1:,} are no {SCALE_WORDS[scale]} that add "
            f"up to {total}: they make {sums[first_bad]:.4g}. {said.cure}"
        )
    return (rows.max(axis=1).astype(float) / total).clip(0, 1), rows.argmax(axis=1), scale


def _scale_of_scores(scores: np.ndarray, proposed: Scale | None) -> Scale:
    if proposed == "logprob" and (scores <= ROUNDING).mean() > 0.5:
        return proposed
    if proposed == "logit" and not ((scores >= 0) & (scores <= 1)).all():
        return proposed
    # Marks out of 5 or 10 also lie above 1.
    return "percent" if (scores > 1.5).mean() > 0.5 and scores.max() > 50 else "probability"


def _scale_of_rows(rows: np.ndarray, adds_up: dict[Scale, np.ndarray], said: Said) -> Scale:
    for scale, agrees in adds_up.items():
        if agrees.mean() > 0.5 and said.proposed == "logit":
            raise InputError(f"the logits add up as {SCALE_WORDS[scale]} do. {said.cure}")
        if agrees.mean() > 0.5:
            return scale
    if said.proposed:
        return said.proposed
    outside = ((rows.min(axis=1) < -ROUNDING) | (rows.max(axis=1) > 1 + ROUNDING)).mean() > 0.1
    counts = rows.min() >= 0 and (rows[:100] == rows[:100].round()).all()  # votes, perhaps
    return "logit" if outside and not counts else "probability"
