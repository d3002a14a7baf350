"""A corpus as spans of token ids, in bounded memory, with a cap that draws from every domain."""

import struct
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from heapq import merge
from operator import itemgetter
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
from curvimeter.text.word_encoder import encoder

BATCH_CHARACTERS = 2**19
_HEAD = struct.Struct("<3q")  # two numbers that say what follows, and its length in tokens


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


def tokenize(
    documents: Iterable[Document],
    tokenizer: Tokenizer,
    cap: int | None,
    balance: bool,
    shards: Sequence[Path] = (),
) -> Iterator[Span]:
    """At most `cap` tokens from the documents that come first, in the order of their source.

    With `balance`, labelled documents are read to the end, since a domain may come last, and
    domains share the cap equally. Otherwise reading stops at the cap. A piece that one of `shards`
    holds is not tokenized again, so they change only the time that this takes.
    """
    limit, sizes, domains = np.inf if cap is None else cap, Counter[str](), dict[str, int]()
    with ExitStack() as files:
        spool = files.enter_context(TemporaryFile())
        ready = (_stored(files.enter_context(path.open("rb"))) for path in shards)
        encode = _after(merge(*ready, key=itemgetter(0)), tokenizer)
        index = array("q")  # for each piece: its place, its domain, and its start and size here
        for piece, ids in _encoded(documents, encode, limit, balance, sizes):
            domain = domains.setdefault(piece.domain, len(domains))
            index.extend([*piece.place, domain, spool.tell(), len(ids)])
            spool.write(ids.tobytes())
        pieces, quotas, names = np.array(index).reshape(-1, 5), _quotas(sizes, limit), list(domains)
        for domain, name in enumerate(names):
            own = pieces[:, 2] == domain
            pieces[own, 4] = np.diff(pieces[own, 4].cumsum().clip(max=quotas[name]), prepend=0)
        for document, _, domain, start, size in pieces[np.lexsort(pieces[:, 1::-1].T)]:
            if size:
                spool.seek(start)
                ids = np.frombuffer(spool.read(4 * size), np.int32)
                yield Span(int(document), names[domain], ids)


def write_shard(
    path: Path,
    documents: Iterable[Document],
    tokenizer: Tokenizer,
    cap: int | None,
    balance: bool,
    shard: int,
    shards: int,
) -> None:
    """One piece in every `shards`, up to a little over this shard's share of the cap."""

    def is_own(piece: _Piece) -> bool:
        return (piece.turn + piece.number) % shards == shard

    limit, encode = np.inf if cap is None else 1.02 * cap / shards, _after(iter(()), tokenizer)
    with path.open("wb") as file:
        for piece, ids in _encoded(documents, encode, limit, balance, Counter(), is_own):
            _store(file, piece.turn, piece.number, ids)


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
    is_own: Callable[[_Piece], bool] = bool,
) -> Iterator[tuple[_Piece, np.ndarray]]:
    """The pieces that the cap may still want. `sizes` counts their tokens by domain."""
    share = np.inf

    def wanted() -> Iterator[_Piece]:
        for turn, document in enumerate(documents):
            domain = document.domain
            number = turn if document.number is None else document.number
            may_gain_a_domain = balance and (domain or any(sizes))
            if not may_gain_a_domain and sizes.total() >= limit:
                return
            for at, text in enumerate(document_pieces(document)):
                if sizes[domain] >= share:
                    break
                yield _Piece(turn, at, (number, document.stretch or at), domain, text)

    with progress(None, "tokens", total=limit if limit < np.inf else None, unit_scale=True) as bar:
        for batch in _batches(filter(is_own, wanted()), min(BATCH_CHARACTERS, 4 * limit)):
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


def _after(
    ready: Iterator[tuple[tuple[int, int], np.ndarray]], tokenizer: Tokenizer
) -> Callable[[list[_Piece]], list[np.ndarray]]:
    """Encodes the pieces that are not among those `ready`. Both come in order."""
    encode, head = encoder(tokenizer), next(ready, None)

    def lookup(piece: _Piece) -> np.ndarray | None:
        nonlocal head
        while head and head[0] < piece[:2]:
            head = next(ready, None)
        return head[1] if head and head[0] == piece[:2] else None

    def encoded(batch: list[_Piece]) -> list[np.ndarray]:
        found = list(map(lookup, batch))
        rest = iter(encode([p.text for p, ids in zip(batch, found, strict=True) if ids is None]))
        return [next(rest) if ids is None else ids for ids in found]

    return encoded


def _store(file: IO[bytes], first: int, second: int, ids: np.ndarray) -> None:
    file.write(_HEAD.pack(first, second, len(ids)) + ids.tobytes())


def _stored(file: IO[bytes]) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
    while head := file.read(_HEAD.size):
        first, second, length = _HEAD.unpack(head)
        yield (first, second), np.frombuffer(file.read(4 * length), np.int32)


def _quotas(sizes: Counter[str], limit: float) -> dict[str, int]:
    """`fair_share` in whole tokens that add up to the limit."""
    room, left = {}, int(min(limit, sizes.total()))
    for index, domain in enumerate(sorted(sizes, key=sizes.__getitem__)):
        room[domain] = min(sizes[domain], left // (len(sizes) - index))
        left -= room[domain]
    return room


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
