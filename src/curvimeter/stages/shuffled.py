"""The null that keeps every token's frequency, and the half samples that give intervals."""

from curvimeter.files.results import write_json
from curvimeter.graphs.nulls import collect
from curvimeter.graphs.resampling import Resampler
from curvimeter.graphs.token_graph import TokenGraph
from curvimeter.pipeline.runner import Work
from curvimeter.progress import progress
from curvimeter.stages._controls import generators, procedure
from curvimeter.stages._corpus import Corpus, edge_rule
from curvimeter.text.token_table import in_chunks, read_all

WITH_INTERVALS = ("mean", "share_positive", "gap", "dice")


def run(work: Work) -> None:
    rule, controls, measure = edge_rule(work), work.params.controls, procedure(work).measure
    corpus = Corpus.read(work, with_pmi=bool(rule.pmi_floor))
    resampler = Resampler(
        *read_all(work.input("tokens")),
        count=lambda tokens, documents: corpus.bigrams(in_chunks(tokens, documents)),
        rule=rule,
        frequency=corpus.frequency,
        pmi=corpus.pmi,
        edges=len(TokenGraph.load(work.input("graph")).edges),
    )
    streams = progress(generators(work, "shuffled", controls.replicates), "shuffling")
    null = collect(measure(graph, s) for s in streams if (graph := resampler.shuffled(s)))
    write_json(work.output["shuffled"], {"null": null})

    (stream,) = generators(work, "halves", 1)
    splits = progress(resampler.halves(controls.half_splits, stream), "halving")
    pairs = [
        [measure(first, stream), measure(second, stream)]
        for first, second in splits
        if first and second
    ]
    write_json(
        work.output["halves"],
        {name: [[half[name] for half in pair] for pair in pairs] for name in WITH_INTERVALS},
    )
