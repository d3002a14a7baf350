"""What labels add: each group's figures, and the most curved edges by name."""

from typing import TypedDict

import numpy as np

from curvimeter.geometry.cloud.dimension import intrinsic_dimension
from curvimeter.geometry.cloud.measures import GRAPH_NEIGHBOURS
from curvimeter.geometry.cloud.neighbours import Neighbours
from curvimeter.geometry.graph.measures import node_means
from curvimeter.geometry.graph.structure import Graph
from curvimeter.stats.nulls import MIN_REPLICATES, RankTests, Statistics, null_test

MIN_GROUP, MAX_GROUPS, EDGES = 10, 50, 10


class Group(TypedDict):
    label: str
    points: int
    tests: RankTests  # against as many points chosen at random


class Edge(TypedDict):
    rows: list[int]
    names: list[str]
    ollivier: float


def group_figures(
    labels: np.ndarray,
    neighbours: Neighbours,
    graph: Graph,
    kappa: np.ndarray,
    stream: np.random.Generator,
) -> list[Group]:
    """Of the largest groups. A point's neighbours may lie in any group."""
    curvature = node_means(graph.nodes, graph.edges, kappa)
    texts, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)

    def measure(members: np.ndarray, _: np.random.Generator) -> Statistics:
        return {
            "dimension": intrinsic_dimension(neighbours.distance[members]),
            "ollivier": curvature[members].mean(),
            "neighbours_within": np.isin(
                neighbours.points[members, :GRAPH_NEIGHBOURS], members
            ).mean(),
        }

    def at_random(members: np.ndarray, own: np.random.Generator) -> np.ndarray:
        return own.choice(len(labels), len(members), replace=False)

    def figures(at: int) -> Group:
        members, streams = np.flatnonzero(group == at), stream.spawn(MIN_REPLICATES)
        tests = null_test(members, measure, at_random, stream, streams).rank_tests()
        return {"label": texts[at], "points": len(members), "tests": tests}

    largest = np.argsort(-sizes, kind="stable")[:MAX_GROUPS]
    return [figures(at) for at in largest if sizes[at] >= MIN_GROUP]


def most_curved(
    graph: Graph, kappa: np.ndarray, rows: np.ndarray, names: np.ndarray | None
) -> dict[str, list[Edge]]:
    def edge(at: int) -> Edge:
        own = rows[graph.edges[at]].tolist()
        called = [f"row {row + 1}" for row in own] if names is None else names[graph.edges[at]]
        return {"rows": own, "names": list(called), "ollivier": kappa[at]}

    order = np.argsort(kappa.round(12), kind="stable")
    return {
        "negative": list(map(edge, order[:EDGES])),
        "positive": list(map(edge, order[::-1][:EDGES])),
    }
