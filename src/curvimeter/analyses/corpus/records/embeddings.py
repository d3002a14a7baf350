"""Trained embeddings and vectors from counts alone, each against flat nulls."""

from typing import TYPE_CHECKING, NotRequired, Self, TypedDict, cast

from curvimeter.analyses.corpus.parameters import IN_CORPUS
from curvimeter.io.records import File, Record

if TYPE_CHECKING:
    from curvimeter.stats.nulls import RankTests, Statistics


class Space(TypedDict):
    """One set of vectors, with its tests against four nulls that have no curvature."""

    dimensions: int
    observed: "Statistics"
    matched_noise: "RankTests"  # Gaussian, with the same covariance
    isotropic_noise: "RankTests"
    # Noise of the same intrinsic dimension, and Gaussian clusters. These test the mean curvature
    # alone, and a file from the first release lacks them.
    flat: NotRequired["RankTests"]
    clusters: NotRequired["RankTests"]


class Compared(TypedDict):
    """`Spaces`, as the corpus's results hold it."""

    model: str
    vocabulary: int
    k: int
    trained: Space
    pmi_svd: Space


class Spaces(Record):
    file = File("embeddings", IN_CORPUS + "embeddings.json")
    model: str
    revisions: dict[str, str]  # hub commits, by name
    vocabulary: int
    k: int
    trained: Space
    pmi_svd: Space

    @classmethod
    def empty(cls) -> Self:
        nothing = cast(Space, {})
        return cls(model="", revisions={}, vocabulary=0, k=0, trained=nothing, pmi_svd=nothing)
