"""The answer on one set of predictions.

Two tests decide it, and each has half of the 5% of false alarms: whether mean confidence differs
from accuracy, and whether ECE exceeds what chance leaves.
"""

from typing import Literal

from curvimeter.analyses.reliability.records import Calibration
from curvimeter.report.words import with_interval
from curvimeter.stats.bootstrap import Estimate, side_of

Finding = Literal["over", "under", "both ways", "none seen", "untestable"]


def finding(scores: Calibration) -> Finding:
    if scores.overconfidence:
        if side := side_of(scores.overconfidence):
            return "over" if side > 0 else "under"
        low, high = scores.overconfidence["interval"] or (-1, 1)
        widest_possible_gap = max(scores.confidence, 1 - scores.confidence)
        if (high - low) / 2 >= widest_possible_gap and not scores.ece_low > 0:
            return "untestable"
    return "both ways" if scores.ece_low > 0 else "none seen"


def headline(scores: Calibration) -> str:
    means = f"mean confidence is {scores.confidence:.1%}, and accuracy is {scores.accuracy:.1%}"
    units = "groups" if scores.groups < scores.predictions else "predictions"
    beyond_chance = f"Chance does not explain that, if the {units} are independent."
    match finding(scores):
        case "over" | "under" as side:
            said = f"No, on average they are {side}-confident: {means}. {beyond_chance}"
            if scores.ece_low > abs(scores.confidence - scores.accuracy):
                said += f" They err both ways, and so are off by {scores.ece:.1%} in all."
            return said
        case "both ways":
            return (
                f"No: confidence is off by {scores.ece:.1%} on average. {beyond_chance} Neither "
                f"direction is shown to prevail: {means}."
            )
        case "untestable":
            return (
                f"It cannot be tested: with these {scores.groups} {units}, no error could be shown."
            )
    return (
        f"No error is seen in {scores.predictions:,} predictions, but an average one of up to "
        f"{scores.ece_high:.1%} could go unseen. So could larger errors that cancel within one "
        f"of the {scores.bins} bins of confidence."
    )


def answers(scores: Calibration) -> list[str]:
    ece = Estimate(value=scores.ece, interval=[scores.ece_low, scores.ece_high])
    brier = Estimate(value=scores.brier, interval=[scores.brier_low, scores.brier_high])
    said = [
        f"ECE is {with_interval(ece, '.4f')}. A perfectly calibrated predictor would show "
        f"{scores.ece_floor:.4f} here.",
        f"The Brier score is {with_interval(brier, '.4f')}.",
    ]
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
    return (
        f"{said}, with errors from leaving out {units} in turn. That interval's lower end and the "
        "mean of confidence less accuracy were each tested at 2.5%."
    )
