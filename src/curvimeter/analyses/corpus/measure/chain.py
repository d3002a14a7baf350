"""Every step of the corpus chain, one after another and in memory."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from curvimeter.analyses.corpus.measure.bigrams import EdgeRule
from curvimeter.analyses.corpus.measure.communities import partition
from curvimeter.analyses.corpus.measure.counts import Counts
from curvimeter.analyses.corpus.measure.curvature import measure_edges
from curvimeter.analyses.corpus.measure.domains import compare_domains
from curvimeter.analyses.corpus.measure.embeddings import compare_embeddings
from curvimeter.analyses.corpus.measure.graph import bigram_graph
from curvimeter.analyses.corpus.measure.growth import growth_curve
from curvimeter.analyses.corpus.measure.replicates import Replicator
from curvimeter.analyses.corpus.measure.resampling import Resampler, threads_for
from curvimeter.analyses.corpus.measure.results import gather_results
from curvimeter.analyses.corpus.measure.rewired import rewired_null
from curvimeter.analyses.corpus.measure.sensitivity import sensitivity_trials
from curvimeter.analyses.corpus.measure.shuffled import (
    shuffled_null_and_halves,
    within_documents_null,
)
from curvimeter.analyses.corpus.measure.tokens import TokensInMemory
from curvimeter.analyses.corpus.parameters import CorpusParams
from curvimeter.analyses.corpus.records.communities import Partition
from curvimeter.analyses.corpus.records.domains import ByDomain
from curvimeter.analyses.corpus.records.embeddings import Spaces
from curvimeter.analyses.corpus.records.positions import SvdSummary
from curvimeter.analyses.corpus.records.results import CorpusResults
from curvimeter.analyses.corpus.records.token_graph import TokenGraph
from curvimeter.io.hub import ModelRef
from curvimeter.io.records import Record
from curvimeter.text.cooccurrence import pair_counts, positive_pmi
from curvimeter.text.positions import svd_positions


@dataclass(frozen=True)
class Chain:
    """What the steps made."""

    pmi: csr_array
    positions: np.ndarray
    graph: TokenGraph
    communities: Partition
    edges: dict[str, np.ndarray]
    by_domain: ByDomain
    steps: list[Record]  # the records behind the `results`
    results: CorpusResults


def run_chain(
    tokens: TokensInMemory,
    embeddings: ModelRef | None,
    params: CorpusParams,
    *,
    quotable: bool,
    threads: int,
) -> Chain:
    vocabulary, rule = tokens.vocabulary, EdgeRule.of(params.graph)
    pmi = positive_pmi(pair_counts(tokens.read(), vocabulary.size, params.pmi.window))
    positions, explained = svd_positions(pmi, params.svd.dimensions, params.seed)
    svd = SvdSummary(explained_variance=explained)
    counts = Counts.of(vocabulary, pmi)
    bigrams = pair_counts(tokens.read(), vocabulary.size, window=1)
    graph = bigram_graph(bigrams, counts, positions, rule)
    communities = partition(graph, params.communities, params.seed).as_stored()
    measured, edges = measure_edges(
        graph, communities, svd, params, quotable=quotable, threads=threads
    )

    replicator = Replicator(params, threads)
    # First of the controls, so that a model that is of no use is refused early.
    spaces = compare_embeddings(embeddings, counts, replicator) if embeddings else Spaces.empty()
    rewired = rewired_null(graph, replicator)
    trials = sensitivity_trials(bigrams, counts, replicator)
    text = Resampler.of(tokens.read, counts, rule, len(graph.edges))
    recounting = Replicator(params, threads_for(vocabulary.tokens, threads))
    shuffled, halves = shuffled_null_and_halves(text, recounting)
    within = within_documents_null(text, recounting)
    growth = growth_curve(text, recounting)
    by_domain = compare_domains(vocabulary, tokens.read_domain, pmi, replicator).as_stored()

    results = gather_results(
        vocabulary=vocabulary,
        measured=measured,
        rewired=rewired.as_stored(),
        other_nulls=[shuffled, within],
        halves=halves,
        trials=trials,
        spaces=spaces,
        growth=growth,
        params=params,
    )
    steps = [vocabulary, svd, communities, measured]
    controls = [rewired, shuffled, halves, within, growth, trials, spaces, by_domain]
    return Chain(pmi, positions, graph, communities, edges, by_domain, [*steps, *controls], results)
