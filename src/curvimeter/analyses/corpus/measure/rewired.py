"""The null that keeps every degree."""

from dataclasses import replace

from curvimeter.analyses.corpus.measure.replicates import Repeated, Replicator
from curvimeter.analyses.corpus.records.nulls import Rewired
from curvimeter.analyses.corpus.records.token_graph import TokenGraph
from curvimeter.geometry.graph.controls import Procedure, spread_sample
from curvimeter.geometry.graph.measures import ollivier
from curvimeter.geometry.graph.rewiring import rewire
from curvimeter.geometry.graph.structure import Graph
from curvimeter.stats.nulls import Statistics, Stream, gathered


def rewired_null(tokens: TokenGraph, replicator: Replicator) -> Rewired:
    """Its draws, and the real graph measured in the same way on all of its edges."""
    params = replicator.params
    domain = tokens.domain if (tokens.domain >= 0).any() else None

    def measure(graph: Graph, procedure: Procedure, stream: Stream) -> Statistics:
        statistics = dict(procedure.measure(graph, stream, domain))
        if params.curvature.weighted:  # last, so that the other statistics draw as without it
            counts = tokens.count if graph is tokens.graph else stream.permutation(tokens.count)
            with_counts = replace(graph, weights=counts.astype(float))
            edges = graph.edges[spread_sample(graph, procedure.sample, stream)]
            kappa = ollivier(with_counts, edges, procedure.alpha, procedure.threads)
            statistics["weighted"] = kappa.mean()
        return statistics

    def draw(stream: Stream) -> Statistics:
        return measure(rewire(tokens.graph, stream), replicator.procedure, stream)

    rows = replicator.run({"rewired": Repeated(draw, params.controls.replicates)})["rewired"]
    on_every_edge = replace(replicator.procedure, sample=None, threads=replicator.threads)
    observed = measure(tokens.graph, on_every_edge, replicator.stream("observed"))
    return Rewired(observed=observed, null=gathered(rows))
