"""What several of the corpus's stages read."""

from scipy import sparse

from curvimeter.analyses.corpus.measure.counts import Counts
from curvimeter.analyses.corpus.parameters import Work
from curvimeter.analyses.corpus.records.positions import PMI
from curvimeter.analyses.corpus.records.tokens import Vocabulary


def read_counts(work: Work, with_pmi: bool) -> Counts:
    pmi = sparse.load_npz(work.path(PMI)) if with_pmi else None
    return Counts.of(work.read(Vocabulary), pmi)
