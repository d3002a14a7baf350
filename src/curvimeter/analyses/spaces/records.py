"""How well each space holds some distances. *Distortion* is the mean of |fitted/true − 1|."""

from dataclasses import field
from typing import TYPE_CHECKING, Literal, TypedDict

from curvimeter.analyses.spaces.parameters import IN_SPACES
from curvimeter.io.records import File, Floats, Record

if TYPE_CHECKING:
    from curvimeter.stats.nulls import RankTests

Space = Literal["euclidean", "hyperbolic", "spherical"]
FLAT: Space = "euclidean"
CURVED: tuple[Space, Space] = "hyperbolic", "spherical"
COORDINATES = File("coordinates", IN_SPACES + "coordinates", "folder")
TABLE = File("spaces_table", IN_SPACES + "spaces.csv")


class FitRow(TypedDict):
    space: Space
    dimension: int
    curvature: float  # in the data's units, to the power −2
    curvature_low: float
    curvature_high: float
    scaled_curvature: float  # times the squared median distance
    distortion: float
    held_out_distortion: float  # of pairs that an earlier fit did not see
    recall: float  # the share of each point's nearest neighbours that stay so
    beats_flat: bool  # on held-out pairs, by more than chance and a margin
    converged: bool
    at_bound: bool  # the curvature would have gone further


class Drawing(TypedDict):
    """A fit in two dimensions."""

    space: Space
    x: Floats
    y: Floats


class Null(TypedDict):
    """A null's draws, each as large as the data's sample for the nulls."""

    tests: "RankTests"  # of `delta`, and of each curved space's gain
    distortions: dict[str, Floats]  # by space, the mean at each dimension


class Fitted(Record):
    file = File("spaces", IN_SPACES + "spaces.json")
    source: str = ""
    kind: str  # `graph`, `distances` or `vectors`
    points: int  # that can be fitted
    sample: int  # of those, that were
    null_sample: int
    rows: list[FitRow]
    is_a_tree: bool
    # On the sample for the nulls: `delta`, each curved space's gain, and the distortions.
    observed: dict[str, float]
    distortions: dict[str, Floats]
    nulls: dict[str, Null]
    drawings: list[Drawing]
    links: list[list[int]]  # a graph's edges among the drawn points
    reading: list[str] = field(default_factory=list)  # notes on how the source was read
    revisions: dict[str, str] = field(default_factory=dict)  # hub commits, by name
