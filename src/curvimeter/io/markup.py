"""Graphs with declared nodes and named attributes: GraphML, GEXF and GML."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element, ParseError, iterparse

from curvimeter.errors import InputError, first_line, setting
from curvimeter.io.attributes import LOOKS, as_declared, flattened
from curvimeter.io.cells import is_number
from curvimeter.io.columns import match_column
from curvimeter.io.edges import Attributes, EdgeList, GraphFile
from curvimeter.io.streams import check_markup_size, opened, read_blocks

# Strings and comments come first, so that nothing inside them is changed.
_GML_TOKEN = re.compile(
    r'"[^"]*"|#.*|(?P<graph>\bgraph\s*\[)|(?<![\w.])(?P<mantissa>\d+)(?=[eE][-+]?\d)'
)


@dataclass
class _ParsedGraph:
    kind: str
    nodes: dict[Hashable, Attributes] = field(default_factory=dict)
    edges: list[tuple[Hashable, Hashable, Attributes, bool]] = field(default_factory=list)
    defaults: Attributes = field(default_factory=dict)  # of edges

    @property
    def directed(self) -> bool:
        return any(one_way for *_, one_way in self.edges)


def read_xml(file: GraphFile, edge_list: EdgeList) -> None:
    check_markup_size(file.path)
    try:
        with opened(file.path) as stream:
            events = iterparse(stream, ("start", "end"))
            _, root = next(events)
            kind = _tag(root)
            if kind not in ("graphml", "gexf"):
                cause = f"its root is <{kind}>, not <graphml> or <gexf>"
                raise ValueError(cause)
            graph = _XmlReader(kind).read(events)
    except InputError:
        raise
    except (ParseError, ValueError, LookupError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else first_line(error)
        raise InputError(
            f"{file.path} is not valid {file.format} ({cause}). Export it again."
        ) from error
    _add(file, graph, edge_list)


def read_gml(file: GraphFile, edge_list: EdgeList) -> None:
    import networkx as nx

    def mended(match: re.Match[str]) -> str:
        if match["graph"]:  # so that repeated edges reach our rule, and not the parser's
            return match[0] + " multigraph 1 "
        if match["mantissa"]:  # NetworkX reads an exponent only after a point
            return match[0] + ".0"
        return match[0]

    check_markup_size(file.path)
    text = _GML_TOKEN.sub(mended, "".join(read_blocks(file.path, file.encoding)))
    try:
        parsed = nx.parse_gml(text.split("\n"), label=None)
    except Exception as error:  # the parser raises from several unrelated families
        raise InputError(
            f"{file.path} is not valid gml ({first_line(error)}). Export it again."
        ) from error
    nodes = {node: flattened(data) for node, data in parsed.nodes(data=True)}
    edges = [
        (source, target, flattened(data), parsed.is_directed())
        for source, target, data in parsed.edges(data=True)
    ]
    _add(file, _ParsedGraph("gml", nodes, edges), edge_list)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


class _XmlReader:
    """Reads GraphML or GEXF, which differ in little but their words.

    Nested graphs join the outer one.
    """

    def __init__(self, kind: str) -> None:
        self._graph = _ParsedGraph(kind)
        self._is_gexf = kind == "gexf"
        self._outer_graphs = 0
        self._directions: list[str] = []  # the default of each graph that is open
        self._node_defaults: Attributes = {}
        # An attribute's title and type, by its owner (node, edge or all) and its id.
        self._declared: dict[tuple[str, str], tuple[str, str]] = {}
        self._owner = "all"  # GEXF names it once for a list of declarations

    def read(self, events: Iterator[tuple[str, Element]]) -> _ParsedGraph:
        for event, element in events:
            if event == "start":
                self._start(element)
            else:
                self._end(element)
        return self._graph

    def _start(self, element: Element) -> None:
        tag = _tag(element)
        if tag == "graph":
            if not self._directions:
                self._outer_graphs += 1
            direction = element.get("edgedefault") or element.get("defaultedgetype", "")
            self._directions.append(direction)
        elif tag == "attributes":
            self._owner = element.get("class", "all")
        elif tag == "node":
            node = element.attrib["id"]
            if node in self._graph.nodes and self._is_gexf:
                cause = f"two nodes have the id {node}"
                raise ValueError(cause)
            self._graph.nodes[node] = {}
        if tag == "hyperedge" or self._outer_graphs > 1:
            cause = "it must hold one graph, without hyperedges"
            raise ValueError(cause)

    def _end(self, element: Element) -> None:
        tag = _tag(element)
        if tag == "graph":
            self._directions.pop()
        elif tag in ("key", "attribute"):
            self._declare(element)
        elif tag == "node":
            attributes = self._node_defaults | self._attributes(element, "node")
            self._graph.nodes[element.attrib["id"]] = attributes
            element.clear()
        elif tag == "edge":
            stated = element.get("directed") or element.get("type") or self._directions[-1]
            one_way = stated.lower() in ("directed", "true", "1")
            source, target = element.attrib["source"], element.attrib["target"]
            self._graph.edges.append((source, target, self._attributes(element, "edge"), one_way))
            element.clear()

    def _declare(self, element: Element) -> None:
        key = element.attrib["id"]
        owner = element.get("for", self._owner)
        title = element.get("attr.name") or element.get("title", key)
        type_name = element.get("attr.type") or element.get("type", "")
        self._declared[owner, key] = title, type_name
        default = element.findtext("{*}default")
        if default is None:
            return
        if owner in ("edge", "all"):
            self._graph.defaults[title] = as_declared(default, type_name)
        if owner in ("node", "all"):
            self._node_defaults[title] = as_declared(default, type_name)

    def _attributes(self, element: Element, owner: str) -> Attributes:
        """The attributes of a node or an edge, by title and in their declared types."""
        attributes: Attributes = {}
        if self._is_gexf:
            for title, type_name in ("label", ""), ("weight", "double"):  # these need no declaring
                if title in element.attrib:
                    attributes[title] = as_declared(element.get(title), type_name)
        from_children: Attributes = {}
        for key, text in self._keys_and_texts(element):
            declared = self._declared.get((owner, key)) or self._declared.get(("all", key))
            title, type_name = declared or (key, "")
            from_children[title] = as_declared(text, type_name)
        if self._is_gexf:
            for title, value in _looks(element):
                from_children.setdefault(title, value)
        return attributes | from_children

    def _keys_and_texts(self, element: Element) -> Iterator[tuple[str, str | None]]:
        for child in element:
            if self._is_gexf and _tag(child) == "attvalues":
                for value in child:
                    yield value.get("for") or value.attrib["id"], value.get("value")
            elif not self._is_gexf and _tag(child) == "data" and len(child) == 0:
                yield child.attrib["key"], child.text


def _looks(element: Element) -> Iterator[tuple[str, object]]:
    """The position, colour and size that a GEXF element's children give, as attributes."""
    for child in element:
        for key, title in LOOKS.get(_tag(child), {}).items():
            if key in child.attrib:
                yield title, as_declared(child.get(key), "number")


