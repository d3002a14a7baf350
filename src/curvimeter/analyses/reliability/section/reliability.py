"""One set of predictions, as it is shown."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvimeter.analyses.reliability.records.calibration import Calibration
from curvimeter.analyses.reliability.section import words
from curvimeter.pipeline.stored import Stored
from curvimeter.report import terms
from curvimeter.report.section import KeyResults, Plot, Section
from curvimeter.report.style import BLUE, GREY, figure_of, legend_below
from curvimeter.stats.bootstrap import Estimate


@dataclass(frozen=True)
class ReliabilitySection(Section):
    scores: Calibration

    kind = "reliability"
    question = "Are these predictions calibrated?"
    template = Path(__file__).with_name("reliability.html.j2")
    terms = terms.ECE, terms.BRIER

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        return [cls(name, scores) for name, scores in stored.records(Calibration).items()]

    @property
    def title(self) -> str:
        return self.scores.source or f"{self.scores.predictions:,} predictions"

    @property
    def headline(self) -> str:
        return words.headline(self.scores)

    @property
    def answers(self) -> list[str]:
        return words.answers(self.scores)

    @property
    def methods(self) -> str:
        return words.methods(self.scores)

    def key_results(self) -> KeyResults:
        scores = self.scores
        return {
            "the verdict": words.finding(scores),
            "ECE": Estimate(value=scores.ece, interval=[scores.ece_low, scores.ece_high]),
            "Brier": Estimate(value=scores.brier, interval=[scores.brier_low, scores.brier_high]),
        }

    @property
    def has_equal_counts(self) -> bool:
        return words.needs_equal_counts(self.scores)

    @property
    def shown_bins(self) -> dict[str, list[float]]:
        """Those that the answer rests on."""
        scores = self.scores
        return scores.reliability_equal_mass if self.has_equal_counts else scores.reliability

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.scores.reliability)

    def plots(self) -> dict[str, Plot]:
        return {"diagram": self._diagram, "counts": self._counts}

    def figures(self) -> dict[str, Figure]:
        return {"diagram": legend_below(figure_of([self._diagram, self._counts], height=3.6))}

    def _diagram(self, axes: Axes) -> None:
        bins = pd.DataFrame(self.shown_bins)
        low = (bins["confidence"] - 2 * bins["error"]).clip(lower=0)
        high = (bins["confidence"] + 2 * bins["error"]).clip(upper=1)
        span = [low.min(), high.max()] if self.has_equal_counts else [0, 1]
        axes.plot(span, span, color=GREY, lw=0.8, ls="--", label="perfect")
        axes.vlines(bins["confidence"], low, high, color="#cccccc", lw=6, label="chance, about 95%")
        axes.plot(
            bins["confidence"], bins["accuracy"], "o-", color=BLUE, ms=4, label="these predictions"
        )
        axes.set(xlabel="confidence", ylabel="accuracy")

    def _counts(self, axes: Axes) -> None:
        filled, bins = self.table(), self.scores.bins
        numbers = np.minimum((filled["confidence"] * bins).astype(int), bins - 1)
        axes.bar((numbers + 0.5) / bins, filled["count"], 0.9 / bins, color=BLUE)
        axes.set(xlabel="confidence", ylabel="predictions", xlim=(0, 1))
