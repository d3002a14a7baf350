"""The measures of each layer's cloud of states, with intervals from documents."""

from collections.abc import Mapping, Sequence

import numpy as np

from curvimeter.analyses.layers.measure.columns import MODEL, Row, with_controls, with_interval
from curvimeter.analyses.layers.measure.peak import MIN_STATES
from curvimeter.analyses.layers.measure.states import LayerStates
from curvimeter.analyses.layers.records import CLOUD_MEASURES
from curvimeter.geometry.cloud.measures import GRAPH_NEIGHBOURS, basic_measures
from curvimeter.geometry.cloud.neighbours import nearest
from curvimeter.geometry.cloud.points import Vectors
from curvimeter.geometry.cloud.repeats import first_of_each
from curvimeter.stats.bootstrap import MIN_DOCUMENTS
from curvimeter.stats.nulls import half_sample_interval
from curvimeter.tasks import run_counted

HALF_SPLITS = 8


def cloud_rows(
    runs: Mapping[str, LayerStates], subsets: Sequence[np.ndarray], seed: int, threads: int
) -> list[Row]:
    @np.errstate(invalid="ignore")
    def row_of(layer: int) -> Row:
        states = runs[MODEL].states[layer]
        repeats = len(states) - len(first_of_each(states))
        row: Row = {"layer": layer, "states": len(states), "merged": repeats}
        clouds = {  # [subsets, measures]
            name: np.array([_of_a_cloud(run.states[layer][subset], seed) for subset in subsets])
            for name, run in runs.items()
        }
        for number, measure in enumerate(CLOUD_MEASURES):
            by_run = {name: values[:, number] for name, values in clouds.items()}
            for column, draws in with_controls(measure, by_run).items():
                row |= with_interval(column, draws[0], half_sample_interval(draws[0], draws[1:]))
        return row

    return run_counted(row_of, range(len(runs[MODEL].states)), threads, "layers")


def whole_and_halves(units: np.ndarray, places: np.ndarray, seed: int) -> list[np.ndarray]:
    """Masks over the states: all of them, and then both halves of each split of the documents.

    `units` says which document each passage is part of, and `places` where each state lies.
    A resampled document would repeat its points, so clouds take their intervals from halves.
    """
    stream = np.random.default_rng([seed, 1])
    unit_of_each_state = units[places[:, 0]]
    subsets = [np.ones(len(places), bool)]
    for _ in range(HALF_SPLITS if len(np.unique(units)) >= MIN_DOCUMENTS else 0):
        half = np.isin(unit_of_each_state, stream.permutation(np.unique(units))[::2])
        subsets += [half, ~half]
    return subsets


def _of_a_cloud(states: np.ndarray, seed: int) -> list[float]:
    """The `CLOUD_MEASURES` of the distinct states, if there are enough."""
    distinct = first_of_each(states)
    if len(distinct) < MIN_STATES:
        return [np.nan] * len(CLOUD_MEASURES)
    points = Vectors.of(states[distinct])
    values = basic_measures(points, nearest(points, GRAPH_NEIGHBOURS), np.random.default_rng(seed))
    return [values[measure] for measure in CLOUD_MEASURES]
