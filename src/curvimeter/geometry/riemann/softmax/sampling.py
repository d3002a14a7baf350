"""Which tokens stand for a large vocabulary at one prediction, and with what weights."""

from typing import NamedTuple

import numpy as np

ROWS_A_DIMENSION = 8.5
# The likeliest tokens span many orders of magnitude. Those after the first LEADING, and within
# FLOAT32_RANGE of the probability that resolves the last dimension, can be held in float32.
LEADING, FLOAT32_RANGE = 16, 300
_LEAST_REACH = 0.25  # since a row at the centre of all may still lie far from this state's mean


class Sample(NamedTuple):
    """Four parts: the leading tokens, the other *fixed* ones, and two halves of the rest.

    A token that was drawn with a chance of c counts as fixed with that chance too. The halves then
    vary about the whole sample as much as that varies about the vocabulary.
    """

    parts: list[np.ndarray]
    roots: list[np.ndarray]  # of each token's weight
    unit: float  # the probability of weight 1, which keeps float32 within its range


@np.errstate(all="ignore")  # what overflows is flagged by its rounding
def draw_tokens(
    probability: np.ndarray,
    squared_lengths: np.ndarray,
    steps: np.ndarray,
    rank: int,
    count: int,
    stream: np.random.Generator,
) -> Sample:
    """About `count` tokens: the likeliest quarter for certain, and the rest by what they move.

    `steps` is `[directions, V]`, the change of each logit along the planes that are asked for.
    """
    order = np.argsort(-probability)
    ranked = probability[order]
    chance = (np.arange(len(order)) < count).astype(float)
    if count < np.count_nonzero(probability):
        tail = order[count // 4 :]
        shares = probability[tail] / probability[tail].sum()
        deviations = (steps[:, tail] - (steps @ probability)[:, None]) ** 2
        reach = _LEAST_REACH + _relative(squared_lengths[tail], shares)
        if len(steps):
            reach += _relative(deviations, shares).mean(axis=0)
        chance[count // 4 :] = _chances(shares * reach, count - count // 4)
    drawn = np.flatnonzero(stream.random(len(order)) < chance)
    unit = ranked[rank]
    leading = min(max(LEADING, int((ranked[:rank] > FLOAT32_RANGE * unit).sum())), count // 4)
    is_fixed = stream.random(len(drawn)) < chance[drawn]
    part = np.where(is_fixed, drawn >= leading, stream.integers(2, 4, len(drawn)))
    places = [drawn[part == number] for number in range(4)]
    roots = [np.sqrt(ranked[each] / chance[each] / unit) for each in places]
    return Sample([order[each] for each in places], roots, unit)


def _relative(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Over their mean along the last axis, or 0 where that is 0."""
    return np.asarray(np.nan_to_num(values / (values @ shares)[..., None], posinf=0))


def _chances(scores: np.ndarray, count: int) -> np.ndarray:
    """In proportion to the `scores`, up to certainty, and `count` in all."""
    falling = np.sort(scores)[::-1]
    thresholds = falling[::-1].cumsum()[::-1][:count] / np.arange(count, 0, -1)
    is_enough = np.append(falling[: count - 1] <= thresholds[:-1], True)
    return np.asarray(np.nan_to_num(np.minimum(scores / thresholds[is_enough.argmax()], 1)))
