"""Corpora side by side, as the report reads, words and draws them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.figure import Figure

from curvimeter.geometry.graph.summaries import HISTOGRAM_EDGES
from curvimeter.report.corpus_sentences import fragment_warning
from curvimeter.report.style import BLACK, GREY, KAPPA, colours, drawable, legend_below, panels
from curvimeter.report.words import listed, with_interval
from curvimeter.stats.bootstrap import Estimate, side_of
from curvimeter.studies.corpus.stages.differences import Difference, Differences
from curvimeter.studies.parameters import Work


def estimate_of(row: Difference) -> Estimate:
    ends = [row["low"], row["high"]]
    return {"value": row["difference"], "interval": None if None in ends else ends}


@dataclass(frozen=True)
class DifferenceResults:
    found: Differences

    @classmethod
    def read(cls, work: Work) -> dict[str, Self]:
        return {"all": cls(found)} if (found := work.read(Differences)).corpora else {}

    @property
    def title(self) -> str:
        return listed([corpus["name"] for corpus in self.found.corpora])

    @property
    def _means(self) -> list[Difference]:
        return [row for row in self.found.rows if row["statistic"] == "mean"]

    @property
    def headline(self) -> str:
        sides = [side_of(estimate_of(row)) for row in self._means]
        finding = "differs" if any(sides) else "cannot be told apart"
        pairs = f" in {np.count_nonzero(sides)} of {len(sides)} pairs" * (
            len(sides) > 1 and any(sides)
        )
        said = [f"At {self.found.tokens:,} tokens each, mean curvature {finding}{pairs}."]
        for corpus in self.found.corpora:
            said += [f"In {corpus['name']}, {own}" for own in fragment_warning(corpus["fragments"])]
            if repeats := corpus.get("repeats"):
                said.append(f"In {corpus['name']}, {repeats:.1%} of the documents repeat others.")
            if corpus["units"] != "documents":
                said.append(
                    f"{corpus['name']} has too few documents, so its intervals come from stretches "
                    "of text, and may be too narrow."
                )
        return " ".join(said)

    @property
    def answers(self) -> list[str]:
        relations = {1: "is higher than", -1: "is lower than", 0: "cannot be told from that"}
        return [
            f"Mean curvature in {row['first']} {relations[side_of(estimate_of(row))]} in "
            f"{row['second']}: the difference is {with_interval(estimate_of(row), '+.3f')}."
            for row in self._means
        ]

    @property
    def methods(self) -> str:
        return (
            f"{self.title} were cut to {self.found.tokens:,} tokens each by drawing documents at "
            f"random. Tokens were joined where a bigram occurred {self.found.min_count} times or "
            "more. The 95% interval of each difference comes from complementary half samples, and "
            "is not corrected for the number of comparisons."
        )

    def figures(self) -> dict[str, Figure]:
        figure, (shares, means) = panels(2)
        corpora = self.found.corpora
        for at, (corpus, colour) in enumerate(zip(corpora, colours(len(corpora)), strict=False)):
            merged, label = np.reshape(corpus["histogram"], (-1, 3)).sum(1), corpus["name"][-24:]
            shares.stairs(
                merged, HISTOGRAM_EDGES[::3], color=colour, lw=1.5, label=drawable(label, 24)
            )
            means.plot(corpus["intervals"]["mean"] or [np.nan] * 2, [at] * 2, color=BLACK, zorder=3)
            means.plot(corpus["observed"]["mean"], at, "o", color=colour, ms=9)
            means.plot(corpus["rewired"]["mean"], at, "x", color=GREY)
        shares.plot([], [], "x", color=GREY, label="rewired once")
        shares.set(xlabel=KAPPA, ylabel="share of edges", xlim=(-1.1, 0.8))
        means.set(
            xlabel="mean κ, with its 95% interval", yticks=[], ylim=(len(corpora) - 0.5, -0.5)
        )
        means.locator_params("x", nbins=4)
        return {"joint": legend_below(figure)}
