"""Corpora side by side, as they are shown."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvimeter.analyses.corpus.records.differences import AtEqualSize, Difference, Differences
from curvimeter.analyses.corpus.section import family
from curvimeter.analyses.corpus.section.words import NAMES, SCALES, fragment_warning
from curvimeter.geometry.graph.summaries import HISTOGRAM_EDGES
from curvimeter.pipeline.stored import Stored
from curvimeter.report.glance import Mark, strip
from curvimeter.report.references import FORMAN, HOLM, OLLIVIER, REWIRING, Reference
from curvimeter.report.section import Answer, KeyResults, Plot, Section
from curvimeter.report.style import BLACK, GREY, KAPPA, colours, drawable, figure_of, legend_below
from curvimeter.report.tables import Estimated, Number, Row, Table, Words
from curvimeter.report.words import (
    GRAPH_STATISTICS,
    OF_A_LINK,
    estimate_in,
    listed,
    named,
    number,
    yes_or_no,
)

_BINS_MERGED = 3
_SCOPE = (
    "The result is about these texts. If either is from a few books or authors, it may not hold "
    "for others of its kind."
)
_STATISTICS = GRAPH_STATISTICS | {"dice": "Mean Dice score"}


@dataclass(frozen=True)
class DifferencesSection(Section):
    differences: Differences

    kind = "differences"
    question = "Do these texts differ in curvature?"
    template = Path(__file__).with_name("differences.html.j2")

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        differences = stored.record(Differences)
        return [cls("all", differences)] if differences.corpora else []

    @property
    def title(self) -> str:
        return listed([named(corpus["name"]) for corpus in self.differences.corpora])

    @property
    def measured(self) -> str:
        return (
            f"Measured on {self.differences.tokens:,} tokens each of {self.title}. In each text's "
            f"graph, two tokens are linked if they often stand side by side. {OF_A_LINK}"
        )

    @property
    def answer(self) -> Answer:
        caveats = [_SCOPE] if self.differing else []
        if self._tokenizers:
            caveats.append(
                f"The tokenizers differ ({self._tokenizers}), so a difference may come from them "
                "alone: the number of tokens is held equal, and the amount of text is not."
            )
        for corpus in self.differences.corpora:
            caveats += _warnings(corpus)
        graphs, tests = (
            "Their graphs of neighbouring tokens",
            family.count_of_tests(self.differences),
        )
        if not tests:
            return Answer("It cannot be tested.", f"{graphs} are too small.", caveats)
        if not self.differing:
            reason = f"{graphs} differ in none of {tests} comparisons of curvature."
            return Answer("No difference is seen.", reason, caveats)
        example = self.differing[0]
        reason = (
            f"{graphs} differ in {len(self.differing)} of {tests} related comparisons. For "
            f"one, {NAMES[example['statistic']]} is "
            f"{'higher' if example['difference'] > 0 else 'lower'} in "
            f"{named(example['first'])} than in {named(example['second'])}, by "
            f"{abs(example['difference']):.3f}."
        )
        if all(row["statistic"] != "mean" for row in self.differing):
            reason += " Mean curvature is not shown to differ."
        reason += self._beside_rewired_graphs(example)
        pairs = {(row["first"], row["second"]) for row in self.differing}
        if len(pairs) < len(self._of_means):
            return Answer(f"Yes, {len(pairs)} of {len(self._of_means)} pairs do.", reason, caveats)
        return Answer("Yes, these texts do.", reason, caveats)

    def _beside_rewired_graphs(self, example: Difference) -> str:
        between = self._between_rewired(example)
        if np.isnan(between):
            return ""
        way = "the same" if between * example["difference"] > 0 else "the other"
        said = (
            " Each text also has one random graph, in which each token keeps its number of "
            f"neighbours. Those differ in {NAMES[example['statistic']]} by {abs(between):.3f}, "
            f"{way} way."
        )
        if alike := sum(map(self._is_as_large_when_rewired, self.differing)):
            said += (
                f" In {alike} of the {len(self.differing)} comparisons they differ at "
                "least as much as the texts, so there the cause may be only how many neighbours "
                "the tokens have."
            )
        return said

    def at_a_glance(self) -> Figure:
        statistic = self.differing[0]["statistic"] if self.differing else "mean"
        marks = [
            Mark(label, [corpus["observed"][statistic]], corpus["intervals"].get(statistic))
            for label, corpus in zip(self._labels, self.differences.corpora, strict=True)
        ]
        return strip(marks, SCALES[statistic])

    def tables(self) -> dict[str, Table]:
        return {"tests": self._tests(), "values": self._values()}

    def _tests(self) -> Table:
        def differs(row: Difference) -> str:
            is_tested = row["low"] is not None and row["low"] < row["high"]
            return (
                "yes"
                if row in self.differing
                else "not clearly"
                if is_tested
                else ("cannot be tested")
            )

        rows: list[Row] = [
            {
                Words("First"): row["first"],
                Words("Second"): row["second"],
                Words("Statistic"): _STATISTICS[row["statistic"]],
                Estimated("First minus second", "+.3f"): estimate_in(row),
                Words("Differs"): differs(row),
                Number("Difference once rewired", "+.3f"): self._between_rewired(row),
                Words("Rewired differ as much"): yes_or_no(self._is_as_large_when_rewired(row))
                if row in self.differing
                else None,
            }
            for row in self.differences.rows
        ]
        names = list(dict.fromkeys(NAMES[row["statistic"]] for row in self.differing))
        said = f"In {listed(names)}." if names else "In nothing that is shown."
        note = (
            "Every row is a test. Among so many, an interval can miss zero by chance, so a row "
            "differs only if it passes Holm's correction. Line breaks and other layout count as "
            "tokens."
        )
        return Table("In what do they differ?", said, rows, note, keys=3)

    def _is_as_large_when_rewired(self, row: Difference) -> bool:
        return self._between_rewired(row) / row["difference"] >= 1

    def _between_rewired(self, row: Difference) -> float:
        """From one rewiring of each graph."""
        rewired = {corpus["name"]: corpus["rewired"] for corpus in self.differences.corpora}
        first, second = (rewired[name][row["statistic"]] for name in (row["first"], row["second"]))
        return np.nan if None in (first, second) else first - second

    def _values(self) -> Table:
        corpora = self.differences.corpora
        rows: list[Row] = [
            {
                Words("Statistic"): name,
                Words("Text"): corpus["name"],
                Estimated("Its graph", "+.3f"): {
                    "value": corpus["observed"][statistic],
                    "interval": corpus["intervals"].get(statistic),
                },
                Number("One rewired graph", "+.3f"): corpus["rewired"][statistic],
                Number("Edges", ","): corpus["edges"],
            }
            for statistic, name in _STATISTICS.items()
            for corpus in corpora
        ]
        means = [corpus["observed"]["mean"] for corpus in corpora]
        furthest = max(abs(each["observed"]["mean"] - each["rewired"]["mean"]) for each in corpora)
        said = (
            f"Mean curvature runs from {number(min(means), '+.3f')} to "
            f"{number(max(means), '+.3f')}. Each lies within {furthest:.3f} of its own rewired "
            "graph, which keeps only how many neighbours each token has."
        )
        note = "Length alone moves every statistic, so the texts are cut to one number of tokens."
        return Table("How curved is each?", said, rows, note, keys=2)

    def references(self) -> list[Reference]:
        return [OLLIVIER, FORMAN, REWIRING, HOLM]

    @property
    def _tokenizers(self) -> str:
        """Empty if all have the same."""
        used = dict.fromkeys(corpus.get("tokenizer", "") for corpus in self.differences.corpora)
        return listed(list(used)) if len(used) > 1 else ""

    @cached_property
    def differing(self) -> list[Difference]:
        return family.differing(self.differences)

    @property
    def methods(self) -> str:
        by_tokenizers = f", under the tokenizers {self._tokenizers}" if self._tokenizers else ""
        return (
            f"{self.title} were cut to {self.differences.tokens:,} tokens each by drawing "
            f"documents at random{by_tokenizers}. Tokens were joined where a bigram occurred "
            f"{self.differences.min_count} times or more. The 95% interval of each difference "
            "comes from complementary half samples. All differences were tested together, by "
            "Holm's method."
        )

    def key_results(self) -> KeyResults:
        key_results: KeyResults = {
            "{statistic} of {first} less {second}".format_map(row): estimate_in(row)
            for row in self.differences.rows
        }
        key_results["the verdict"] = "they differ" if self.differing else "not told apart"
        return key_results

    def table(self) -> pd.DataFrame:
        numbers = dict.fromkeys(("difference", "low", "high"), float)
        return pd.DataFrame(self.differences.rows).astype(numbers)

    def plots(self) -> dict[str, Plot]:
        return {"mean": self._named_means, "histogram": self._histograms}

    def figures(self) -> dict[str, Figure]:
        figure = figure_of([self._histograms, self._means])
        figure.axes[0].plot([], [], "x", color=GREY, label="rewired once")
        return {"joint": legend_below(figure)}

    @property
    def _of_means(self) -> list[Difference]:
        return [row for row in self.differences.rows if row["statistic"] == "mean"]

    @property
    def _labels(self) -> list[str]:
        return [drawable(corpus["name"][-24:], 24) for corpus in self.differences.corpora]

    def _histograms(self, axes: Axes) -> None:
        corpora = self.differences.corpora
        for corpus, colour, label in zip(
            corpora, colours(len(corpora)), self._labels, strict=False
        ):
            merged = np.reshape(corpus["histogram"], (-1, _BINS_MERGED)).sum(axis=1)
            axes.stairs(merged, HISTOGRAM_EDGES[::_BINS_MERGED], color=colour, lw=1.5, label=label)
        axes.set(xlabel=KAPPA, ylabel="share of edges", xlim=(-1.1, 0.8))

    def _means(self, axes: Axes) -> None:
        corpora = self.differences.corpora
        for row, (corpus, colour) in enumerate(zip(corpora, colours(len(corpora)), strict=False)):
            interval = corpus["intervals"]["mean"] or [np.nan, np.nan]
            axes.plot(interval, [row, row], color=BLACK, zorder=3)
            axes.plot(corpus["observed"]["mean"], row, "o", color=colour, ms=9)
            axes.plot(corpus["rewired"]["mean"], row, "x", color=GREY)
        axes.set(xlabel="mean κ, with its 95% interval", yticks=[], ylim=(len(corpora) - 0.5, -0.5))
        axes.locator_params("x", nbins=4)

    def _named_means(self, axes: Axes) -> None:
        self._means(axes)
        axes.set_yticks(range(len(self._labels)), self._labels)
        axes.plot([], [], "x", color=GREY, label="rewired once")


def _warnings(corpus: AtEqualSize) -> list[str]:
    name, said = corpus["name"], []
    if warning := fragment_warning(corpus["fragments"]):
        said.append(f"In {name}, {warning}")
    if repeats := corpus.get("repeats"):
        said.append(f"In {name}, {repeats:.1%} of the documents repeat others.")
    if corpus["units"] != "documents":
        said.append(
            f"{name} has too few documents, so its intervals come from stretches of text, and may "
            "be too narrow."
        )
    return said
