"""What is curved, how much of it the nulls show, and what it tells beyond entropy.

Curvature spans orders of magnitude, so everything here is a median or a rank.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from curvimeter.analyses.uncertainty.records.states import DIRECTIONS, NULLS
from curvimeter.analyses.uncertainty.records.verdict import AgainstNull, Curvature, SoftmaxVerdict
from curvimeter.stats.added_value import AddedValue, added_auroc
from curvimeter.stats.bootstrap import Estimate, median_of, side_of
from curvimeter.stats.verdicts import Verdict

FLAT_MARGIN = 0.01  # a twenty-fifth of the simplex's curvature
BASELINES = {"entropy": ["entropy"], "probabilities": ["entropy", "confidence", "tail"]}


def verdict_on(
    states: pd.DataFrame, others: pd.DataFrame | None, resamples: int, seed: int
) -> SoftmaxVerdict:
    """Against the nulls that `states` has. Without `others`, no claim is tested."""
    nulls = [null for null in NULLS if f"{null}_sectional" in states]
    return SoftmaxVerdict(
        states=len(states),
        flagged=states.sectional.isna().sum(),
        dimension=states.dimension[0],
        units=states.unit.nunique(),
        curvature={column: judge(states, column, nulls, resamples, seed) for column in DIRECTIONS},
        claims={} if others is None else claims(states, others, resamples, seed),
    )


def judge(
    states: pd.DataFrame, column: str, nulls: Sequence[str], resamples: int, seed: int
) -> Curvature:
    """The median of one column with its verdict, and the same paired with each null."""
    observed = states[column]

    def median(values: pd.Series) -> Estimate:
        return median_of(values.to_numpy().round(9), states.unit.to_numpy(), resamples, seed)

    def against(null: pd.Series) -> AgainstNull:
        return {
            "states": (observed - null).count(),
            "median": median(null),
            "difference": median(observed - null),
            "share": median(null / observed),
        }

    middle = median(observed)
    both_vary = min(observed.round(9).nunique(), states.entropy.nunique()) > 1
    return {
        "verdict": _verdict(middle),
        "median": middle,
        "deciles": observed.quantile([0.1, 0.9]).tolist(),
        "entropy_correlation": observed.corr(states.entropy, "spearman") if both_vary else np.nan,
        "nulls": {null: against(states[f"{null}_{column}"]) for null in nulls},
    }


def claims(
    states: pd.DataFrame, others: pd.DataFrame, resamples: int, seed: int
) -> dict[str, dict[str, AddedValue | None]]:
    """By what is to be detected and then by baseline, the AUROC that curvature adds."""
    sets = dict(list(others.groupby("set", sort=False)))
    tasks = {"errors": states.assign(label=~states.correct)}
    if "ambiguous" in sets:
        tasks["ambiguous_words"] = pd.concat(
            [sets["plain"].assign(label=False), sets["ambiguous"].assign(label=True)]
        )
    for name, other in sets.items():
        if name.startswith("domain/"):
            # Negative numbers keep its units apart from the text's.
            shifted = other.assign(label=True, unit=-1 - other.unit)
            tasks[name] = pd.concat([states.assign(label=False), shifted])

    def added(task: pd.DataFrame, baseline: list[str]) -> AddedValue | None:
        task = task.dropna(subset=list(DIRECTIONS))
        known, extra = task[baseline].to_numpy(), np.arcsinh(task[list(DIRECTIONS)].to_numpy())
        label, units = task.label.to_numpy(), task.unit.to_numpy()
        return added_auroc(known, extra, label, units, resamples, seed)

    return {
        name: {key: added(task, baseline) for key, baseline in BASELINES.items()}
        for name, task in tasks.items()
    }


def _verdict(median: Estimate) -> Verdict:
    if side_of(median, -FLAT_MARGIN) > 0 > side_of(median, FLAT_MARGIN):
        return "flat"
    by_side: dict[int, Verdict] = {1: "positive", -1: "negative", 0: "unresolved"}
    return by_side[side_of(median)]
