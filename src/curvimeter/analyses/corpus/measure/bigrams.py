"""Which token pairs become edges."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from curvimeter.analyses.corpus.parameters import GraphRule


class Bigrams(NamedTuple):
    """Unordered pairs of distinct token ids, sorted, with the smaller id first."""

    pairs: np.ndarray
    peak: np.ndarray  # the count of the commoner order

    def where(self, chosen: np.ndarray) -> "Bigrams":
        return Bigrams(*(column[chosen] for column in self))

    def commonest(self, edges: int, generator: np.random.Generator) -> "Bigrams":
        """So many of the commonest pairs, with ties broken at random."""
        if edges >= len(self.peak):
            return self
        jittered = self.peak + generator.random(len(self.peak))
        return self.where(np.sort(np.argpartition(-jittered, edges)[:edges]))


def unordered(counts: csr_array, least: int = 1) -> Bigrams:
    """The pairs whose commoner order occurs `least` times, from a matrix of ordered counts."""
    chosen = np.flatnonzero(counts.data >= least)
    rows = np.searchsorted(counts.indptr, chosen, "right") - 1
    common = csr_array((counts.data[chosen], (rows, counts.indices[chosen])), shape=counts.shape)
    peak = common.maximum(common.T).tocoo()
    upper = peak.row < peak.col
    return Bigrams(np.c_[peak.row[upper], peak.col[upper]].astype(np.int32), peak.data[upper])


@dataclass(frozen=True)
class EdgeRule:
    min_count: int
    vocabulary_cap: int | None = None
    pmi_floor: float | None = None

    @classmethod
    def of(cls, settings: GraphRule) -> Self:
        return cls(settings.min_count, settings.vocabulary_cap, settings.pmi_floor)

    def eligible(self, bigrams: Bigrams, frequency: np.ndarray, pmi: csr_array) -> Bigrams:
        """Those of the bigrams that pass the vocabulary cap and the PMI floor."""
        if self.vocabulary_cap:
            common = np.zeros(len(frequency), bool)
            common[most_frequent(frequency, self.vocabulary_cap)] = True
            bigrams = bigrams.where(common[bigrams.pairs].all(axis=1))
        if self.pmi_floor and len(bigrams.pairs):
            bigrams = bigrams.where(pmi[bigrams.pairs[:, 0], bigrams.pairs[:, 1]] >= self.pmi_floor)
        return bigrams

    def edges(self, counts: csr_array, frequency: np.ndarray, pmi: csr_array) -> Bigrams:
        return self.eligible(unordered(counts, self.min_count), frequency, pmi)


def most_frequent(frequency: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-frequency, kind="stable")[:count]
