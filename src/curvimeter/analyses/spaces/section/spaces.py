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
from curvimeter.report.glance import Mark, strip
from curvimeter.report.references import GROMOV, REWIRING, Reference
from curvimeter.report.rows import against_the_null
from curvimeter.report.section import Answer, KeyResults, Plot, Section
from curvimeter.report.style import BLUE, GREEN, GREY, VERMILION, figure_of, legend_below
from curvimeter.report.tables import Estimated, Number, Row, Table, Words
from curvimeter.report.terms import Term
from curvimeter.report.words import capitalised, named
from curvimeter.stats.bootstrap import Estimate

_LOOKS = {FLAT: (BLUE, "o"), "hyperbolic": (VERMILION, "^"), "spherical": (GREEN, "s")}
_TERMS = (
    Term("Distortion", "How far a fitted distance is from the true one, as a share, on average."),
    Term(
        "Spherical space",
        "It has constant positive curvature, and so closes on itself.",
        "spherical",
    ),
    Term("L-BFGS", "A standard way to minimise a smooth function."),
)


@dataclass(frozen=True)
class SpacesSection(Section):
    fitted: Fitted

    kind = "spaces"
    question = "Which space fits: Euclidean, hyperbolic or spherical?"
    template = Path(__file__).with_name("spaces.html.j2")
    terms = _TERMS

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        return [cls(name, fitted) for name, fitted in stored.records(Fitted).items()]

    @property
    def title(self) -> str:
        return named(self.fitted.source) or self._counted(self.fitted.points)

    @property
    def measured(self) -> str:
        fitted = self.fitted
        points = self._counted(fitted.points)
        if fitted.sample < fitted.points:
            points = f"a random {fitted.sample:,} of the {points}"
        source = f" of {named(fitted.source)}" if fitted.source else ""
        kept = (
            "the lengths of their shortest paths" if fitted.kind == "graph" else "their distances"
        )
        return (
            f"Measured by placing {points}{source} in each space, so as to keep {kept}. "
            "Euclidean space is flat, hyperbolic space spreads out as a tree does, and spherical "
            "space closes on itself."
        )

    def _counted(self, count: int) -> str:
        return f"{count:,} {'nodes' if self.fitted.kind == 'graph' else 'points'}"

    @property
    def answer(self) -> Answer:
        return words.answer(self.fitted)

    def at_a_glance(self) -> Figure | None:
        if not (best := choosing.to_use(self.fitted.rows)):
            return None
        marks = [
            Mark(
                capitalised(words.SPACES[row["space"]]),
                [row["held_out_distortion"]],
                is_null=row != best,
            )
            for row in self.fitted.rows
            if row["dimension"] == best["dimension"]
        ]
        scale = f"error of distances, in {best['dimension']} dimensions"
        return strip(marks, scale, from_zero=True, percent=True)

    def tables(self) -> dict[str, Table]:
        return {"fits": self._fits(), "nulls": self._against_chance()}

    def _fits(self) -> Table:
        rows: list[Row] = [
            {
                Words("Space"): capitalised(words.SPACES[row["space"]]),
                Number("Dimension", "d"): row["dimension"],
                Estimated("Curvature", ".3g"): {
                    "value": row["curvature"],
                    "interval": None
                    if row["space"] == FLAT
                    else [row["curvature_low"], row["curvature_high"]],
                },
                Number("Scaled curvature", ".3g"): row["scaled_curvature"],
                Number("Distortion", ".2%"): row["distortion"],
                Number("Held out", ".2%"): row["held_out_distortion"],
                Number("Recall", ".0%"): row["recall"],
                Words("Note"): self._note_on(row),
            }
            for row in self.fitted.rows
        ]
        said = "None converged."
        if best := choosing.to_use(self.fitted.rows):
            said = (
                f"{capitalised(words.SPACES[best['space']])} space in {best['dimension']} "
                "dimensions. Of the fits whose held-out distortion is near the least, none has "
                "fewer dimensions."
            )
            if best["curvature"] > 0:
                said += f" It is a sphere of radius {best['curvature'] ** -0.5:,.4g}."
        note = (
            "Curvature is in the data's units, and is scaled by the squared median distance. "
            "A tenth of the pairs were held out of a first fit, and decide the choice. Near means "
            f"at most {1 + choosing.TOLERATED_SHARE:g} times the least, plus "
            f"{choosing.TOLERATED:.1%}, and a curved space counts only where it beats flat space. "
            "Recall is the share of each point's ten nearest neighbours that stay so."
        )
        return Table("Which fit is best?", said, rows, note, keys=2)

    def _against_chance(self) -> Table:
        fitted = self.fitted
        statistics = {"hyperbolic": "Hyperbolic gain", "spherical": "Spherical gain", "delta": "δ"}
        rows: list[Row] = [
            {
                Words("Statistic"): name,
                Words("Null"): words.NULLS[null],
                Number("The data"): fitted.observed[statistic],
                **against_the_null(draws["tests"][statistic], ".3f"),
            }
            for statistic, name in statistics.items()
            for null, draws in fitted.nulls.items()
        ]
        note = (
            "A gain is the share of flat space's distortion that a curved space saves, averaged "
            f"over the dimensions, on {fitted.null_sample} points. These are fitted afresh, just "
            "as each null is, so it can differ a little from the table of fits. It counts only if "
            "it passes "
            f"every null's range by {choosing.MARGIN}. δ is from samples of up to 100 points, as a "
            "share of their diameter, and so is a lower bound."
        )
        said = words.beyond_chance(fitted)
        return Table("Is the gain more than chance gives?", said, rows, note, keys=2)

    def references(self) -> list[Reference]:
        return [GROMOV, REWIRING] if "rewired" in self.fitted.nulls else [GROMOV]

    @property
    def methods(self) -> str:
        return words.methods(self.fitted)

    @property
    def hardest_null(self) -> str | None:
        """In words."""
        null = words.hardest_null(self.fitted)
        return null and words.NULLS[null]

    def _note_on(self, row: FitRow) -> str:
        notes = {
            "use this": row == choosing.to_use(self.fitted.rows),
            "not converged, so not compared": not row["converged"],
            "as curved as can be fitted": row["at_bound"],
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
            drawn["drawing"].set_layout_engine("constrained", h_pad=0.12)  # room for the titles
        return drawn

    def _distortions(self, axes: Axes) -> None:
        fitted, null = self.fitted, words.hardest_null(self.fitted)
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
        title = f"{words.SPACES[space]}, 2-D: {fit['held_out_distortion']:.2%}"
        axes.set(aspect="equal", title=title)
        axes.set_axis_off()
