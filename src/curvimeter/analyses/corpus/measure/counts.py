"""What several steps need to know of each token."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from curvimeter.analyses.corpus.records.tokens import Vocabulary


@dataclass(frozen=True)
class Counts:
    """Each is indexed by token id."""

    text: dict[int, str]
    frequency: np.ndarray
    domain: np.ndarray
    pmi: csr_array  # None for a step that needs none

    @classmethod
    def of(cls, vocabulary: Vocabulary, pmi: csr_array | None) -> Self:
        frequency = np.zeros(vocabulary.size, np.int64)
        frequency[vocabulary.id] = vocabulary.frequency
        domain = np.zeros(vocabulary.size, np.int64)
        domain[vocabulary.id] = vocabulary.domain
        return cls(dict(zip(vocabulary.id, vocabulary.text, strict=True)), frequency, domain, pmi)
