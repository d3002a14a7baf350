"""A uniform sample of short passages from a text of any length, and places within them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

import numpy as np
from tokenizers import Tokenizer

from curvimeter.errors import InputError
from curvimeter.stats.bootstrap import MIN_DOCUMENTS
from curvimeter.text.documents import Document
from curvimeter.text.tokenizing import document_pieces, encode, start_tokens
from curvimeter.text.windows import MIN_TOKENS, Window

CHARACTERS_A_TOKEN = 4
MAX_CHARACTERS = 2**26  # of a source that is read from its start, as a hub's endless stream is


def sample_passages(
    documents: Iterable[Document],
    tokenizer: Tokenizer,
    count: int,
    window: int,
    seed: int,
    characters: float = MAX_CHARACTERS,
) -> list[Window]:
    """Up to `count` passages of at most `window` tokens, in order. Repeats count once."""
    kept: dict[bytes, tuple[int, int, str]] = {}
    cut = _cut(documents, CHARACTERS_A_TOKEN * window, characters)
    for place, (number, text) in enumerate(cut):
        if len(text.strip()) >= MIN_TOKENS:
            kept.setdefault(blake2b(f"{seed} {text}".encode()).digest(), (place, number, text))
        if len(kept) > 8 * count:  # some will have too few tokens
            kept = {key: kept[key] for key in sorted(kept)[: 4 * count]}
    start = start_tokens(tokenizer)
    passages: dict[int, Window] = {}
    for place, number, text in map(kept.__getitem__, sorted(kept)[: 4 * count]):
        if len(passages) < count and len(ids := encode(tokenizer, text)) >= MIN_TOKENS:
            passages[place] = Window(number, (start + ids)[:window])
    if not passages:
        raise InputError(f"the text has no document of {MIN_TOKENS} tokens or more. Add text.")
    return [passages[place] for place in sorted(passages)]


def _cut(documents: Iterable[Document], size: int, characters: float) -> Iterator[tuple[int, str]]:
    """Before white space where there is any, so that words keep their usual tokens."""
    pattern, read = re.compile(rf".{{1,{size}}}(?=\s|\Z)|.{{1,{size}}}", re.DOTALL), 0
    for number, document in enumerate(documents):
        for piece in document_pieces(document):
            yield from ((number, text) for text in pattern.findall(piece))
            if (read := read + len(piece)) > characters:
                return


def independent_units(passages: Sequence[Window]) -> tuple[np.ndarray, str]:
    """What intervals resample, for each passage, and its name. Too few documents are cut up."""
    documents = np.array([passage.document for passage in passages])
    if len(set(documents)) >= MIN_DOCUMENTS or len(set(documents)) == len(passages):
        return documents, "documents"
    return np.arange(len(passages)), "passages"


def sample_places(
    passages: Sequence[Window], count: int, first: int, stream: np.random.Generator
) -> np.ndarray:
    """`[count, 2]` or fewer, in order: a passage, and a position from `first` with a next token."""
    places = [(n, at) for n, (_, ids) in enumerate(passages) for at in range(first, len(ids) - 1)]
    return np.array(places)[np.sort(stream.permutation(len(places))[:count])]
