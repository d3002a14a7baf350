"""The layers of every model, in one table and one figure."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from curvimeter.analyses.layers.records import ORDER_MARGIN, LayerRecord
from curvimeter.analyses.layers.section import words
from curvimeter.pipeline.stored import Stored
from curvimeter.report import terms
from curvimeter.report.section import KeyResults, Plot, Section
from curvimeter.report.style import GREY, colours, drawable, figure_of, legend_below


class Measure(NamedTuple):
    label: str
    form: str  # of its numbers


MEASURES = {
    "dimension": Measure("Dimension, with repeats", ".1f"),
    "ollivier": Measure("Neighbour-graph curvature", ".3f"),
    "delta": Measure("δ-hyperbolicity", ".3f"),
    "turning": Measure("Turning angle (degrees)", ".1f"),
}
# These have no controls beside them.
_FURTHER = {
    "dimension_distinct": Measure("Dimension, one state a token", ".1f"),
    "order_beyond_smoothing": Measure("Order beyond smoothing (°)", "+.2f"),
}
_LINES = {"untrained": ":", "shuffled": "--"}


@dataclass(frozen=True)
class LayersSection(Section):
    models: list[LayerRecord]

    kind = "layers"
    question = "How does geometry change through the layers?"
    template = Path(__file__).with_name("layers.html.j2")
    terms = terms.TOKEN, terms.OLLIVIER, terms.EMBEDDING, terms.DIMENSION, terms.HYPERBOLICITY
    libraries = "torch", "transformers"
    order_margin = ORDER_MARGIN
    words = words

    @classmethod
    def read(cls, stored: Stored) -> list[Self]:
        models = list(stored.records(LayerRecord).values())
        return [cls("all", models)] if models else []

    @property
    def title(self) -> str:
        return "Layers on " + ", ".join(dict.fromkeys(model.source for model in self.models))

    @property
    def headline(self) -> str:
        return " ".join(map(words.headline, self.models))

    @property
    def answers(self) -> list[str]:
        return [
            f"{model.model}: {sentence}"
            for model in self.models
            for sentence in words.sentences(model)
        ]

    @property
    def methods(self) -> str:
        return " ".join(map(words.methods, self.models))

    def key_results(self) -> KeyResults:
        key_results: KeyResults = {}
        for model in self.models:
            for row, name in product(model.rows, MEASURES):
                estimate = words.estimate_of(row, name)
                key_results[f"{name} at layer {row['layer']} of {model.model}"] = estimate
            key_results[f"straightening in {model.model}"] = "yes" if model.by_word_order else "no"
            key_results[f"the peak of dimension in {model.model}"] = str(model.peak)
        return key_results

    def table(self) -> pd.DataFrame:
        tables = (pd.DataFrame(model.rows).assign(model=model.model) for model in self.models)
        joined = pd.concat(tables, ignore_index=True)
        may_be_undefined = joined.columns.drop(
            ["model", "layer", "states", "merged", "distinct_tokens"], "ignore"
        )
        joined = joined.astype(dict.fromkeys(may_be_undefined, float))
        first = ["model", "layer", *MEASURES]
        return joined[first].join(joined.drop(columns=first))

    def plots(self) -> dict[str, Plot]:
        headline_first = "turning", "dimension", "ollivier", "delta"
        measures = [*headline_first, *(name for name in _FURTHER if name in self.models[0].rows[0])]
        return {measure: partial(self._by_layer, measure) for measure in measures}

    def figures(self) -> dict[str, Figure]:
        plots = self.plots()
        order = (
            "turning",
            "order_beyond_smoothing",
            "dimension",
            "dimension_distinct",
            "ollivier",
            "delta",
        )
        return {
            "by_layer": legend_below(
                figure_of([plots[key] for key in order if key in plots], height=3)
            )
        }

    def _by_layer(self, measure: str, axes: Axes) -> None:
        """A line for each model, with its interval and any controls."""
        controls = _LINES if measure in MEASURES else {}
        for model, colour in zip(self.models, colours(len(self.models)), strict=False):
            rows = pd.DataFrame(model.rows, dtype=float)
            low, high = rows[f"{measure}_low"], rows[f"{measure}_high"]
            axes.fill_between(rows.layer, low, high, color=colour, alpha=0.2, lw=0)
            label = drawable(model.model[-40:], 40)
            axes.plot(rows.layer, rows[measure], "o-", ms=3, color=colour, label=label)
            for control, line in controls.items():
                axes.plot(rows.layer, rows[f"{measure}_{control}"], line, color=colour, lw=1)
        for control, line in controls.items():
            axes.plot([], [], line, color=GREY, lw=1, label=words.CONTROLS[control])
        if measure == "order_beyond_smoothing":
            axes.axhline(0, color=GREY, lw=0.5)
        axes.set(xlabel="Layer", ylabel=(MEASURES | _FURTHER)[measure].label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
