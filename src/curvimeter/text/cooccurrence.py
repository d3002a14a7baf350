"""Pair counts and positive PMI, sparse throughout. No pair crosses a document."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

BLOCK_PAIRS = 2**22


def pair_counts(
    chunks: Iterable[tuple[np.ndarray, np.ndarray]], vocabulary: int, window: int, lead: int = 0
) -> sparse.csr_array:
    """`[a, b]` counts b following a within `window` tokens. Chunks are `(tokens, documents)`.

    The first `lead` tokens end the shard before, and no pair that ends among them is counted.
    """
    key_type: Any = np.uint32 if vocabulary < 2**16 else np.uint64
    total = sparse.csr_array((vocabulary, vocabulary), dtype=np.int64)
    tokens, documents = np.empty(0, key_type), np.empty(0, np.int32)
    waiting = [tokens]  # keys not yet counted: a pair (a, b) has the key a * vocabulary + b
    for new_tokens, new_documents in chunks:
        # Pairs that end in the tokens carried over from the last chunk are counted already.
        first_uncounted = min(window, len(tokens)) + lead
        lead = max(lead - len(new_tokens), 0)
        tokens = np.concatenate([tokens[-window:], new_tokens.astype(key_type)])
        documents = np.concatenate([documents[-window:], new_documents])
        shifted = tokens * key_type(vocabulary)
        for gap in range(1, window + 1):
            start = max(gap, first_uncounted)
            if start < len(tokens):
                earlier = slice(start - gap, len(tokens) - gap)
                keys = shifted[earlier] + tokens[start:]
                waiting.append(keys[documents[earlier] == documents[start:]])
            # Adding costs as much as the table holds, so as many keys wait for it.
            if sum(map(len, waiting)) > max(BLOCK_PAIRS, total.nnz):
                total += _table(waiting, vocabulary)
    return total + _table(waiting, vocabulary)


def _table(waiting: list[np.ndarray], vocabulary: int) -> sparse.csr_array:
    """Counts the waiting keys, and empties their list."""
    keys = np.concatenate(waiting)
    waiting[:] = [np.empty(0, keys.dtype)]
    keys.sort()
    firsts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])
    counts = np.diff(firsts, append=len(keys))
    keys = keys[firsts]
    columns = (keys % keys.dtype.type(vocabulary)).astype(np.int32)
    row_keys = np.arange(vocabulary + 1, dtype=keys.dtype) * vocabulary
    row_starts = np.searchsorted(keys, row_keys).astype(np.int32)
    return sparse.csr_array((counts, columns, row_starts), shape=(vocabulary, vocabulary))


def positive_pmi(ordered_counts: sparse.csr_array) -> sparse.csr_array:
    """max(0, ln p(a, b) / (p(a) p(b))) over a symmetric window, with the table's own marginals."""
    backward = ordered_counts.T.tocsr()
    marginal = (ordered_counts.sum(axis=1) + backward.sum(axis=1)).astype(float)

    def of_rows(start: int, stop: int) -> sparse.csr_array:
        counts = ordered_counts[start:stop] + backward[start:stop]
        expected = np.repeat(marginal[start:stop], np.diff(counts.indptr))
        expected *= marginal[counts.indices]
        values = np.log(counts.data * marginal.sum() / expected).clip(0).astype(np.float32)
        pmi = sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
        pmi.eliminate_zeros()
        return pmi

    block_of_row = backward.indptr[:-1] // BLOCK_PAIRS
    block_starts = np.flatnonzero(np.diff(block_of_row)) + 1
    cuts = [0, *block_starts, len(marginal)]
    return sparse.vstack([of_rows(start, stop) for start, stop in pairwise(cuts)], "csr")
