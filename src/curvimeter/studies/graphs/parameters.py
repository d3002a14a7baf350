"""The section of `params.yaml` for users' own graphs. A key left out takes its default."""

from typing import Annotated, Literal

from pydantic import Field

from curvimeter.io.edges import Format
from curvimeter.pipeline.settings import DataFile, Name, Section, Text


class OwnGraph(DataFile):
    length: Text | int | None = None
    weight: Text | int | None = None
    unweighted: bool = False
    directed: bool = False
    undirected: bool = False
    header: bool | None = None
    source: Text | int | None = None
    target: Text | int | None = None
    format: Format | None = None
    separator: Text | None = None
    comments: bool | None = None
    alpha: Annotated[float, Field(ge=0, le=1)] = 0.5
    masses: Literal["even", "exponential"] = "even"
    replicates: Annotated[int, Field(ge=39)] = 99


class GraphParams(Section):
    graphs: dict[Name, OwnGraph] = Field(
        default={}, description="Your own graphs, as `name: FILE` or `name: {path: FILE, ...}`."
    )
