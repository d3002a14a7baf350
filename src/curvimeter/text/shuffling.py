"""A corpus with its word order removed, chunk by chunk."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from curvimeter.kernels import kernel
from curvimeter.text.token_table import CHUNK_TOKENS, Chunk

STRETCH = 20  # words
_MOST_TOKENS_A_WORD = 12  # on average, in a script that has spaces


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


def word_starts(text: Mapping[int, str], frequency: np.ndarray) -> np.ndarray:
    """By token id, whether it begins a word. Where spaces are rare, every token is a word."""
    starts = np.zeros(len(frequency), bool)
    starts[list(text)] = [spelling[:1].isspace() for spelling in text.values()]
    has_spaces = frequency[starts].sum() * _MOST_TOKENS_A_WORD >= frequency.sum()
    return starts if has_spaces else np.ones_like(starts)


def shuffled_nearby(
    chunks: Iterable[Chunk], starts_a_word: np.ndarray, generator: np.random.Generator
) -> Iterator[Chunk]:
    """Shuffle whole words, within each stretch of `STRETCH` words of a document.

    So spelling stays, and so does a topic that changes along the document.
    """
    for tokens, documents in chunks:
        starts_a_document = np.diff(documents, prepend=np.int32(-1)) != 0
        starts = np.flatnonzero(starts_a_word[tokens] | starts_a_document)
        words = np.arange(len(starts), dtype=np.int32)
        stretch = (words + generator.integers(STRETCH)) // STRETCH
        stretch += starts_a_document[starts].cumsum()
        _shuffle_runs(words, stretch.astype(np.int32), generator.random(len(words)))
        yield Chunk(_spelt(tokens, np.append(starts, len(tokens)), words), documents)


@kernel()
def _spelt(tokens: np.ndarray, starts: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The tokens of these `words`, in their order."""
    spelt, length = np.empty(len(tokens), np.int32), 0
    for word in words:
        for place in range(starts[word], starts[word + 1]):
            spelt[length] = tokens[place]
            length += 1
    return spelt


@kernel()
def _shuffle_runs(tokens: np.ndarray, run: np.ndarray, uniform: np.ndarray) -> None:
    """Fisher–Yates, in place, within each stretch of equal values in `run`."""
    start = 0
    for index in range(1, len(tokens)):
        if run[index] != run[start]:
            start = index
        other = start + int(uniform[index] * (index - start + 1))
        tokens[index], tokens[other] = tokens[other], tokens[index]
