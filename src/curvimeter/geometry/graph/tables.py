"""A named graph's results, as tables and as a network with the input's own attributes."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from curvimeter.geometry.graph.balanced_forman import balanced_forman
from curvimeter.geometry.graph.measures import Columns, edge_measures, node_means
from curvimeter.geometry.graph.named import NamedGraph
from curvimeter.geometry.graph.structure import Graph, places_in
from curvimeter.io.edges import Attributes
from curvimeter.io.graph_output import Network

_NAME_COLUMNS = {"source": "source_name", "target": "target_name"}


def every_measure(graph: Graph, edges: np.ndarray, alpha: float, threads: int) -> Columns:
    columns = edge_measures(graph, alpha, threads, edges)
    return columns | {"balanced_forman": balanced_forman(graph, edges, threads)}


def flow_columns(
    graph: Graph, edges: np.ndarray, alpha: float, steps: int, threads: int
) -> Columns:
    from curvimeter.geometry.graph.flow import flow

    lengths, kappa = flow(graph, alpha, steps, 1, threads)
    rows = places_in(graph.edges, edges, graph.directed)
    return {"flow_length": lengths[rows], "flow_kappa": kappa[rows]}


def communities(graph: Graph, alpha: float, steps: int, seed: int, threads: int) -> np.ndarray:
    from curvimeter.geometry.graph.flow import flow, flow_communities

    return flow_communities(graph, flow(graph, alpha, steps, 1, threads)[0], seed)


def at_both_ends(by_node: Columns, edges: np.ndarray) -> Columns:
    """Turn each column of the nodes into a `source_` and a `target_` column of the edges."""
    return {
        f"{end}_{name}": values[nodes]
        for name, values in by_node.items()
        for end, nodes in zip(_NAME_COLUMNS, edges.T, strict=True)
    }


def node_table(source: NamedGraph, table: pd.DataFrame, by_node: Columns) -> pd.DataFrame:
    means = means_by_node(table)
    position = {name: index for index, name in enumerate(source.names)}
    rows = [position[name] for name in means.node]
    return means.assign(**{name: values[rows] for name, values in by_node.items()})


def edge_table(source: NamedGraph, edges: np.ndarray, columns: Columns) -> pd.DataFrame:
    mixed = len(set(map(type, source.names))) > 1  # pandas would turn 1 and 2.5 into floats
    names = pd.Series(source.names, dtype=object if mixed else None).array
    table = pd.DataFrame({"source": names[edges[:, 0]], "target": names[edges[:, 1]], **columns})
    if source.other_names:
        for end, name in _NAME_COLUMNS.items():
            table[name] = table[end].map(source.other_names).astype(object)
    return table


def means_by_node(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each node of an edge table, with each measure's mean over the node's edges."""
    values = table.select_dtypes("number").drop(columns=list(_NAME_COLUMNS), errors="ignore")
    by_end = []
    for end, name in _NAME_COLUMNS.items():
        rows = values.assign(node=table[end])
        by_end.append(rows.assign(name=table[name]) if name in table else rows)
    both_ends = pd.concat(by_end)
    nodes = both_ends.sort_index(kind="stable").groupby("node", sort=False)
    means = nodes[list(values)].mean()
    if "name" in both_ends:
        means = means.assign(name=nodes.name.first())
    return means.reset_index()


def network(source: NamedGraph, edges: np.ndarray, columns: Columns, by_node: Columns) -> Network:
    """Every node and edge as it was listed, loops and repeats too. A node gets its edges' means."""
    listed, graph = source.listed, source.graph
    means = {name: node_means(graph.nodes, edges, values) for name, values in columns.items()}
    of_nodes = _without_clashes(means | by_node, listed.nodes.values())
    added = dict(zip(source.names, _rows(of_nodes), strict=True))
    nodes = [
        (listed.ids.get(name, name), listed.nodes.get(name, {}) | added.get(name, {}))
        for name in listed.nodes | added
    ]
    pairs = np.array(listed.ends, np.int64).reshape(-1, 2)
    attributes = listed.attributes or [{}] * len(pairs)
    pairs = np.r_[pairs, pairs[listed.two_way, ::-1]]
    attributes = attributes + [attributes[edge] for edge in listed.two_way]
    ids = [listed.ids.get(name, name) for name in source.names]
    # An edge that was not measured has the place -1, and so gets the empty last row.
    rows = [*_rows(_without_clashes(columns, attributes)), {}]
    listing = zip(pairs.tolist(), attributes, places_in(edges, pairs, graph.directed), strict=True)
    links = [(ids[u], ids[v], stated | rows[place]) for (u, v), stated, place in listing]
    return Network(nodes, links, graph.directed)


def _without_clashes(columns: Columns, stated: Iterable[Attributes]) -> Columns:
    """`columns`, with a prefix on each name that the input's attributes already use."""
    taken = {name for attributes in stated for name in attributes}

    def free(name: str) -> str:
        return free(f"curvimeter_{name}") if name in taken else name

    return {free(name): values for name, values in columns.items()}


def _rows(columns: Columns) -> list[Attributes]:
    cells = zip(*(values.tolist() for values in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in cells]
