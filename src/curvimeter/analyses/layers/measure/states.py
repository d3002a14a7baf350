"""One pass of a model over passages, keeping each layer's turning angles and a few states."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from curvimeter.progress import progress
from curvimeter.text.passages import Passage

_STILL = 1e-6  # a step this small beside its state is a repeated token, and has no direction
# Shares of the previous embedding, to add to each one.
MIXINGS = np.array([0, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1], np.float32)


@dataclass(frozen=True)
class LayerStates:
    states: np.ndarray  # [layers, places, width]
    angles: np.ndarray  # [passages, 2, layers]: their sum in degrees, and their number
    smoothed_angles: np.ndarray  # the same for layer 0 under each of MIXINGS

    @classmethod
    def of(
        cls,
        states_of: Callable[[list[int]], np.ndarray],
        passages: Sequence[Passage],
        ending: list[int],
        places: np.ndarray,
        label: str,
    ) -> Self:
        """`places` is `[n, 2]`, a passage and a position. `ending` is read, and not measured."""
        kept, angles, smoothed_angles = None, [], []
        for number, (_, ids, of_a_chat) in enumerate(progress(passages, label)):
            measured = np.ones(len(ids), bool) if of_a_chat is None else of_a_chat
            states = states_of(ids + ending)[:, : len(ids)]
            angles.append(turning_sums(states[:, 1:], measured[1:]))  # position 0 dwarfs the rest
            embedded = states[0, 1:]
            smoothed = embedded[1:] + MIXINGS[:, None, None] * embedded[:-1]
            smoothed_angles.append(turning_sums(smoothed, measured[2:]))
            if kept is None:
                kept = np.empty((len(states), len(places), states.shape[2]), np.float32)
            in_this_passage = places[:, 0] == number
            kept[:, in_this_passage] = states[:, places[in_this_passage, 1]]
        assert kept is not None
        return cls(kept, np.array(angles), np.array(smoothed_angles))


def turning_sums(states: np.ndarray, measured: np.ndarray | None = None) -> np.ndarray:
    """`[2, layers]`: the sum of the angles between successive steps, and their number.

    `states` is `[layers, tokens, width]`. Independent states turn by 120°, and a line by 0°.
    A step counts only between tokens that are both `measured`.
    """
    steps = np.diff(states, axis=1)
    lengths = np.linalg.norm(steps, axis=2).astype(float)
    moves = lengths > _STILL * np.linalg.norm(states[:, 1:], axis=2)
    if measured is not None:
        moves &= measured[1:] & measured[:-1]
    products = np.einsum("ltd,ltd->lt", steps[:, 1:], steps[:, :-1])
    cosines = products / (lengths[:, 1:] * lengths[:, :-1]).clip(1e-300)
    defined = moves[:, 1:] & moves[:, :-1]
    angles = np.where(defined, np.degrees(np.arccos(cosines.clip(-1, 1))), 0)
    return np.array([angles.sum(axis=1), defined.sum(axis=1)])
