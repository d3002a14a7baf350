"""The nulls that shuffle the text, and the half samples that give intervals."""

from dataclasses import fields
from functools import partial
from typing import Any

from curvimeter.analyses.corpus.measure.replicates import Repeated, Replicator
from curvimeter.analyses.corpus.measure.resampling import MIN_DOCUMENTS, Resampler
from curvimeter.analyses.corpus.records.nulls import Halves, Shuffled, WithinDocuments
from curvimeter.geometry.graph.controls import Procedure
from curvimeter.stats.nulls import Statistics, Stream, gathered


def shuffled_null_and_halves(text: Resampler, replicator: Replicator) -> tuple[Shuffled, Halves]:
    """The null keeps every token's frequency. A text of too few documents gets no halves."""
    has_enough = len(text.sizes) >= MIN_DOCUMENTS
    splits = replicator.params.controls.half_splits if has_enough else 0
    drawn = replicator.run(
        {
            "halves": Repeated(partial(measure_halves, text, replicator.procedure), splits),
            "shuffled": replicator.measuring(text.shuffled),
        }
    )
    by_statistic = {
        field.name: on_both_halves(drawn["halves"], field.name) for field in fields(Halves)
    }
    return Shuffled(null=gathered(drawn["shuffled"])), Halves(**by_statistic)


def within_documents_null(text: Resampler, replicator: Replicator) -> WithinDocuments:
    """It keeps each stretch's words, and so topic and spelling."""
    return WithinDocuments(null=replicator.null_draws("within_documents", text.within_documents))


def measure_halves(text: Resampler, procedure: Procedure, stream: Stream) -> list[Statistics]:
    """Of one split of the documents. A half with no edges is left out."""
    return [procedure.measure(half, stream) for half in text.halves(stream) if half]


def on_both_halves(splits: list[list[Statistics]], statistic: str) -> list[Any]:
    """`[splits, 2]`, from the splits whose halves both had edges."""
    return [[half[statistic] for half in halves] for halves in splits if len(halves) == 2]
