"""Each layer's measures and their controls, with intervals from documents.

A measure's `draws` are its value on all the data, and then on each subset or resample.
"""

from collections.abc import Mapping

import numpy as np

from curvimeter.analyses.layers.measure.states import LayerStates
from curvimeter.analyses.layers.records import CLOUD_MEASURES, CONTROLS
from curvimeter.geometry.cloud.measures import GRAPH_NEIGHBOURS, basic_measures
from curvimeter.geometry.cloud.neighbours import nearest
from curvimeter.geometry.cloud.points import Vectors
from curvimeter.geometry.cloud.repeats import first_of_each
from curvimeter.stats.bootstrap import MIN_DOCUMENTS, DocumentBootstrap, estimate
from curvimeter.stats.nulls import half_sample_interval
from curvimeter.tasks import run_counted
from curvimeter.threads import serial_blas

MODEL = "model"  # the run that the controls stand beside
HALF_SPLITS, RESAMPLES, MIN_STATES = 8, 400, 20
Row = dict[str, float]


def layer_rows(
    runs: Mapping[str, LayerStates], units: np.ndarray, places: np.ndarray, seed: int, threads: int
) -> list[Row]:
    """`units` says which document each passage is part of, and `places` where each state lies.

    A resampled document would repeat its points, so clouds take their intervals from halves.
    """
    has_intervals = len(np.unique(units)) >= MIN_DOCUMENTS
    subsets = _whole_and_halves(units, places, HALF_SPLITS if has_intervals else 0, seed)
    bootstrap = DocumentBootstrap(units, RESAMPLES if has_intervals else 0, seed)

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
            for column, draws in _columns(measure, by_run).items():
                row |= _with_interval(column, draws[0], half_sample_interval(draws[0], draws[1:]))
        angles = {
            name: _mean_angle(run.angles[..., layer], bootstrap) for name, run in runs.items()
        }
        for column, draws in _columns("turning", angles).items():
            row |= _with_interval(column, draws[0], estimate(draws)["interval"])
        return row

    with serial_blas():
        return run_counted(row_of, range(len(runs[MODEL].states)), threads, "layers")


def _whole_and_halves(
    units: np.ndarray, places: np.ndarray, splits: int, seed: int
) -> list[np.ndarray]:
    """Masks over the states: all of them, and then both halves of each split of the documents."""
    stream = np.random.default_rng([seed, 1])
    unit_of_each_state = units[places[:, 0]]
    subsets = [np.ones(len(places), bool)]
    for _ in range(splits):
        half = np.isin(unit_of_each_state, stream.permutation(np.unique(units))[::2])
        subsets += [half, ~half]
    return subsets


def _mean_angle(sums_and_counts: np.ndarray, bootstrap: DocumentBootstrap) -> np.ndarray:
    def mean(weights: np.ndarray) -> float:
        total, count = weights @ sums_and_counts
        return float(total / count)

    return bootstrap.draws_of(mean)


def _of_a_cloud(states: np.ndarray, seed: int) -> list[float]:
    """The `CLOUD_MEASURES` of the distinct states, if there are enough."""
    distinct = first_of_each(states)
    if len(distinct) < MIN_STATES:
        return [np.nan] * len(CLOUD_MEASURES)
    points = Vectors.of(states[distinct])
    values = basic_measures(points, nearest(points, GRAPH_NEIGHBOURS), np.random.default_rng(seed))
    return [values[measure] for measure in CLOUD_MEASURES]


def _columns(measure: str, draws: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The model, each control, and their differences, which are paired by document."""
    columns = {measure: draws[MODEL]}
    for control in CONTROLS:
        columns[f"{measure}_{control}"] = draws[control]
        columns[f"{measure}_minus_{control}"] = draws[MODEL] - draws[control]
    return columns


def _with_interval(column: str, value: float, interval: list[float] | None) -> Row:
    low, high = interval or (np.nan, np.nan)
    return {column: value, f"{column}_low": low, f"{column}_high": high}
