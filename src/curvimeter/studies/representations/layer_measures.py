"""Each layer's measures and their controls, with intervals from documents."""

from collections.abc import Mapping

import numpy as np

from curvimeter.geometry.cloud.measures import GRAPH_NEIGHBOURS, basic_measures
from curvimeter.geometry.cloud.neighbours import nearest
from curvimeter.geometry.cloud.points import Vectors
from curvimeter.geometry.cloud.repeats import first_of_each
from curvimeter.progress import progress
from curvimeter.stats.bootstrap import MIN_DOCUMENTS, DocumentBootstrap, estimate
from curvimeter.stats.nulls import half_sample_interval
from curvimeter.studies.representations.layer_states import LayerStates
from curvimeter.studies.representations.stages.layer_geometry import CLOUD_MEASURES, CONTROLS
from curvimeter.threads import run_threaded, serial_blas

HALF_SPLITS, RESAMPLES, MIN_STATES = 8, 400, 20
Row = dict[str, float]


def layer_rows(
    runs: Mapping[str, LayerStates], units: np.ndarray, places: np.ndarray, seed: int, threads: int
) -> list[Row]:
    """`runs` has the model under "", and each control. `units` says what each passage is part of.

    A resampled document would repeat its points, so clouds take their intervals from halves.
    """
    stream, labels = np.random.default_rng([seed, 1]), np.unique(units)
    splits = range(HALF_SPLITS if len(labels) >= MIN_DOCUMENTS else 0)
    halves = [np.isin(units[places[:, 0]], stream.permutation(labels)[::2]) for _ in splits]
    subsets = [np.ones(len(places), bool), *(side for half in halves for side in (half, ~half))]
    bootstrap = DocumentBootstrap(units, RESAMPLES if halves else 0, seed)

    def row(layer: int) -> Row:
        states = runs[""].states[layer]
        found: Row = {
            "layer": layer,
            "states": len(states),
            "merged": len(states) - len(first_of_each(states)),
        }
        clouds = {
            name: np.array([_cloud(run.states[layer][own], seed) for own in subsets])
            for name, run in runs.items()
        }
        for at, measure in enumerate(CLOUD_MEASURES):
            for column, draws in _columns(measure, {n: own[:, at] for n, own in clouds.items()}):
                found |= _with_interval(column, draws[0], half_sample_interval(draws[0], draws[1:]))
        angles = {
            name: _mean_angle(run.angles[..., layer], bootstrap) for name, run in runs.items()
        }
        for column, draws in _columns("turning", angles):
            found |= _with_interval(column, draws[0], estimate(draws)["interval"])
        bar.update()
        return found

    with serial_blas(), progress(None, "layers", total=len(runs[""].states)) as bar:
        return run_threaded(
            np.errstate(invalid="ignore")(row), range(len(runs[""].states)), threads
        )


def _mean_angle(sums: np.ndarray, bootstrap: DocumentBootstrap) -> np.ndarray:
    return bootstrap.draws_of(lambda weights: np.divide(*weights @ sums))


def _cloud(states: np.ndarray, seed: int) -> list[float]:
    if len(distinct := first_of_each(states)) < MIN_STATES:
        return [np.nan] * len(CLOUD_MEASURES)
    points = Vectors.of(states[distinct])
    found = basic_measures(points, nearest(points, GRAPH_NEIGHBOURS), np.random.default_rng(seed))
    return [found[measure] for measure in CLOUD_MEASURES]


def _columns(measure: str, draws: Mapping[str, np.ndarray]) -> list[tuple[str, np.ndarray]]:
    """Every run saw the same documents in each draw, so differences are paired."""
    columns = [(measure, draws[""])]
    for control in CONTROLS:
        columns += [(f"{measure}_{control}", draws[control])]
        columns += [(f"{measure}_minus_{control}", draws[""] - draws[control])]
    return columns


def _with_interval(column: str, value: float, interval: list[float] | None) -> Row:
    low, high = interval or (np.nan, np.nan)
    return {column: value, f"{column}_low": low, f"{column}_high": high}
