"""Whether one branch (a variant of the experiment) learned a curved metric, and probes of it."""

from typing import TYPE_CHECKING, TypedDict

from curvimeter.analyses.heads.parameters import IN_BRANCH
from curvimeter.io.records import File, Record

if TYPE_CHECKING:
    from curvimeter.analyses.heads.records.evidence import Evidence
    from curvimeter.stats.bootstrap import Estimate


class Distances(TypedDict):
    """Between two points: by the metric's mean diagonal, along the segment, and the shortest."""

    diagonal: float
    straight: float
    geodesic: float
    converged: bool  # the search for the geodesic


class Quadrature(TypedDict):
    """How much one length changes with the number of nodes that integrate it."""

    lengths: dict[int, float]  # by the number of nodes
    relative_change: float


class PromptReading(TypedDict):
    """Where one example prompt lies, and how confident its prediction is."""

    kind: str
    prompt: str
    continuation: str
    coordinates: list[float]
    confidence: float
    softmax_confidence: float
    continuation_probability: float


class CurvatureMap(TypedDict):
    """Scalar curvature on a plane through a confident and an unconfident token."""

    distances: Distances
    x: list[float]
    y: list[float]
    scalar: list[list[float]]  # [y, x]
    geodesic: list[list[float]]  # points (x, y), as are `tokens`
    tokens: list[list[float]]


class Ratio(TypedDict):
    """The mean distance between a word's senses, over that within one sense."""

    between: float
    within: float
    ratio: "Estimate"
    p_value: float


class Separation(TypedDict):
    """How well each of two distances tells the senses of words apart."""

    words: int
    sentences: int
    diagonal: Ratio
    metric: Ratio
    metric_minus_diagonal: "Estimate"


class Trend(TypedDict):
    """A rank correlation with the density of training tokens."""

    spearman: "Estimate"
    by_seed: list[float]
    holds: bool


class Twin(TypedDict):
    """The exactly flat metric that gives the head's confidences, at held-out tokens."""

    tokens: int
    confidence_difference: float  # the largest
    riemann: float  # the largest entry of its Riemann tensor
    riemann_of_the_head: float
    variation: float  # by the article's rule, which gives `published_verdict`
    published_verdict: str


class Probed(Record):
    file = File("probe", IN_BRANCH + "probe.json")
    metric: str
    verdict: str
    curvature: "Evidence"
    metric_variation: dict[str, float | str]
    quadrature: Quadrature
    prompts: list[PromptReading]
    distances: dict[str, Distances]
    word_senses: dict[str, dict[str, Separation | None]]  # by file, then `word` or `sentence_end`
    density: dict[str, Trend]
    map: CurvatureMap
    flat_twin: Twin | None = None  # for a metric that varies, and is seen only from an anchor
