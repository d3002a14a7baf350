"""Predictions that must be called miscalibrated, and calibrated ones that must not."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from curvimeter.analyses.reliability.measure.calibration import measure_calibration
from curvimeter.analyses.reliability.measure.comparison import compare_predictors
from curvimeter.analyses.reliability.section.words import finding
from curvimeter.io.predictions.pairing import Cases
from curvimeter.stats.calibration import BINS
from curvimeter.stats.nulls import Stream
from curvimeter.stats.trials import Trial, seed_from

OFF, OVER, UNDER = "Not calibrated", "Over-confident", "Under-confident"
DIFFER, BETTER_ECE, BETTER_AUROC = (
    "The predictors differ",
    "One is better calibrated",
    "One finds its errors better",
)
_CLAIMS = {"over": [OFF, OVER], "under": [OFF, UNDER], "both ways": [OFF]}
# Confidences, the true chances of being right, and any groups.
Predictions = tuple[np.ndarray, np.ndarray, np.ndarray | None]


def _claims(draw: Callable[[Stream], Predictions], stream: Stream) -> list[str]:
    confidence, chance, groups = draw(stream)
    return _claims_on(confidence, stream.random(len(chance)) < chance, groups, stream)


def _with_copies(stream: Stream) -> list[str]:
    confidence = stream.beta(5, 1.5, 1000)
    correct, rows = stream.random(1000) < confidence, stream.permutation(3000) % 1000
    return _claims_on(confidence[rows], correct[rows], None, stream)


def _claims_on(
    confidence: np.ndarray, correct: np.ndarray, groups: np.ndarray | None, stream: Stream
) -> list[str]:
    scores = measure_calibration(confidence, correct, groups, bins=BINS, seed=seed_from(stream))
    return _CLAIMS.get(finding(scores), [])


def _off_by(gap: float, count: int, stream: Stream) -> Predictions:
    confidence = stream.uniform(0.6, 0.95, count)
    return confidence, confidence - gap, None


def _too_extreme(stream: Stream) -> Predictions:
    confidence = stream.random(1000)
    return confidence, 0.5 + 0.5 * (confidence - 0.5), None


def _crowded(is_informative: bool, stream: Stream) -> Predictions:
    confidence = stream.uniform(0.94, 1, 20_000)
    return confidence, confidence if is_informative else np.full(len(confidence), 0.97), None


def _nearly_certain(stream: Stream) -> Predictions:
    confidence = 1 - 0.004 * stream.random(300)
    return confidence, confidence, None


def _rounded(stream: Stream) -> Predictions:
    confidence = stream.choice([0.5, 0.8, 0.9, 1.0], 1000)
    return confidence, confidence, None


def _in_groups(
    count: int, unevenness: float, shared: float, gap: float, stream: Stream
) -> Predictions:
    """Each group is easier or harder than its confidences say, by up to `shared`."""
    sizes = stream.lognormal(0, unevenness, count)
    groups = np.repeat(np.arange(count), np.ceil(2000 * sizes / sizes.sum()).astype(int))
    confidence = stream.uniform(0.3, 0.8, len(groups))
    return confidence, confidence - gap + stream.uniform(-shared, shared, count)[groups], groups


def _compared(
    stream: Stream,
    count: int = 2000,
    too_sure: tuple[float, ...] = (0, 0),
    blur: tuple[float, ...] = (0, 0),
    groups: int = 0,
    copies: int = 1,
) -> list[str]:
    """Predictors that share each case's difficulty. `too_sure` and `blur` change their logits."""
    difficulty, luck, group = stream.normal(1, 1.2, count), stream.random(count), None
    if groups:
        sizes = stream.lognormal(0, 1, groups)
        group = stream.choice(groups, count, p=sizes / sizes.sum())
    rows, predictors = np.arange(count * copies) % count, {}
    for number, (shift, noise) in enumerate(zip(too_sure, blur, strict=True)):
        logit = difficulty + stream.normal(0, 0.5, count)
        its_own_topics = stream.normal(0, 0.5, groups)[group] if groups else 0
        correct = luck < expit(logit + its_own_topics)
        confidence = expit(logit + shift + stream.normal(0, noise, count))
        predictors[str(number)] = Cases(confidence, correct, group).in_order(rows)
    differences = compare_predictors(predictors, BINS, seed_from(stream))
    statistics = {row["statistic"] for row in differences.rows if row["differs"]}
    claims = {
        DIFFER: statistics,
        BETTER_ECE: "ece" in statistics,
        BETTER_AUROC: "auroc" in statistics,
    }
    return [claim for claim, is_made in claims.items() if is_made]


def _equal(case: str, **options: Any) -> Trial:
    return Trial(case, partial(_compared, **options), impostor_of=[DIFFER], quick_runs=5)


def _trial(case: str, draw: Callable[[Stream], Predictions], planted: str | None = None) -> Trial:
    run = partial(_claims, draw)
    if planted:
        return Trial(case, run, planted=[planted], quick_runs=10)
    return Trial(case, run, impostor_of=[OFF], quick_runs=20)


TRIALS = [
    _trial("1,000 predictions, 5 points too sure", partial(_off_by, 0.05, 1000), OVER),
    _trial("1,000 predictions, 5 points too unsure", partial(_off_by, -0.05, 1000), UNDER),
    _trial("1,000 that are too extreme at both ends", _too_extreme, OFF),
    _trial("20,000 above 94% that are all right 97% of the time", partial(_crowded, False), OFF),
    _trial("50 uneven groups, 15 points too sure", partial(_in_groups, 50, 1, 0.1, 0.15), OVER),
    _trial("1,000 calibrated predictions", partial(_off_by, 0, 1000)),
    _trial("30 calibrated predictions", partial(_off_by, 0, 30)),
    _trial("300 calibrated ones, all nearly certain", _nearly_certain),
    _trial("20,000 calibrated ones above 94%", partial(_crowded, True)),
    _trial("Calibrated, with four values of confidence", _rounded),
    Trial("Calibrated, with each row three times", _with_copies, impostor_of=[OFF], quick_runs=20),
    _trial("Calibrated, in 20 very uneven groups", partial(_in_groups, 20, 1.5, 0, 0)),
    _trial("The same, with easy and hard groups", partial(_in_groups, 20, 1.5, 0.2, 0)),
    _trial("Calibrated, in 5 easy and hard groups", partial(_in_groups, 5, 0.5, 0.2, 0)),
    Trial(
        "Two on 2,000 cases, one 10 points too sure",
        partial(_compared, too_sure=(0, 0.65)),
        planted=[BETTER_ECE],
        impostor_of=[BETTER_AUROC],
    ),
    Trial(
        "Two on 2,000 cases, one with noisy confidences",
        partial(_compared, blur=(0, 1)),
        planted=[BETTER_AUROC],
    ),
    _equal("Two equal, calibrated predictors"),
    _equal("Two that are equally over-confident", too_sure=(0.65, 0.65)),
    _equal("Two equal ones on 40 cases", count=40),
    _equal("Two equal ones, each good in some of 20 uneven groups", groups=20),
    _equal("Two equal ones, with each row three times", copies=3),
    _equal("Five equal ones", too_sure=(0.3,) * 5, blur=(0,) * 5),
]
