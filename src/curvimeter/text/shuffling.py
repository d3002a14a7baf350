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
    left, ends, start = frequency.copy(), sizes.cumsum(), 0
    for chunks in range(-(-frequency.sum() // CHUNK_TOKENS), 0, -1):
        taken = generator.binomial(left, 1 / chunks)
        left -= taken
        tokens = np.arange(len(left), dtype=np.int32).repeat(taken)
        within = np.diff(
            ends.clip(start, start := start + len(tokens)), prepend=start - len(tokens)
        )
        _shuffle_runs(tokens, np.zeros(len(tokens), np.int32), generator.random(len(tokens)))
        yield Chunk(tokens, np.arange(len(ends), dtype=np.int32).repeat(within))


def shuffled_within(chunks: Iterable[Chunk], generator: np.random.Generator) -> Iterator[Chunk]:
    """Each document keeps its tokens. One that spans two chunks is shuffled in two stretches."""
    for tokens, documents in chunks:
        chunk = Chunk(tokens.copy(), documents.copy())
        _shuffle_runs(*chunk, generator.random(len(tokens)))
        yield chunk


@kernel()
def _shuffle_runs(tokens: np.ndarray, run: np.ndarray, uniform: np.ndarray) -> None:
    start = 0
    for at in range(1, len(tokens)):
        start = start if run[at] == run[start] else at
        other = start + int(uniform[at] * (at - start + 1))
        tokens[at], tokens[other] = tokens[other], tokens[at]
