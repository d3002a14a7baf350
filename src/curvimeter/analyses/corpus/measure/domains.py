"""A corpus's domains side by side, each cut to the size of the smallest."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from scipy.sparse import csr_array

from curvimeter import limits
from curvimeter.analyses.corpus.measure.comparison import NoEdgesError, Tokenized, compare
from curvimeter.analyses.corpus.measure.replicates import Replicator
from curvimeter.analyses.corpus.records.domains import ByDomain
from curvimeter.analyses.corpus.records.tokens import Vocabulary
from curvimeter.text.token_table import Chunk

SMALLEST_SHARE = 0.1  # of the second largest domain. All would be cut to a smaller one's size.


def compare_domains(
    vocabulary: Vocabulary,
    read_domain: Callable[[int], Iterable[Chunk]],
    pmi: csr_array | None,
    replicator: Replicator,
) -> ByDomain:
    """Empty for a corpus with fewer than two. `read_domain` takes a domain's place among them."""
    sizes = {name: tokens for name, tokens in vocabulary.domains.items() if name}
    if len(sizes) < 2:
        return ByDomain.empty()
    largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[: limits.COMPARED]
    kept = [name for name in largest if sizes[name] >= SMALLEST_SHARE * sizes[largest[1]]]
    domains = {
        str(number): Tokenized(
            name,
            replace(vocabulary, tokens=sizes[name], repeats=0, reading=[]),
            partial(read_domain, number),
            pmi,
        )
        for number, name in enumerate(vocabulary.domains)
        if name in kept
    }
    try:
        return ByDomain(**vars(compare(domains, replicator)), domains=len(sizes))
    except NoEdgesError:
        return ByDomain(
            tokens=sizes[kept[-1]], min_count=0, corpora=[], rows=[], domains=len(sizes)
        )
