"""The section `graphs` of `params.yaml`, and the names by which its stage refers to it."""

from typing import Annotated, Literal, cast

from pydantic import Field

from curvimeter.io.edges import Format
from curvimeter.pipeline import runner
from curvimeter.pipeline.settings import DataFile, Name, Text
from curvimeter.pipeline.stage import Axis, Key
from curvimeter.toolkit.parameters import SharedParams


class GraphEntry(DataFile):
    """One graph's file, how to read it and how to measure it. None leaves it to the file."""

    length: Text | int | None = None  # the column of distances, by name or number
    weight: Text | int | None = None  # the column of strengths
    unweighted: bool = False
    directed: bool = False
    undirected: bool = False
    header: bool | None = None
    source: Text | int | None = None  # with `target`, the columns of an edge's two ends
    target: Text | int | None = None
    format: Format | None = None
    separator: Text | None = None
    comments: bool | None = None
    alpha: Annotated[float, Field(ge=0, le=1)] = 0.5  # the mass that stays at a node
    masses: Literal["even", "exponential"] = "even"  # how the rest is spread over its neighbours
    # Rewired graphs to compare with. With fewer than 39, a two-sided p-value cannot reach 0.05.
    replicates: Annotated[int, Field(ge=39)] = 99


class GraphParams(SharedParams):
    """The section that this analysis adds to `params.yaml`."""

    graphs: dict[Name, GraphEntry] = Field(
        default={}, description="Your own graphs, as `name: FILE` or `name: {path: FILE, ...}`."
    )


# `P.graphs` only names that section, for declaring stages. It holds no value.
P = cast(GraphParams, Key())
Work = runner.Work[GraphParams]
GRAPHS = Axis("graphs", P.graphs)  # a stage with this axis runs once for each graph
IN_GRAPHS = f"results/graphs/{GRAPHS.key}/"
