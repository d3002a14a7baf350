"""A corpus as spans of token ids, in bounded memory, with a cap that draws from every domain."""

import struct
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from heapq import merge
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from curvimeter import limits
from curvimeter.errors import InputError, setting
from curvimeter.progress import progress
from curvimeter.text.documents import Document
from curvimeter.text.tokenizing import document_pieces
from curvimeter.text.word_encoder import Encode, encoder

BATCH_CHARACTERS = 2**19
_HEADER = struct.Struct("<3q")  # before each piece in a shard: its key, and its length in tokens


class Span(NamedTuple):
    """Consecutive tokens of one document."""

    document: int
    domain: str
    ids: np.ndarray


class _Piece(NamedTuple):
    turn: int  # of its document, in the order of reading
    number: int  # among that document's pieces
    place: tuple[int, int]  # the same two in the source, which may have another order
    domain: str
    text: str

    @property
    def key(self) -> tuple[int, int]:
        return self.turn, self.number


class _StoredPiece(NamedTuple):
    key: tuple[int, int]  # as `_Piece.key`
    ids: np.ndarray


def tokenize(
    documents: Iterable[Document],
    tokenizer: Tokenizer | Encode,
    cap: int | None,
    balance: bool,
    shards: Sequence[Path] = (),
) -> Iterator[Span]:
    """At most `cap` tokens from the documents that come first, in the order of their source.

    With `balance`, labelled documents are read to the end, since a domain may come last, and
    domains share the cap equally. Otherwise reading stops at the cap. A piece that one of `shards`
    holds is not tokenized again, so they change only the time that this takes. All is tokenized
    before the first span is given.
    """
    limit = np.inf if cap is None else cap
    sizes: Counter[str] = Counter()
    domains: dict[str, int] = {}
    with ExitStack() as files:
        spool = files.enter_context(TemporaryFile())
        ready = (_stored(files.enter_context(path.open("rb"))) for path in shards)
        encode = _encoder_reusing(merge(*ready, key=attrgetter("key")), tokenizer)
        index = array("q")  # for each piece: its place, its domain, and its start and size here
        for piece, ids in _encoded(documents, encode, limit, balance, sizes):
            domain = domains.setdefault(piece.domain, len(domains))
            index.extend([*piece.place, domain, spool.tell(), len(ids)])
            spool.write(ids.tobytes())
        document_of, number_of, domain_of, start_of, size_of = np.array(index).reshape(-1, 5).T
        quotas = _quotas(sizes, limit)
        names = list(domains)
        # Cut each domain off at its quota, in the order of reading.
        for domain, name in enumerate(names):
            in_domain = domain_of == domain
            running_total = size_of[in_domain].cumsum().clip(max=quotas[name])
            size_of[in_domain] = np.diff(running_total, prepend=0)
        for row in np.lexsort([number_of, document_of]):
            if size_of[row]:
                spool.seek(start_of[row])
                ids = np.frombuffer(spool.read(4 * size_of[row]), np.int32)
                yield Span(int(document_of[row]), names[domain_of[row]], ids)


def write_shard(
    path: Path,
    documents: Iterable[Document],
    tokenizer: Tokenizer,
    cap: int | None,
    balance: bool,
    shard: int,
    shards: int,
) -> None:
    """Tokenize and store one piece in every `shards`, up to a little over its share of the cap."""

    def is_in_shard(piece: _Piece) -> bool:
        return (piece.turn + piece.number) % shards == shard

    limit = np.inf if cap is None else 1.02 * cap / shards
    encode = _encoder_reusing(iter(()), tokenizer)
    with path.open("wb") as file:
        for piece, ids in _encoded(documents, encode, limit, balance, Counter(), is_in_shard):
            file.write(_HEADER.pack(*piece.key, len(ids)) + ids.tobytes())


