"""The geometry of one table of vectors.

The table is compared with four flat nulls, called *rungs* since each keeps more of the data than
the one before: `isotropic` noise, noise with the same `covariance`, `flat` noise of the same
intrinsic dimension, and Gaussian `clusters`. `ollivier` is always the Ollivier–Ricci curvature of
edges between nearest neighbours.
"""

from dataclasses import field
from typing import TYPE_CHECKING, NotRequired, TypedDict

from curvimeter.analyses.vectors.parameters import IN_VECTORS
from curvimeter.io.records import File, Record

if TYPE_CHECKING:
    from curvimeter.geometry.cloud.dimension import Scale
    from curvimeter.stats.nulls import RankTests
    from curvimeter.stats.verdicts import Verdict

TESTS_TABLE = File("tests", "results/tests.csv")


class Counts(TypedDict):
    """The table is thinned in this order: `rows`, `drawn`, `points`, `sample`.

    A very long table is drawn from at random. Dropping repeats and outliers, and zero vectors under
    the cosine metric, leaves the points. The costly tests take a random sample of those.
    """

    rows: int
    width: int  # columns
    drawn: int
    repeats: int
    zeros: int
    outliers: NotRequired[int]
    points: int  # behind `dimension`, `scales`, `ollivier`, the groups and the edges
    sample: int  # behind the tests and the verdict


class Resolution(TypedDict):
    """The verdict's evidence, from `geometry/cloud/verdict.py`.

    Curvature is fitted on *patches* of neighbouring points. It is given as K · R², with R the
    cloud's radius, so it has no units: 0 is flat, and a whole 2-sphere has 4.
    """

    obstacle: str | None  # why the verdict is "unresolved", such as "points" (too few) or "noise"
    tangent_dimension: int  # of the surface that is fitted to each patch
    points_needed: int | None  # set if there were too few to fit patches
    patch: int | None  # points in a patch
    fills: NotRequired[bool]  # the patches have every dimension that the points span
    margin: float  # a curvature within ± this counts as flat
    false_alarms: dict[str, int]  # by rung: how many of its 39 draws got the same curved verdict
    # At `patch` and at twice that size. Each has `curvature`, its interval `low` to `high`, and
    # the patches' `noise`, `cross_noise` and `squared_radius`. `positive` and `negative` are the
    # shares of patches beyond the margin.
    fits: list[dict[str, float]]
    # A check on made-up clouds as noisy as the data, by their true curvature: "positive", "flat"
    # or "negative". Each has the keys of a fit, and the `verdict` that it got.
    planted: dict[str, list[dict[str, float | str]]]


class Group(TypedDict):
    """The points that share one label."""

    label: str
    points: int
    tests: "RankTests"  # against as many points chosen at random


class Edge(TypedDict):
    """Two neighbouring points, by their rows in the table (from 0) and their names."""

    rows: list[int]
    names: list[str]
    ollivier: float


class MeasuredVectors(Record):
    file = File("measured_vectors", IN_VECTORS + "measured.json")
    verdict: "Verdict"
    dimension: float  # intrinsic
    dimension_error: float
    ollivier: float
    metric: str
    counts: Counts
    scales: list["Scale"]  # the dimension, estimated from ever further neighbours
    # One draw of the `covariance` rung with all the points, as in {"dimension": 9.1, "ollivier":
    # -0.2}. Empty if the tests already had them all, or for a matrix of distances.
    whole_null: dict[str, float]
    tests: dict[str, "RankTests"]  # by rung, and then by statistic
    # As in {"isotropic": 768, "flat": 12, "clusters": 60}: two dimensions and a count of clusters.
    rungs: dict[str, int]
    resolution: Resolution
    groups: list[Group]
    edges: dict[str, list[Edge]]  # the most curved, under "negative" and "positive"
    # Neighbours are often equally far, as on a grid. `dimension` then comes from how their number
    # grows with distance, and not from ratios of distances.
    tied: bool = False
    of_a_toy: bool = False  # they are the embeddings of a very small model
    source: str = ""  # the file or model; empty for vectors passed in Python
    reading: list[str] = field(default_factory=list)  # notes on how the file was read
    revisions: dict[str, str] = field(default_factory=dict)  # hub commits, by name


class Explained(MeasuredVectors):
    """The same, with the verdict in words for whoever opens the JSON file.

    The report does not read `explanation`: it words the verdict afresh from the numbers.
    """

    file = File("vector_geometry", IN_VECTORS + "geometry.json")
    explanation: str
