from curvimeter.analyses.corpus.parameters import CORPUS, CorpusParams, P, Work, on_a_corpus
from curvimeter.analyses.corpus.records.domains import ByDomain
from curvimeter.analyses.corpus.records.positions import PMI
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.pipeline.stage import Needs, Stage


def _needs(params: CorpusParams, name: str) -> Needs:
    if not params.controls.by_domain:
        return Needs(idle=True)
    return on_a_corpus(params, name, minutes=4, uses=[P.controls.sampled_edges])


@Stage(
    each=[CORPUS],
    reads=[TOKENS, Vocabulary, PMI],
    writes=[ByDomain],
    uses=[P.seed, P.graph, P.communities, P.curvature.alpha, P.controls.half_splits],
    needs=_needs,
    in_parts=True,
)
def domains(work: Work) -> None:
    """How the graphs of a corpus's domains differ, at equal numbers of tokens."""
    from scipy import sparse

    from curvimeter.analyses.corpus.measure.domains import compare_domains
    from curvimeter.analyses.corpus.measure.replicates import Replicator
    from curvimeter.text.token_table import read_domain

    by_domain = compare_domains(
        work.read(Vocabulary),
        lambda number: read_domain(work.path(TOKENS), number),
        sparse.load_npz(work.path(PMI)) if work.params.graph.pmi_floor else None,
        Replicator(work.params, work.threads, work.results),
    )
    work.write(by_domain)
