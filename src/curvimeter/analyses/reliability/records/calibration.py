"""The calibration of one set of predictions.

ECE is the expected calibration error. Each `_low` and `_high` bound an interval.
"""

from dataclasses import field
from typing import TYPE_CHECKING

from curvimeter.analyses.reliability.parameters import IN_RELIABILITY
from curvimeter.io.records import File, Record

if TYPE_CHECKING:
    from curvimeter.stats.bootstrap import Estimate


class Calibration(Record):
    file = File("calibration", IN_RELIABILITY + "calibration.json")
    source: str = ""  # the file's name; empty for predictions passed in Python
    ece: float
    ece_low: float
    ece_high: float
    ece_floor: float  # the mean ECE of a perfectly calibrated predictor with these confidences
    brier: float
    brier_low: float
    brier_high: float
    accuracy: float
    confidence: float  # the mean
    predictions: int
    groups: int  # independent sets of predictions, such as documents
    bins: int
    reliability: dict[str, list[float]]  # by filled bin: confidence, accuracy, count and error
    overconfidence: "Estimate | None" = None  # confidence less accuracy, with a 97.5% interval
    # In bins of equal counts, which show errors among crowded confidences. Its interval's lower
    # end is too high 0.5% of the time.
    ece_equal_mass: "Estimate | None" = None
    reliability_equal_mass: dict[str, list[float]] = field(default_factory=dict)
    reading: list[str] = field(default_factory=list)  # notes on how the file was read
