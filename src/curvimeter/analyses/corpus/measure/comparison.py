"""Corpora side by side, each cut to the size of the smallest."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from curvimeter.analyses.corpus.measure.bigrams import EdgeRule
from curvimeter.analyses.corpus.measure.counts import Counts
from curvimeter.analyses.corpus.measure.replicates import Repeated, Replicator
from curvimeter.analyses.corpus.measure.resampling import MIN_DOCUMENTS, ReadChunks, Resampler
from curvimeter.analyses.corpus.measure.shuffled import measure_halves, on_both_halves
from curvimeter.analyses.corpus.records.differences import AtEqualSize, Difference, Differences
from curvimeter.analyses.corpus.records.tokens import Vocabulary
from curvimeter.errors import InputError, setting
from curvimeter.geometry.graph.rewiring import rewire
from curvimeter.geometry.graph.structure import Graph
from curvimeter.stats.nulls import difference_interval, half_sample_interval

STATISTICS = "mean", "share_positive", "intra", "inter", "gap", "dice", "forman"
STRETCHES = 100


class Tokenized(NamedTuple):
    name: str  # in the results
    vocabulary: Vocabulary
    read: ReadChunks
    pmi: csr_array | None = None  # only for a rule with a PMI floor


class NoEdgesError(InputError):
    pass


class _CutDown(NamedTuple):
    text: Resampler
    graph: Graph
    units: str


def compare(corpora: Mapping[str, Tokenized], replicator: Replicator) -> Differences:
    """The keys of `corpora` name their random streams."""
    params, procedure = replicator.params, replicator.procedure
    tokens = min(corpus.vocabulary.tokens for corpus in corpora.values())
    cut_down = {key: _cut_down(corpus, tokens, replicator) for key, corpus in corpora.items()}
    draws = {}
    for key, (text, graph, _) in cut_down.items():
        rewired = rewire(graph, replicator.stream(key))
        draws[f"{key} observed"] = Repeated(partial(replace(procedure, sample=None).measure, graph))
        draws[f"{key} rewired"] = Repeated(partial(procedure.measure, rewired))
        draws[f"{key} halves"] = Repeated(
            partial(measure_halves, text, procedure), params.controls.half_splits
        )
    drawn = replicator.run(draws)

    def halves(key: str, statistic: str) -> list[Any]:
        return on_both_halves(drawn[f"{key} halves"], statistic)

    summaries = {}
    for key, (name, vocabulary, _, _) in corpora.items():
        (measured,), (of_the_null,) = drawn[f"{key} observed"], drawn[f"{key} rewired"]
        observed = _as_floats(measured)
        summaries[key] = AtEqualSize(
            name=name,
            tokenizer=vocabulary.tokenizer,
            edges=measured["edges"],
            units=cut_down[key].units,
            fragments=vocabulary.fragments,
            repeats=vocabulary.repeats / vocabulary.documents,
            reading=vocabulary.reading,
            observed=observed,
            intervals={
                statistic: half_sample_interval(observed[statistic], halves(key, statistic))
                for statistic in STATISTICS
            },
            rewired=_as_floats(of_the_null),
            histogram=measured["histogram"],
        )

    def difference(first: str, second: str, statistic: str) -> Difference:
        value = summaries[first]["observed"][statistic] - summaries[second]["observed"][statistic]
        low, high = difference_interval(value, halves(first, statistic), halves(second, statistic))
        return Difference(
            first=corpora[first].name,
            second=corpora[second].name,
            statistic=statistic,
            difference=value,
            low=low,
            high=high,
        )

    return Differences(
        tokens=tokens,
        min_count=params.graph.min_count,
        splits=params.controls.half_splits,
        corpora=list(summaries.values()),
        rows=[
            difference(first, second, statistic)
            for first, second in combinations(corpora, 2)
            for statistic in STATISTICS
        ],
    )


def _cut_down(corpus: Tokenized, tokens: int, replicator: Replicator) -> _CutDown:
    """Random documents of the corpus. Too few of them are cut into stretches, to be halved."""
    counts, rule = Counts.of(corpus.vocabulary, corpus.pmi), EdgeRule.of(replicator.params.graph)
    whole = Resampler.of(corpus.read, counts, rule)
    text = whole.smaller(tokens, replicator.stream("equal size"))
    graph = text.by_the_rule()
    if not graph:
        raise NoEdgesError(
            f"{corpus.name} gives no edges at {tokens:,} tokens, the size of the smallest "
            f"corpus. Add text, or lower {setting('graph.min_count')}."
        )
    text = replace(text, edges=len(graph.edges))
    if len(text.sizes) >= MIN_DOCUMENTS:
        return _CutDown(text, graph, "documents")
    ends = tokens * np.arange(STRETCHES + 1) // STRETCHES
    return _CutDown(replace(text, sizes=np.diff(ends)), graph, "stretches")


def _as_floats(statistics: Mapping[str, Any]) -> dict[str, float]:
    """An undefined statistic is NaN."""
    return {name: np.nan if statistics[name] is None else statistics[name] for name in STATISTICS}
