from functools import partial

from curvimeter.analyses.corpus.parameters import CORPUS, P, Work, on_a_corpus
from curvimeter.analyses.corpus.records.communities import Partition
from curvimeter.analyses.corpus.records.curvature import EDGES, Measured
from curvimeter.analyses.corpus.records.graph import GRAPH
from curvimeter.analyses.corpus.records.positions import SvdSummary
from curvimeter.pipeline.stage import Change, Stage


@Stage(
    each=[CORPUS],
    reads=[GRAPH, Partition, SvdSummary],
    writes=[EDGES, Measured],
    uses=[P.seed, P.curvature],
    needs=partial(on_a_corpus, minutes=1, uses=[P.corpora[CORPUS.key].quotable]),
    changes=[
        Change(
            "0.3.0",
            "its walks quote private text",
            lambda job: not job.params.corpora[job.keys["corpus"]].quotable,
        )
    ],
)
def curvature(work: Work) -> None:
    """Every measure on every edge, with the published table, walks and centroid attempt."""
    from curvimeter.analyses.corpus.measure.curvature import measure_edges
    from curvimeter.analyses.corpus.records.token_graph import TokenGraph
    from curvimeter.io.results import write_parquet

    measured, edges = measure_edges(
        TokenGraph.load(work.path(GRAPH)),
        work.read(Partition),
        work.read(SvdSummary),
        work.params,
        quotable=work.params.corpora[work.key].quotable,
        threads=work.threads,
    )
    work.write(measured)
    write_parquet(work.path(EDGES), edges)
