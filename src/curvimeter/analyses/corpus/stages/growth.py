from dataclasses import replace

from curvimeter.analyses.corpus.parameters import CORPUS, CorpusParams, P, Work, on_a_corpus
from curvimeter.analyses.corpus.records.graph import GRAPH
from curvimeter.analyses.corpus.records.growth import Growth
from curvimeter.analyses.corpus.records.positions import PMI
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.pipeline.stage import Change, Needs, Stage


def _needs(params: CorpusParams, name: str) -> Needs:
    if not params.controls.halvings:
        return Needs(idle=True)
    uses = P.controls.halvings, P.controls.within_documents, P.controls.sampled_edges
    needs = on_a_corpus(params, name, minutes=1, uses=uses)
    return replace(needs, parts=min(needs.parts, params.controls.halvings))


@Stage(
    each=[CORPUS],
    reads=[TOKENS, Vocabulary, PMI, GRAPH],
    writes=[Growth],
    uses=[P.seed, P.curvature.alpha, P.communities, P.graph],
    needs=_needs,
    in_parts=True,
    changes=[
        Change("0.3.0", "it lacks the share of positive edges", lambda job: not job.needs.idle)
    ],
)
def growth(work: Work) -> None:
    """The headline statistics and one draw of each null, on a half of the text, a quarter..."""
    from curvimeter.analyses.corpus.measure.growth import growth_curve
    from curvimeter.analyses.corpus.stages._resampling import read_text

    work.write(growth_curve(*read_text(work)))
