from functools import partial

from curvimeter.analyses.corpus.parameters import CORPUS, P, Work, on_a_corpus
from curvimeter.analyses.corpus.records.positions import PMI, POSITIONS, SvdSummary
from curvimeter.pipeline.stage import Stage


@Stage(
    each=[CORPUS],
    reads=[PMI],
    writes=[POSITIONS, SvdSummary],
    uses=[P.seed, P.svd],
    needs=partial(on_a_corpus, minutes=0.5, threads=1),
)
def svd(work: Work) -> None:
    """Token positions from the PMI matrix."""
    import numpy as np
    from scipy import sparse

    from curvimeter.text.positions import svd_positions

    pmi = sparse.load_npz(work.path(PMI))
    positions, explained = svd_positions(pmi, work.params.svd.dimensions, work.params.seed)
    np.save(work.path(POSITIONS), positions)
    work.write(SvdSummary(explained_variance=explained))
