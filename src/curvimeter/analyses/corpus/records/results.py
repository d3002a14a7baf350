"""All of a corpus's results in one file."""

from dataclasses import field
from typing import TYPE_CHECKING

from curvimeter.analyses.corpus.parameters import IN_CORPUS
from curvimeter.analyses.corpus.records.curvature import Measured
from curvimeter.analyses.corpus.records.embeddings import Compared
from curvimeter.analyses.corpus.records.growth import Size
from curvimeter.analyses.corpus.records.sensitivity import Trial
from curvimeter.io.records import File, Floats

if TYPE_CHECKING:
    from curvimeter.stats.nulls import RankTests


class CorpusResults(Measured):
    file = File("conclusions", IN_CORPUS + "curvature_results.json")
    corpus: dict[str, str | int | dict[str, int]]  # its source and counts, from `vocabulary.json`
    controls: dict[str, "RankTests"]  # by null
    document_intervals: dict[str, list[float] | None]
    # By `communities` or `domains`: whether curvature peaks above 0 inside them, and below between.
    two_modes: dict[str, bool | None]
    histograms: dict[str, dict[str, "Floats | float | None"]]
    sensitivity: list[Trial]
    revisions: dict[str, str]  # hub commits, by name
    embeddings: Compared
    conclusions: dict[str, str]  # for whoever opens the file; the report words them afresh
    fragments: float = 0  # the share of tokens that are part of a character
    repeats: int = 0  # documents that equal an earlier one
    reading: list[str] = field(default_factory=list)  # notes on how the source was read
    settings: dict[str, dict[str, object]] = field(default_factory=dict)
    growth: list[Size] = field(default_factory=list)  # ends with the whole corpus
    without_repeats: Size | None = None
    without_order: Size | None = None
