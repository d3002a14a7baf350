"""A corpus measured again under each of several settings."""

from typing import TYPE_CHECKING, Self, TypedDict

from curvimeter.analyses.corpus.parameters import IN_CORPUS
from curvimeter.analyses.corpus.records.growth import Size
from curvimeter.io.records import File, Record

if TYPE_CHECKING:
    from curvimeter.stats.nulls import RankTests

SWEEP_TABLE = File("sweep_table", "results/sweep.csv")


class AtASetting(TypedDict):
    values: dict[str, object]  # by dotted key of `params.yaml`
    tokens: int
    edges: int  # with none, the rest is empty
    intervals: dict[str, list[float] | None]  # by statistic, over documents
    controls: dict[str, "RankTests"]  # against rewired graphs, and against one kind of shuffle
    without_repeats: Size | None
    without_order: Size | None


class Sweep(Record):
    file = File("sweep", IN_CORPUS + "sweep.json")
    source: str
    revisions: dict[str, str]  # hub commits, by name
    settings: list[AtASetting]

    @classmethod
    def empty(cls) -> Self:
        return cls(source="", revisions={}, settings=[])
