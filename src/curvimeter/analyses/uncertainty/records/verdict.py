"""The curvature at a model's states (one for each prediction), set against their nulls."""

from dataclasses import field
from typing import TYPE_CHECKING, NotRequired, TypedDict

from curvimeter.analyses.uncertainty.parameters import IN_SOFTMAX
from curvimeter.io.records import File, Record

if TYPE_CHECKING:
    from curvimeter.stats.added_value import AddedValue
    from curvimeter.stats.bootstrap import Estimate
    from curvimeter.stats.verdicts import Verdict


class AgainstNull(TypedDict):
    """Each state is paired with a null one of the same entropy."""

    states: int
    lost: NotRequired[int]  # further states, at which the null alone could not be resolved
    model: NotRequired["Estimate"]  # the model's median on the paired states
    median: "Estimate"  # the null's
    # Of those two medians. With too many states lost, neither has an interval.
    difference: "Estimate"  # the model's less the null's
    share: "Estimate"  # the null's over the model's


class Curvature(TypedDict):
    verdict: "Verdict"
    median: "Estimate"
    deciles: list[float]  # the first and the last
    entropy_correlation: float  # Spearman's
    nulls: dict[str, AgainstNull]


class Domain(TypedDict):
    states: int
    medians: dict[str, "Estimate"]  # by column
    differs_from: dict[str, list[str]]  # by column, the other domains


class SoftmaxVerdict(Record):
    file = File("softmax_verdict", IN_SOFTMAX + "uncertainty.json")
    states: int
    flagged: int  # too near certainty to resolve, and left out
    dimension: int
    units: int  # independent documents or passages, which the intervals resample
    curvature: dict[str, Curvature]  # `sectional` (over all planes) and `along_text`
    # The AUROC that curvature adds: by what is detected, such as `errors`, and then by baseline.
    claims: dict[str, dict[str, "AddedValue | None"]]
    # By k, planes among the k leading directions, against the dealt null. The last k is the rank.
    leading: dict[str, AgainstNull] = field(default_factory=dict)
    domains: dict[str, Domain] = field(default_factory=dict)  # the text's own, at equal size
