from functools import partial

from curvimeter.analyses.corpus.parameters import CORPUS, P, Work, on_a_corpus
from curvimeter.analyses.corpus.records.positions import PMI
from curvimeter.analyses.corpus.records.tokens import TOKENS, Vocabulary
from curvimeter.pipeline.stage import Stage


@Stage(
    each=[CORPUS],
    reads=[TOKENS, Vocabulary],
    writes=[PMI],
    uses=[P.pmi],
    needs=partial(on_a_corpus, minutes=0.5, threads=1),
    in_parts=True,
)
def pmi(work: Work) -> None:
    """Positive PMI over a symmetric window."""
    from scipy import sparse

    from curvimeter.analyses.corpus.stages._counting import count_pairs
    from curvimeter.text.cooccurrence import positive_pmi

    matrix = positive_pmi(count_pairs(work, work.params.pmi.window))
    sparse.save_npz(work.path(PMI), matrix, compressed=False)
