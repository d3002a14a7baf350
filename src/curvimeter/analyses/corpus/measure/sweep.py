"""Question 1's statistics, intervals and nulls under each of several settings."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from typing import Any

from curvimeter.analyses.corpus.measure.bigrams import EdgeRule
from curvimeter.analyses.corpus.measure.comparison import Tokenized
from curvimeter.analyses.corpus.measure.counts import Counts
from curvimeter.analyses.corpus.measure.growth import growth_curve
from curvimeter.analyses.corpus.measure.replicates import Repeated, Replicator, Tasks, in_memory
from curvimeter.analyses.corpus.measure.resampling import MIN_DOCUMENTS, Resampler, threads_for
from curvimeter.analyses.corpus.measure.shuffled import measure_halves, on_both_halves
from curvimeter.analyses.corpus.parameters import CorpusParams
from curvimeter.analyses.corpus.records.growth import ON_THE_CURVE
from curvimeter.analyses.corpus.records.sweep import AtASetting, Sweep
from curvimeter.geometry.graph.controls import rank_tests
from curvimeter.geometry.graph.rewiring import rewire
from curvimeter.pipeline.receipts import without_paths
from curvimeter.stats.nulls import NullTest, half_sample_interval
from curvimeter.text.cooccurrence import pair_counts, positive_pmi
from curvimeter.toolkit.sweeps import each_setting, with_values


@dataclass
class Sweeping:
    """One corpus. Its text is tokenized again only for a setting that changes its tokens."""

    params: CorpusParams  # with the `sweep`, and the values that it leaves alone
    corpus: Tokenized
    tokenize: Callable[[CorpusParams], Tokenized]
    threads: int

    def __post_init__(self) -> None:
        self._latest = _what_makes_tokens(self.params), self.corpus

    def run(self, perform: Callable[[Tasks, int], dict[str, Any]] = in_memory) -> Sweep:
        """A job passes its own `perform`, which keeps each setting's result for a longer sweep."""
        names = {_name_of(values): values for values in each_setting(self.params.sweep)}
        # Those that share their tokens follow each other, since only one text is held at a time.
        in_turn = sorted(names, key=lambda name: _what_makes_tokens(self._under(names[name])))
        measured = perform({name: partial(self._measure, names[name]) for name in in_turn}, 1)
        vocabulary = self.corpus.vocabulary
        revisions = dict(vocabulary.revisions)
        for name, values in names.items():
            revisions |= measured[name].pop("revisions")
            measured[name]["values"] = without_paths(values)
        settings = [measured[name] for name in names]
        return Sweep(source=vocabulary.source, revisions=revisions, settings=settings)

    def _under(self, values: Mapping[str, object]) -> CorpusParams:
        return with_values(self.params, values)

    def _measure(self, values: Mapping[str, object]) -> dict[str, object]:
        params = self._under(values)
        wanted = _what_makes_tokens(params)
        if wanted != self._latest[0]:
            is_usual = wanted == _what_makes_tokens(self.params)
            self._latest = wanted, self.corpus if is_usual else self.tokenize(params)
        corpus = self._latest[1]
        measured = at_a_setting(corpus, params, self.threads)
        return {**measured, "revisions": corpus.vocabulary.revisions}


def at_a_setting(corpus: Tokenized, params: CorpusParams, threads: int) -> AtASetting:
    """With the streams of the corpus's own stages, so that their setting gives their numbers."""
    vocabulary, rule, pmi = corpus.vocabulary, EdgeRule.of(params.graph), None
    if rule.pmi_floor:
        pmi = positive_pmi(pair_counts(corpus.read(), vocabulary.size, params.pmi.window))
    text = Resampler.of(corpus.read, Counts.of(vocabulary, pmi), rule)
    measured = AtASetting(
        values={},
        tokens=vocabulary.tokens,
        edges=0,
        intervals={},
        controls={},
        without_repeats=None,
        without_order=None,
    )
    if not (graph := text.by_the_rule()):
        return measured
    text = replace(text, edges=len(graph.edges))
    at_one_size = with_values(params, {"controls.halvings": 0})
    replicator = Replicator(at_one_size, threads_for(vocabulary.tokens, threads))
    on_every_edge = replace(replicator.procedure, sample=None, threads=threads)
    observed = on_every_edge.measure(graph, replicator.stream("observed"))
    shuffle = "within_documents" if params.controls.within_documents else "shuffled"
    for null, draw in {"rewired": partial(rewire, graph), shuffle: getattr(text, shuffle)}.items():
        tests = rank_tests(NullTest(observed, replicator.null_draws(null, draw)))
        measured["controls"][null] = {name: tests.get(name) for name in ON_THE_CURVE}
    splits = params.controls.half_splits if len(text.sizes) >= MIN_DOCUMENTS else 0
    halving = Repeated(partial(measure_halves, text, replicator.procedure), splits)
    halves = replicator.run({"halves": halving})["halves"]
    for name in ON_THE_CURVE:
        interval = half_sample_interval(observed[name], on_both_halves(halves, name))
        measured["intervals"][name] = interval
    growth = growth_curve(text, replicator)
    measured["edges"] = text.edges
    measured["without_repeats"] = growth.without_repeats
    measured["without_order"] = growth.without_order
    return measured


def _what_makes_tokens(params: CorpusParams) -> str:
    return json.dumps([params.seed, params.tokens.model_dump()])


def _name_of(values: Mapping[str, object]) -> str:
    return sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]