def _amounts(file: GraphFile, graph: _ParsedGraph, edge_list: EdgeList) -> dict[str, str]:
    """The attributes that hold the lengths and the weights."""
    listed = [graph.defaults, *(data for _, _, data, _ in graph.edges)]
    names = sorted({name for data in listed for name in data})
    numeric: set[str] = set()
    for data in listed:
        numeric.update(name for name, value in data.items() if is_number(str(value)))
    places = file.amount_places(names, set(map(names.index, numeric)))
    for option, name in file.named_amounts.items():
        if not match_column(name, names):
            raise InputError(
                f"{file.path} has no columns to number. Give {setting(option)} a name."
            )
    amounts = {option: names[place] for option, place in places.items()}
    edge_list.read_as += "".join(
        f', with {option}s from "{name}"' for option, name in amounts.items()
    )
    if unused := sorted(numeric - set(amounts.values())):
        edge_list.read_as += f" (not used: {', '.join(unused[:12])})"
    return amounts


def _add(file: GraphFile, graph: _ParsedGraph, edge_list: EdgeList) -> None:
    edge_list.read_as = {"graphml": "GraphML", "gexf": "GEXF", "gml": "GML"}[graph.kind]
    edge_list.directed = graph.directed
    amounts = _amounts(file, graph, edge_list)
    implied = {"weight": 1} if graph.kind == "gexf" else {}
    ordered = _in_networkx_order(file, graph)
    names = {node: node for node in (*graph.nodes, *ordered)}
    label_key = "name" if graph.kind == "graphml" else "label"
    labels = {
        node: attributes[label_key]
        for node, attributes in graph.nodes.items()
        if attributes.get(label_key) is not None
    }
    if graph.kind == "graphml":  # igraph numbers its nodes, and keeps their names apart
        if all(re.fullmatch(r"n\d+", str(node)) for node in names):
            edge_list.other_names = {node: str(label) for node, label in labels.items()}
    elif len(set(map(str, labels.values()))) == len(names):
        names.update(labels)
    elif labels:
        edge_list.read_as += ", with nodes by id, since their labels repeat or are missing"
    for source, target, index in ordered.edges(data="index"):
        *_, data, one_way = graph.edges[index]
        edge_list.add(names[source], names[target], two_way=not one_way)
        for option, name in amounts.items():
            edge_list.measure(option, (implied | graph.defaults | data).get(name))
        if file.attributes:
            edge_list.attributes.append(graph.defaults | data)
    edge_list.nodes = {names[node]: attributes for node, attributes in graph.nodes.items()}
    edge_list.ids = {name: node for node, name in names.items()} if graph.kind == "gexf" else {}
    edge_list.count_lone_nodes(list(names.values()))


def _in_networkx_order(file: GraphFile, graph: _ParsedGraph) -> Any:
    """A NetworkX graph of the edges' indexes, so that rows come as for a graph in memory."""
    import networkx as nx

    ordered = nx.MultiDiGraph() if graph.directed else nx.MultiGraph()
    ordered.add_nodes_from(graph.nodes)
    for index, (source, target, *_) in enumerate(graph.edges):
        ordered.add_edge(source, target, index=index)
    if not (graph.directed and file.undirected):
        return ordered
    undirected = nx.MultiGraph()
    for source, target, index in ordered.edges(data="index"):
        undirected.add_edge(source, target, index=index)
    return undirected
