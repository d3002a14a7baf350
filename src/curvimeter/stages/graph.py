"""The bigram graph."""

import numpy as np

from curvimeter.errors import InputError
from curvimeter.graphs.structure import graph_of_labels
from curvimeter.graphs.token_graph import TokenGraph, writable
from curvimeter.pipeline.runner import Work
from curvimeter.stages._corpus import Corpus, edge_rule
from curvimeter.text.token_table import read_chunks


def run(work: Work) -> None:
    rule = edge_rule(work)
    corpus = Corpus.read(work, with_pmi=bool(rule.pmi_floor))
    bigrams = corpus.bigrams(read_chunks(work.input("tokens")))
    chosen = rule.edges(bigrams, corpus.frequency, corpus.pmi)
    if not len(chosen.pairs):
        raise InputError(
            f"the graph has no edges (the commonest bigram occurs {bigrams.peak.max(initial=0)} "
            f"times). Add text, or relax graph.min_count ({rule.min_count}) and the other limits."
        )
    token, graph = graph_of_labels(chosen.pairs)
    result = TokenGraph(
        token=token,
        text=np.array([writable(corpus.text[each]) for each in token.tolist()]),
        frequency=corpus.frequency[token],
        position=np.load(work.input("svd"), allow_pickle=False)[token],
        domain=corpus.domain[token],
        edges=graph.edges,
        count=chosen.total,
    )
    result.save(work.output["graph"])
    result.write_graphml(work.output["graphml"])
