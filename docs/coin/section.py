from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd
from curvimeter.analyses.coin.records import Fairness
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvimeter.pipeline.stored import Stored
from curvimeter.report.section import Plot, Section
from curvimeter.report.style import BLUE, GREY, figure_of, legend_below
from curvimeter.report.terms import Term
from curvimeter.report.words import against


@dataclass(frozen=True)
class CoinSection(Section):
    fairness: Fairness

    kind = "coins"
    question = "Is this coin fair?"
    template = Path(__file__).with_name("coin.html.j2")
    terms = (Term("Fair", "As likely to show heads as tails."),)

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        return [cls(name, fairness) for name, fairness in stored.records(Fairness).items()]

    @property
    def title(self) -> str:
        return f"{self.fairness.flips:,} flips"

    @property
    def headline(self) -> str:
        return "No." if self.fairness.heads["different"] else "It cannot be told from a fair one."

    @property
    def answers(self) -> list[str]:
        return [against("The share of heads", self.fairness.heads, "fair coins")]

    @property
    def methods(self) -> str:
        return f"The share of heads in {self.title} was set against 999 fair coins."

    def table(self) -> pd.DataFrame:
        return pd.DataFrame([self.fairness.heads])

    def plots(self) -> dict[str, Plot]:
        return {"share": self._share}

    def figures(self) -> dict[str, Figure]:
        return {"share": legend_below(figure_of([self._share], width=8.4, height=1.5))}

    def _share(self, axes: Axes) -> None:
        axes.axvspan(*self.fairness.heads["null_interval"], color=GREY, label="95% of fair coins")
        axes.axvline(self.fairness.heads["observed"], color=BLUE, label="this coin")
        axes.set(xlabel="share of heads", xlim=(0, 1), yticks=[])
