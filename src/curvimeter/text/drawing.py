"""A source's documents in a seeded random order, so that a cap takes from throughout it.

The source is read twice: for the sizes, and then for the documents whose turn comes early enough
to be wanted. Those wait in a temporary file.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from operator import attrgetter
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
    """The documents in random order, for a reader who stops after `cap` tokens.

    A document that would take much of the cap is cut into stretches, which are drawn apart.
    """
    if cap is None or not source.is_drawn:
        return read_documents(source, notes)
    too_many_pieces = 2 + cap // PIECE_CHARACTERS

    def cut(document: Document) -> Iterator[Document]:
        pieces = document_pieces(document)
        opening = list(islice(pieces, too_many_pieces))
        if len(opening) < too_many_pieces:
            yield Document("".join(opening), document.domain)
            return
        for stretch, piece in enumerate(chain(opening, pieces)):
            yield Document(piece, document.domain, stretch=stretch)

    return _drawn(source, cut, cap, seed, notes)


def openings(source: Source, tokens: int, each: int, seed: int, notes: Notes) -> Iterator[Document]:
    """The documents' openings in random order, for a reader who stops after `tokens` tokens.

    An opening is long enough for `each` tokens, the most that the reader takes of one document.
    """
    if not source.is_drawn:
        return read_documents(source, notes)

    def cut(document: Document) -> list[Document]:
        enough_pieces = 2 + each * CHARACTERS_A_TOKEN // PIECE_CHARACTERS
        opening = "".join(islice(document_pieces(document), enough_pieces))
        return [Document(opening, document.domain)]

    return _drawn(source, cut, tokens, seed, notes)


def in_their_order(
    source: Source, tokenizer: Tokenizer, cap: int | None, seed: int, notes: Notes
) -> Iterable[Document]:
    """Random documents with `cap` tokens in all, in the source's order, or all if they fit."""
    if cap is None or not source.is_drawn:
        return read_documents(source, notes)
    chosen, tokens = [], 0
    for document in for_a_cap(source, cap, seed, notes):
        chosen.append(document)
        tokens += len(encode(tokenizer, document.text))
        if tokens >= cap:
            return sorted(chosen, key=attrgetter("number", "stretch"))
    return read_documents(source, notes.again())


def _drawn(source: Source, cut: Cut, tokens: int, seed: int, notes: Notes) -> Iterator[Document]:
    """The units that `cut` makes, in random order, with enough of every domain for `tokens`."""

    def units(notes: Notes) -> Iterator[tuple[int, Document]]:
        for number, document in enumerate(read_documents(source, notes)):
            for unit in cut(document):
                yield number, unit

    sizes, domains = array("q"), array("q")
    domain_numbers: dict[str, int] = {}
    for _, unit in units(notes):
        sizes.append(len(unit.text))
        domains.append(domain_numbers.setdefault(unit.domain, len(domain_numbers)))
        if len(domain_numbers) > limits.DOMAINS:  # which only a reader who balances them refuses
            domain_numbers.popitem()
    order = np.random.default_rng([seed, 5]).permutation(len(sizes))
    enough = max(CHARACTERS_A_TOKEN * tokens, _LEAST_CHARACTERS)
    wanted = _early_enough(order, np.array(sizes), np.array(domains), enough)
    with TemporaryFile() as spool:
        waiting = {}
        for index, (number, unit) in enumerate(units(notes.again())):
            if wanted[index]:
                offset = spool.tell()
                size = spool.write(unit.text.encode())
                waiting[index] = offset, size, unit._replace(text="", number=number)
        for index in order[wanted[order]].tolist():
            offset, size, unit = waiting.pop(index)
            spool.seek(offset)
            yield unit._replace(text=spool.read(size).decode())


def _early_enough(
    order: np.ndarray, sizes: np.ndarray, domains: np.ndarray, characters: int
) -> np.ndarray:
    """A mask of the units that come, in `order`, before their domain has so many characters."""
    wanted = np.zeros(len(sizes), bool)
    by_domain = order[np.argsort(domains[order], kind="stable")]
    for units in np.split(by_domain, np.bincount(domains).cumsum()[:-1]):
        characters_before = sizes[units].cumsum() - sizes[units]
        wanted[units] = characters_before < characters
    return wanted
