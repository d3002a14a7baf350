"""Do the layers straighten the path of a text, in a way that needs its word order?

Mixing a little of each embedding into the next straightens any path, shuffled or not. So a layer is
set against the *smoothing* of layer 0 that turns as little as it does.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from curvimeter.analyses.layers.measure.columns import MODEL, Row, with_controls, with_interval
from curvimeter.analyses.layers.measure.states import MIXINGS, LayerStates
from curvimeter.analyses.layers.records import ORDER_MARGIN
from curvimeter.stats.bootstrap import MIN_DOCUMENTS, DocumentBootstrap, estimate
from curvimeter.stats.nulls import LEVEL

RESAMPLES = 400
_ROUNDING = 0.01  # degrees


class Straightening(NamedTuple):
    rows: list[Row]
    by_word_order: list[int] | None  # the layers that do it; None if that cannot be tested
    turning_more: list[int]  # those that turn more than they do on shuffled text
    straightest: list[int]  # those that cannot be told from the one that turns least


@np.errstate(invalid="ignore")
def straightening(runs: Mapping[str, LayerStates], units: np.ndarray, seed: int) -> Straightening:
    """`units` says which document each passage is part of."""
    count = len(np.unique(units))
    bootstrap = DocumentBootstrap(units, RESAMPLES if count >= MIN_DOCUMENTS else 0, seed)
    angles = {name: _mean_angles(run.angles, bootstrap) for name, run in runs.items()}
    smoothed, smoothed_shuffled = (
        _mean_angles(runs[name].smoothed_angles, bootstrap) for name in (MODEL, "shuffled")
    )
    rows, beyond_smoothing = [], []
    for layer, turning in enumerate(angles[MODEL]):
        columns = with_controls("turning", {name: draws[layer] for name, draws in angles.items()})
        mixing = _mixing_for(turning[0], smoothed[:, 0])
        by_mixing = (smoothed - smoothed_shuffled).T
        of_smoothing = np.array([np.interp(mixing, MIXINGS, draw) for draw in by_mixing])
        beyond_smoothing.append(columns["turning_minus_shuffled"] - of_smoothing)
        columns["order_beyond_smoothing"] = beyond_smoothing[-1]
        row: Row = {"mixing": mixing}
        for column, draws in columns.items():
            row |= with_interval(column, draws[0], estimate(draws)["interval"])
        rows.append(row)
    if count < MIN_DOCUMENTS or np.isnan(angles[MODEL][:, 0]).all():
        return Straightening(rows, None, [], [])

    def is_below(draws: np.ndarray, level: float) -> bool:
        """By Student's test, with Bonferroni's allowance for there being many layers."""
        reach = stdtrit(count - 1, 1 - LEVEL / 2 / max(len(rows) - 1, 1)) * draws[1:].std()
        return bool(draws[0] + reach < level)

    by_word_order = [
        layer
        for layer, turning in enumerate(angles[MODEL])
        if is_below(beyond_smoothing[layer], -ORDER_MARGIN)
        and is_below(turning - angles["shuffled"][layer], 0)
        and is_below(turning - angles["untrained"][layer], 0)
    ]
    turning_more = [
        layer
        for layer, turning in enumerate(angles[MODEL])
        if layer > 0 and is_below(angles["shuffled"][layer] - turning, -_ROUNDING)
    ]
    least = angles[MODEL][np.nanargmin(angles[MODEL][:, 0])]
    straightest = [
        layer
        for layer, turning in enumerate(angles[MODEL])
        if np.isfinite(turning[0]) and not is_below(least - turning, -_ROUNDING)
    ]
    return Straightening(rows, by_word_order, turning_more, straightest)


def _mean_angles(sums_and_counts: np.ndarray, bootstrap: DocumentBootstrap) -> np.ndarray:
    """`[layers, draws]`, from `[passages, 2, layers]`."""
    totals, counts = np.einsum("dp,pkl->kld", bootstrap.weights(), sums_and_counts)
    return np.asarray(totals / counts)


def _mixing_for(angle: float, by_mixing: np.ndarray) -> float:
    """The share of the previous embedding that gives this angle, or that comes nearest."""
    falling = np.minimum.accumulate(by_mixing)
    return float(np.interp(-angle, -falling, MIXINGS))
