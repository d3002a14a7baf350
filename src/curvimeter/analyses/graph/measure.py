"""Every edge's curvature, the test against rewired graphs, and a layout to draw."""

import numpy as np
import pandas as pd

from curvimeter.analyses.graph.records import Drawing, GraphControls, NamedEdge
from curvimeter.geometry.graph import controls, tables
from curvimeter.geometry.graph.communities import seeded_igraph
from curvimeter.geometry.graph.named import NamedGraph
from curvimeter.geometry.graph.structure import Graph, graph_of_labels
from curvimeter.geometry.graph.summaries import HISTOGRAM_EDGES

LISTED_EDGES, DRAWN_NODES, DRAWN_EDGES = 15, 1000, 5000


def measure_graph(
    named: NamedGraph, source: str, *, alpha: float, replicates: int, seed: int, threads: int
) -> tuple[GraphControls, pd.DataFrame]:
    """The record, and a table with every measure of every edge."""
    graph = named.graph
    columns = tables.every_measure(graph, graph.edges, alpha, threads)
    tested = controls.against_rewiring(graph, alpha, replicates, seed, threads)
    observed = tested.measured.observed
    kappa = columns["ollivier"]
    names = [str(named.other_names.get(node, node)) for node in named.names]

    def listed(edge: int) -> NamedEdge:
        return NamedEdge(names=[names[end] for end in graph.edges[edge]], ollivier=kappa[edge])

    ascending = np.argsort(kappa, kind="stable")
    has = {
        "lengths": graph.lengths is not None,
        "weights": graph.weights is not None,
        "directions": graph.directed,
    }
    keeps = {
        "sides": tested.null.is_two_sided,
        "mutual": tested.null.has_mutual_pairs,
        "amounts": has["lengths"] or has["weights"],
        "pieces": len(np.unique(tested.null.piece)) > 1,
    }
    record = GraphControls(
        source=source,
        reading=list(filter(None, named.listed.notes.for_the_page)),
        nodes=int(np.count_nonzero(graph.degrees)),
        edges=len(graph.edges),
        alpha=alpha,
        masses="exponential" if graph.exponential else "even",
        has=[name for name, is_given in has.items() if is_given],
        tests=tested.tests,
        observed={name: float(np.asarray(observed[name])) for name in tested.tests},
        obstacle=tested.obstacle,
        null_keeps=[name for name, is_kept in keeps.items() if is_kept],
        fixed_edges=tested.null.fixed_edges,
        bins=HISTOGRAM_EDGES,
        histograms={
            "observed": np.asarray(observed["histogram"]),
            "null": np.asarray(tested.measured.null["histogram"]),
        },
        most_negative=list(map(listed, ascending[:LISTED_EDGES])),
        most_positive=list(map(listed, ascending[::-1][:LISTED_EDGES])),
        drawing=_drawing(graph, names, kappa, seed),
    )
    return record, tables.edge_table(named, graph.edges, columns)


def _drawing(graph: Graph, names: list[str], kappa: np.ndarray, seed: int) -> Drawing:
    """A layout of the edges among the nodes that lie nearest to the largest hub."""
    hops = seeded_igraph(graph, seed).distances(int(graph.degrees.argmax()))[0]
    rank_of_node = np.argsort(np.lexsort((-graph.degrees, hops)))
    rank_of_edge = rank_of_node[graph.edges].max(axis=1)
    count = min(DRAWN_EDGES, (rank_of_edge < DRAWN_NODES).sum())
    shown = np.argsort(rank_of_edge, kind="stable")[:count]
    nodes, part = graph_of_labels(graph.edges[shown])
    return Drawing(
        names=[names[node] for node in nodes],
        positions=np.round(seeded_igraph(part, seed).layout_fruchterman_reingold().coords, 3),
        edges=part.edges,
        ollivier=kappa[shown].round(4),
    )
