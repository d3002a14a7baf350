"""A sweep over settings, as it is shown."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvimeter.analyses.corpus.records.growth import ON_THE_CURVE
from curvimeter.analyses.corpus.records.sweep import AtASetting, Sweep
from curvimeter.analyses.corpus.section.sweep_verdicts import SIDES, agreement, distinct, verdicts
from curvimeter.analyses.corpus.section.weighing import NEEDS_NO_ORDER, RESTS_ON_REPEATS
from curvimeter.pipeline.stored import Stored
from curvimeter.report import terms
from curvimeter.report.section import KeyResults, Plot, Section
from curvimeter.report.style import BLUE, GREY, drawable, figure_of, legend_below, names_on_the_left
from curvimeter.report.words import GRAPH_STATISTICS, listed
from curvimeter.stats.bootstrap import Estimate

_NAMES = {
    "mean": "Mean curvature",
    "share_positive": "The share of positively curved edges",
    "gap": "The gap between curvature inside and between communities",
}
_AXES = {"mean": "mean κ", "share_positive": "share of edges with κ > 0", "gap": "the gap"}
_NUMBERS = "value", "low", "high", "null", "null_low", "null_high", "shuffled_low", "shuffled_high"


@dataclass(frozen=True)
class SweepSection(Section):
    sweeps: dict[str, Sweep]  # by corpus

    kind = "sweep"
    question = "Does it hold at other settings?"
    template = Path(__file__).with_name("sweep.html.j2")
    terms = terms.TOKEN, terms.OLLIVIER, terms.DEGREE, terms.COMMUNITY
    statistics = GRAPH_STATISTICS

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        every = stored.records(Sweep, or_else=Sweep.empty())
        sweeps = {name: sweep for name, sweep in every.items() if sweep.settings}
        return [cls("all", sweeps)] if sweeps else []

    @staticmethod
    def estimate_of(row: dict[str, Any]) -> Estimate:
        ends = [row["low"], row["high"]]
        return {"value": row["value"], "interval": None if None in ends else ends}

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return [
            {"corpus": name, **row}
            for name, sweep in self.sweeps.items()
            for setting in sweep.settings
            for row in _rows_of(setting)
        ]

    @property
    def _first(self) -> Sweep:
        return next(iter(self.sweeps.values()))

    @property
    def title(self) -> str:
        sources = listed([sweep.source for sweep in self.sweeps.values()])
        keys = listed(list(self._first.settings[0]["values"]))
        return f"{sources}, at {len(self._first.settings)} settings of {keys}"

    @property
    def headline(self) -> str:
        if len(self.sweeps) == 1:
            return _finding(self._first)
        return " ".join(f"For {name}: {_finding(sweep)}" for name, sweep in self.sweeps.items())

    @property
    def answers(self) -> list[str]:
        said = []
        for (corpus, statistic), rows in self.table().groupby(["corpus", "statistic"], sort=False):
            counts = [f"{verdict} ({count})" for verdict, count in Counter(rows.verdict).items()]
            where = f" of {corpus}" if len(self.sweeps) > 1 else ""
            span = f"runs from {rows.value.min():+.3f} to {rows.value.max():+.3f}"
            if rows.value.isna().all():
                span = "is undefined"
            said.append(f"{_NAMES[statistic]}{where} {span}. Verdicts: {listed(counts)}.")
        return said

    @property
    def methods(self) -> str:
        return (
            f"The bigram graph of {self.title}, was built and measured afresh for each. Its mean "
            "Ollivier-Ricci curvature, share of positive edges and community gap were set by rank "
            "tests against degree-preserving rewirings and against shuffled text, with Holm's "
            "correction. The 95% intervals come from complementary halves of the documents."
        )

    def key_results(self) -> KeyResults:
        key_results: KeyResults = {}
        for row in self.rows:
            name = "{statistic} of {corpus} at {setting}".format_map(row)
            key_results[f"the verdict on {name}"] = row["verdict"]
            if row["value"] is not None:
                key_results[name] = self.estimate_of(row)
        return key_results

    def metrics(self) -> dict[str, dict[str, object]]:
        metrics: dict[str, Any] = {name: {} for name in self.sweeps}
        for row in self.rows:
            numbers = {key: row[key] for key in ("value", "low", "high", "null", "verdict")}
            metrics[row["corpus"]].setdefault(row["setting"], {})[row["statistic"]] = numbers
        return metrics

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows).astype(dict.fromkeys(_NUMBERS, float))

    def plots(self) -> dict[str, Plot]:
        return {statistic: partial(self._by_setting, statistic) for statistic in ON_THE_CURVE}

    def figures(self) -> dict[str, Figure]:
        height = 0.9 + 0.3 * len(self.rows) / len(ON_THE_CURVE)
        figure = figure_of(list(self.plots().values()), height=height)
        return {"settings": legend_below(names_on_the_left(figure))}

    def _by_setting(self, statistic: str, axes: Axes) -> None:
        table = self.table()
        rows = table[table.statistic == statistic]
        places = np.arange(len(rows))
        axes.hlines(places, rows.null_low, rows.null_high, "#cccccc", lw=9)
        axes.plot(rows.null, places, "|", color=GREY, ms=9, label="rewired graphs")
        axes.hlines(places, rows.low, rows.high, BLUE)
        axes.plot(rows.value, places, "o", color=BLUE, ms=4, label="the corpus")
        labels = rows.setting if len(self.sweeps) == 1 else rows.corpus + ": " + rows.setting
        axes.set_yticks(places, [drawable(label, 48)[1:-1] for label in labels])
        axes.set(xlabel=_AXES[statistic], ylim=(len(rows) - 0.5, -0.5))
        axes.locator_params("x", nbins=4)


def _rows_of(setting: AtASetting) -> list[dict[str, Any]]:
    values = setting["values"]
    label = ", ".join(
        f"{key.rpartition('.')[2]}={'null' if value is None else value}"
        for key, value in values.items()
    )
    by_null = list(setting["controls"].values()) or [{}, {}]
    rows = []
    for statistic, verdict in verdicts(setting).items():
        rewired, shuffled = (tests.get(statistic) for tests in by_null)
        no_interval: list[Any] = [None, None]
        numbers = [
            rewired["observed"] if rewired else None,
            *(setting["intervals"].get(statistic) or no_interval),
            *([rewired["null_mean"], *rewired["null_interval"]] if rewired else [None] * 3),
            *(shuffled["null_interval"] if shuffled else no_interval),
        ]
        rows.append(
            {
                "setting": label,
                **values,
                "tokens": setting["tokens"],
                "edges": setting["edges"],
                "statistic": statistic,
                **dict(zip(_NUMBERS, numbers, strict=True)),
                "verdict": verdict,
            }
        )
    return rows


def _finding(sweep: Sweep) -> str:
    settings, agreements = distinct(sweep.settings), agreement(sweep.settings)
    if set(agreements.values()) == {"untested"}:
        return "It cannot be tested: the settings give fewer than two graphs with a usable null."
    said = ["No difference passes every control at every setting."]
    if holding := list(agreements.values()).count("holds"):
        said = [f"Yes, in {holding} of {len(agreements)} respects."]
    elif set(agreements.values()) <= {"in none", "untested"}:
        said = ["At no setting does a difference from chance pass every control."]
    for statistic, agreed in agreements.items():
        counts = Counter(verdicts(setting)[statistic] for setting in settings)
        sides = listed([f"{side} at {counts[side]}" for side in SIDES if counts[side]])
        subject = f"{_NAMES[statistic]} passes every control and is"
        if agreed == "holds":
            said.append(f"{subject} {sides} settings, which are all that were tested.")
        elif agreed in ("turns round", "in some"):
            said.append(f"{subject} {sides} of {len(settings)} settings.")
    given = {verdict for setting in settings for verdict in verdicts(setting).values()}
    if given & {NEEDS_NO_ORDER, RESTS_ON_REPEATS}:
        said.append("Other differences from the null may come from word counts or repeats alone.")
    if spare := len(sweep.settings) - len(settings):
        said.append(f"Not counted: {spare} with no edges, or with the result of another.")
    return " ".join(said)
