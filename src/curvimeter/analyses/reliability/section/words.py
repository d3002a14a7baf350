"""The answer on one set of predictions.

Three tests decide it: whether mean confidence differs from accuracy, and whether ECE exceeds what
chance leaves, in bins of equal width and of equal counts. They overlap, so together they give under
5% of false alarms.
"""

from typing import Literal

from curvimeter.analyses.reliability.records.calibration import Calibration
from curvimeter.report.words import with_interval
from curvimeter.stats.bootstrap import Estimate, side_of

Finding = Literal["over", "under", "both ways", "none seen", "untestable"]


def needs_equal_counts(scores: Calibration) -> bool:
    """Whether bins of equal counts show a larger error than those of equal width allow."""
    low, _ = _by_equal_counts(scores)
    return low > scores.ece_high or low > 0 >= scores.ece_low


def _by_equal_counts(scores: Calibration) -> list[float]:
    return (scores.ece_equal_mass and scores.ece_equal_mass["interval"]) or [0, 0]


def finding(scores: Calibration) -> Finding:
    is_off = scores.ece_low > 0 or needs_equal_counts(scores)
    if scores.overconfidence:
        if side := side_of(scores.overconfidence):
            return "over" if side > 0 else "under"
        low, high = scores.overconfidence["interval"] or (-1, 1)
        widest_possible_gap = max(scores.confidence, 1 - scores.confidence)
        if (high - low) / 2 >= widest_possible_gap and not is_off:
            return "untestable"
    return "both ways" if is_off else "none seen"


def headline(scores: Calibration) -> str:
    means = f"mean confidence is {scores.confidence:.1%}, and accuracy is {scores.accuracy:.1%}"
    units = "groups" if scores.groups < scores.predictions else "predictions"
    beyond_chance = f"Chance does not explain that, if the {units} are independent."
    error, least = f"{scores.ece:.1%}", scores.ece_low
    if needs_equal_counts(scores) and scores.ece_equal_mass:
        error = f"{scores.ece_equal_mass['value']:.1%}, in bins of equal counts"
        least, _ = _by_equal_counts(scores)
    match finding(scores):
        case "over" | "under" as side:
            said = f"No, on average they are {side}-confident: {means}. {beyond_chance}"
            if least > abs(scores.confidence - scores.accuracy):
                said += f" They err both ways, and so in all are off by {error}."
            return said
        case "both ways":
            return (
                f"No: on average, confidence is off by {error}. {beyond_chance} Neither "
                f"direction is shown to prevail: {means}."
            )
        case "untestable":
            return (
                f"It cannot be tested: with these {scores.groups} {units}, no error could be shown."
            )
    return (
        f"No error is seen in {scores.predictions:,} predictions, but an average one of up to "
        f"{max(scores.ece_high, _by_equal_counts(scores)[1]):.1%} could go unseen. So could larger "
        "errors that cancel among predictions of like confidence, such as those of two classes."
    )


def answers(scores: Calibration) -> list[str]:
    ece = Estimate(value=scores.ece, interval=[scores.ece_low, scores.ece_high])
    brier = Estimate(value=scores.brier, interval=[scores.brier_low, scores.brier_high])
    said = [
        f"ECE is {with_interval(ece, '.4f')}. A perfectly calibrated predictor would show "
        f"{scores.ece_floor:.4f} here.",
        f"The Brier score is {with_interval(brier, '.4f')}.",
    ]
    if scores.ece_equal_mass:
        by_counts = with_interval(scores.ece_equal_mass, ".4f")
        said[0] += f" In bins of equal counts, and not of equal width, ECE is {by_counts}."
    if not scores.overconfidence:
        return said
    signed = f"Confidence less accuracy is {with_interval(scores.overconfidence, '+.4f')}"
    signed += ", a 97.5% interval."
    if side_of(scores.overconfidence) and not scores.ece_low > 0:
        signed += (
            " That shows an error which ECE's interval misses, since it adds up each bin's noise."
        )
    return [signed, *said]


def methods(scores: Calibration) -> str:
    where = f" in {scores.source}" if scores.source else ""
    is_grouped = scores.groups < scores.predictions
    units = f"each of {scores.groups:,} groups" if is_grouped else "each prediction"
    said = (
        f"Calibration of {scores.predictions:,} predictions{where} was measured by ECE in "
        f"{scores.bins} equal-width bins. Its 95% interval allows for the upward bias of binning"
    )
    if not scores.overconfidence:
        return f"{said}."
    by_counts = ", and that of ECE in bins of equal counts at 0.5%" if scores.ece_equal_mass else ""
    return (
        f"{said}, with errors from leaving out {units} in turn. That interval's lower end and the "
        f"mean of confidence less accuracy were each tested at 2.5%{by_counts}."
    )
