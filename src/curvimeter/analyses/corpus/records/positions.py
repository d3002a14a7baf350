"""The tokens' pointwise mutual information (PMI), and the positions that its SVD gives them.

Both are indexed by token id.
"""

from curvimeter.analyses.corpus.parameters import IN_CORPUS, texts_in_corpus_outputs
from curvimeter.io.records import File, Record

# It counts as text: it has every pair of nearby tokens, so a rare word leads to those around it.
PMI = File("pmi", IN_CORPUS + "pmi.npz", text=texts_in_corpus_outputs, large=True)
POSITIONS = File("svd", IN_CORPUS + "svd.npy")


class SvdSummary(Record):
    file = File("svd_summary", IN_CORPUS + "svd.json")
    explained_variance: float
