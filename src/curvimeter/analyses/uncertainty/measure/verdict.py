"""What is curved, how much of it the nulls show, and what it tells beyond entropy.

Curvature spans orders of magnitude, so everything here is a median or a rank.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from curvimeter.analyses.uncertainty.measure.domains import by_domain
from curvimeter.analyses.uncertainty.records.states import (
    DIRECTIONS,
    LEADING,
    NULLS,
    TYPOS,
    UNRELATED,
)
from curvimeter.analyses.uncertainty.records.verdict import AgainstNull, Curvature, SoftmaxVerdict
from curvimeter.stats.added_value import AddedValue, added_auroc
from curvimeter.stats.bootstrap import (
    MIN_DOCUMENTS,
    DocumentBootstrap,
    Estimate,
    estimate,
    median_of,
    side_of,
)
from curvimeter.stats.verdicts import Verdict

FLAT_MARGIN = 0.01  # a twenty-fifth of the simplex's curvature
# The share of a null's states. It fails at the surest predictions, which are the most curved.
MOST_LOST = 0.1
BASELINES = {"entropy": ["entropy"], "probabilities": ["entropy", "confidence", "tail"]}


def verdict_on(
    states: pd.DataFrame, others: pd.DataFrame | None, resamples: int, seed: int
) -> SoftmaxVerdict:
    """Against the nulls that `states` has. Without `others`, no claim is tested."""
    curvature = {}
    for column in DIRECTIONS:
        nulls = [null for null in (*NULLS, UNRELATED) if f"{null}_{column}" in states]
        curvature[column] = judge(states, column, nulls, resamples, seed)
    return SoftmaxVerdict(
        states=len(states),
        flagged=states.sectional.isna().sum(),
        dimension=states.dimension[0],
        units=states.unit.nunique(),
        curvature=curvature,
        leading=_by_leading_directions(states, resamples, seed),
        claims={} if others is None else claims(states, others, resamples, seed),
        domains={} if others is None else by_domain(others),
    )


def judge(
    states: pd.DataFrame, column: str, nulls: Sequence[str], resamples: int, seed: int
) -> Curvature:
    """The median of one column with its verdict, and the same paired with each null."""
    observed = states[column]

    middle = _median(observed, states, resamples, seed)
    both_vary = min(observed.round(9).nunique(), states.entropy.nunique()) > 1
    return {
        "verdict": _verdict(middle),
        "median": middle,
        "deciles": observed.quantile([0.1, 0.9]).tolist(),
        "entropy_correlation": observed.corr(states.entropy, "spearman") if both_vary else np.nan,
        "nulls": {null: _against(states, column, null, resamples, seed) for null in nulls},
    }


def claims(
    states: pd.DataFrame, others: pd.DataFrame, resamples: int, seed: int
) -> dict[str, dict[str, AddedValue | None]]:
    """By what is to be detected and then by baseline, the AUROC that curvature adds."""
    sets = dict(list(others.groupby("set", sort=False)))
    tasks = {"errors": states.assign(label=~states.correct)}
    if "flips" in states:
        tasks[TYPOS] = states.dropna(subset="flips").assign(label=lambda task: task.flips == 1)
    if "ambiguous" in sets:
        tasks["ambiguous_words"] = pd.concat(
            [sets["plain"].assign(label=False), sets["ambiguous"].assign(label=True)]
        )
    for name, other in sets.items():
        if name.startswith("domain/"):
            # Negative numbers keep its units apart from the text's.
            shifted = other.assign(label=True, unit=-1 - other.unit)
            tasks[name] = pd.concat([states.assign(label=False), shifted])

    def added(name: str, baseline: list[str]) -> AddedValue | None:
        task = tasks[name].dropna(subset=list(DIRECTIONS))
        if name == TYPOS:  # a near tie flips at any touch
            baseline = [*baseline, "margin"]
        known, extra = task[baseline].to_numpy(), np.arcsinh(task[list(DIRECTIONS)].to_numpy())
        label, units = task.label.to_numpy(), task.unit.to_numpy()
        return added_auroc(known, extra, label, units, resamples, seed)

    return {
        name: {key: added(name, baseline) for key, baseline in BASELINES.items()} for name in tasks
    }


def _median(values: pd.Series, states: pd.DataFrame, resamples: int, seed: int) -> Estimate:
    return median_of(values.to_numpy().round(9), states.unit.to_numpy(), resamples, seed)


def _with_nulls(states: pd.DataFrame) -> pd.Series:
    """Which states were given the costly nulls: those with a value under any of them."""
    return states.filter(regex=f"^({'|'.join(NULLS)})_").notna().any(axis=1)


@np.errstate(all="ignore")
def _against(
    states: pd.DataFrame, column: str, null: str, resamples: int, seed: int
) -> AgainstNull:
    """The two medians on the states that have both, and their paired difference and ratio."""
    pairs = states[[column, f"{null}_{column}"]].dropna()
    meant = states if null == UNRELATED else states[_with_nulls(states)]
    lost = int(meant[column].count()) - len(pairs)
    units = states.unit[pairs.index].to_numpy()
    documents = len(set(units))
    model = of_the_null = np.array([np.nan])
    if len(pairs):
        bootstrap = DocumentBootstrap(units, resamples if documents >= MIN_DOCUMENTS else 0, seed)
        values = pairs.to_numpy().round(9)
        medians = [
            np.median(values.repeat(counts.astype(int), 0), 0) for counts in bootstrap.weights()
        ]
        model, of_the_null = np.transpose(medians)
    kept = slice(1) if lost > MOST_LOST * (lost + len(pairs)) else slice(None)
    return {
        "states": len(pairs),
        "lost": lost,
        "model": estimate(model, documents),
        "median": estimate(of_the_null, documents),
        "difference": estimate((model - of_the_null)[kept], documents),
        "share": estimate((of_the_null / model)[kept], documents),
    }


def _by_leading_directions(
    states: pd.DataFrame, resamples: int, seed: int
) -> dict[str, AgainstNull]:
    columns = {name.removeprefix(LEADING): name for name in states.filter(regex=f"^{LEADING}")}
    if columns:
        columns[str(states.dimension[0])] = "sectional"
    return {
        count: _against(states, column, "dealt", resamples, seed)
        for count, column in columns.items()
    }


def _verdict(median: Estimate) -> Verdict:
    if side_of(median, -FLAT_MARGIN) > 0 > side_of(median, FLAT_MARGIN):
        return "flat"
    by_side: dict[int, Verdict] = {1: "positive", -1: "negative", 0: "unresolved"}
    return by_side[side_of(median)]
