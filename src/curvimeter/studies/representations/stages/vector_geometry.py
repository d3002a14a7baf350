from dataclasses import field
from typing import TYPE_CHECKING, NotRequired, TypedDict

from curvimeter.pipeline.stage import Change, File, Needs, Record, Stage
from curvimeter.studies.parameters import IN_VECTORS, VECTORS, P, Params, Work

if TYPE_CHECKING:
    import pandas as pd

    from curvimeter.geometry.cloud.dimension import Scale
    from curvimeter.stats.nulls import RankTests
    from curvimeter.studies.representations.labelled import Edge, Group


class Counts(TypedDict):
    rows: int
    width: int
    drawn: int  # fewer than the rows where they were sampled
    repeats: int
    zeros: int
    outliers: NotRequired[int]
    points: int  # behind `dimension`, `scales`, `ollivier`, the groups and the edges
    sample: int  # of those, behind the tests and the verdict


class Resolution(TypedDict):
    obstacle: str | None
    tangent_dimension: int
    points_needed: int | None
    patch: int | None
    margin: float
    false_alarms: dict[str, int]  # of 39 draws from a null, those given the same curved verdict
    fits: list[dict[str, float]]
    planted: dict[str, list[dict[str, float | str]]]


class VectorGeometry(Record):
    """What `vector_geometry` finds. `explanation` gives the verdict in words."""

    file = File("vector_geometry", IN_VECTORS + "geometry.json")
    verdict: str
    explanation: str
    dimension: float
    dimension_error: float
    ollivier: float
    metric: str
    counts: Counts
    scales: list["Scale"]
    whole_null: dict[str, float]  # one draw of the covariance rung, if the tests took a sample
    tests: dict[str, "RankTests"]  # by rung, and then by statistic
    rungs: dict[str, int]  # the dimensions or the clusters of each that has them
    resolution: Resolution
    groups: list["Group"]
    edges: dict[str, list["Edge"]]  # the most negative and the most positive
    tied: bool = False  # neighbours are equally far, as on a grid, so `dimension` is from growth
    source: str = ""
    reading: list[str] = field(default_factory=list)  # what was made of the file
    revisions: dict[str, str] = field(default_factory=dict)

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each statistic and null: `low` to `high` holds 95% of the null's draws."""
        import pandas as pd

        rows = [
            (
                name,
                rung,
                t["observed"],
                t["null_mean"],
                *t["null_interval"],
                t["p_value"],
                t["different"],
            )
            for name in next(iter(self.tests.values()))
            for rung, tests in self.tests.items()
            if (t := tests[name])
        ]
        columns = "statistic", "null", "observed", "null_mean", "low", "high", "p", "different"
        return pd.DataFrame(rows, columns=columns)


def _needs(params: Params, _: str) -> Needs:
    return Needs(mem_mb=8000, runtime=120, seconds=30, threads=params.threads.corpus, weights=True)


@Stage(
    each=[VECTORS],
    writes=[VectorGeometry],
    uses=[P.seed, P.vectors[VECTORS.key]],
    needs=_needs,
    changes=[Change("0.3.0", "it could misread the file, or count repeated rows")],
)
def vector_geometry(work: Work) -> None:
    """Dimension and curvature of a table of vectors, against a ladder of flat nulls."""
    from curvimeter.studies.representations.vector_sources import geometry_of_source

    work.write(geometry_of_source(work))
