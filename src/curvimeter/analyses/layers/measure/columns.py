"""A measure's columns in `layers.csv`. Its `draws` are its value on all the data, and then on each
subset or resample."""

from collections.abc import Mapping

import numpy as np

from curvimeter.analyses.layers.records import CONTROLS

MODEL = "model"  # the run that the controls stand beside
Row = dict[str, float]


def with_controls(measure: str, draws: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The model, each control, and their differences, which are paired by document."""
    columns = {measure: draws[MODEL]}
    for control in CONTROLS:
        columns[f"{measure}_{control}"] = draws[control]
        columns[f"{measure}_minus_{control}"] = draws[MODEL] - draws[control]
    return columns


def with_interval(column: str, value: float, interval: list[float] | None) -> Row:
    low, high = interval or (np.nan, np.nan)
    return {column: value, f"{column}_low": low, f"{column}_high": high}
