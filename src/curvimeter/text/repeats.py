"""Text without its repeated passages, such as the headers and licences of many documents."""

from collections.abc import Iterable, Iterator

import numpy as np

from curvimeter.text.token_table import Chunk

PASSAGE = 10  # tokens
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def without_repeats(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Drop each run of `PASSAGE` tokens that came earlier in its chunk.

    >>> text = np.r_[0:12, 50, 0:12, 60]
    >>> (kept,) = without_repeats([Chunk(text, np.zeros_like(text))])
    >>> kept.token[10:].tolist()
    [10, 11, 50, 60]
    """
    for tokens, documents in chunks:
        runs = max(len(tokens) - PASSAGE + 1, 0)
        hashes = np.zeros(runs, np.uint64)
        for offset in range(PASSAGE):
            hashes = (hashes + tokens[offset : offset + runs].astype(np.uint64)) * _MIXER
        starts_a_repeat = np.ones(runs, bool)
        starts_a_repeat[np.unique(hashes, return_index=True)[1]] = False
        is_kept = np.ones(len(tokens), bool)
        for offset in range(PASSAGE):
            is_kept[offset : offset + runs] &= ~starts_a_repeat
        yield Chunk(tokens[is_kept], documents[is_kept])
