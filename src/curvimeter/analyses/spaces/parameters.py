"""The section `spaces` of `params.yaml`, and the names by which its stage refers to it."""

from typing import Annotated, Literal, Self, cast

from pydantic import Field, model_validator

from curvimeter.pipeline import runner
from curvimeter.pipeline.settings import Name, Text
from curvimeter.pipeline.stage import Axis, Key
from curvimeter.toolkit.parameters import SharedParams, VectorSource

MOST_DIMENSIONS, MOST_POINTS = 200, 5000


class Spaces(VectorSource):
    """One graph, table of distances or table of vectors, to be placed in each space."""

    kind: Literal["graph", "vectors"] | None = None  # None leaves it to the file
    length: Text | int | None = None  # a graph's column of distances
    unweighted: bool = False  # count a graph's hops, whatever its file holds
    dimensions: Annotated[
        list[Annotated[int, Field(ge=1, le=MOST_DIMENSIONS)]], Field(min_length=1, max_length=10)
    ] = [2, 5, 10]
    sample: Annotated[int, Field(ge=50, le=MOST_POINTS)] = 1500  # the most points that are fitted
    replicates: Annotated[int, Field(ge=39)] = 39  # of each null

    @property
    def stated_kind(self) -> str | None:
        """What `kind` says, or another key implies."""
        return next(iter(self._implied_kinds), None)

    @property
    def _implied_kinds(self) -> set[str]:
        kinds: set[str] = {self.kind} if self.kind else set()
        if self.length or self.unweighted:
            kinds |= {"graph"}
        if self.model or self.array or self.columns or self.metric:
            kinds |= {"vectors"}
        return kinds

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if len(self._implied_kinds) > 1:
            raise ValueError(
                "some of its options are for a graph and some for vectors, so drop one"
            )
        return self


class SpacesParams(SharedParams):
    """The section that this analysis adds to `params.yaml`."""

    spaces: dict[Name, Spaces] = Field(
        default={}, description="Graphs, distances or vectors to fit spaces to, as `name: FILE`."
    )


# `P.spaces` only names that section, for declaring stages. It holds no value.
P = cast(SpacesParams, Key())
Work = runner.Work[SpacesParams]
SPACES = Axis("spaces", P.spaces)  # a stage with this axis runs once for each entry
IN_SPACES = f"results/spaces/{SPACES.key}/"
