"""Corpora side by side, at equal numbers of tokens."""

from typing import NotRequired, Self, TypedDict

from curvimeter.io.records import File, Floats, Record


class AtEqualSize(TypedDict):
    """One corpus, cut to the number of tokens that all are compared at."""

    name: str
    tokenizer: NotRequired[str]
    edges: int
    units: str  # what the intervals resample: documents, or stretches if those are too few
    fragments: float  # the share of tokens that are part of a character
    repeats: NotRequired[float]  # the share of documents that equal an earlier one
    reading: NotRequired[list[str]]  # notes on how the source was read
    observed: dict[str, float]
    intervals: dict[str, list[float] | None]
    rewired: dict[str, float]  # the same statistics on one random graph with the same degrees
    histogram: Floats


class Difference(TypedDict):
    first: str
    second: str
    statistic: str
    difference: float
    low: float
    high: float


class Differences(Record):
    file = File("differences", "results/differences.json")
    tokens: int
    min_count: int
    corpora: list[AtEqualSize]
    rows: list[Difference]
    splits: int = 10  # into halves, which are the intervals' degrees of freedom

    @classmethod
    def empty(cls) -> Self:
        return cls(tokens=0, min_count=0, corpora=[], rows=[])


DIFFERENCES_TABLE = File(
    "differences_table",
    "results/differences.csv",
    header=",".join(Difference.__annotations__) + "\n",
)
