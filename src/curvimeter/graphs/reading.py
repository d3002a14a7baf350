"""A graph from a file: GraphML and GML here, and anything else as an edge list."""

import re

from curvimeter.errors import InputError, first_line
from curvimeter.files import tables
from curvimeter.graphs.edge_lists import GraphFile, length_position, read_pairs
from curvimeter.graphs.named import NamedGraph, from_networkx, from_pairs

MAX_MARKUP_BYTES = 2**30


def read_graph(file: GraphFile) -> NamedGraph:
    suffix = tables.suffix_of(file.path)
    if suffix in (".graphml", ".gml", ".xml"):
        return _read_markup(file, suffix)
    pairs, lengths = read_pairs(file)
    return from_pairs(pairs, lengths if file.length else None)


def _read_markup(file: GraphFile, suffix: str) -> NamedGraph:
    import networkx as nx

    if file.path.is_file() and file.path.stat().st_size > MAX_MARKUP_BYTES:
        raise InputError(f"{file.path} passes the 1 GiB limit. Save it as a Parquet edge list.")
    try:
        if suffix == ".gml":
            text = "".join(tables.read_lines(file.path, file.encoding))
            # Declared a multigraph, so that repeated edges reach our rule and not the parser's.
            text = re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
            graph = nx.parse_gml(text, label=None)
            labels = nx.get_node_attributes(graph, "label")
            if len(set(labels.values())) == len(graph):
                graph = nx.relabel_nodes(graph, labels)
        else:
            with tables.opened(file.path) as stream:
                graph = nx.read_graphml(stream)
    except InputError:
        raise
    except Exception as error:  # the parsers raise from several unrelated families
        raise InputError(
            f"{file.path} is not valid {suffix[1:]} ({first_line(error)}). Export it again."
        ) from error
    length = file.length
    if length:
        attributes = sorted({key for *_, data in graph.edges(data=True) for key in data})
        length = attributes[length_position(file, attributes)]
        default = graph.graph.get("edge_default", {}).get(length)
        for *_, data in graph.edges(data=True):
            data.setdefault(length, default)
    if file.undirected and graph.is_directed():
        directed, graph = graph, nx.MultiGraph()
        graph.add_edges_from(directed.edges(data=True))
    return from_networkx(graph, length)
