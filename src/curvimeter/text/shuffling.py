"""A corpus with its word order removed, chunk by chunk."""

from collections.abc import Iterable, Iterator

import numpy as np

from curvimeter.kernels import kernel
from curvimeter.text.token_table import CHUNK_TOKENS, Chunk


def shuffled_across(
    frequency: np.ndarray, sizes: np.ndarray, generator: np.random.Generator
) -> Iterator[Chunk]:
    """A uniform permutation of all tokens, laid into documents of the given sizes.

    Each token joins a chunk at random, and each chunk is shuffled, so no text need be read.
    """
    left = frequency.copy()
    document_ends = sizes.cumsum()
    chunks = (frequency.sum() + CHUNK_TOKENS - 1) // CHUNK_TOKENS
    start = 0
    for chunks_left in range(chunks, 0, -1):
        taken = generator.binomial(left, 1 / chunks_left)
        left -= taken
        tokens = np.arange(len(left), dtype=np.int32).repeat(taken)
        end = start + len(tokens)
        sizes_in_chunk = np.diff(document_ends.clip(start, end), prepend=start)
        _shuffle_runs(tokens, np.zeros(len(tokens), np.int32), generator.random(len(tokens)))
        yield Chunk(tokens, np.arange(len(document_ends), dtype=np.int32).repeat(sizes_in_chunk))
        start = end


def shuffled_within(chunks: Iterable[Chunk], generator: np.random.Generator) -> Iterator[Chunk]:
    """Shuffle each document's tokens. One that spans two chunks is shuffled in two stretches."""
    for tokens, documents in chunks:
        chunk = Chunk(tokens.copy(), documents.copy())
        _shuffle_runs(*chunk, generator.random(len(tokens)))
        yield chunk


@kernel()
def _shuffle_runs(tokens: np.ndarray, run: np.ndarray, uniform: np.ndarray) -> None:
    """Fisher–Yates, in place, within each stretch of equal values in `run`."""
    start = 0
    for index in range(1, len(tokens)):
        if run[index] != run[start]:
            start = index
        other = start + int(uniform[index] * (index - start + 1))
        tokens[index], tokens[other] = tokens[other], tokens[index]
