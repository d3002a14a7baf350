"""What is measured on the bigram graph itself, before any control.

Its nodes are tokens, and an edge joins two that often follow each other. `ollivier` is an edge's
Ollivier–Ricci curvature, and `dice` is a cheaper score from the overlap of its ends' neighbours.
"""

from typing import TypedDict

from curvimeter.analyses.corpus.parameters import IN_CORPUS
from curvimeter.io.records import File, Record

EDGES = File("edges", IN_CORPUS + "edges.parquet")
HISTOGRAM = File("histogram", IN_CORPUS + "curvature_kappa_dist.png")


class ListedEdge(TypedDict):
    tokens: list[str]
    ollivier: float
    count: int


class Walk(TypedDict):
    """A path through the graph from one word, with the scores of each edge on it."""

    start: str
    in_graph: bool
    tokens: list[str]  # empty for private text
    dice: list[float]
    ollivier: list[float]


class Measured(Record):
    file = File("measured", IN_CORPUS + "measured.json")
    nodes: int
    edges: int
    published: dict[str, dict[str, float]]  # `ours` and the `article`'s, by quantity
    alpha: float  # the mass that stays at a node
    measures: dict[str, dict[str, float]]  # by measure, then by summary
    centroid_attempt: dict[str, float]  # how far the published shortcut is from exact curvature
    walks: list[Walk]
    most_negative: list[ListedEdge]
    most_positive: list[ListedEdge]
    top_tokens: list[list[str]]  # by community
