"""From a source to token ids and their vocabulary, in bounded memory."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO, NamedTuple, Self

import numpy as np
import pyarrow as pa

from curvimeter.analyses.corpus.parameters import CorpusParams
from curvimeter.analyses.corpus.records.tokens import Vocabulary
from curvimeter.errors import InputError
from curvimeter.io.hub import ModelRef
from curvimeter.pipeline.settings import NamesTokenizer
from curvimeter.text.documents import Document
from curvimeter.text.drawing import for_a_cap
from curvimeter.text.named_tokenizer import NamedTokenizer
from curvimeter.text.sources import Source
from curvimeter.text.spans import Span, tokenize, write_shard
from curvimeter.text.token_table import Chunk, read_chunks, read_domain, write_tokens
from curvimeter.text.tokenizing import token_texts
from curvimeter.text.unicode_tokenizer import UnicodeTokenizer
from curvimeter.toolkit.reading import Reading

CorpusTokenizer = NamedTokenizer | str  # a model's, or `words` or `characters`


def corpus_tokenizer(name: str, model_of: Callable[[str], ModelRef]) -> CorpusTokenizer:
    """From the value of a parameter."""
    return NamedTokenizer.of(model_of(name)) if isinstance(name, NamesTokenizer) else name


class Tokenizing:
    """One source, to be read by one tokenizer up to a `cap` of tokens."""

    def __init__(self, source: Source, named: CorpusTokenizer, cap: int | None, seed: int) -> None:
        self.named, self.cap, self.seed = named, cap, seed
        source = replace(source, takes_chats=True)
        self.reading = Reading(source, None if isinstance(named, str) else named.tokenizer)
        self.balances_domains = not source.builtin  # a built-in corpus mixes its domains itself

    def write_shard(self, shard: int, shards: int, path: Path) -> None:
        """Tokenize a share of the text ahead of time, for `write` to pick up."""
        assert isinstance(self.named, NamedTokenizer), "only a fixed vocabulary can be shared"
        reading, tokenizer = self.reading, self.named.tokenizer
        documents = for_a_cap(reading.source, self.cap, self.seed, reading.notes.again())
        write_shard(path, documents, tokenizer, self.cap, self.balances_domains, shard, shards)

    def write(self, table: Path | IO[bytes], shards: Sequence[Path] = ()) -> Vocabulary:
        """Stream the tokens into a Parquet `table`, and return what was counted on the way."""
        drawn = for_a_cap(self.reading.source, self.cap, self.seed, self.reading.notes)
        with self.reading.spelt(drawn) as documents:
            spans, known = self._spans(documents, shards)
            tally = _Tally(known.size)
            write_tokens(table, tally.counted(spans))
        if not tally.by_domain:
            raise InputError(f"{known.label} finds no tokens in it. Choose another tokenizer.")
        return self._vocabulary(tally, known)

    def _spans(
        self, documents: Iterable[Document], shards: Sequence[Path]
    ) -> tuple[Iterable[Span], "_Known"]:
        named = self.named
        if isinstance(named, NamedTokenizer):
            spans = tokenize(documents, named.tokenizer, self.cap, self.balances_domains, shards)
            size = max(named.tokenizer.get_vocab().values()) + 1
            spell = partial(token_texts, named.tokenizer)
            return spans, _Known(named.label, named.revisions, size, spell)
        growing = UnicodeTokenizer(named)
        spans = tokenize(documents, growing, self.cap, self.balances_domains)
        first = list(islice(spans, 1))  # after which the vocabulary is whole
        lasting, texts = growing.alphabetical()
        renumbered = (span._replace(ids=lasting[span.ids]) for span in chain(first, spans))
        return renumbered, _Known(named, {}, len(texts), lambda ids: [texts[i] for i in ids])

    def _vocabulary(self, tally: "_Tally", known: "_Known") -> Vocabulary:
        counts = np.stack(list(tally.by_domain.values()))  # [domains, token ids]
        used = np.flatnonzero(counts.any(axis=0))
        rates = counts[:, used] / counts.sum(axis=1, keepdims=True)
        has_a_domain = (2 * rates.max(axis=0) > rates.sum(axis=0)) & (len(rates) > 1)
        notes = self.reading.notes.for_the_page
        if self.reading.source.is_drawn and counts.sum() == self.cap:
            notes.append(f"{self.cap:,} tokens were drawn from throughout it")
        return Vocabulary(
            source=self.reading.source.label,
            tokenizer=known.label,
            revisions=self.reading.revisions | known.revisions,
            size=tally.size,
            tokens=counts.sum(),
            documents=len(tally.digests),
            repeats=len(tally.digests) - len(set(tally.digests)),
            reading=notes,
            domains=dict(zip(tally.by_domain, counts.sum(axis=1), strict=True)),
            id=used,
            text=known.spell(used),
            frequency=counts[:, used].sum(axis=0),
            domain=np.where(has_a_domain, rates.argmax(axis=0), -1),
        )


@dataclass(frozen=True)
class TokensInMemory:
    """Held as the bytes of `tokens.parquet`: that is small, and gives a job's very chunks."""

    parquet: bytes
    vocabulary: Vocabulary

    @classmethod
    def of(cls, source: Source, tokenizer: CorpusTokenizer, params: CorpusParams) -> Self:
        table = io.BytesIO()
        tokenizing = Tokenizing(source, tokenizer, params.tokens.max_tokens, params.seed)
        vocabulary = tokenizing.write(table).as_stored()
        return cls(table.getvalue(), vocabulary)

    def read(self) -> Iterator[Chunk]:
        return read_chunks(pa.BufferReader(self.parquet))

    def read_domain(self, number: int) -> Iterator[Chunk]:
        return read_domain(pa.BufferReader(self.parquet), number)


class _Known(NamedTuple):
    """What is known of a tokenizer once the text is tokenized."""

    label: str
    revisions: dict[str, str]
    size: int
    spell: Callable[[np.ndarray], list[str]]


class _Tally:
    """Counts the tokens that pass through it."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.by_domain: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(size, np.int64))
        self.digests: list[bytes] = []  # of each document's tokens, to find repeats

    def counted(self, spans: Iterable[Span]) -> Iterator[tuple[int, int, np.ndarray]]:
        """Each span as its document, the number of its domain, and its ids."""
        for _, of_a_document in groupby(spans, lambda span: span.document):
            digest = blake2b(digest_size=8)
            for span in of_a_document:
                np.add.at(self.by_domain[span.domain], span.ids, 1)
                digest.update(span.ids.tobytes())
                yield span.document, list(self.by_domain).index(span.domain), span.ids
            self.digests.append(digest.digest())
