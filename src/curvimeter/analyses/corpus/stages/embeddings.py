from dataclasses import replace

from curvimeter.analyses.corpus.parameters import (
    CORPUS,
    FOR_A_NULL,
    CorpusParams,
    P,
    Work,
    has_a_models_tokens,
    on_a_corpus,
)
from curvimeter.analyses.corpus.records.embeddings import Spaces
from curvimeter.analyses.corpus.records.positions import PMI
from curvimeter.analyses.corpus.records.tokens import Vocabulary
from curvimeter.pipeline.receipts import names_a_path
from curvimeter.pipeline.stage import Change, Needs, Stage


def _needs(params: CorpusParams, name: str) -> Needs:
    if params.embeddings.model is None or not has_a_models_tokens(params, name):
        return Needs(idle=True)
    needs = on_a_corpus(params, name, minutes=0, uses=[P.controls.sampled_edges])
    return replace(
        needs,
        mem_mb=needs.mem_mb + 2000,
        runtime=120,
        seconds=18,
        weights=True,
        parts=params.shards or 1,
    )


@Stage(
    each=[CORPUS],
    reads=[Vocabulary, PMI],
    writes=[Spaces],
    uses=[*FOR_A_NULL, P.embeddings],
    needs=_needs,
    counts=[P.controls.replicates],
    in_parts=True,
    changes=[
        # By its content, since the upgrade of 0.2.0 could pass an older result off as its own.
        Change(
            "0.3.0",
            "it lacks the flat nulls",
            lambda job: not job.needs.idle and "flat" not in Spaces.load(job.path(Spaces)).trained,
        ),
        Change("0.3.0", "it holds a path of this machine", names_a_path),
    ],
)
def embeddings(work: Work) -> None:
    """Trained embeddings, PMI-SVD vectors and the ladder of nulls, on one vocabulary and one k."""
    from curvimeter.analyses.corpus.measure.embeddings import compare_embeddings
    from curvimeter.analyses.corpus.measure.replicates import Replicator
    from curvimeter.analyses.corpus.stages._reading import read_counts

    model = work.job.model(str(work.params.embeddings.model))
    replicator = Replicator(work.params, work.threads, work.results)
    work.write(compare_embeddings(model, read_counts(work, with_pmi=True), replicator))
