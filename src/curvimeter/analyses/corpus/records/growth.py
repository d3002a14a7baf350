"""The headline statistics at smaller sizes of the corpus."""

from typing import Self, TypedDict

from curvimeter.analyses.corpus.parameters import IN_CORPUS
from curvimeter.io.records import File, Record

# Mean curvature, the share of edges above 0, and the mean inside communities less that between.
ON_THE_CURVE = "mean", "share_positive", "gap"


class Size(TypedDict):
    tokens: int
    edges: int
    values: dict[str, dict[str, float | None]]  # `observed` and by null, and then by statistic


class Growth(Record):
    file = File("growth", IN_CORPUS + "growth.json")
    sizes: list[Size]
    without_repeats: Size | None = None  # the whole text, but for passages that came before
    # Shuffled text as `observed`, and the `rewired` graph of that. Each is a mean of a few draws.
    without_order: Size | None = None

    @classmethod
    def empty(cls) -> Self:
        return cls(sizes=[])
