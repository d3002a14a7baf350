from functools import partial

from curvimeter.pipeline.stage import File, Stage
from curvimeter.studies.corpus.stages.tokens import TOKENS, Vocabulary
from curvimeter.studies.parameters import CORPUS, IN_CORPUS, P, Work, of_a_corpus, on_a_corpus

# It has every pair of nearby tokens, so a rare word leads to the words around it.
PMI = File("pmi", IN_CORPUS + "pmi.npz", text=of_a_corpus)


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

    from curvimeter.studies.corpus.sharded_counts import count_pairs
    from curvimeter.text.cooccurrence import positive_pmi

    found = positive_pmi(count_pairs(work, work.params.pmi.window))
    sparse.save_npz(work.path(PMI), found, compressed=False)
