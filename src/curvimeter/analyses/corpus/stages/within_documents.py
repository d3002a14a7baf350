from curvimeter.analyses.corpus.parameters import (
    CORPUS,
    FOR_A_NULL,
    CorpusParams,
    P,
    Work,
    on_a_corpus,
)
from curvimeter.analyses.corpus.records.graph import GRAPH
from curvimeter.analyses.corpus.records.nulls import WithinDocuments
from curvimeter.analyses.corpus.records.positions import PMI
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.pipeline.stage import Change, Needs, Stage


def _needs(params: CorpusParams, name: str) -> Needs:
    if not params.controls.within_documents:
        return Needs(idle=True)
    return on_a_corpus(params, name, minutes=6, uses=[P.controls.sampled_edges])


@Stage(
    each=[CORPUS],
    reads=[TOKENS, Vocabulary, PMI, GRAPH],
    writes=[WithinDocuments],
    uses=[*FOR_A_NULL, P.graph],
    needs=_needs,
    counts=[P.controls.replicates],
    in_parts=True,
    changes=[Change("0.3.0", "it broke up words and topics", lambda job: not job.needs.idle)],
)
def within_documents(work: Work) -> None:
    """The null that shuffles nearby words, and so keeps topic and spelling."""
    from curvimeter.analyses.corpus.measure.shuffled import within_documents_null
    from curvimeter.analyses.corpus.stages._resampling import read_text

    work.write(within_documents_null(*read_text(work)))
