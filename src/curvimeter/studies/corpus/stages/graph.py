from functools import partial

from curvimeter.errors import InputError, setting
from curvimeter.pipeline.stage import File, Stage
from curvimeter.studies.corpus.stages.pmi import PMI
from curvimeter.studies.corpus.stages.svd import POSITIONS
from curvimeter.studies.corpus.stages.tokens import TOKENS, Vocabulary
from curvimeter.studies.parameters import CORPUS, IN_CORPUS, P, Work, on_a_corpus

GRAPHML = File("graphml", IN_CORPUS + "graph.graphml")
GRAPH = File("graph", IN_CORPUS + "graph.npz")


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

    from curvimeter.geometry.graph.structure import graph_of_labels
    from curvimeter.io.attributes import writable
    from curvimeter.studies.corpus.bigrams import unordered
    from curvimeter.studies.corpus.counts import Counts, edge_rule
    from curvimeter.studies.corpus.sharded_counts import count_pairs
    from curvimeter.studies.corpus.token_graph import TokenGraph

    rule = edge_rule(work)
    bigrams = count_pairs(work, window=1)
    counts = Counts.read(work, with_pmi=bool(rule.pmi_floor))
    chosen = rule.edges(bigrams, counts.frequency, counts.pmi)
    if not len(chosen.pairs):
        most = unordered(bigrams).peak.max(initial=0)
        raise InputError(
            f"the graph has no edges (the commonest bigram occurs {most} times). "
            f"Add text, or relax {setting('graph.min_count')} ({rule.min_count}) and the other limits."
        )
    token, structure = graph_of_labels(chosen.pairs)
    result = TokenGraph(
        token=token,
        text=np.array([writable(counts.text[each]) for each in token.tolist()]),
        frequency=counts.frequency[token],
        position=np.load(work.path(POSITIONS), allow_pickle=False)[token],
        domain=counts.domain[token],
        edges=structure.edges,
        count=bigrams[*chosen.pairs.T] + bigrams[*chosen.pairs.T[::-1]],
    )
    result.save(work.path(GRAPH))
    result.write_graphml(work.path(GRAPHML))
