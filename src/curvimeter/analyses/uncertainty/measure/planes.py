"""The null for the plane along the text.

`hidden` is `[states, 3, d]`: each state, after the two before it.
"""

import numpy as np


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
