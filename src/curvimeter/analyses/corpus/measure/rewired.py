"""The null that keeps every degree."""

from dataclasses import replace

from curvimeter.analyses.corpus.measure.replicates import Repeated, Replicator
from curvimeter.analyses.corpus.records.nulls import Rewired
from curvimeter.analyses.corpus.records.token_graph import TokenGraph
from curvimeter.geometry.graph.controls import Procedure, spread_sample
from curvimeter.geometry.graph.measures import ollivier
from curvimeter.geometry.graph.null_graphs import NullGraphs
from curvimeter.geometry.graph.rewiring import rewire
from curvimeter.geometry.graph.structure import Graph
from curvimeter.stats.nulls import Statistics, Stream, gathered


def rewired_null(tokens: TokenGraph, replicator: Replicator) -> Rewired:
    """Its draws, and the real graph measured in the same way on all of its edges."""
    params = replicator.params
    domain = tokens.domain if (tokens.domain >= 0).any() else None
    if params.curvature.weighted:
        counted = replace(tokens.graph, weights=tokens.count.astype(float))
        with_counts_dealt = NullGraphs.of(counted)

    def measure(graph: Graph, procedure: Procedure, stream: Stream) -> Statistics:
        statistics = dict(procedure.measure(graph, stream, domain))
        if params.curvature.weighted:  # last, so that the other statistics draw as without it
            with_counts = counted if graph is tokens.graph else with_counts_dealt.draw(stream)
            edges = with_counts.edges[spread_sample(with_counts, procedure.sample, stream)]
            kappa = ollivier(with_counts, edges, procedure.alpha, procedure.threads)
            statistics["weighted"] = kappa.mean()
        return statistics

    def draw(stream: Stream) -> Statistics:
        return measure(rewire(tokens.graph, stream), replicator.procedure, stream)

    rows = replicator.run({"rewired": Repeated(draw, params.controls.replicates)})["rewired"]
    on_every_edge = replace(replicator.procedure, sample=None, threads=replicator.threads)
    observed = measure(tokens.graph, on_every_edge, replicator.stream("observed"))
    return Rewired(observed=observed, null=gathered(rows))
