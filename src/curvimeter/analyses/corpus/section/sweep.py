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
from curvimeter.analyses.corpus.section import sweep_tables
from curvimeter.analyses.corpus.section.sweep_verdicts import (
    SIDES,
    agreement,
    distinct,
    verdicts,
)
from curvimeter.analyses.corpus.section.words import NAMES, SCALES
from curvimeter.pipeline.stored import Stored
from curvimeter.report.glance import Mark, strip
from curvimeter.report.references import HOLM, OLLIVIER, REWIRING, Reference
from curvimeter.report.section import Answer, KeyResults, Plot, Section
from curvimeter.report.style import BLUE, GREY, drawable, figure_of, legend_below, names_on_the_left
from curvimeter.report.tables import Table
from curvimeter.report.words import (
    OF_A_LINK,
    capitalised,
    counted,
    estimate_in,
    listed,
    named,
)

_AXES = {"mean": "mean κ", "share_positive": "share of edges with κ > 0", "gap": "community gap"}
_IN_WORDS = {
    "graph.min_count": "how often a pair must occur",
    "graph.vocabulary_cap": "the size of the vocabulary",
    "tokens.max_tokens": "the amount of text",
    "tokens.tokenizer": "the tokenizer",
}
_NUMBERS = "value", "low", "high", "null", "null_low", "null_high", "shuffled_low", "shuffled_high"


@dataclass(frozen=True)
class SweepSection(Section):
    sweeps: dict[str, Sweep]  # by corpus

    kind = "sweep"
    question = "Does the text differ from chance in the same way at every setting?"
    template = Path(__file__).with_name("sweep.html.j2")

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        every = stored.records(Sweep, or_else=Sweep.empty())
        sweeps = {name: sweep for name, sweep in every.items() if sweep.settings}
        return [cls("all", sweeps)] if sweeps else []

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
        return listed([named(sweep.source) for sweep in self.sweeps.values()])

    @property
    def _swept(self) -> str:
        keys = listed([_IN_WORDS.get(key, key) for key in self._first.settings[0]["values"]])
        return f"{len(self._first.settings)} settings of {keys}"

    @property
    def measured(self) -> str:
        return (
            f"Measured on {self.title}, at {self._swept}. Two tokens are linked if they often "
            f"stand side by side. {OF_A_LINK}"
        )

    @property
    def answer(self) -> Answer:
        if len(self.sweeps) == 1:
            return _finding(self._first)
        each = [f"For {named(sweep.source)}: {_finding(sweep)}" for sweep in self.sweeps.values()]
        holding = sum("holds" in agreement(each.settings).values() for each in self.sweeps.values())
        return Answer(f"Some difference holds in {holding} of {len(each)} texts.", " ".join(each))

    def at_a_glance(self) -> Figure:
        table, marks = self.table(), []
        for name, rows in table.groupby("statistic", sort=False):
            differences, passes = rows["value"] - rows["null"], rows["verdict"].isin(SIDES)
            label = capitalised(SCALES[str(name)])
            marks.append(Mark(label, list(differences[passes]), hollow=list(differences[~passes])))
        scale = "minus a random graph's, at each setting\n(a hollow dot is not counted)"
        return strip(marks, scale, from_zero=True)

    def tables(self) -> dict[str, Table]:
        return {
            "settings": sweep_tables.by_verdict(self.sweeps, self.rows),
            "differences": sweep_tables.differences(self.sweeps, self.rows),
        }

    def references(self) -> list[Reference]:
        return [OLLIVIER, REWIRING, HOLM]

    @property
    def methods(self) -> str:
        return (
            f"The bigram graph of {self.title} was built afresh at {self._swept}. Its mean "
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
                key_results[name] = estimate_in(row, "value")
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
                "setting": sweep_tables.label_of(setting),
                **setting["values"],
                "tokens": setting["tokens"],
                "edges": setting["edges"],
                "statistic": statistic,
                **dict(zip(_NUMBERS, numbers, strict=True)),
                "verdict": verdict,
            }
        )
    return rows


def _finding(sweep: Sweep) -> Answer:
    settings, agreements = distinct(sweep.settings), agreement(sweep.settings)
    if set(agreements.values()) == {"untested"}:
        reason = "The settings give fewer than two graphs that can be set against random ones."
        return Answer("It cannot be tested.", reason)
    said = []
    for statistic, agreed in agreements.items():
        counts = Counter(verdicts(setting)[statistic] for setting in settings)
        by_side = zip(("higher", "lower"), map(counts.get, SIDES), strict=True)
        sides = [f"{side} at {counted(count, 'settings')}" for side, count in by_side if count]
        if agreed in ("holds", "turns round", "in some"):
            said.append(f"{capitalised(NAMES[statistic])} is {listed(sides)}.")
    reason = "At none does the graph of neighbouring tokens pass every test against chance."
    if said:
        reason = (
            f"At each of {len(settings)} settings, it is set against random graphs in which each "
            f"token keeps its number of neighbours. {' '.join(said)} A difference is counted only "
            "if it is beyond chance, changes when the words are shuffled, and does not rest on "
            "repeated passages."
        )
    caveats = []
    if spare := len(sweep.settings) - len(settings):
        caveats.append(f"Not counted: {spare} with no links, or with the result of another.")
    if holding := list(agreements.values()).count("holds"):
        return Answer(f"Yes, in {holding} of {len(agreements)} respects.", reason, caveats)
    verdict = "No: it depends on the setting." if said else "No setting shows a difference."
    return Answer(verdict, reason, caveats)
