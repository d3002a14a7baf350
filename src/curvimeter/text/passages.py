"""A uniform sample of short passages from a text of any length, and places within them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from curvimeter.errors import InputError
from curvimeter.stats.bootstrap import MIN_DOCUMENTS
from curvimeter.text.documents import Document
from curvimeter.text.tokenizing import document_pieces, encode, start_tokens
from curvimeter.text.windows import MIN_TOKENS, Window

CHARACTERS_A_TOKEN = 4
MAX_CHARACTERS = 2**26  # of a source that is read from its start, as a hub's endless stream is


class _Candidate(NamedTuple):
    place: int  # among all the passages
    document: int
    text: str


def sample_passages(
    documents: Iterable[Document],
    tokenizer: Tokenizer,
    count: int,
    window: int,
    seed: int,
    characters: float = MAX_CHARACTERS,
) -> list[Window]:
    """Up to `count` passages of at most `window` tokens, in order. Repeats count once."""
    # Those with the lowest hashes are a uniform sample, in which a repeat has no second chance.
    kept: dict[bytes, _Candidate] = {}
    cut = _cut(documents, CHARACTERS_A_TOKEN * window, characters)
    for place, (number, text) in enumerate(cut):
        if len(text.strip()) >= MIN_TOKENS:
            key = blake2b(f"{seed} {text}".encode()).digest()
            kept.setdefault(key, _Candidate(place, number, text))
        if len(kept) > 8 * count:  # some will have too few tokens
            kept = {key: kept[key] for key in sorted(kept)[: 4 * count]}
    start = start_tokens(tokenizer)
    passages: dict[int, Window] = {}
    for key in sorted(kept)[: 4 * count]:
        if len(passages) >= count:
            break
        candidate = kept[key]
        ids = encode(tokenizer, candidate.text)
        if len(ids) >= MIN_TOKENS:
            passages[candidate.place] = Window(candidate.document, (start + ids)[:window])
    if not passages:
        raise InputError(f"the text has no document of {MIN_TOKENS} tokens or more. Add text.")
    return [passages[place] for place in sorted(passages)]


def _cut(documents: Iterable[Document], size: int, characters: float) -> Iterator[tuple[int, str]]:
    """Texts of at most `size` characters with their document's number, up to `characters`."""
    # Cut before white space where there is any, so that words keep their usual tokens.
    pattern = re.compile(rf".{{1,{size}}}(?=\s|\Z)|.{{1,{size}}}", re.DOTALL)
    characters_read = 0
    for number, document in enumerate(documents):
        for piece in document_pieces(document):
            for text in pattern.findall(piece):
                yield number, text
            characters_read += len(piece)
            if characters_read > characters:
                return


def independent_units(passages: Sequence[Window]) -> tuple[np.ndarray, str]:
    """The unit that intervals resample for each passage, and the name of such units.

    They are the documents, or the passages themselves if there are too few documents.
    """
    documents = np.array([passage.document for passage in passages])
    if len(set(documents)) >= MIN_DOCUMENTS or len(set(documents)) == len(passages):
        return documents, "documents"
    return np.arange(len(passages)), "passages"


def sample_places(
    passages: Sequence[Window], count: int, first: int, stream: np.random.Generator
) -> np.ndarray:
    """Up to `count` random rows of (passage, position), in order.

    A position is `first` or later, and has a next token.
    """
    places = []
    for number, (_, ids) in enumerate(passages):
        places += [(number, position) for position in range(first, len(ids) - 1)]
    chosen = stream.permutation(len(places))[:count]
    return np.array(places)[np.sort(chosen)]
