"""The headline statistics on a half of the text, a quarter and so on, and without its repeats."""

from dataclasses import replace
from functools import partial
from typing import Any

from curvimeter.analyses.corpus.measure.replicates import Repeated, Replicator
from curvimeter.analyses.corpus.measure.resampling import Resampler
from curvimeter.analyses.corpus.records.growth import ON_THE_CURVE, Growth, Size
from curvimeter.geometry.graph.rewiring import rewire
from curvimeter.stats.nulls import Stream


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

    all_tokens = int(whole.sizes.sum())
    sizes = [all_tokens // 2**halvings for halvings in range(1, controls.halvings + 1)]
    by_size = {f"growth {size}": Repeated(partial(at_size, size)) for size in sizes}
    *rows, (last,) = replicator.run({**by_size, "without repeats": Repeated(once_each)}).values()
    return Growth(sizes=[row for (row,) in reversed(rows) if row], without_repeats=last)
