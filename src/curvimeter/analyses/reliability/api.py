"""The Python function for anyone's predictions."""

from numpy.typing import ArrayLike

from curvimeter.analyses.reliability.measure import measure_calibration
from curvimeter.analyses.reliability.section.reliability import ReliabilitySection
from curvimeter.errors import whole_number
from curvimeter.stats.bootstrap import Estimate
from curvimeter.stats.calibration import BINS
from curvimeter.toolkit.arguments import call_text
from curvimeter.toolkit.one_shot import ENTRY
from curvimeter.toolkit.result import Origin, Result, record_files


class CalibrationReport(Result[ReliabilitySection]):
    """`table` has a row for each filled bin. The rest is what `calibration.json` holds."""

    ece: float
    ece_low: float
    ece_high: float
    ece_floor: float
    brier: float
    brier_low: float
    brier_high: float
    accuracy: float
    confidence: float
    predictions: int
    overconfidence: Estimate  # confidence less accuracy: its `value`, and a 97.5% `interval`

    def __init__(self, section: ReliabilitySection, origin: Origin) -> None:
        super().__init__(section, origin)
        vars(self).update(vars(section.scores))


def calibration_report(
    confidence: ArrayLike,
    correct: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    logits: bool | None = None,
    bins: int = BINS,
    seed: int = 0,
) -> CalibrationReport:
    """ECE with a 95% interval and its floor, the Brier score, and a reliability diagram's bins.

    Give confidences `[n]` with outcomes of 0 or 1, or else probabilities or logits `[n, classes]`
    with labels from 0 or one-hot, whose top class is then judged. Rows that do not add up to 1 or
    100, and leave [0, 1], are logits, unless `logits` says. The label −100 is passed over.
    Predictions in one of `groups` may depend on each other.

    >>> calibration_report([0.9] * 100, [1] * 70 + [0] * 30).ece_low > 0.05
    True
    """
    seed = whole_number("seed", seed, 0)
    scores = measure_calibration(confidence, correct, groups, logits=logits, bins=bins, seed=seed)
    made_by = call_text("calibration_report", bins=bins, seed=seed)
    origin = Origin(made_by, seed, record_files(scores))
    return CalibrationReport(ReliabilitySection(ENTRY, scores), origin)
