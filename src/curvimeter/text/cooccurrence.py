"""Pair counts and positive PMI, sparse throughout. No pair crosses a document."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse


def pair_counts(
    chunks: Iterable[tuple[np.ndarray, np.ndarray]], vocabulary: int, window: int
) -> sparse.csr_array:
    """`[a, b]` counts b following a within `window` tokens. Chunks are `(tokens, documents)`."""
    key_type: Any = np.uint32 if vocabulary < 2**16 else np.uint64
    total = sparse.csr_array((vocabulary, vocabulary), dtype=np.int64)
    tokens, documents = np.empty(0, key_type), np.empty(0, np.int32)
    for new_tokens, new_documents in chunks:
        carried = min(window, len(tokens))
        tokens = np.concatenate([tokens[-window:], new_tokens.astype(key_type)])
        documents = np.concatenate([documents[-window:], new_documents])
        shifted = tokens * key_type(vocabulary)
        parts = [tokens[:0]]
        for gap in range(1, min(window, len(tokens) - 1) + 1):
            start = max(gap, carried)  # pairs within the carried tokens are already counted
            earlier = slice(start - gap, len(tokens) - gap)
            parts.append(
                (shifted[earlier] + tokens[start:])[documents[earlier] == documents[start:]]
            )
        keys, counts = np.unique(np.concatenate(parts), return_counts=True)
        row_starts = np.searchsorted(keys, np.arange(vocabulary + 1, dtype=key_type) * vocabulary)
        columns = (keys % key_type(vocabulary)).astype(np.int32)
        total += sparse.csr_array((counts, columns, row_starts.astype(np.int32)), shape=total.shape)
    return total


def positive_pmi(ordered_counts: sparse.csr_array) -> sparse.csr_array:
    """max(0, ln p(a, b) / (p(a) p(b))) over a symmetric window, with the table's own marginals."""
    counts = (ordered_counts + ordered_counts.T).tocsr()
    marginal = counts.sum(axis=1).astype(float)
    expected = np.repeat(marginal, np.diff(counts.indptr))
    expected *= marginal[counts.indices]
    values = np.log(counts.data * marginal.sum() / expected).clip(0).astype(np.float32)
    pmi = sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
    pmi.eliminate_zeros()
    return pmi
