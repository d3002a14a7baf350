from functools import partial

from curvimeter.analyses.corpus.parameters import CORPUS, P, Work, on_a_corpus
from curvimeter.analyses.corpus.records.graph import GRAPH, GRAPHML
from curvimeter.analyses.corpus.records.positions import PMI, POSITIONS
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.pipeline.stage import Stage


@Stage(
    each=[CORPUS],
    reads=[TOKENS, Vocabulary, PMI, POSITIONS],
    writes=[GRAPHML, GRAPH],
    uses=[P.graph],
    needs=partial(on_a_corpus, minutes=0.5, threads=1),
    in_parts=True,
)
def graph(work: Work) -> None:
    """The bigram graph."""
    import numpy as np

    from curvimeter.analyses.corpus.measure.bigrams import EdgeRule
    from curvimeter.analyses.corpus.measure.graph import bigram_graph
    from curvimeter.analyses.corpus.stages._counting import count_pairs
    from curvimeter.analyses.corpus.stages._reading import read_counts

    rule = EdgeRule.of(work.params.graph)
    bigrams = count_pairs(work, window=1)
    counts = read_counts(work, with_pmi=bool(rule.pmi_floor))
    positions = np.load(work.path(POSITIONS), allow_pickle=False)
    tokens = bigram_graph(bigrams, counts, positions, rule)
    tokens.save(work.path(GRAPH))
    tokens.write_graphml(work.path(GRAPHML))
