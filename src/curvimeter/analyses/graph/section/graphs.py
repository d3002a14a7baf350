"""One graph, as it is shown."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from curvimeter.analyses.graph.records import GRAPH_EDGES, GraphControls
from curvimeter.pipeline.stored import Stored
from curvimeter.report import terms
from curvimeter.report.section import KeyResults, Plot, Section
from curvimeter.report.style import BLUE, KAPPA, SIGNED_LINES, drawable, figure_of, legend_below
from curvimeter.report.words import GRAPH_STATISTICS, against, apart, listed, side_of_the_null
from curvimeter.stats.bootstrap import Estimate

NAMED_NODES = 40
_BINS_MERGED = 2
_USES = {
    "weights": "its weights as strengths",
    "lengths": "its lengths as distances",
    "directions": "its directions",
}
_OF_A_NODE = {
    "sides": "side",
    "pieces": "piece of the graph",
    "mutual": "number of pairs that are joined both ways",
}
_MASSES = {
    ("even", False): "even masses",
    ("even", True): "masses in proportion to the weights",
    ("exponential", False): "masses that fall exponentially with length",
    ("exponential", True): "masses that follow the weights and fall exponentially with length",
}
_OBSTACLES = {
    "tree": ": it is a tree, or several, and only edges among cycles can be rewired fairly",
    "few graphs": ": rewiring within its pieces gives too few values of its mean curvature",
}


@dataclass(frozen=True)
class GraphSection(Section):
    graph: GraphControls
    edges: pd.DataFrame

    kind = "graphs"
    question = "Is this graph curved beyond what its degrees explain?"
    template = Path(__file__).with_name("graphs.html.j2")
    terms = terms.OLLIVIER, terms.DEGREE, terms.COMMUNITY, terms.FORMAN
    statistics = GRAPH_STATISTICS

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        return [
            cls(name, graph, pd.read_parquet(stored.paths(GRAPH_EDGES)[name]))
            for name, graph in stored.records(GraphControls).items()
        ]

    @property
    def title(self) -> str:
        return self.graph.source or f"A graph of {self.graph.nodes:,} nodes"

    @property
    def headline(self) -> str:
        graph, test = self.graph, self.graph.tests["mean"]
        if not test:
            return f"It cannot be tested{_OBSTACLES.get(graph.obstacle or '', '')}."
        answer, relation = "No", "cannot be told from"
        if test["different"]:
            answer, relation = "Yes", "is more than" if test["difference"] > 0 else "is less than"
        value, null = apart(test["observed"], test["null_mean"])
        used = listed([_USES[name] for name in graph.has])
        two_sided = " two-sided" if "sides" in graph.null_keeps else ""
        said = (
            f"{answer}: its mean curvature, {value}, {relation} that of random{two_sided} graphs "
            f"in which every node keeps its number of edges, {null}. "
            f"This uses {used or 'no weights, lengths or directions'}."
        )
        if "pieces" in graph.null_keeps:
            said += " Each of its separate pieces was rewired on its own."
        if 2 * graph.fixed_edges > graph.edges:
            moved = graph.edges - graph.fixed_edges
            said += f" Only {moved:,} of {graph.edges:,} edges lie among cycles, and were rewired."
        if test["different"]:
            return (
                f"{said} That shows no particular shape. It may come from the network, or from how "
                "the graph was collected, such as by a crawl."
            )
        return f"{said} Structure that leaves the mean as it is would go unseen."

    @property
    def answers(self) -> list[str]:
        graph, tests, null = self.graph, self.graph.tests, "rewired graphs"
        if graph.obstacle:
            return [f"Mean Ollivier curvature is {graph.observed['mean']:+.3f}."]
        gap = "the gap between curvature inside and between communities"
        return [
            against("Mean Ollivier curvature", tests["mean"], null),
            against(f"The answer rests on that alone. As a description, {gap}", tests["gap"], null),
            self._what_the_null_keeps,
        ]

    @property
    def methods(self) -> str:
        graph, test = self.graph, self.graph.tests["mean"]
        masses = _MASSES[graph.masses, "weights" in graph.has]
        computed = (
            f"Exact Ollivier-Ricci curvature (idleness {graph.alpha:g}, {masses}) was computed on "
            f"all {graph.edges:,} edges of {graph.source or 'the graph'}"
        )
        if not test:
            return f"{computed}. It could not be tested against rewired graphs."
        return (
            f"{computed}, and its mean was set against {test['replicates']} rewired graphs by a "
            f"two-sided rank test. {self._what_the_null_keeps}"
        )

    def key_results(self) -> KeyResults:
        test = self.graph.tests["mean"]
        key_results: KeyResults = {"mean curvature against its null": side_of_the_null(test)}
        if test:
            difference = Estimate(value=test["difference"], interval=test["difference_interval"])
            key_results["mean curvature less its null's"] = difference
        return key_results

    def table(self) -> pd.DataFrame:
        return self.edges.copy()

    def plots(self) -> dict[str, Plot]:
        return {"histogram": self._histogram, "drawing": self._drawing}

    def figures(self) -> dict[str, Figure]:
        return {
            "histogram": legend_below(figure_of([self._histogram], width=8.4, height=3)),
            "drawing": figure_of([self._drawing], width=8.4, height=6.4),
        }

    @property
    def _what_the_null_keeps(self) -> str:
        graph = self.graph
        amounts = listed([name for name in graph.has if name != "directions"])
        kept = ["in-degree", "out-degree"] if "directions" in graph.has else ["degree"]
        kept += [words for name, words in _OF_A_NODE.items() if name in graph.null_keeps]
        said = f"A rewired graph keeps each node's {listed(kept)}."
        if graph.fixed_edges:
            said += f" Edges that lead to no cycle stay put: {graph.fixed_edges:,} of them."
        if not amounts:
            return said
        dealt = (
            "edges whose ends have like degrees" if "amounts" in graph.null_keeps else "any edges"
        )
        return f"{said} The {amounts} are dealt at random among {dealt}."

    def _histogram(self, axes: Axes) -> None:
        bins = np.array(self.graph.bins)[::_BINS_MERGED]
        observed, null = (
            np.reshape(self.graph.histograms[name], (-1, _BINS_MERGED)).sum(axis=1)
            for name in ("observed", "null")
        )
        axes.stairs(null, bins, fill=True, color="#cccccc", label="rewired (mean of replicates)")
        axes.stairs(observed, bins, color=BLUE, lw=1.8, label="the graph")
        filled = np.flatnonzero(observed + null)
        axes.set(xlabel=KAPPA, ylabel="share of edges")
        axes.set_xlim(bins[filled[0]] - 0.1, bins[filled[-1] + 1] + 0.1)
        axes.locator_params("x", nbins=6)

    def _drawing(self, axes: Axes) -> None:
        drawing = self.graph.drawing
        places, kappa = np.array(drawing["positions"]), np.array(drawing["ollivier"])
        most_curved_last = np.argsort(np.abs(kappa))
        size = len(kappa) ** -0.25  # the more edges, the finer the marks
        lines = LineCollection(
            list(places[np.array(drawing["edges"])[most_curved_last]]),
            array=kappa[most_curved_last],
            cmap=SIGNED_LINES,
            norm=CenteredNorm(halfrange=max(np.quantile(np.abs(kappa), 0.95), 1e-3)),
            linewidths=5 * size,
        )
        axes.add_collection(lines)
        x, y = places.T
        axes.scatter(x, y, s=150 * size**2, color="#333333", linewidths=0, zorder=2)
        if len(places) <= NAMED_NODES:
            for name, place in zip(drawing["names"], places, strict=True):
                without_quotes = drawable(name)[1:-1]
                axes.annotate(without_quotes, place, (4, 4), textcoords="offset points")
        axes.set_axis_off()
        axes.figure.colorbar(lines, label=KAPPA, extend="both", shrink=0.6)
