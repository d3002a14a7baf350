"""Bigram graphs of a corpus that has been shuffled or cut down, streamed in chunks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from curvimeter.analyses.corpus.measure.bigrams import EdgeRule, unordered
from curvimeter.analyses.corpus.measure.counts import Counts
from curvimeter.geometry.graph.structure import Graph, graph_of_labels
from curvimeter.stats.nulls import Stream
from curvimeter.text.cooccurrence import pair_counts
from curvimeter.text.repeats import without_repeats
from curvimeter.text.shuffling import shuffled_across, shuffled_nearby, word_starts
from curvimeter.text.token_table import Chunk, document_sizes

MIN_DOCUMENTS = 20
_TOKENS_AT_ONCE = 200_000_000
ReadChunks = Callable[[], Iterable[Chunk]]  # gives the text from its start at each call


def threads_for(tokens: int, threads: int) -> int:
    """How many of `threads` memory allows, since each counts the whole text."""
    return min(threads, max(2, _TOKENS_AT_ONCE // tokens))


@dataclass(frozen=True)
class Resampler:
    """Every graph but `by_the_rule` is cut at `edges`, since size moves every statistic."""

    read: ReadChunks
    sizes: np.ndarray  # of the documents
    frequency: np.ndarray
    starts_a_word: np.ndarray  # by token id
    rule: EdgeRule
    pmi: csr_array
    edges: int = 0

    @classmethod
    def of(cls, read: ReadChunks, counts: Counts, rule: EdgeRule, edges: int = 0) -> Self:
        starts = word_starts(counts.text, counts.frequency)
        return cls(read, document_sizes(read()), counts.frequency, starts, rule, counts.pmi, edges)

    def by_the_rule(self) -> Graph | None:
        """The graph of the text as it stands, or None if it has no edges."""
        return _graph(self.rule.edges(self._counts(self.read()), self.frequency, self.pmi).pairs)

    def shuffled(self, stream: Stream) -> Graph | None:
        """Frequencies stay, and topic and word order go."""
        return self._orderless(shuffled_across(self.frequency, self.sizes, stream), stream)

    def within_documents(self, stream: Stream) -> Graph | None:
        """Topic and spelling stay too."""
        return self._orderless(shuffled_nearby(self.read(), self.starts_a_word, stream), stream)

    def halves(self, stream: Stream) -> list[Graph | None]:
        """Of complementary halves of the documents."""
        first = stream.permutation(len(self.sizes)) % 2 == 0
        texts = (self._kept(self.sizes * half) for half in (first, ~first))
        return [self._matched(text, self.rule, stream) for text in texts]

    def smaller(self, tokens: int, stream: Stream) -> Self:
        """Random documents, the last of them cut short."""
        order = stream.permutation(len(self.sizes))
        quota = np.zeros_like(self.sizes)  # the tokens to keep of each document
        quota[order] = np.diff(self.sizes[order].cumsum().clip(max=tokens), prepend=0)
        return self._of_the_part(lambda: self._kept(quota), quota[quota > 0])

    def without_repeats(self) -> Self:
        def read() -> Iterator[Chunk]:
            return without_repeats(self.read())

        return self._of_the_part(read, document_sizes(read()))

    def _of_the_part(self, read: ReadChunks, sizes: np.ndarray) -> Self:
        size = len(self.frequency)
        frequency = sum(np.bincount(chunk.token, minlength=size) for chunk in read())
        return replace(self, read=read, sizes=sizes, frequency=np.asarray(frequency))

    def _kept(self, quota: np.ndarray) -> Iterator[Chunk]:
        """The first `quota` tokens of each document."""
        # Each document is two runs of tokens: one that is kept, and then one that is dropped.
        ends = self.sizes.cumsum()
        run_ends = np.c_[ends - self.sizes + quota, ends].ravel()
        run_is_kept = np.tile([True, False], len(ends))
        start = 0
        for tokens, documents in self.read():
            in_this_chunk = np.diff(run_ends.clip(start, start + len(tokens)), prepend=start)
            kept = run_is_kept.repeat(in_this_chunk)
            yield Chunk(tokens[kept], documents[kept])
            start += len(tokens)

    def _counts(self, chunks: Iterable[Chunk]) -> csr_array:
        return pair_counts(chunks, len(self.frequency), window=1)

    def _orderless(self, chunks: Iterable[Chunk], stream: Stream) -> Graph | None:
        """Shuffled text has other PMI, so no floor applies."""
        return self._matched(chunks, replace(self.rule, pmi_floor=None), stream)

    def _matched(self, chunks: Iterable[Chunk], rule: EdgeRule, stream: Stream) -> Graph | None:
        """The graph of a text's commonest pairs, with as many edges as the real one."""
        counts = self._counts(chunks)
        # Most pairs are rare. These many orders hold every pair that can be among the commonest.
        enough = 2 * self.edges + len(self.frequency)
        least = 1
        if counts.nnz > enough and not (rule.vocabulary_cap or rule.pmi_floor):
            least = np.partition(counts.data, -enough)[-enough]
        eligible = rule.eligible(unordered(counts, least), self.frequency, self.pmi)
        return _graph(eligible.commonest(self.edges, stream).pairs)


def _graph(pairs: np.ndarray) -> Graph | None:
    return graph_of_labels(pairs)[1] if len(pairs) else None
