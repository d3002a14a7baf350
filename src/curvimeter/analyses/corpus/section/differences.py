"""Corpora side by side, as they are shown."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvimeter.analyses.corpus.records.differences import AtEqualSize, Difference, Differences
from curvimeter.analyses.corpus.section.words import fragment_warning
from curvimeter.geometry.graph.summaries import HISTOGRAM_EDGES
from curvimeter.pipeline.stored import Stored
from curvimeter.report import terms
from curvimeter.report.section import KeyResults, Plot, Section
from curvimeter.report.style import BLACK, GREY, KAPPA, colours, drawable, figure_of, legend_below
from curvimeter.report.words import GRAPH_STATISTICS, listed, with_interval
from curvimeter.stats.bootstrap import Estimate, side_of

_BINS_MERGED = 3


@dataclass(frozen=True)
class DifferencesSection(Section):
    differences: Differences

    kind = "differences"
    question = "Do these corpora differ?"
    template = Path(__file__).with_name("differences.html.j2")
    terms = terms.TOKEN, terms.OLLIVIER, terms.DEGREE, terms.COMMUNITY, terms.FORMAN
    statistics = GRAPH_STATISTICS

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        differences = stored.record(Differences)
        return [cls("all", differences)] if differences.corpora else []

    @staticmethod
    def estimate_of(row: Difference) -> Estimate:
        ends = [row["low"], row["high"]]
        return {"value": row["difference"], "interval": None if None in ends else ends}

    @property
    def title(self) -> str:
        return listed([corpus["name"] for corpus in self.differences.corpora])

    @property
    def headline(self) -> str:
        pairs = len(self._of_means)
        differing = np.count_nonzero([side_of(self.estimate_of(row)) for row in self._of_means])
        finding = "differs" if differing else "cannot be told apart"
        if differing and pairs > 1:
            finding += f" in {differing} of {pairs} pairs"
        said = [f"At {self.differences.tokens:,} tokens each, mean curvature {finding}."]
        for corpus in self.differences.corpora:
            said += _warnings(corpus)
        return " ".join(said)

    @property
    def answers(self) -> list[str]:
        relations = {1: "is higher than", -1: "is lower than", 0: "cannot be told from that"}
        said = []
        for row in self._of_means:
            estimate = self.estimate_of(row)
            said.append(
                f"Mean curvature in {row['first']} {relations[side_of(estimate)]} in "
                f"{row['second']}: the difference is {with_interval(estimate, '+.3f')}."
            )
        return said

    @property
    def methods(self) -> str:
        return (
            f"{self.title} were cut to {self.differences.tokens:,} tokens each by drawing "
            "documents at random. Tokens were joined where a bigram occurred "
            f"{self.differences.min_count} times or more. The 95% interval of each difference "
            "comes from complementary half samples, and is not corrected for the number of "
            "comparisons."
        )

    def key_results(self) -> KeyResults:
        key_results: KeyResults = {
            "{statistic} of {first} less {second}".format_map(row): self.estimate_of(row)
            for row in self.differences.rows
        }
        for row in self._of_means:
            relation = {1: "higher", -1: "lower", 0: "not told apart"}[
                side_of(self.estimate_of(row))
            ]
            key_results["mean curvature of {first} against {second}".format_map(row)] = relation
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
