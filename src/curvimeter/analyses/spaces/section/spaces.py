"""The fits of each space, as they are shown."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import PercentFormatter

from curvimeter.analyses.spaces.records import CURVED, FLAT, Drawing, FitRow, Fitted
from curvimeter.analyses.spaces.section import choosing, words
from curvimeter.pipeline.stored import Stored
from curvimeter.report import terms
from curvimeter.report.section import KeyResults, Plot, Section
from curvimeter.report.style import BLUE, GREEN, GREY, VERMILION, figure_of, legend_below
from curvimeter.stats.bootstrap import Estimate

_LOOKS = {FLAT: (BLUE, "o"), "hyperbolic": (VERMILION, "^"), "spherical": (GREEN, "s")}
_DISTORTION = terms.Term(
    "Distortion", "How far a fitted distance is from the true one, as a share, on average."
)
_SPACES = terms.Term(
    "Hyperbolic, spherical",
    "Spaces of constant negative and positive curvature. The first has room for a tree's ever more "
    "branches, and the second closes on itself.",
)


@dataclass(frozen=True)
class SpacesSection(Section):
    fitted: Fitted

    kind = "spaces"
    question = "Which space fits: Euclidean, hyperbolic or spherical?"
    template = Path(__file__).with_name("spaces.html.j2")
    terms = _SPACES, _DISTORTION, terms.DEGREE, terms.HYPERBOLICITY
    names, nulls = words.SPACES, words.NULLS
    curvature_of = staticmethod(words.curvature_of)

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        return [cls(name, fitted) for name, fitted in stored.records(Fitted).items()]

    @property
    def title(self) -> str:
        fitted = self.fitted
        count = f"{fitted.points:,} {'nodes' if fitted.kind == 'graph' else 'points'}"
        return f"{fitted.source}, {count}" if fitted.source else count

    @property
    def headline(self) -> str:
        return words.headline(self.fitted)

    @property
    def answers(self) -> list[str]:
        return words.answers(self.fitted)

    @property
    def methods(self) -> str:
        return words.methods(self.fitted)

    @property
    def hardest_null(self) -> str | None:
        return words.hardest_null(self.fitted)

    def note_on(self, row: FitRow) -> str:
        notes = {
            "use this": row == choosing.to_use(self.fitted.rows),
            "not converged, so not compared": not row["converged"],
            "curvature at its bound": row["at_bound"],
        }
        return "; ".join(note for note, holds in notes.items() if holds)

    def key_results(self) -> KeyResults:
        key_results: KeyResults = {"the verdict": choosing.verdict(self.fitted)}
        if row := choosing.to_use(self.fitted.rows):
            key_results["the space to use"] = row["space"]
            ends = [row["curvature_low"], row["curvature_high"]]
            key_results["its curvature"] = Estimate(
                value=row["curvature"], interval=None if None in ends else ends
            )
        return key_results

    def table(self) -> pd.DataFrame:
        ends = dict.fromkeys(("curvature_low", "curvature_high"), float)
        return pd.DataFrame(self.fitted.rows).astype(ends)

    def plots(self) -> dict[str, Plot]:
        plots: dict[str, Plot] = {"distortion": self._distortions}
        for drawing in self.fitted.drawings:
            plots.setdefault(drawing["space"], partial(self._in_two_dimensions, drawing))
        return plots

    def figures(self) -> dict[str, Figure]:
        plots = self.plots()
        drawn = {"distortion": legend_below(figure_of([plots.pop("distortion")], 8.4, 3.6))}
        if plots:
            drawn["drawing"] = figure_of(list(plots.values()), height=4)
        return drawn

    def _distortions(self, axes: Axes) -> None:
        fitted, null = self.fitted, self.hardest_null
        dimensions = sorted({row["dimension"] for row in fitted.rows})
        for space in FLAT, *CURVED:
            (colour, marker), name = _LOOKS[space], words.SPACES[space]
            values = np.array(fitted.distortions[space], float)
            axes.plot(dimensions, values, marker=marker, color=colour, mfc="none", label=name)
        for space in (FLAT, choosing.tested_space(fitted)) if null else ():
            colour, marker = _LOOKS[space]
            of_the_null = fitted.nulls[str(null)]["distortions"][space]
            label = f"{words.SPACES[space]}, on the null"
            axes.plot(
                dimensions,
                of_the_null,
                marker,
                ls="-",
                color=colour,
                alpha=0.25,
                lw=5,
                zorder=1,
                label=label,
            )
        axes.set(xscale="log", xlabel="dimension", ylabel="distortion", ylim=(0, None))
        axes.set_xticks(dimensions, map(str, dimensions))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.minorticks_off()

    def _in_two_dimensions(self, drawing: Drawing, axes: Axes) -> None:
        points, space = np.c_[drawing["x"], drawing["y"]], drawing["space"]
        if self.fitted.links:
            lines = list(points[np.array(self.fitted.links)])
            axes.add_collection(LineCollection(lines, color="#bbbbbb", lw=0.4, zorder=1))
        axes.scatter(
            drawing["x"], drawing["y"], s=5 if len(points) > 300 else 12, c=_LOOKS[space][0], lw=0
        )
        if space == "hyperbolic":
            axes.add_patch(Circle((0, 0), 1, fill=False, color=GREY, lw=0.8))
        fit = next(
            row for row in self.fitted.rows if (row["space"], row["dimension"]) == (space, 2)
        )
        axes.set(aspect="equal", title=f"{words.SPACES[space]}: {fit['distortion']:.2%}")
        axes.set_axis_off()
