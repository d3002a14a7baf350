"""Does dimension peak at one layer?

A repeated token gives near points in early layers, which lowers their dimension, and an estimate
also moves with the number of points. So a peak must hold with and without repeats, and at half
size.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curvimeter.analyses.layers.measure.columns import Row, with_interval
from curvimeter.geometry.cloud.dimension import intrinsic_dimension
from curvimeter.geometry.cloud.measures import GRAPH_NEIGHBOURS
from curvimeter.geometry.cloud.neighbours import nearest
from curvimeter.geometry.cloud.points import Vectors
from curvimeter.geometry.cloud.repeats import first_of_each
from curvimeter.stats.nulls import half_sample_interval
from curvimeter.tasks import run_counted

MIN_STATES = 20


class Dimensions(NamedTuple):
    rows: list[Row]
    peak: int | None
    can_be_tested: bool


def dimensions(
    states: np.ndarray, tokens: np.ndarray, subsets: Sequence[np.ndarray], seed: int, threads: int
) -> Dimensions:
    """`states` is `[layers, places, width]`. `subsets` mask all places, then pairs of halves."""
    order = np.random.default_rng([seed, 2]).permutation(len(tokens))
    with_repeats = [np.flatnonzero(subset) for subset in subsets]
    one_a_token = []
    for subset in subsets:
        places = order[subset[order]]
        one_a_token.append(places[np.unique(tokens[places], return_index=True)[1]])

    def of_a_layer(layer: np.ndarray) -> list[list[float]]:
        return [[_dimension(layer[rows]) for rows in kind] for kind in (with_repeats, one_a_token)]

    # Each is [layers, subsets].
    repeated, distinct = np.array(
        run_counted(of_a_layer, list(states), threads, "dimensions")
    ).swapaxes(0, 1)
    rows = []
    for with_all, with_one in zip(repeated, distinct, strict=True):
        interval = half_sample_interval(with_one[0], with_one[1:])
        at_half_size = with_all[1:].mean() if len(subsets) > 1 else np.nan
        counts = {"dimension_half": at_half_size, "distinct_tokens": len(one_a_token[0])}
        rows.append(with_interval("dimension_distinct", with_one[0], interval) | counts)
    if len(subsets) == 1 or not np.isfinite([repeated, distinct]).all():
        return Dimensions(rows, None, can_be_tested=False)
    highest = int(distinct[:, 0].argmax())
    is_a_peak = _stands_out(highest, repeated) and _stands_out(highest, distinct)
    return Dimensions(rows, highest if is_a_peak else None, can_be_tested=True)


def _stands_out(layer: int, draws: np.ndarray) -> bool:
    """Whether it is the highest at half size, and at full size beyond each other's interval."""
    for margins in np.delete(draws[layer] - draws, layer, axis=0):
        interval = half_sample_interval(margins[0], margins[1:])
        if not (interval and interval[0] > 0 and margins[1:].mean() > 0):
            return False
    return True


def _dimension(states: np.ndarray) -> float:
    distinct = first_of_each(states)
    if len(distinct) < MIN_STATES:
        return np.nan
    return intrinsic_dimension(nearest(Vectors.of(states[distinct]), GRAPH_NEIGHBOURS).distance)
