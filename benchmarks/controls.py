"""Do a corpus's intervals cover the truth? By simulation."""

from dataclasses import replace
from functools import partial

import numpy as np

from curvimeter.analyses.corpus.measure.bigrams import EdgeRule
from curvimeter.analyses.corpus.measure.counts import Counts
from curvimeter.analyses.corpus.measure.resampling import Resampler
from curvimeter.geometry.graph.controls import Procedure
from curvimeter.stats.nulls import difference_interval, half_sample_interval
from curvimeter.text.token_table import Chunk

CORPORA, VOCABULARY = 200, 400
measure = Procedure().measure


def markov_corpus(transitions: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """400 independent documents of 100 tokens."""
    tokens = np.zeros((400, 100), np.int32)
    for at in range(1, 100):
        tokens[:, at] = (transitions[tokens[:, at - 1]] < generator.random((400, 1))).sum(axis=1)
    return tokens.ravel().clip(max=VOCABULARY - 1)


def coverage() -> None:
    generator = np.random.default_rng(0)
    topic = generator.integers(8, size=VOCABULARY)
    chances = generator.gamma(0.3, size=(VOCABULARY,) * 2) * (1 + 8 * (topic[:, None] == topic))
    chances /= np.arange(1, VOCABULARY + 1)
    transitions = (chances / chances.sum(axis=1, keepdims=True)).cumsum(axis=1)
    documents, rule = np.repeat(np.arange(400), 100), EdgeRule(min_count=5)
    observed, halves = [], []
    for _ in range(CORPORA):
        tokens = markov_corpus(transitions, generator)
        counts = Counts({}, np.bincount(tokens, minlength=VOCABULARY), None, None)
        text = Resampler.of(partial(list, [Chunk(tokens, documents)]), counts, rule)
        observed.append(measure(graph := text.by_the_rule(), generator))
        text = replace(text, edges=len(graph.edges))
        halves.append([[measure(h, generator) for h in text.halves(generator)] for _ in range(10)])
    for name in "mean", "share_positive", "gap", "dice":
        values = [[[half[name] for half in pair] for pair in pairs] for pairs in halves]
        ends = (
            difference_interval(
                observed[at][name] - observed[at - 1][name], values[at], values[at - 1]
            )
            for at in range(CORPORA)
        )
        apart = sum(not low <= 0 <= high for low, high in ends)
        print(f"{name}: {apart} of {CORPORA} pairs of like corpora differ")
        truth = np.mean([each[name] for each in observed])
        intervals = [
            half_sample_interval(each[name], [[half[name] for half in pair] for pair in pairs])
            for each, pairs in zip(observed, halves, strict=True)
        ]
        covered = sum(low <= truth <= high for low, high in intervals)
        print(f"document interval for {name}: covers in {covered} of {CORPORA} corpora")


coverage()
