from functools import partial

from curvimeter.analyses.corpus.parameters import CORPUS, P, Work, on_a_corpus
from curvimeter.analyses.corpus.records.communities import Partition
from curvimeter.analyses.corpus.records.graph import GRAPH
from curvimeter.pipeline.stage import Stage


@Stage(
    each=[CORPUS],
    reads=[GRAPH],
    writes=[Partition],
    uses=[P.seed, P.communities],
    needs=partial(on_a_corpus, minutes=2, threads=1),
)
def communities(work: Work) -> None:
    """Communities of the bigram graph, each named by its most frequent tokens."""
    from curvimeter.analyses.corpus.measure.communities import partition
    from curvimeter.analyses.corpus.records.token_graph import TokenGraph

    tokens = TokenGraph.load(work.path(GRAPH))
    work.write(partition(tokens, work.params.communities, work.params.seed))
