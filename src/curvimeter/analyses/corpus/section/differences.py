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
from curvimeter.analyses.corpus.section.words import fragment_warning
from curvimeter.geometry.graph.summaries import HISTOGRAM_EDGES
from curvimeter.pipeline.stored import Stored
from curvimeter.report import terms
from curvimeter.report.section import KeyResults, Plot, Section
from curvimeter.report.style import BLACK, GREY, KAPPA, colours, drawable, figure_of, legend_below
from curvimeter.report.words import GRAPH_STATISTICS, estimate_of_difference, listed, with_interval

_BINS_MERGED = 3
_SCOPE = (
    "That speaks for their kinds of text only if their documents come from many sources, and not "
    "from a few books or authors. Layout, such as line breaks, counts too."
)
_NAMES = {
    "mean": "mean curvature",
    "share_positive": "the share of positive edges",
    "intra": "curvature inside communities",
    "inter": "curvature between communities",
    "gap": "the community gap",
    "dice": "the Dice score",
    "forman": "Forman curvature",
}


@dataclass(frozen=True)
class DifferencesSection(Section):
    differences: Differences

    kind = "differences"
    question = "Do these corpora differ?"
    template = Path(__file__).with_name("differences.html.j2")
    terms = terms.TOKEN, terms.OLLIVIER, terms.DEGREE, terms.COMMUNITY, terms.FORMAN
    statistics = GRAPH_STATISTICS | {"dice": "Mean Dice score"}

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        differences = stored.record(Differences)
        return [cls("all", differences)] if differences.corpora else []

    @property
    def title(self) -> str:
        return listed([corpus["name"] for corpus in self.differences.corpora])

    @property
    def headline(self) -> str:
        said = [self._finding]
        if self._tokenizers:
            said.append(
                f"The tokenizers differ ({self._tokenizers}). The number of tokens and the rule "
                "for edges are held equal, and the amount of text is not, so a difference may come "
                "from the tokenizers alone."
            )
        for corpus in self.differences.corpora:
            said += _warnings(corpus)
        return " ".join(said)

    @property
    def _tokenizers(self) -> str:
        """Empty if all have the same."""
        used = dict.fromkeys(corpus.get("tokenizer", "") for corpus in self.differences.corpora)
        return listed(list(used)) if len(used) > 1 else ""

    @cached_property
    def differing(self) -> list[Difference]:
        return family.differing(self.differences)

    @property
    def _finding(self) -> str:
        differences = self.differences
        tests = family.count_of_tests(differences)
        graphs = f"at {differences.tokens:,} tokens each, their graphs of neighbouring tokens"
        if not tests:
            return f"It cannot be tested: {graphs} are too small to give an interval."
        if not self.differing:
            return f"No difference is seen: {graphs} differ in none of {tests} comparisons."
        said = (
            f"Yes, these texts do: {graphs} differ in {len(self.differing)} of {tests} "
            "comparisons, of statistics that overlap."
        )
        if len(differences.corpora) > 2:
            pairs = {(row["first"], row["second"]) for row in self.differing}
            return f"{said} Those are in {len(pairs)} of {len(self._of_means)} pairs. {_SCOPE}"
        among = "is among" if self._of_means[0] in self.differing else "is not among"
        return f"{said} Mean curvature {among} them. {_SCOPE}"

    @property
    def answers(self) -> list[str]:
        said = []
        for mean in self._of_means:
            pair = mean["first"], mean["second"]
            of_the_pair = [row for row in self.differing if (row["first"], row["second"]) == pair]
            names = [_NAMES[row["statistic"]] for row in of_the_pair]
            estimate = estimate_of_difference(mean)
            finding = f"They differ in {listed(names)}" if names else "They are not told apart"
            if not (names or estimate["interval"]):
                finding = "That cannot be tested"
            said.append(
                f"Mean curvature in {pair[0]} less that in {pair[1]} is "
                f"{with_interval(estimate, '+.3f')}. {finding}."
            )
        return said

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
            "{statistic} of {first} less {second}".format_map(row): estimate_of_difference(row)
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
