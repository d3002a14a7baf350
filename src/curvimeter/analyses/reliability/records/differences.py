"""Several predictors side by side, on the same cases."""

from typing import Any, Self, TypedDict

from curvimeter.io.records import File, Record

_FOLDER = "results/reliability_differences/"


class Compared(TypedDict):
    name: str
    auroc: float  # of its confidence, for telling right predictions from wrong ones
    calibration: dict[str, Any]  # the fields of a `Calibration`


class Difference(TypedDict):
    first: str
    second: str
    statistic: str
    difference: float
    low: float
    high: float
    p_value: float
    differs: bool  # when all rows are tested together


class CalibrationDifferences(Record):
    file = File("calibration_differences", _FOLDER + "differences.json")
    predictors: list[Compared]
    rows: list[Difference]
    paired: str  # how, in words
    groups: int
    positive: str | None = None  # the class whose chance the scores are, if they are no confidences

    @classmethod
    def empty(cls) -> Self:
        return cls(predictors=[], rows=[], paired="", groups=0)


DIFFERENCES_TABLE = File(
    "calibration_differences_table",
    _FOLDER + "differences.csv",
    header=",".join(Difference.__annotations__) + "\n",
)
