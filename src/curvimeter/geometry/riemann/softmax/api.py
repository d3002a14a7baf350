"""The public function for the curvature of a softmax layer."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import entr

from curvimeter.errors import InputError, whole_number
from curvimeter.geometry.riemann.softmax.family import STATES_AT_ONCE, Family
from curvimeter.io.arrays import finite_numbers
from curvimeter.threads import blocks, thread_count


def softmax_curvature(
    weight: ArrayLike,
    hidden: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    plane: tuple[ArrayLike, ArrayLike] | None = None,
    null: bool = False,
    seed: int = 0,
    threads: int | None = None,
) -> pd.DataFrame:
    """The curvature at each state `[m, d]` of the softmax with rows `[V, d]`, a row a state.

    `sectional` is the mean over all planes, and `scalar` is r(r − 1) times that, where r is the
    `dimension` that the rows span. `error` is the standard error of `sectional`. A small vocabulary
    is summed exactly, and its `error` is 0 unless rounding shows. A large one is sampled, and its
    `error` covers both the planes and the tail. A state that float64 cannot resolve gives NaN.

    `plane` is two directions, each `[d]` or `[m, d]`. It adds the columns `plane` and
    `plane_error`, which are NaN where the two are parallel. A `weight` on a CUDA device is sampled
    there.

    Every softmax is curved. `null` adds each state's `entropy`, and as `dealt_sectional` and
    `dealt_plane` the curvature when its probabilities are dealt to the rows at random.

    >>> softmax_curvature(np.eye(4), [[0.3, -1, 2, 0]]).round(9).to_dict("records")
    [{'scalar': 1.5, 'sectional': 0.25, 'error': 0.0, 'dimension': 3}]
    """
    whole_number("seed", seed, 0)
    states = np.atleast_2d(finite_numbers(hidden, "hidden"))
    rows: Any = weight if hasattr(weight, "dtype") else finite_numbers(weight, "weight")
    if len(rows.shape) != 2 or states.ndim != 2 or states.shape[1] != rows.shape[1]:
        raise InputError(
            f"weight has shape {tuple(rows.shape)} and hidden {states.shape}. "
            "Give [V, d] and [m, d]."
        )
    directions = {} if plane is None else {"plane": _directions(plane, states.shape)}
    family = Family.of(rows, bias, thread_count(threads), str(getattr(rows, "device", "cpu")))

    def probabilities(batch: slice) -> np.ndarray:
        return family.probabilities(states[batch])

    table = family.curvature(probabilities, len(states), directions, seed)
    if not null:
        return table
    at_random = family.dealt(states, np.random.default_rng(seed))
    dealt = family.curvature(at_random, len(states), directions, seed)
    batches = blocks(len(states), STATES_AT_ONCE)
    table["entropy"] = np.concatenate([entr(probabilities(batch)).sum(axis=1) for batch in batches])
    return table.join(dealt.filter(["sectional", "plane"]).add_prefix("dealt_"))


def _directions(plane: tuple[ArrayLike, ArrayLike], shape: tuple[int, ...]) -> np.ndarray:
    """The two directions of `plane` at every state, as `[m, 2, d]`."""
    sides = [finite_numbers(side, "plane") for side in plane] if np.iterable(plane) else []
    if len(sides) != 2 or any(side.shape not in (shape, shape[1:]) for side in sides):
        raise InputError(
            f"plane is not two directions. Give each the shape {shape} or {shape[1:]}."
        )
    return np.stack([np.broadcast_to(side, shape) for side in sides], axis=1)
