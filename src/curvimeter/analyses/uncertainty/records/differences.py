"""Several models side by side, on one text."""

from typing import TYPE_CHECKING, Self, TypedDict

from curvimeter.analyses.uncertainty.records.states import AT_EQUAL_ENTROPY, TEMPERED
from curvimeter.io.records import File, Record

if TYPE_CHECKING:
    from curvimeter.stats.bootstrap import Estimate

_FOLDER = "results/softmax_differences/"
STATISTICS = *(name + how for name in TEMPERED for how in ("", AT_EQUAL_ENTROPY)), "entropy"


class Compared(TypedDict):
    name: str
    model: str
    states: int
    dimension: int
    vocabulary: int | None
    perplexity: float | None
    equal_entropy: float | None
    medians: dict[str, "Estimate"]  # by statistic


class Difference(TypedDict):
    first: str
    second: str
    statistic: str
    difference: float  # the median of the pairs' differences
    low: float
    high: float
    p_value: float
    differs: bool  # when all rows are tested together
    paired_by: str  # `state`, or `document` where the tokens differ
    pairs: int


class SoftmaxDifferences(Record):
    file = File("softmax_differences", _FOLDER + "differences.json")
    source: str
    units: str  # documents, or passages if those are too few
    models: list[Compared]
    rows: list[Difference]

    @classmethod
    def empty(cls) -> Self:
        return cls(source="", units="", models=[], rows=[])


DIFFERENCES_TABLE = File(
    "softmax_differences_table",
    _FOLDER + "differences.csv",
    header=",".join(Difference.__annotations__) + "\n",
)
