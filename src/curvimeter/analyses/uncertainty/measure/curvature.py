"""Curvature at a model's states, and at each null's counterpart of the same entropy.

`hidden` is `[states, 3, d]`: each state, after the two before it.
"""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import entr, softmax

from curvimeter.analyses.uncertainty.measure.planes import unrelated_steps
from curvimeter.analyses.uncertainty.records.states import UNRELATED
from curvimeter.geometry.riemann.softmax.family import STATES_AT_ONCE, Family, Probabilities
from curvimeter.threads import blocks

_LOG_SHARPNESS = 30


def measure(
    family: Family, hidden: np.ndarray, seed: int, label: str, units: np.ndarray | None = None
) -> pd.DataFrame:
    """Each state's prediction and curvature. `tail` is the mass beyond its top r + 1 tokens.

    With `units`, which number the documents, each state also gets a plane from unrelated text.
    """

    def probabilities(chosen: slice) -> np.ndarray:
        return family.probabilities(hidden[chosen, -1])

    def summary(chosen: slice) -> pd.DataFrame:
        predictions = probabilities(chosen)
        return pd.DataFrame(
            {
                "predicted_id": family.tokens[predictions.argmax(axis=1)],
                "entropy": entr(predictions).sum(axis=1),
                "confidence": predictions.max(axis=1),
                "tail": np.sort(predictions)[:, : -family.rank - 1].sum(axis=1),
            }
        )

    summaries = pd.concat(map(summary, blocks(len(hidden), STATES_AT_ONCE)), ignore_index=True)
    return summaries.join(curvature(family, probabilities, hidden, seed, label, units))


def curvature(
    family: Family,
    probabilities: Probabilities,
    hidden: np.ndarray,
    seed: int,
    label: str,
    units: np.ndarray | None = None,
) -> pd.DataFrame:
    """Over all planes, and in that of the state's last two steps, which knows no later token."""
    planes = {"along_text": np.diff(hidden, axis=1)}
    if units is not None:
        planes[f"{UNRELATED}_along_text"] = unrelated_steps(hidden, units, seed)
    table = family.curvature(probabilities, len(hidden), planes, seed, label)
    return table.drop(columns=f"{UNRELATED}_along_text_error", errors="ignore")


def perplexity(family: Family, hidden: np.ndarray, next_ids: np.ndarray) -> float:
    """Over the states whose next token the family can predict."""
    losses = []
    for chosen in blocks(len(hidden), STATES_AT_ONCE):
        is_next = family.tokens == next_ids[chosen, None]
        losses.append(-np.log(family.probabilities(hidden[chosen, -1])[is_next].clip(1e-30)))
    return float(np.exp(np.concatenate(losses).mean()))


def dealt(family: Family, hidden: np.ndarray, stream: np.random.Generator) -> Probabilities:
    """Each state's own probabilities, given to the rows in a random order."""
    return lambda chosen: stream.permuted(family.probabilities(hidden[chosen, -1]), axis=1)


def sharpened(family: Family, hidden: np.ndarray, entropy: np.ndarray) -> Probabilities:
    """The family's own predictions, at the temperature that gives each `entropy`."""

    def probabilities(chosen: slice) -> np.ndarray:
        logits = family.logits(hidden[chosen, -1])
        return np.array(list(map(_at_entropy, logits, entropy[chosen])))

    return probabilities


def _at_entropy(logits: np.ndarray, wanted: float) -> np.ndarray:
    """The softmax of a multiple of the logits, as near to the `wanted` entropy as it can come."""

    def excess(log_sharpness: float) -> float:
        return float(entr(softmax(logits * np.exp(log_sharpness))).sum() - wanted)

    flattest, sharpest = -_LOG_SHARPNESS, _LOG_SHARPNESS
    if excess(flattest) > 0 > excess(sharpest):
        log_sharpness = brentq(excess, flattest, sharpest, xtol=1e-4)
    else:
        log_sharpness = min(flattest, sharpest, key=lambda end: abs(excess(end)))
    return np.asarray(softmax(logits * np.exp(log_sharpness)))
