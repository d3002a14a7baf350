"""How curvature moves with the count threshold, the vocabulary cap and the PMI floor."""

from dataclasses import replace

import numpy as np

from curvimeter.files.results import Json, write_json
from curvimeter.graphs.measures import edge_measures
from curvimeter.graphs.nulls import rewire
from curvimeter.graphs.structure import graph_of_labels
from curvimeter.pipeline.runner import Work
from curvimeter.progress import progress
from curvimeter.stages._corpus import Corpus, edge_rule
from curvimeter.text.token_table import read_chunks


def run(work: Work) -> None:
    corpus, alpha = Corpus.read(work, with_pmi=True), work.params.curvature.alpha
    bigrams = corpus.bigrams(read_chunks(work.input("tokens")))
    generator = np.random.default_rng(work.params.seed)
    changes = [(key, value) for key, values in work.params.sensitivity for value in values]
    rows = []
    for key, value in progress(changes, "sensitivity"):
        pairs = (
            replace(edge_rule(work), **{key: value})
            .edges(bigrams, corpus.frequency, corpus.pmi)
            .pairs
        )
        row: Json = {"setting": key, "value": value, "edges": len(pairs)}
        if len(pairs):
            graph = graph_of_labels(pairs)[1]
            measures = edge_measures(graph, alpha)
            row |= {
                "nodes": graph.nodes,
                "mean_degree": graph.degrees.mean(),
                "dice": measures["dice"].mean(),
                "ollivier": measures["ollivier"].mean(),
                "one_rewiring": edge_measures(rewire(graph, generator), alpha)["ollivier"].mean(),
            }
        rows.append(row)
    write_json(work.output["sensitivity"], {"rows": rows})
