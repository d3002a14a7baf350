"""Several predictors on the same cases: each one's calibration, and their paired differences."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from curvimeter.analyses.reliability.measure.calibration import measure_calibration, numbered
from curvimeter.analyses.reliability.records.differences import (
    CalibrationDifferences,
    Compared,
    Difference,
)
from curvimeter.io.predictions.pairing import Cases, paired
from curvimeter.stats.copies import copies
from curvimeter.stats.nulls import holm
from curvimeter.stats.paired import Predictor, paired_differences

STATISTICS = "ece", "brier", "auroc", "accuracy"


def compare_predictors(named: Mapping[str, Cases], bins: int, seed: int) -> CalibrationDifferences:
    lined_up, how = paired(named)
    group = _groups_of(list(lined_up.values()))
    predictors, summaries = {}, []
    for name, cases in lined_up.items():
        alone = measure_calibration(
            cases.confidence, cases.correct, cases.groups, bins=bins, seed=seed
        )
        alone.reading = cases.reading + alone.reading
        predictors[name] = Predictor(cases.confidence, cases.correct)
        auroc = predictors[name].scores["auroc"]
        summaries.append(Compared(name=name, auroc=auroc, calibration=vars(alone)))
    rows = []
    for first, second in combinations(predictors, 2):
        differences = paired_differences(predictors[first], predictors[second], group, seed, bins)
        for statistic in STATISTICS:
            estimate, p_value = differences[statistic]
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
                )
            )
    for row, stands in zip(rows, holm([row["p_value"] for row in rows]), strict=True):
        row["differs"] = bool(stands)
    return CalibrationDifferences(
        predictors=summaries,
        rows=rows,
        paired=how,
        groups=int(group.max()) + 1,
        positive=next(iter(lined_up.values())).positive,
    )


def _groups_of(lined_up: list[Cases]) -> np.ndarray:
    """Those given, or else the sets of copied cases that any predictor shows."""
    if lined_up[0].groups is None:
        for cases in lined_up:
            if (of_copies := copies(cases.confidence, cases.correct)) is not None:
                return of_copies
    return numbered(lined_up[0].groups, np.ones(len(lined_up[0].correct), bool))