def fair_share(sizes: Iterable[int], cap: float) -> float:
    """The most that one group may keep when all share `cap` as equally as their sizes allow."""
    ordered = sorted(sizes)
    for index, size in enumerate(ordered):
        share = cap / (len(ordered) - index)
        if size >= share:
            return share
        cap -= size
    return np.inf


def _encoded(
    documents: Iterable[Document],
    encode: Callable[[list[_Piece]], list[np.ndarray]],
    limit: float,
    balance: bool,
    sizes: Counter[str],
    is_in_shard: Callable[[_Piece], bool] = lambda piece: True,
) -> Iterator[tuple[_Piece, np.ndarray]]:
    """Each piece that the cap may still want, with its ids. Adds their tokens to `sizes`."""
    share = np.inf

    def wanted() -> Iterator[_Piece]:
        for turn, document in enumerate(documents):
            domain = document.domain
            number_in_source = turn if document.number is None else document.number
            is_labelled = bool(domain) or any(name for name in sizes)
            may_gain_a_domain = balance and is_labelled
            if not may_gain_a_domain and sizes.total() >= limit:
                return
            for number, text in enumerate(document_pieces(document)):
                if sizes[domain] >= share:
                    break
                place = number_in_source, document.stretch or number
                yield _Piece(turn, number, place, domain, text)

    with progress(None, "tokens", total=limit if limit < np.inf else None, unit_scale=True) as bar:
        for batch in _batches(filter(is_in_shard, wanted()), min(BATCH_CHARACTERS, 4 * limit)):
            for piece, ids in zip(batch, encode(batch), strict=True):
                sizes[piece.domain] += len(ids)
                yield piece, ids
            if len(sizes) > limits.DOMAINS:
                raise InputError(
                    f"it passes the limit of {limits.DOMAINS:,} domains. "
                    f"Set {setting('domain_column')} to a coarser label."
                )
            share = fair_share(sizes.values(), limit)
            bar.update(min(sizes.total(), limit) - bar.n)


def _encoder_reusing(
    ready: Iterator[_StoredPiece], tokenizer: Tokenizer | Encode
) -> Callable[[list[_Piece]], list[np.ndarray]]:
    """An encoder of batches that tokenizes only the pieces not `ready`. Both come in order."""
    encode = encoder(tokenizer) if isinstance(tokenizer, Tokenizer) else tokenizer
    upcoming = next(ready, None)

    def stored_ids(piece: _Piece) -> np.ndarray | None:
        nonlocal upcoming
        while upcoming and upcoming.key < piece.key:
            upcoming = next(ready, None)
        return upcoming.ids if upcoming and upcoming.key == piece.key else None

    def encode_batch(batch: list[_Piece]) -> list[np.ndarray]:
        stored = [stored_ids(piece) for piece in batch]
        lacking = [piece.text for piece, ids in zip(batch, stored, strict=True) if ids is None]
        fresh = iter(encode(lacking))
        return [next(fresh) if ids is None else ids for ids in stored]

    return encode_batch


def _stored(file: IO[bytes]) -> Iterator[_StoredPiece]:
    """The pieces that `write_shard` wrote."""
    while header := file.read(_HEADER.size):
        turn, number, length = _HEADER.unpack(header)
        yield _StoredPiece((turn, number), np.frombuffer(file.read(4 * length), np.int32))


def _quotas(sizes: Counter[str], limit: float) -> dict[str, int]:
    """Each domain's `fair_share`, in whole tokens that add up to the limit."""
    quotas = {}
    left = int(min(limit, sizes.total()))
    for index, domain in enumerate(sorted(sizes, key=lambda name: sizes[name])):
        quotas[domain] = min(sizes[domain], left // (len(sizes) - index))
        left -= quotas[domain]
    return quotas


def _batches(pieces: Iterable[_Piece], characters: float) -> Iterator[list[_Piece]]:
    batch, size = [], 0
    for piece in pieces:
        batch.append(piece)
        size += len(piece.text)
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
