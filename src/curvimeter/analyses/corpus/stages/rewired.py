from functools import partial

from curvimeter.analyses.corpus.parameters import CORPUS, FOR_A_NULL, P, Work, on_a_corpus
from curvimeter.analyses.corpus.records.graph import GRAPH
from curvimeter.analyses.corpus.records.nulls import Rewired
from curvimeter.pipeline.stage import Change, Stage


@Stage(
    each=[CORPUS],
    reads=[GRAPH],
    writes=[Rewired],
    uses=FOR_A_NULL,
    needs=partial(on_a_corpus, minutes=3, uses=[P.curvature.weighted, P.controls.sampled_edges]),
    counts=[P.controls.replicates],
    in_parts=True,
    changes=[
        Change(
            "0.3.0",
            "its null dealt the counts with no regard to degrees",
            lambda job: job.params.curvature.weighted,
        )
    ],
)
def rewired(work: Work) -> None:
    """The null that keeps every degree, and the real graph measured in the same way."""
    from curvimeter.analyses.corpus.measure.replicates import Replicator
    from curvimeter.analyses.corpus.measure.rewired import rewired_null
    from curvimeter.analyses.corpus.records.token_graph import TokenGraph

    replicator = Replicator(work.params, work.threads, work.results)
    work.write(rewired_null(TokenGraph.load(work.path(GRAPH)), replicator))
