"""A source's documents in a seeded random order, so that a cap takes from throughout it.

The source is read twice: for the sizes, and then for the documents whose turn comes early enough
to be wanted. Those wait in a temporary file.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from tempfile import TemporaryFile

import numpy as np
from tokenizers import Tokenizer

from curvimeter import limits
from curvimeter.io.notes import Notes
from curvimeter.text.documents import Document
from curvimeter.text.sources import Source, read_documents
from curvimeter.text.tokenizing import PIECE_CHARACTERS, document_pieces, encode

CHARACTERS_A_TOKEN = 16  # more than any tokenizer averages
_LEAST_CHARACTERS = 2**24
Cut = Callable[[Document], Iterable[Document]]  # into the units that are drawn


def for_a_cap(source: Source, cap: int | None, seed: int, notes: Notes) -> Iterator[Document]:
    """For a reader of `cap` tokens. A document that would take much of it is drawn by stretches."""
    if cap is None or not source.is_drawn:
        return read_documents(source, notes)

    def cut(document: Document) -> Iterator[Document]:
        pieces = document_pieces(document)
        opening = list(islice(pieces, 2 + cap // PIECE_CHARACTERS))
        if len(opening) < 2 + cap // PIECE_CHARACTERS:
            yield Document("".join(opening), document.domain)
            return
        for at, piece in enumerate(chain(opening, pieces)):
            yield Document(piece, document.domain, stretch=at)

    return _drawn(source, cut, cap, seed, notes)


def openings(source: Source, tokens: int, each: int, seed: int, notes: Notes) -> Iterator[Document]:
    """For a reader of `tokens`, who takes no more than the first `each` of a document."""
    if not source.is_drawn:
        return read_documents(source, notes)

    def cut(document: Document) -> list[Document]:
        pieces = islice(
            document_pieces(document), 2 + each * CHARACTERS_A_TOKEN // PIECE_CHARACTERS
        )
        return [Document("".join(pieces), document.domain)]

    return _drawn(source, cut, tokens, seed, notes)


def in_their_order(
    source: Source, tokenizer: Tokenizer, cap: int | None, seed: int, notes: Notes
) -> Iterable[Document]:
    """For a reader of `cap` tokens who joins the documents. A source that fits is read as it is."""
    if cap is None or not source.is_drawn:
        return read_documents(source, notes)
    chosen, tokens = [], 0
    for document in for_a_cap(source, cap, seed, notes):
        chosen.append(document)
        if (tokens := tokens + len(encode(tokenizer, document.text))) >= cap:
            return sorted(chosen, key=lambda own: (own.number, own.stretch))
    return read_documents(source, notes.again())


def _drawn(source: Source, cut: Cut, tokens: int, seed: int, notes: Notes) -> Iterator[Document]:
    def units(notes: Notes) -> Iterator[tuple[int, Document]]:
        for number, document in enumerate(read_documents(source, notes)):
            yield from ((number, unit) for unit in cut(document))

    sizes, domains, names = array("q"), array("q"), dict[str, int]()
    for _, unit in units(notes):
        sizes.append(len(unit.text))
        domains.append(names.setdefault(unit.domain, len(names)))
        if len(names) > limits.DOMAINS:  # which only a reader who balances them refuses
            names.popitem()
    order = np.random.default_rng([seed, 5]).permutation(len(sizes))
    enough = max(CHARACTERS_A_TOKEN * tokens, _LEAST_CHARACTERS)
    wanted = _early_enough(order, np.array(sizes), np.array(domains), enough)
    with TemporaryFile() as spool:
        waiting = {}
        for at, (number, unit) in enumerate(units(notes.again())):
            if wanted[at]:
                place = spool.tell(), spool.write(unit.text.encode())
                waiting[at] = place, unit._replace(text="", number=number)
        for at in order[wanted[order]].tolist():
            (offset, size), unit = waiting.pop(at)
            spool.seek(offset)
            yield unit._replace(text=spool.read(size).decode())


def _early_enough(
    order: np.ndarray, sizes: np.ndarray, domains: np.ndarray, characters: int
) -> np.ndarray:
    """The units that come, in `order`, before their domain has so many characters."""
    wanted = np.zeros(len(sizes), bool)
    by_domain = order[np.argsort(domains[order], kind="stable")]
    for own in np.split(by_domain, np.bincount(domains).cumsum()[:-1]):
        wanted[own] = sizes[own].cumsum() - sizes[own] < characters
    return wanted
