"""The headline statistics on ever smaller parts of the text, and without its repeats or order."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from curvimeter.analyses.corpus.measure.replicates import Repeated, Replicator
from curvimeter.analyses.corpus.measure.resampling import Resampler
from curvimeter.analyses.corpus.records.growth import ON_THE_CURVE, Growth, Size
from curvimeter.geometry.graph.rewiring import rewire
from curvimeter.stats.nulls import Statistics, Stream, gathered

_SHUFFLES = 4


def growth_curve(whole: Resampler, replicator: Replicator) -> Growth:
    """From the smallest size up, each with one draw of each null."""
    controls = replicator.params.controls

    def at_size(tokens: int, stream: Stream) -> Size | None:
        # One stream for every size, so that each text lies within the larger ones.
        text = whole.smaller(tokens, replicator.stream("growth"))
        return measured(text, stream) if tokens else None

    def once_each(stream: Stream) -> Size:
        text = whole.without_repeats()
        return measured(text, stream) or Size(tokens=int(text.sizes.sum()), edges=0, values={})

    def measured(text: Resampler, stream: Stream) -> Size | None:
        graph = text.by_the_rule()
        if not graph:
            return None
        text = replace(text, edges=len(graph.edges))
        graphs = {
            "observed": graph,
            "rewired": rewire(graph, stream),
            "shuffled": text.shuffled(stream),
            "within_documents": text.within_documents(stream)
            if controls.within_documents
            else None,
        }
        values: dict[str, Any] = {}
        for name, drawn in graphs.items():
            if drawn:
                statistics = replicator.procedure.measure(drawn, stream)
                values[name] = {key: statistics[key] for key in ON_THE_CURVE}
        return Size(tokens=int(text.sizes.sum()), edges=len(graph.edges), values=values)

    def orderless(stream: Stream) -> dict[str, Statistics] | None:
        shuffle = whole.within_documents if controls.within_documents else whole.shuffled
        if not (graph := shuffle(stream)):
            return None
        both = {"observed": graph, "rewired": rewire(graph, stream)}
        return {name: replicator.procedure.measure(each, stream) for name, each in both.items()}

    all_tokens = int(whole.sizes.sum())
    sizes = [all_tokens // 2**halvings for halvings in range(1, controls.halvings + 1)]
    by_size = {f"growth {size}": Repeated(partial(at_size, size)) for size in sizes}
    drawn = replicator.run(
        by_size
        | {"without repeats": Repeated(once_each), "without order": Repeated(orderless, _SHUFFLES)}
    )
    shuffles = list(filter(None, drawn["without order"]))
    means = {name: _means([row[name] for row in shuffles]) for name in ("observed", "rewired")}
    return Growth(
        sizes=[row for name in reversed(by_size) for row in drawn[name] if row],
        without_repeats=drawn["without repeats"][0],
        without_order=Size(tokens=all_tokens, edges=whole.edges, values=means),
    )


def _means(rows: list[Statistics]) -> dict[str, float | None]:
    """Of the statistics on the curve that every row has."""
    draws = {key: values for key, values in gathered(rows).items() if key in ON_THE_CURVE}
    return {
        key: float(np.mean(values)) for key, values in draws.items() if np.isfinite(values).all()
    }
