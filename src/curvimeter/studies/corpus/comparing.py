"""Corpora side by side, each cut to the size of the smallest."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from curvimeter.errors import InputError, setting
from curvimeter.geometry.graph.rewiring import rewire
from curvimeter.io.spreadsheets import write_table
from curvimeter.stats.nulls import Stream, difference_interval, half_sample_interval
from curvimeter.studies.corpus.controls import Draw, procedure, replicated, stream_of
from curvimeter.studies.corpus.counts import Counts, edge_rule
from curvimeter.studies.corpus.resampling import MIN_DOCUMENTS, Resampler
from curvimeter.studies.corpus.stages.differences import TABLE, AtEqualSize, Difference, Differences
from curvimeter.studies.corpus.stages.pmi import PMI
from curvimeter.studies.corpus.stages.tokens import TOKENS, Vocabulary
from curvimeter.studies.parameters import Work
from curvimeter.text.token_table import read_chunks

STATISTICS = "mean", "share_positive", "intra", "inter", "gap", "dice", "forman"
STRETCHES = 100


def compare_corpora(work: Work, names: Mapping[str, str]) -> None:
    """`names` says what each corpus is called in the results."""
    vocabularies = {key: Vocabulary.load(path) for key, path in work.each(Vocabulary).items()}
    tokens, rule, how = (
        min(v.tokens for v in vocabularies.values()),
        edge_rule(work),
        procedure(work),
    )
    draws: dict[str, tuple[Draw, int]] = {}
    units = {}
    for key, vocabulary in vocabularies.items():
        counts = Counts.of(vocabulary, work.each(PMI)[key] if rule.pmi_floor else None)
        read = partial(read_chunks, work.each(TOKENS)[key])
        text = Resampler.of(read, counts.frequency, rule, counts.pmi)
        text = text.smaller(tokens, stream_of(work, "equal size"))
        if not (graph := text.own()):
            raise InputError(
                f"{names[key]} gives no edges at {tokens:,} tokens, the size of the smallest "
                f"corpus. Add text, or lower {setting('graph.min_count')}."
            )
        units[key] = "documents" if len(text.sizes) >= MIN_DOCUMENTS else "stretches"
        if units[key] == "stretches":
            text = replace(text, sizes=np.diff(tokens * np.arange(STRETCHES + 1) // STRETCHES))
        text = replace(text, edges=len(graph.edges))
        draws |= {
            f"{key} observed": (partial(replace(how, sample=None).measure, graph), 1),
            f"{key} rewired": (partial(how.measure, rewire(graph, stream_of(work, key))), 1),
            f"{key} halves": (partial(_split, work, text), work.params.controls.half_splits),
        }
    found = replicated(work, draws)

    def value(key: str, name: str, kind: str = "observed") -> float:
        return float(np.array(found[f"{key} {kind}"][0][name], float))

    def halves(key: str, name: str) -> list[Any]:
        return [[h[name] for h in pair] for pair in found[f"{key} halves"] if len(pair) == 2]

    corpora = [
        AtEqualSize(
            name=names[key],
            edges=int(value(key, "edges")),
            units=units[key],
            fragments=vocabulary.fragments,
            repeats=vocabulary.repeats / vocabulary.documents,
            reading=vocabulary.reading,
            observed={name: value(key, name) for name in STATISTICS},
            intervals={n: half_sample_interval(value(key, n), halves(key, n)) for n in STATISTICS},
            rewired={name: value(key, name, "rewired") for name in STATISTICS},
            histogram=found[f"{key} observed"][0]["histogram"],
        )
        for key, vocabulary in vocabularies.items()
    ]
    rows = []
    for a, b in combinations(names, 2):
        for name in STATISTICS:
            gap = value(a, name) - value(b, name)
            low, high = difference_interval(gap, halves(a, name), halves(b, name))
            pair = names[a], names[b]
            rows.append(
                Difference(
                    first=pair[0],
                    second=pair[1],
                    statistic=name,
                    difference=gap,
                    low=low,
                    high=high,
                )
            )
    work.write(Differences(tokens=tokens, min_count=rule.min_count, corpora=corpora, rows=rows))
    write_table(pd.DataFrame(rows), work.path(TABLE))


def _split(work: Work, text: Resampler, stream: Stream) -> object:
    return [procedure(work).measure(half, stream) for half in text.halves(stream) if half]
