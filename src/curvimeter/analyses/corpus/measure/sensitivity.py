"""How curvature moves with the count threshold, the vocabulary cap and the PMI floor."""

from dataclasses import replace
from functools import partial
from typing import Any

from scipy.sparse import csr_array

from curvimeter.analyses.corpus.measure.bigrams import EdgeRule
from curvimeter.analyses.corpus.measure.counts import Counts
from curvimeter.analyses.corpus.measure.replicates import Repeated, Replicator
from curvimeter.analyses.corpus.records.sensitivity import Trial, Trials
from curvimeter.geometry.graph.controls import spread_sample
from curvimeter.geometry.graph.measures import edge_measures
from curvimeter.geometry.graph.rewiring import rewire
from curvimeter.geometry.graph.structure import Graph, graph_of_labels
from curvimeter.stats.nulls import Stream


def sensitivity_trials(bigrams: csr_array, counts: Counts, replicator: Replicator) -> Trials:
    """Each trial changes one setting of the rule for edges, and has one rewiring beside it."""
    params = replicator.params

    def means(graph: Graph, stream: Stream) -> dict[str, float]:
        edges = graph.edges[spread_sample(graph, params.controls.sampled_edges, stream)]
        measures = edge_measures(graph, params.curvature.alpha, edges=edges)
        return {name: values.mean() for name, values in measures.items()}

    def trial(key: str, value: Any, stream: Stream) -> Trial:
        rule = replace(EdgeRule.of(params.graph), **{key: value})
        pairs = rule.edges(bigrams, counts.frequency, counts.pmi).pairs
        row = Trial(setting=key, value=value, edges=len(pairs))
        if not len(pairs):
            return row
        _, graph = graph_of_labels(pairs)
        observed = means(graph, stream)
        return row | Trial(
            nodes=graph.nodes,
            mean_degree=graph.degrees.mean(),
            dice=observed["dice"],
            ollivier=observed["ollivier"],
            one_rewiring=means(rewire(graph, stream), stream)["ollivier"],
        )

    trials = {
        f"{key} {value}": Repeated(partial(trial, key, value))
        for key, values in params.sensitivity
        for value in values
    }
    return Trials(rows=[row for (row,) in replicator.run(trials).values()])
