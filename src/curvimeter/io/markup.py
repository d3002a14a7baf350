"""Graphs with declared nodes and named attributes: GraphML, GEXF and GML."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, ParseError, iterparse

from curvimeter.errors import InputError, first_line
from curvimeter.io.attributes import LOOKS, as_declared, flattened
from curvimeter.io.cells import is_number
from curvimeter.io.columns import match_column
from curvimeter.io.edges import Attributes, EdgeList, GraphFile
from curvimeter.io.streams import check_markup_size, opened, read_blocks

# Strings and comments come first, so that nothing inside them is changed.
_GML_TOKEN = re.compile(r'"[^"]*"|#.*|(\bgraph\s*\[)|(?<![\w.])(\d+)(?=[eE][-+]?\d)')


@dataclass
class _Marked:
    kind: str
    nodes: dict[Hashable, Attributes] = field(default_factory=dict)
    edges: list[tuple[Hashable, Hashable, Attributes, bool]] = field(default_factory=list)
    defaults: Attributes = field(default_factory=dict)  # of edges

    @property
    def directed(self) -> bool:
        return any(one_way for *_, one_way in self.edges)


def read_xml(file: GraphFile, found: EdgeList) -> None:
    check_markup_size(file.path)
    try:
        with opened(file.path) as stream:
            events = iterparse(stream, ("start", "end"))
            kind = _tag(next(events)[1])
            if kind not in ("graphml", "gexf"):
                raise ValueError(f"its root is <{kind}>, not <graphml> or <gexf>")
            graph = _from_xml(kind, events)
    except InputError:
        raise
    except (ParseError, ValueError, LookupError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else first_line(error)
        raise InputError(
            f"{file.path} is not valid {file.format} ({cause}). Export it again."
        ) from error
    _add(file, graph, found)


def read_gml(file: GraphFile, found: EdgeList) -> None:
    import networkx as nx

    def mended(match: re.Match[str]) -> str:
        # As a multigraph, repeated edges reach our rule and not the parser's. And NetworkX
        # reads an exponent only after a point.
        return match[0] + (" multigraph 1 " if match[1] else ".0" if match[2] else "")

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
        (u, v, flattened(data), parsed.is_directed()) for u, v, data in parsed.edges(data=True)
    ]
    _add(file, _Marked("gml", nodes, edges), found)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _from_xml(kind: str, events: Iterator[tuple[str, Element]]) -> _Marked:
    """The two formats differ in little but their words. Nested graphs join the outer one."""
    graph, graphs = _Marked(kind), 0
    declared: dict[tuple[str, str], tuple[str, str]] = {}  # an attribute's title and type
    node_defaults: Attributes = {}
    directions: list[str] = []
    owner = "all"

    def values(element: Element, of: str) -> Attributes:
        if kind == "graphml":
            pairs = [(c.attrib["key"], c.text) for c in element if _tag(c) == "data" and not len(c)]
        else:
            listed = (c for group in element if _tag(group) == "attvalues" for c in group)
            pairs = [(c.get("for") or c.attrib["id"], c.get("value")) for c in listed]
        named = ((declared.get((of, k)) or declared.get(("all", k), (k, "")), v) for k, v in pairs)
        found = {title: as_declared(value, type_) for (title, type_), value in named}
        for child in element if kind == "gexf" else ():
            for key, title in LOOKS.get(_tag(child), {}).items():
                if key in child.attrib:
                    found.setdefault(title, as_declared(child.get(key), "number"))
        own = {"label": "", "weight": "double"} if kind == "gexf" else {}
        return {k: as_declared(element.get(k), own[k]) for k in own if k in element.attrib} | found

    for event, element in events:
        tag, own = _tag(element), element.attrib
        if event == "start":
            if tag == "graph":
                graphs += not directions
                directions.append(own.get("edgedefault") or own.get("defaultedgetype", ""))
            elif tag == "attributes":
                owner = own.get("class", "all")
            elif tag == "node":
                if own["id"] in graph.nodes and kind == "gexf":
                    raise ValueError(f"two nodes have the id {own['id']}")
                graph.nodes[own["id"]] = {}
            if tag == "hyperedge" or graphs > 1:
                raise ValueError("it must hold one graph, without hyperedges")
        elif tag == "graph":
            directions.pop()
        elif tag in ("key", "attribute"):
            of, title = own.get("for", owner), own.get("attr.name") or own.get("title", own["id"])
            type_ = own.get("attr.type") or own.get("type", "")
            declared[of, own["id"]] = title, type_
            for kept, owners in (graph.defaults, ("edge", "all")), (node_defaults, ("node", "all")):
                if of in owners and (default := element.findtext("{*}default")) is not None:
                    kept[title] = as_declared(default, type_)
        elif tag == "node":
            graph.nodes[own["id"]] = node_defaults | values(element, "node")
            element.clear()
        elif tag == "edge":
            stated = own.get("directed") or own.get("type") or directions[-1]
            one_way = stated.lower() in ("directed", "true", "1")
            graph.edges.append((own["source"], own["target"], values(element, "edge"), one_way))
            element.clear()
    return graph


def _amounts(file: GraphFile, graph: _Marked, found: EdgeList) -> dict[str, str]:
    """The attributes that hold the lengths and the weights."""
    listed = [graph.defaults, *(data for _, _, data, _ in graph.edges)]
    names = sorted({name for data in listed for name in data})
    of_numbers = {name for data in listed for name, x in data.items() if is_number(str(x))}
    places = file.amount_places(names, set(map(names.index, of_numbers)))
    for option, name in file.named_amounts.items():
        if not match_column(name, names):
            raise InputError(f"{file.path} has no columns to number. Give --{option} a name.")
    amounts = {option: names[place] for option, place in places.items()}
    found.read_as += "".join(f', with {option}s from "{name}"' for option, name in amounts.items())
    if unused := sorted(of_numbers - set(amounts.values())):
        found.read_as += f" (not used: {', '.join(unused[:12])})"
    return amounts


def _add(file: GraphFile, graph: _Marked, found: EdgeList) -> None:
    import networkx as nx

    found.read_as = {"graphml": "GraphML", "gexf": "GEXF", "gml": "GML"}[graph.kind]
    found.directed = graph.directed
    amounts = _amounts(file, graph, found)
    implied = {"weight": 1} if graph.kind == "gexf" else {}
    # Rows come in NetworkX's order, as they do for a graph in memory.
    ordered = nx.MultiDiGraph() if graph.directed else nx.MultiGraph()
    ordered.add_nodes_from(graph.nodes)
    ordered.add_edges_from((u, v, None, {"at": at}) for at, (u, v, *_) in enumerate(graph.edges))
    if graph.directed and file.undirected:
        arcs, ordered = ordered.edges(data=True), nx.MultiGraph()
        ordered.add_edges_from((u, v, None, data) for u, v, data in arcs)
    names = {node: node for node in (*graph.nodes, *ordered)}
    label = "name" if graph.kind == "graphml" else "label"
    labels = {node: own[label] for node, own in graph.nodes.items() if own.get(label) is not None}
    if graph.kind == "graphml":  # igraph numbers its nodes, and keeps their names apart
        if all(re.fullmatch(r"n\d+", str(node)) for node in names):
            found.other_names = {node: str(label) for node, label in labels.items()}
    elif len(set(map(str, labels.values()))) == len(names):
        names.update(labels)
    elif labels:
        found.read_as += ", with nodes by id, since their labels repeat or are missing"
    for source, target, at in ordered.edges(data="at"):
        *_, data, one_way = graph.edges[at]
        found.add(names[source], names[target], two_way=not one_way)
        for option, name in amounts.items():
            found.measure(option, (implied | graph.defaults | data).get(name))
        found.attributes += [graph.defaults | data] * file.attributes
    found.nodes = {names[node]: own for node, own in graph.nodes.items()}
    found.ids = {name: node for node, name in names.items()} if graph.kind == "gexf" else {}
    found.count_lone_nodes(list(names.values()))
