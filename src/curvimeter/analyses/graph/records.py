"""One graph's Ollivier–Ricci curvature, against a null of rewired graphs with the same degrees."""

from dataclasses import field
from typing import TYPE_CHECKING, TypedDict

from curvimeter.analyses.graph.parameters import IN_GRAPHS
from curvimeter.io.records import File, Floats, Integers, Record

if TYPE_CHECKING:
    from curvimeter.stats.nulls import RankTests

GRAPH_EDGES = File("own_edges", IN_GRAPHS + "edges.parquet")


class NamedEdge(TypedDict):
    names: list[str]
    ollivier: float


class Drawing(TypedDict):
    """The whole graph, or the part nearest to its largest hub."""

    names: list[str]
    positions: Floats  # [nodes, 2]
    edges: Integers  # [edges, 2]
    ollivier: Floats


class GraphControls(Record):
    file = File("graph_controls", IN_GRAPHS + "controls.json")
    source: str  # the file's name; empty for a graph passed in Python
    nodes: int
    edges: int
    alpha: float  # the mass that stays at a node
    masses: str  # how the rest is spread: "even" or "exponential"
    has: list[str]  # which of lengths, weights and directions the graph has
    tests: "RankTests"
    bins: Floats  # of curvature, for `histograms`
    histograms: dict[str, Floats]  # shares of the edges, `observed` and in the `null`
    most_negative: list[NamedEdge]
    most_positive: list[NamedEdge]
    drawing: Drawing
    reading: list[str] = field(default_factory=list)  # notes on how the file was read
    observed: dict[str, float] = field(default_factory=dict)  # each statistic, tested or not
    obstacle: str | None = None  # why it cannot be tested: "tree" or "few graphs"
    # Beyond degrees: its "sides", "pieces", "mutual" pairs, and how "amounts" follow degrees.
    null_keeps: list[str] = field(default_factory=list)
    fixed_edges: int = 0  # those outside the 2-core, which the null does not move
