"""All that the report shows of one graph."""

from dataclasses import fields

import numpy as np
import pandas as pd

from curvimeter.geometry.graph import api, controls, tables
from curvimeter.geometry.graph.communities import seeded_igraph
from curvimeter.geometry.graph.structure import Graph, graph_of_labels
from curvimeter.geometry.graph.summaries import HISTOGRAM_EDGES
from curvimeter.io.edges import GraphFile
from curvimeter.io.paths import expanded
from curvimeter.studies.graphs.parameters import OwnGraph
from curvimeter.studies.graphs.stages.own_graph import Drawing, GraphControls, NamedEdge

LISTED_EDGES, DRAWN_NODES, DRAWN_EDGES = 15, 1000, 5000


def measure_own_graph(own: OwnGraph, seed: int, threads: int) -> tuple[GraphControls, pd.DataFrame]:
    reading = {f.name: getattr(own, f.name) for f in fields(GraphFile) if hasattr(own, f.name)}
    reading = {name: str(x) if type(x) is int else x for name, x in reading.items()}
    reading["path"] = expanded(own.path)
    file = GraphFile(**reading)
    source = api.prepared(file, own.alpha, masses=own.masses)
    graph = source.graph
    columns = tables.every_measure(graph, graph.edges, own.alpha, threads)
    test = controls.against_rewiring(graph, own.alpha, own.replicates, seed, threads)
    kappa, names = columns["ollivier"], [str(source.other_names.get(n, n)) for n in source.names]
    order = np.argsort(kappa, kind="stable")

    def listed(chosen: np.ndarray) -> list[NamedEdge]:
        return [
            NamedEdge(names=[names[end] for end in graph.edges[at]], ollivier=float(kappa[at]))
            for at in chosen[:LISTED_EDGES]
        ]

    has = {
        "lengths": graph.lengths is not None,
        "weights": graph.weights is not None,
        "directions": graph.directed,
    }
    record = GraphControls(
        source=file.path.name,
        reading=source.listed.notes.for_the_page,
        nodes=int(np.count_nonzero(graph.degrees)),
        edges=len(graph.edges),
        alpha=own.alpha,
        masses=own.masses,
        has=[name for name, given in has.items() if given],
        tests=controls.rank_tests(test),
        bins=HISTOGRAM_EDGES,
        histograms={
            name: np.asarray(found["histogram"])
            for name, found in {"observed": test.observed, "null": test.null}.items()
        },
        most_negative=listed(order),
        most_positive=listed(order[::-1]),
        drawing=_drawing(graph, names, kappa, seed),
    )
    return record, tables.edge_table(source, graph.edges, columns)


def _drawing(graph: Graph, names: list[str], kappa: np.ndarray, seed: int) -> Drawing:
    hops = seeded_igraph(graph, seed).distances(int(graph.degrees.argmax()))[0]
    place = np.argsort(np.lexsort((-graph.degrees, hops)))
    reach = place[graph.edges].max(axis=1)
    shown = np.argsort(reach, kind="stable")[: min(DRAWN_EDGES, (reach < DRAWN_NODES).sum())]
    nodes, part = graph_of_labels(graph.edges[shown])
    return Drawing(
        names=[names[node] for node in nodes],
        positions=np.round(seeded_igraph(part, seed).layout_fruchterman_reingold().coords, 3),
        edges=part.edges,
        ollivier=kappa[shown].round(4),
    )
