"""Several models side by side, as they are shown."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvimeter.analyses.uncertainty.records.differences import Difference, SoftmaxDifferences
from curvimeter.analyses.uncertainty.records.states import AT_EQUAL_ENTROPY
from curvimeter.pipeline.stored import Stored
from curvimeter.report import terms
from curvimeter.report.section import KeyResults, Plot, Section
from curvimeter.report.style import BLACK, BLUE, ORANGE, drawable, figure_of, legend_below
from curvimeter.report.words import (
    BARELY_TRAINED,
    estimate_of_difference,
    listed,
    predicts_poorly,
    with_interval,
)

RAW, TEMPERED = "sectional", "sectional" + AT_EQUAL_ENTROPY
_LABELS = {
    "sectional": "curvature over all planes",
    "along_text": "curvature along the text",
    "step_length": "a step's length",
    "tail": "the tail",
    "entropy": "entropy",
}
Pair = dict[str, Difference]  # by statistic


@dataclass(frozen=True)
class SoftmaxDifferencesSection(Section):
    differences: SoftmaxDifferences

    kind = "softmax_differences"
    question = "Do these models differ in curvature?"
    template = Path(__file__).with_name("differences.html.j2")
    terms = terms.TOKEN, terms.LOGITS, terms.METRIC
    libraries = "torch", "transformers"

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        differences = stored.record(SoftmaxDifferences, or_else=SoftmaxDifferences.empty())
        return [cls("all", differences)] if differences.models else []

    @staticmethod
    def label(statistic: str) -> str:
        name = statistic.removesuffix(AT_EQUAL_ENTROPY)
        return _LABELS[name] + ("" if name == statistic else ", at equal entropy")

    @property
    def entropies(self) -> str:
        models = self.differences.models
        return listed(list({f"{model['equal_entropy']:.2g}": 0 for model in models}), "or")

    @property
    def pairs(self) -> list[Pair]:
        pairs: dict[tuple[str, str], Pair] = {}
        for row in self.differences.rows:
            pairs.setdefault((row["first"], row["second"]), {})[row["statistic"]] = row
        return list(pairs.values())

    @property
    def title(self) -> str:
        names = listed([model["name"] for model in self.differences.models])
        return f"{names} on {self.differences.source}"

    @property
    def headline(self) -> str:
        models, pairs = self.differences.models, self.pairs
        are_poor = [predicts_poorly(model["perplexity"], model["vocabulary"]) for model in models]
        said = [BARELY_TRAINED.replace("This model", "One of them")] if any(are_poor) else []
        said.append(_finding(pairs[0]) if len(pairs) == 1 else _finding_among(pairs))
        if any(pair[RAW]["paired_by"] == "document" for pair in pairs):
            said.append(
                "Models that cut the text into different tokens have no state in common, so they "
                "are compared by document."
            )
        shapes = {(model["dimension"], model["vocabulary"]) for model in models}
        if len(shapes) > 1 and any(pair[TEMPERED]["differs"] for pair in pairs):
            said.append("They differ in width or vocabulary too, which alone changes curvature.")
        return " ".join(said)

    @property
    def answers(self) -> list[str]:
        said = []
        for pair in self.pairs:
            raw, tempered = (_amount(pair[statistic]) for statistic in (RAW, TEMPERED))
            others = [self.label(key) for key, row in pair.items() if row["differs"]]
            finding = f"They differ in: {'; '.join(others)}" if others else "No difference is shown"
            said.append(
                f"Curvature of {pair[RAW]['first']} less that of {pair[RAW]['second']} is {raw}, "
                f"and at equal entropy {tempered}, paired by {pair[RAW]['paired_by']}. {finding}."
            )
        return said

    @property
    def methods(self) -> str:
        return (
            f"{self.title} were compared by the median of paired differences in the sectional "
            "curvature of the Fisher metric: state by state where they had the same tokens, and "
            "otherwise between each document's medians. Each prediction was also tempered to an "
            f"entropy of {self.entropies} nats. Intervals (95%, Woodruff's) and sign tests allow "
            f"for dependence within {self.differences.units}, and all differences were tested "
            "together by Holm's method."
        )

    def key_results(self) -> KeyResults:
        key_results: KeyResults = {}
        for pair in self.pairs:
            for row in pair[RAW], pair[TEMPERED]:
                name = "{statistic} of {first} less {second}".format_map(row)
                key_results[name] = estimate_of_difference(row)
        return key_results

    def table(self) -> pd.DataFrame:
        numbers = dict.fromkeys(("difference", "low", "high", "p_value"), float)
        return pd.DataFrame(self.differences.rows).astype(numbers)

    def plots(self) -> dict[str, Plot]:
        shown = "sectional", "along_text", "step_length"
        return {statistic: partial(self._by_pair, statistic) for statistic in shown}

    def figures(self) -> dict[str, Figure]:
        height = 1 + 0.55 * len(self.pairs)
        return {"differences": legend_below(figure_of([self.plots()[RAW]], 8.4, height))}

    def _by_pair(self, statistic: str, axes: Axes) -> None:
        table, places = self.table(), np.arange(len(self.pairs))
        looks = (
            ("", -0.15, ORANGE, "as they predict"),
            (AT_EQUAL_ENTROPY, 0.15, BLUE, "at equal entropy"),
        )
        for suffix, shift, colour, label in looks:
            rows = table[table.statistic == statistic + suffix]
            axes.hlines(places + shift, rows.low, rows.high, colour)
            axes.plot(rows.difference, places + shift, "o", color=colour, ms=5, label=label)
        names = [
            [drawable(pair[RAW]["first"][-28:], 28), drawable(pair[RAW]["second"][-28:], 28)]
            for pair in self.pairs
        ]
        axes.set_yticks(places, ["\nless ".join(both) for both in names])
        axes.axvline(0, color=BLACK, lw=0.5)
        axes.set(xlabel=f"difference in {_LABELS[statistic]}", ylim=(len(places) - 0.5, -0.5))
        axes.locator_params("x", nbins=5)


def _amount(row: Difference) -> str:
    return with_interval(estimate_of_difference(row), "+.3f")


def _finding(pair: Pair) -> str:
    raw, tempered = pair[RAW], pair[TEMPERED]
    if tempered["low"] is None:
        return "It cannot be tested: too few documents gave usable states."
    if tempered["differs"]:
        side = "higher" if tempered["difference"] > 0 else "lower"
        said = (
            f"Yes, even at equal entropy: curvature over all planes is {side} in {raw['first']} "
            f"than in {raw['second']}, by {abs(tempered['difference']):.2g}."
        )
        if pair["tail" + AT_EQUAL_ENTROPY]["differs"]:
            said += (
                " They also differ in their tails, the probability of unlikely tokens, and that "
                "alone moves curvature."
            )
        return said
    reach = max(abs(tempered["low"]), abs(tempered["high"]))
    unseen = f", though one of up to {reach:.2g} could go unseen" if reach else ""
    if raw["differs"]:
        return (
            f"As they predict, their curvature over all planes differs by "
            f"{abs(raw['difference']):.2g}. That may be confidence alone: at equal entropy no "
            f"difference is seen{unseen}."
        )
    return f"No difference is seen in curvature over all planes, raw or at equal entropy{unseen}."


def _finding_among(pairs: list[Pair]) -> str:
    if all(pair[TEMPERED]["low"] is None for pair in pairs):
        return _finding(pairs[0])
    raw, tempered = (sum(pair[key]["differs"] for pair in pairs) for key in (RAW, TEMPERED))
    return (
        f"At equal entropy, {tempered} of {len(pairs)} pairs are shown to differ in curvature over "
        f"all planes. As they predict, with any difference in confidence, {raw} are."
    )
