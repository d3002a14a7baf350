"""Planes that say what a median over all planes, or along the text, means.

`hidden` is `[states, 3, d]`: each state, after the two before it.
"""

import numpy as np
import pandas as pd

from curvimeter.analyses.uncertainty.records.states import LEADING
from curvimeter.geometry.riemann.softmax.family import Family
from curvimeter.geometry.riemann.softmax.leading import leading_planes
from curvimeter.threads import run_threaded, serial_blas

LEADING_COUNTS, PLANES_A_COUNT = (3, 10, 30, 100, 300), 2


def unrelated_steps(hidden: np.ndarray, units: np.ndarray, seed: int) -> np.ndarray:
    """`[states, 2, d]`: the two steps by which another document would have reached each state.

    The state itself stays, since its own direction is a special one whatever came before it.
    """
    stream = np.random.default_rng([seed, 2])
    if len(set(units)) < 2:
        return np.zeros_like(hidden[:, 1:])  # which span no plane
    other = stream.permutation(len(hidden))  # so that nearly every one serves just once
    while (is_related := units[other] == units).any():
        other[is_related] = stream.integers(len(hidden), size=is_related.sum())
    return np.diff(np.concatenate([hidden[other, :2], hidden[:, 2:]], axis=1), axis=1)


def by_leading_directions(
    family: Family, hidden: np.ndarray, seed: int, dealt: bool = False
) -> pd.DataFrame:
    """For each number of leading directions, a column with the mean curvature of planes in them.

    If `dealt`, each state's probabilities are first given to the tokens in a random order.
    """
    states = hidden[:, -1]
    counts = [count for count in LEADING_COUNTS if count < family.rank]
    if not counts:
        return pd.DataFrame(index=range(len(states)))

    def probabilities(batch: slice) -> np.ndarray:
        rows = family.probabilities(states[batch])
        if dealt:  # in the same way at each call, since the planes must suit the prediction
            for row, place in zip(rows, range(len(states))[batch], strict=True):
                np.random.default_rng([seed, 3, place]).shuffle(row)
        return rows

    def planes_at(place: int) -> np.ndarray:
        (probability,) = probabilities(slice(place, place + 1))
        stream = np.random.default_rng([seed, 1, place])
        return leading_planes(family, probability, counts, PLANES_A_COUNT, stream)

    with serial_blas():
        drawn = np.array(run_threaded(planes_at, range(len(states)), family.threads))
    planes = {
        f"{count}/{number}": drawn[:, place, number]
        for place, count in enumerate(counts)
        for number in range(PLANES_A_COUNT)
    }
    table = family.curvature(probabilities, len(states), planes, seed, "leading")
    means = table[list(planes)].to_numpy().reshape(len(states), len(counts), -1).mean(axis=2)
    return pd.DataFrame(means, columns=[f"{LEADING}{count}" for count in counts])
