"""From a source to token ids and their vocabulary, in bounded memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import groupby
from pathlib import Path
from typing import IO

import numpy as np

from curvimeter.analyses.corpus.records.tokens import Vocabulary
from curvimeter.errors import InputError
from curvimeter.text.drawing import for_a_cap
from curvimeter.text.named_tokenizer import NamedTokenizer
from curvimeter.text.sources import Source
from curvimeter.text.spans import Span, tokenize, write_shard
from curvimeter.text.token_table import write_tokens
from curvimeter.text.tokenizing import token_texts
from curvimeter.toolkit.reading import Reading


class Tokenizing:
    """One source, to be read by one tokenizer up to a `cap` of tokens."""

    def __init__(self, source: Source, named: NamedTokenizer, cap: int | None, seed: int) -> None:
        self.named, self.cap, self.seed = named, cap, seed
        self.reading = Reading(source, named.tokenizer)
        self.balances_domains = not source.builtin  # a built-in corpus mixes its domains itself

    def write_shard(self, shard: int, shards: int, path: Path) -> None:
        """Tokenize a share of the text ahead of time, for `write` to pick up."""
        reading, tokenizer = self.reading, self.named.tokenizer
        documents = for_a_cap(reading.source, self.cap, self.seed, reading.notes.again())
        write_shard(path, documents, tokenizer, self.cap, self.balances_domains, shard, shards)

    def write(self, table: Path | IO[bytes], shards: Sequence[Path] = ()) -> Vocabulary:
        """Stream the tokens into a Parquet `table`, and return what was counted on the way."""
        reading, tokenizer = self.reading, self.named.tokenizer
        tally = _Tally(size=max(tokenizer.get_vocab().values()) + 1)
        drawn = for_a_cap(reading.source, self.cap, self.seed, reading.notes)
        with reading.spelt(drawn) as documents:
            spans = tokenize(documents, tokenizer, self.cap, self.balances_domains, shards)
            write_tokens(table, tally.counted(spans))
        if not tally.by_domain:
            raise InputError(f"{self.named.label} finds no tokens in it. Choose another tokenizer.")
        return self._vocabulary(tally)

    def _vocabulary(self, tally: "_Tally") -> Vocabulary:
        counts = np.stack(list(tally.by_domain.values()))  # [domains, token ids]
        used = np.flatnonzero(counts.any(axis=0))
        rates = counts[:, used] / counts.sum(axis=1, keepdims=True)
        has_a_domain = (2 * rates.max(axis=0) > rates.sum(axis=0)) & (len(rates) > 1)
        notes = self.reading.notes.for_the_page
        if self.reading.source.is_drawn and counts.sum() == self.cap:
            notes.append(f"{self.cap:,} tokens were drawn from throughout it")
        return Vocabulary(
            source=self.reading.source.label,
            tokenizer=self.named.label,
            revisions=self.reading.revisions | self.named.revisions,
            size=tally.size,
            tokens=counts.sum(),
            documents=len(tally.digests),
            repeats=len(tally.digests) - len(set(tally.digests)),
            reading=notes,
            domains=dict(zip(tally.by_domain, counts.sum(axis=1), strict=True)),
            id=used,
            text=token_texts(self.named.tokenizer, used),
            frequency=counts[:, used].sum(axis=0),
            domain=np.where(has_a_domain, rates.argmax(axis=0), -1),
        )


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
