from dataclasses import replace

from curvimeter.analyses.corpus.parameters import CorpusParams, P, Work, on_a_corpus
from curvimeter.analyses.corpus.records.differences import DIFFERENCES_TABLE, Differences
from curvimeter.analyses.corpus.records.positions import PMI
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.pipeline.stage import Needs, Stage


def _needs(params: CorpusParams) -> Needs:
    """Time follows the smallest corpus, to which all are cut, and memory the largest."""
    if not params.controls.compare or len(params.corpora) < 2:
        return Needs(idle=True)
    minutes, uses = 3 * len(params.corpora), [P.controls.compare, P.controls.sampled_edges]
    by_corpus = [on_a_corpus(params, name, minutes, uses) for name in params.corpora]
    quickest = min(by_corpus, key=lambda needs: needs.runtime)
    return replace(quickest, mem_mb=max(needs.mem_mb for needs in by_corpus))


@Stage(
    reads=[TOKENS, Vocabulary, PMI],
    writes=[Differences, DIFFERENCES_TABLE],
    uses=[P.seed, P.graph, P.communities, P.curvature.alpha, P.controls.half_splits],
    needs=_needs,
    in_parts=True,
)
def differences(work: Work) -> None:
    """How the corpora's graphs differ, at equal numbers of tokens."""
    from curvimeter.analyses.corpus.stages._comparing import write_differences

    write_differences(work, {key: key for key in work.each(TOKENS)})
