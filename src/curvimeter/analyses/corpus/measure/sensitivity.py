"""How curvature moves with the count threshold, the vocabulary cap and the PMI floor."""

from dataclasses import replace
from functools import partial
from typing import Any

from scipy.sparse import csr_array

from curvimeter.analyses.corpus.measure.bigrams import EdgeRule
from curvimeter.analyses.corpus.measure.counts import Counts
from curvimeter.analyses.corpus.measure.replicates import Repeated, Replicator
from curvimeter.analyses.corpus.records.growth import ON_THE_CURVE
from curvimeter.analyses.corpus.records.sensitivity import Trial, Trials
from curvimeter.geometry.graph.rewiring import rewire
from curvimeter.geometry.graph.structure import graph_of_labels
from curvimeter.stats.nulls import Stream


def sensitivity_trials(bigrams: csr_array, counts: Counts, replicator: Replicator) -> Trials:
    """Each trial changes one setting of the rule for edges, and has one rewiring beside it."""
    params = replicator.params

    def trial(key: str, value: Any, stream: Stream) -> Trial:
        rule = replace(EdgeRule.of(params.graph), **{key: value})
        pairs = rule.edges(bigrams, counts.frequency, counts.pmi).pairs
        row = Trial(setting=key, value=value, edges=len(pairs))
        if not len(pairs):
            return row
        _, graph = graph_of_labels(pairs)
        observed = replicator.procedure.measure(graph, stream)
        rewired = replicator.procedure.measure(rewire(graph, stream), stream)
        both: dict[str, Any] = {"observed": observed, "rewired": rewired}
        return row | Trial(
            nodes=graph.nodes,
            mean_degree=graph.degrees.mean(),
            dice=both["observed"]["dice"],
            ollivier=both["observed"]["mean"],
            one_rewiring=both["rewired"]["mean"],
            values={name: {key: both[name][key] for key in ON_THE_CURVE} for name in both},
        )

    trials = {
        f"{key} {value}": Repeated(partial(trial, key, value))
        for key, values in params.sensitivity
        for value in values
    }
    return Trials(rows=[row for (row,) in replicator.run(trials).values()])
