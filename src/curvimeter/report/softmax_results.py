"""One model's softmax, as the report reads and draws it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from curvimeter.io.results import read_parquet
from curvimeter.report import softmax_sentences as words
from curvimeter.report.style import BLACK, BLUE, GREEN, GREY, ORANGE, legend_below, panels
from curvimeter.studies.parameters import Work
from curvimeter.studies.uncertainty.stages.passage import SoftmaxPassage
from curvimeter.studies.uncertainty.stages.softmax_states import STATES, SoftmaxRun
from curvimeter.studies.uncertainty.stages.softmax_verdict import SoftmaxVerdict

_MARKS = {"dealt": (ORANGE, "s"), "gaussian": (GREEN, "^"), "untrained": (GREY, "x")}


def _ticks(low: float, high: float) -> list[float]:
    """The wider the range, the less room there is near zero."""
    near = [0.25, 0, *[0.1, -0.1] * int(low > -100), *[0.2, 0.15, 0.05] * int(low > -0.3)]
    far = (sign * 10.0**n for n in range(0, 16, 1 + int(low < -1e6)) for sign in (1, -1))
    return [tick for tick in (*near, *far) if low <= tick <= high]


@dataclass(frozen=True)
class SoftmaxResults:
    run: SoftmaxRun
    verdict: SoftmaxVerdict
    states: dict[str, np.ndarray]
    passage: SoftmaxPassage

    @classmethod
    def read(cls, work: Work) -> dict[str, Self]:
        found = {}
        for name, path in work.each(SoftmaxVerdict).items():
            found[name] = cls(
                SoftmaxRun.load(work.each(SoftmaxRun)[name]),
                SoftmaxVerdict.load(path),
                read_parquet(work.each(STATES)[name]),
                SoftmaxPassage.load(work.each(SoftmaxPassage)[name]),
            )
        return found

    @property
    def title(self) -> str:
        return f"{self.run.model} on {self.run.sources[0]}"

    @property
    def headline(self) -> str:
        return words.headline(self.verdict)

    @property
    def methods(self) -> str:
        found = self.verdict
        return (
            f"The sectional curvature of the Fisher metric of {self.run.model}'s softmax "
            f"({self.run.precision}, {found.dimension:,} dimensions) was measured at "
            f"{found.states:,} states of {self.run.sources[0]}. Medians were set against three "
            f"nulls of equal entropy, with 95% intervals from a bootstrap over {found.units:,} "
            f"{self.run.units}."
        )

    @property
    def answers(self) -> list[str]:
        return words.answers(self.verdict)

    def figures(self) -> dict[str, Figure]:
        figure, axes = panels(2, height=3.8)
        entropy = self.states["entropy"]
        for panel, (column, title) in zip(axes, words.DIRECTIONS.items(), strict=True):
            panel.set_yscale("symlog", linthresh=0.3, linscale=1)
            panel.yaxis.set_major_formatter(FuncFormatter(lambda k, _: f"{k:,g}".replace("-", "−")))
            panel.axhline(0.25, color=BLACK, lw=0.7, ls="--", label="The whole simplex, ¼")
            panel.axhline(0, color=BLACK, lw=0.5)
            for null, (colour, marker) in _MARKS.items():
                label, values = words.NULLS[null], self.states[f"{null}_{column}"]
                label = label[0].upper() + label[1:]
                panel.scatter(
                    entropy, values, 12, colour, marker=marker, alpha=0.6, lw=0.7, label=label
                )
            panel.scatter(entropy, self.states[column], 7, BLUE, lw=0, label="The model")
            panel.set(title=title, xlabel="Entropy of the prediction (nats)")
            panel.set_yticks(_ticks(*panel.get_ylim()))
        axes[0].set_ylabel("Sectional curvature (signed log)")
        return {"entropy": legend_below(figure)}
