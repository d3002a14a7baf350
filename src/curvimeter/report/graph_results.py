"""A user's own graph, as the report reads, words and draws it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from curvimeter.report.style import BLUE, KAPPA, SIGNED_LINES, drawable, legend_below, panels
from curvimeter.report.words import against, listed
from curvimeter.studies.graphs.stages.own_graph import GraphControls
from curvimeter.studies.parameters import Work

STATISTICS = {
    "mean": "Mean κ",
    "share_positive": "Share of edges with κ > 0",
    "intra": "Mean κ inside communities",
    "inter": "Mean κ between communities",
    "gap": "The gap: inside less between",
    "forman": "Mean Forman curvature",
}
NAMED_NODES = 40


@dataclass(frozen=True)
class GraphResults:
    found: GraphControls

    @classmethod
    def read(cls, work: Work) -> dict[str, Self]:
        return {name: cls(GraphControls.load(p)) for name, p in work.each(GraphControls).items()}

    @property
    def title(self) -> str:
        return self.found.source

    @property
    def headline(self) -> str:
        if not (test := self.found.tests["mean"]):
            return "It cannot be tested."
        side = (
            "more positively" if test["observed"] > test["null_interval"][1] else "more negatively"
        )
        finding = (
            f"Yes: it is {side} curved than" if test["different"] else "No: it cannot be told from"
        )
        return f"{finding} random graphs in which every node keeps its number of edges. {self.used}"

    @property
    def used(self) -> str:
        meanings = {
            "weights": "its weights as strengths",
            "lengths": "its lengths as distances",
            "directions": "its directions",
        }
        if not self.found.has:
            return "This uses no weights, lengths or directions."
        return f"This uses {listed([meanings[name] for name in self.found.has])}."

    @property
    def methods(self) -> str:
        own, test = self.found, self.found.tests["mean"]
        return (
            f"Exact Ollivier-Ricci curvature (idleness {own.alpha:g}, {own.masses} masses) was "
            f"computed on all {own.edges:,} edges of {own.source}, and set against "
            f"{test['replicates'] if test else 'its'} rewired graphs by a two-sided rank test. "
            f"{self.null_keeps}"
        )

    @property
    def answers(self) -> list[str]:
        tests, null = self.found.tests, "rewired graphs"
        return [
            against("Mean Ollivier curvature", tests["mean"], null),
            against("The gap between curvature inside and between communities", tests["gap"], null),
            self.null_keeps,
        ]

    @property
    def null_keeps(self) -> str:
        has = self.found.has
        degrees = "in-degree and out-degree" if "directions" in has else "degree"
        dealt = listed([name for name in has if name != "directions"])
        return f"A rewired graph keeps each node's {degrees}" + (
            f", and the {dealt} as a set: they are dealt to its edges at random, so no node keeps "
            "its own."
            if dealt
            else ", and nothing else."
        )

    def figures(self) -> dict[str, Figure]:
        return {"histogram": self._histogram(), "drawing": self._drawing()}

    def _histogram(self) -> Figure:
        figure, (axes,) = panels(1, width=8.4, height=3)
        bins = np.array(self.found.bins)[::2]
        observed, null = (np.reshape(h, (-1, 2)).sum(1) for h in self.found.histograms.values())
        axes.stairs(null, bins, fill=True, color="#cccccc", label="rewired (mean of replicates)")
        axes.stairs(observed, bins, color=BLUE, lw=1.8, label="the graph")
        used = np.flatnonzero(observed + null)
        axes.set(xlabel=KAPPA, ylabel="share of edges")
        axes.set_xlim(bins[used[0]] - 0.1, bins[used[-1] + 1] + 0.1)
        return legend_below(figure)

    def _drawing(self) -> Figure:
        figure, (axes,) = panels(1, width=8.4, height=6.4)
        drawing = self.found.drawing
        places, kappa = np.array(drawing["positions"]), np.array(drawing["ollivier"])
        order, crowd = np.argsort(np.abs(kappa)), len(kappa) ** -0.25
        lines = LineCollection(
            list(places[np.array(drawing["edges"])[order]]),
            array=kappa[order],
            cmap=SIGNED_LINES,
            norm=CenteredNorm(halfrange=max(np.quantile(np.abs(kappa), 0.95), 1e-3)),
            linewidths=5 * crowd,
        )
        axes.add_collection(lines)
        axes.scatter(*places.T, s=150 * crowd**2, color="#333333", linewidths=0, zorder=2)
        if len(places) <= NAMED_NODES:
            for name, place in zip(drawing["names"], places, strict=True):
                axes.annotate(drawable(name)[1:-1], place, (4, 4), textcoords="offset points")
        axes.set_axis_off()
        figure.colorbar(lines, label=KAPPA, extend="both", shrink=0.6)
        return figure
