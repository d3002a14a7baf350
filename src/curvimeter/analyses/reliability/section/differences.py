"""Several predictors side by side, as they are shown."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvimeter.analyses.reliability.records.calibration import Calibration
from curvimeter.analyses.reliability.records.differences import CalibrationDifferences
from curvimeter.analyses.reliability.section.words import finding
from curvimeter.pipeline.stored import Stored
from curvimeter.report import terms
from curvimeter.report.section import KeyResults, Plot, Section
from curvimeter.report.style import GREY, colours, drawable, figure_of, legend_below
from curvimeter.report.words import estimate_of_difference, listed, with_interval

_ALONE = {
    "over": "over-confident",
    "under": "under-confident",
    "both ways": "errs both ways",
    "none seen": "no error seen",
    "untestable": "cannot be tested",
}
_MOST_PAIRS_IN_WORDS = 3


@dataclass(frozen=True)
class CalibrationDifferencesSection(Section):
    differences: CalibrationDifferences

    kind = "reliability_differences"
    question = "Which predictor is best calibrated?"
    template = Path(__file__).with_name("differences.html.j2")
    terms = terms.ECE, terms.BRIER, terms.AUROC
    statistics = {"ece": "ECE", "brier": "Brier score", "auroc": "AUROC", "accuracy": "accuracy"}

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        differences = stored.record(CalibrationDifferences, or_else=CalibrationDifferences.empty())
        return [cls("all", differences)] if differences.predictors else []

    @cached_property
    def scores(self) -> dict[str, Calibration]:
        predictors = self.differences.predictors
        return {each["name"]: Calibration(**each["calibration"]) for each in predictors}

    def values(self, statistic: str) -> dict[str, float]:
        """By predictor, where it is defined."""
        values = {
            each["name"]: each["auroc"] if statistic == "auroc" else each["calibration"][statistic]
            for each in self.differences.predictors
        }
        return {name: value for name, value in values.items() if value is not None}

    def alone(self, name: str) -> str:
        return _ALONE[finding(self.scores[name])]

    def best_and_ties(self, statistic: str) -> list[str]:
        """The best first, and then those that are not shown to be worse. Empty if untested."""
        rows = [row for row in self.differences.rows if row["statistic"] == statistic]
        if all(row["low"] is None for row in rows):
            return []
        values = self.values(statistic)
        best = sorted(values, key=values.__getitem__, reverse=statistic in ("auroc", "accuracy"))[0]
        told_apart = [{row["first"], row["second"]} for row in rows if row["differs"]]
        return [
            best,
            *(name for name in self.scores if name != best and {best, name} not in told_apart),
        ]

    @property
    def title(self) -> str:
        cases = next(iter(self.scores.values())).predictions
        return f"{len(self.scores)} predictors on {cases:,} cases"

    @property
    def headline(self) -> str:
        told = "the classes apart" if self.differences.positive else "its errors from its successes"
        said = [
            self._ranking("ece", "is best calibrated, with the lowest ECE"),
            self._ranking("brier", "has the lowest Brier score"),
            self._ranking("auroc", f"best tells {told}, by AUROC"),
        ]
        if any(row["differs"] for row in self.differences.rows):
            said.append(f"That holds on such cases as these, if the {self._units} are independent.")
        return " ".join(said)

    def _ranking(self, statistic: str, praise: str) -> str:
        name, leaders = self.statistics[statistic], self.best_and_ties(statistic)
        if not leaders:
            return f"{name} cannot be tested, for lack of errors or of successes."
        best, *ties = leaders
        if len(leaders) == len(self.scores):
            rows = self.table().set_index("statistic").loc[[statistic]]
            reach = rows[["low", "high"]].abs().max(axis=None)
            unseen = f"; a difference of up to {reach:.4f} could go unseen" if reach else ""
            return f"None is shown to be best in {name}{unseen}."
        values = self.values(statistic)
        beaten = [values[other] for other in values if other not in leaders]
        nearest = min(beaten, key=lambda value: abs(value - values[best]))
        against = f"{nearest:.4f}" + (" or worse" if len(beaten) > 1 else "")
        if ties:
            return (
                f"{best} {praise} ({values[best]:.4f}), but cannot be told from {listed(ties)}. "
                f"It beats the rest ({against})."
            )
        return f"{best} {praise}: {values[best]:.4f}, against {against}."

    @property
    def answers(self) -> list[str]:
        by_pair: dict[tuple[str, str], list[str]] = {}
        for row in self.differences.rows:
            amount = with_interval(estimate_of_difference(row), "+.4f")
            said = f"{self.statistics[row['statistic']]} {amount}"
            by_pair.setdefault((row["first"], row["second"]), []).append(said)
        if len(by_pair) > _MOST_PAIRS_IN_WORDS:
            best = min(self.scores, key=self.values("ece").__getitem__)
            by_pair = {pair: said for pair, said in by_pair.items() if best in pair}
        alone = "; ".join(f"{name}: {self.alone(name)}" for name in self.scores)
        return [
            *(f"{a} less {b}: {', '.join(said)}." for (a, b), said in by_pair.items()),
            f"Each on its own. {alone}.",
            f"The predictions were paired {self.differences.paired}.",
        ]

    @property
    def methods(self) -> str:
        one = next(iter(self.scores.values()))
        return (
            f"{listed(list(self.scores))} were compared on {one.predictions:,} cases, paired "
            f"{self.differences.paired}. ECE used {one.bins} equal-width bins. Each difference's "
            f"95% interval comes from leaving out the {self._units} in turn, with DeLong's "
            "placements for AUROC and an allowance for the bias of binning for ECE. All "
            "differences were tested together at 5%, by Holm's method."
        )

    @property
    def _units(self) -> str:
        groups, one = self.differences.groups, next(iter(self.scores.values()))
        return f"{groups:,} groups" if groups < one.predictions else "cases"

    def key_results(self) -> KeyResults:
        key_results: KeyResults = {
            "{statistic} of {first} less {second}".format_map(row): estimate_of_difference(row)
            for row in self.differences.rows
        }
        key_results["the best calibrated"] = listed(sorted(self.best_and_ties("ece")))
        return key_results

    def table(self) -> pd.DataFrame:
        numbers = dict.fromkeys(("difference", "low", "high", "p_value"), float)
        return pd.DataFrame(self.differences.rows).astype(numbers)

    def plots(self) -> dict[str, Plot]:
        return {"diagram": self._diagram, "counts": self._counts}

    def figures(self) -> dict[str, Figure]:
        return {"diagram": legend_below(figure_of([self._diagram, self._counts], height=3.6))}

    def _diagram(self, axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], color=GREY, lw=0.8, ls="--", label="perfect")
        self._overlay(axes, "accuracy")
        axes.set(xlabel="confidence", ylabel="accuracy")

    def _counts(self, axes: Axes) -> None:
        self._overlay(axes, "count")
        axes.set(xlabel="confidence", ylabel="predictions in the bin", xlim=(0, 1), yscale="log")

    def _overlay(self, axes: Axes, column: str) -> None:
        markers = np.resize(list("os^Dv"), len(self.scores))
        looks = zip(self.scores.items(), colours(len(self.scores)), markers, strict=False)
        for (name, scores), colour, marker in looks:
            bins, label = scores.reliability, drawable(name[-24:], 24)
            axes.plot(
                bins["confidence"], bins[column], marker=marker, color=colour, ms=4, label=label
            )
