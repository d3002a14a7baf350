"""Token positions from a truncated SVD of the PMI matrix."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh

from curvimeter.errors import InputError, setting


def svd_positions(pmi: sparse.csr_array, dimensions: int, seed: int) -> tuple[np.ndarray, float]:
    """`U·S` with a row a token id, and the share of variance that it explains.

    PMI is symmetric, so its singular vectors are eigenvectors, which Lanczos finds exactly and
    sooner than a randomised SVD. Each column's largest entry is made positive.
    """
    used = np.flatnonzero(np.diff(pmi.indptr))
    if len(used) <= dimensions:
        raise InputError(
            f"only {len(used)} distinct tokens co-occur, too few for {dimensions} dimensions. "
            f"Add text, or lower {setting('svd.dimensions')}."
        )
    matrix = pmi[used][:, used].astype(float)
    values, vectors = eigsh(matrix, dimensions, tol=1e-10, rng=np.random.default_rng(seed))
    scores = (vectors * values)[:, np.argsort(-np.abs(values))]
    scores *= np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(dimensions)])
    variance = (matrix.data**2).sum() / len(used) - (matrix.mean(axis=0) ** 2).sum()
    positions = np.zeros((pmi.shape[0], dimensions))
    positions[used] = scores
    return positions, float(scores.var(axis=0).sum() / variance)


def pmi_vectors(pmi: sparse.csr_array, tokens: np.ndarray, dimensions: int) -> np.ndarray:
    """`U·S` of the chosen tokens' PMI rows, over all contexts, from their Gram matrix."""
    rows = pmi[tokens]
    gram = np.zeros((len(tokens), len(tokens)))
    contexts = rows.T.tocsr()[np.unique(rows.indices)]
    for start in range(0, contexts.shape[0], 2048):
        block = contexts[start : start + 2048].toarray()
        gram += block.T @ block
    values, vectors = np.linalg.eigh(gram)
    return np.asarray(vectors[:, -dimensions:] * np.sqrt(values[-dimensions:].clip(0)))
