"""What labels add: each group's figures, and the most curved edges by name."""

import numpy as np

from curvimeter.analyses.vectors.records import Edge, Group
from curvimeter.geometry.cloud.dimension import intrinsic_dimension
from curvimeter.geometry.cloud.measures import GRAPH_NEIGHBOURS
from curvimeter.geometry.cloud.neighbours import Neighbours
from curvimeter.geometry.graph.measures import node_means
from curvimeter.geometry.graph.structure import Graph
from curvimeter.stats.nulls import MIN_REPLICATES, Statistics, Stream, null_test

MIN_GROUP, MAX_GROUPS, LISTED_EDGES = 10, 50, 10


def group_figures(
    labels: np.ndarray, neighbours: Neighbours, graph: Graph, kappa: np.ndarray, stream: Stream
) -> list[Group]:
    """The largest groups, each against random ones. A point's neighbours may lie in any group."""
    curvature = node_means(graph.nodes, graph.edges, kappa)
    texts, group_of_each, sizes = np.unique(labels, return_inverse=True, return_counts=True)

    def measure(members: np.ndarray, _: Stream) -> Statistics:
        nearest = neighbours.points[members, :GRAPH_NEIGHBOURS]
        return {
            "dimension": intrinsic_dimension(neighbours.distance[members]),
            "ollivier": curvature[members].mean(),
            "neighbours_within": np.isin(nearest, members).mean(),
        }

    def at_random(members: np.ndarray, null_stream: Stream) -> np.ndarray:
        return null_stream.choice(len(labels), len(members), replace=False)

    def figures(group: int) -> Group:
        members = np.flatnonzero(group_of_each == group)
        test = null_test(members, measure, at_random, stream, stream.spawn(MIN_REPLICATES))
        return {"label": texts[group], "points": len(members), "tests": test.rank_tests()}

    largest = np.argsort(-sizes, kind="stable")[:MAX_GROUPS]
    return [figures(group) for group in largest if sizes[group] >= MIN_GROUP]


def most_curved(
    graph: Graph, kappa: np.ndarray, rows: np.ndarray, names: np.ndarray | None
) -> dict[str, list[Edge]]:
    """`rows` gives each node's row of the table, and `names` each row's name."""

    def described(edge: int) -> Edge:
        ends = rows[graph.edges[edge]].tolist()
        called = [f"row {row + 1}" if names is None else names[row] for row in ends]
        return {"rows": ends, "names": called, "ollivier": kappa[edge]}

    ascending = np.argsort(kappa.round(12), kind="stable")
    return {
        "negative": list(map(described, ascending[:LISTED_EDGES])),
        "positive": list(map(described, ascending[::-1][:LISTED_EDGES])),
    }
