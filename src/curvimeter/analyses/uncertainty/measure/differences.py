"""Paired differences between models that read one text."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from curvimeter.analyses.uncertainty.records.differences import (
    STATISTICS,
    Compared,
    Difference,
    SoftmaxDifferences,
)
from curvimeter.analyses.uncertainty.records.states import SoftmaxRun
from curvimeter.stats.medians import median_with_test
from curvimeter.stats.nulls import holm

ROUNDING = 1e-4  # a share of the values, below which two differ only in their last bits


class Measured(NamedTuple):
    states: pd.DataFrame
    run: SoftmaxRun


def compare_models(models: Mapping[str, Measured]) -> SoftmaxDifferences:
    rows = []
    for first, second in combinations(models, 2):
        by_state = models[first].run.states_digest == models[second].run.states_digest
        for statistic in STATISTICS:
            pairs = _paired(models[first].states, models[second].states, statistic, by_state)
            difference = (pairs["first"] - pairs["second"]).to_numpy(copy=True)
            difference[np.abs(difference) < ROUNDING * pairs.abs().max(axis=1).to_numpy()] = 0
            estimate, p_value = median_with_test(difference, pairs.index.to_numpy())
            low, high = estimate["interval"] or (np.nan, np.nan)
            rows.append(
                Difference(
                    first=first,
                    second=second,
                    statistic=statistic,
                    difference=estimate["value"],
                    low=low,
                    high=high,
                    p_value=p_value,
                    differs=False,
                    paired_by="state" if by_state else "document",
                    pairs=len(pairs),
                )
            )
    for row, stands in zip(rows, holm([row["p_value"] for row in rows]), strict=True):
        row["differs"] = bool(stands)
    run = next(iter(models.values())).run
    return SoftmaxDifferences(
        source=run.sources[0],
        units=run.units,
        models=[_summary(name, *measured) for name, measured in models.items()],
        rows=rows,
    )


def _paired(first: pd.DataFrame, second: pd.DataFrame, column: str, by_state: bool) -> pd.DataFrame:
    """Both models' values where both have one, with the unit of each pair as the index."""
    if by_state:
        return (
            pd.DataFrame({"first": first[column], "second": second[column]})
            .set_index(first.unit)
            .dropna()
        )
    medians = [states.groupby("unit")[column].median() for states in (first, second)]
    return pd.concat(medians, axis=1, keys=["first", "second"]).dropna()


def _summary(name: str, states: pd.DataFrame, run: SoftmaxRun) -> Compared:
    units = states.unit.to_numpy()
    return Compared(
        name=name,
        model=run.model,
        states=len(states),
        dimension=states.dimension[0],
        vocabulary=run.vocabulary,
        perplexity=run.perplexity,
        equal_entropy=run.equal_entropy,
        medians={
            key: median_with_test(states[key].to_numpy(), units).estimate for key in STATISTICS
        },
    )
