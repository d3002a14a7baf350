"""A branch's calibration, in and out of distribution.

A *branch* is one variant of the experiment, whose *head* gives a confidence for each of a model's
predictions. That confidence is called `manifold`. *Shifted* text is unlike the training text: it
has typos or swapped words, or is from another domain.
"""

from dataclasses import field
from typing import TYPE_CHECKING, NotRequired, TypedDict

from curvimeter.analyses.heads.parameters import BRANCH, IN_BRANCH, texts_in_head_outputs
from curvimeter.io.records import File, Record

if TYPE_CHECKING:
    import numpy as np

    from curvimeter.stats.bootstrap import Estimate

RELIABILITY = File("reliability", IN_BRANCH + "reliability.csv", plot=("confidence", "accuracy"))
# It counts as text: given the model, each row's surprisal reveals the next token.
PREDICTIONS = File(
    "predictions", f"results/predictions/{BRANCH.key}.parquet", text=texts_in_head_outputs
)


class ConfidenceScores(TypedDict):
    ece: "Estimate"
    # The ECE of perfect calibration; absent from the first release's files.
    ece_floor: NotRequired[float]
    ece_equal_mass: "Estimate"
    mce: "Estimate"
    brier: "Estimate"
    brier_skill: "Estimate"
    log_loss: "Estimate"
    auroc: "Estimate"
    reliability: dict[str, "np.ndarray"]  # columns by name
    risk_coverage: dict[str, "np.ndarray"]


class SplitScores(TypedDict):
    predictions: int
    documents: int
    accuracy: "Estimate"
    perplexity: "Estimate"
    confidence: dict[str, ConfidenceScores]  # for `manifold` and each baseline
    manifold_minus: dict[str, dict[str, "Estimate"]]  # by baseline, and then by score


class Detection(TypedDict):
    """How well curvature, and each simpler rival, tells shifted text from the test text."""

    scores: dict[str, dict[str, "Estimate"]]  # by detector, then `auroc` and `fpr95`
    best_rival: str
    curvature_minus_best_rival: "Estimate"


class Thresholds(TypedDict):
    """Confidence thresholds for each quartile of curvature (`local`) against one (`global`)."""

    coverage: float  # the share of predictions that are kept
    risk: dict[str, "Estimate"]  # the error rate among those
    local_minus_global: "Estimate"


class Evaluated(Record):
    file = File("evaluation", IN_BRANCH + "eval.json")
    metric: str
    model: dict[str, object]  # its name, backbone, precision, window and vocabulary
    temperature: float
    test: SplitScores
    shifted: dict[str, SplitScores]
    detection: dict[str, Detection]
    thresholds: Thresholds
    # Copied from `windows.json`, which is not published if the text is private.
    sources: list[str] = field(default_factory=list)
    reading: list[str] = field(default_factory=list)  # notes on how each source was read
    revisions: dict[str, str] = field(default_factory=dict)  # hub commits, by name
