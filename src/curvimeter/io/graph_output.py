"""Write a graph as GraphML or GEXF. Names and values stay text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from curvimeter.errors import InputError
from curvimeter.io.attributes import LOOKS, writable
from curvimeter.io.edges import Attributes
from curvimeter.io.results import replacing

SUFFIXES = ".graphml", ".gexf"
# NetworkX would take attributes of these names for parts of GEXF itself.
_GEXF_WORDS = {"id", "pid", "key", "type", "start", "end", "spells", "slices", "parents", "viz"}


@dataclass(frozen=True)
class Network:
    nodes: Sequence[tuple[object, Attributes]]
    edges: Sequence[tuple[object, object, Attributes]]
    directed: bool


def write_network(network: Network, out: Path) -> None:
    import networkx as nx

    ids = {name: writable(str(name)) for name, _ in network.nodes}
    if len(set(ids.values())) < len(network.nodes):
        raise InputError(f"two nodes would have one name in {out}. Rename one, or write Parquet.")
    as_gexf = out.suffix.lower() == ".gexf"
    node_attributes = _typed([attributes for _, attributes in network.nodes], as_gexf)
    if as_gexf:
        node_attributes = list(map(_with_looks, node_attributes))
    edge_attributes = _typed([attributes for *_, attributes in network.edges], as_gexf)
    graph = nx.MultiDiGraph() if network.directed else nx.MultiGraph()
    graph.add_nodes_from(zip(ids.values(), node_attributes, strict=True))
    for key, (source, target, _) in enumerate(network.edges):
        graph.add_edges_from([(ids[source], ids[target], key, edge_attributes[key])])
    simple = nx.DiGraph(graph) if network.directed else nx.Graph(graph)
    if simple.number_of_edges() == graph.number_of_edges():
        graph = simple
    write = nx.write_gexf if as_gexf else nx.write_graphml_xml
    with replacing(out) as temporary, temporary.open("wb") as file:
        write(graph, file)


def _typed(rows: list[Attributes], as_gexf: bool) -> list[Attributes]:
    """Give each attribute one type and leave out missing values, as both formats require."""
    rows = [_without_missing(row) for row in rows]
    kinds: dict[str, set[type]] = {}
    for row in rows:
        for name, value in row.items():
            kinds.setdefault(name, set()).add(type(value))

    def title(name: str) -> str:
        reserved = name in _GEXF_WORDS or (name == "weight" and not kinds[name] <= {int, float})
        return writable(name) + ("_" if as_gexf and reserved else "")

    def typed(name: str, value: object) -> object:
        if kinds[name] == {int, float}:
            return float(value)  # type: ignore[arg-type]
        return value if kinds[name] in ({bool}, {int}, {float}) else writable(str(value))

    def typed_row(row: Attributes) -> Attributes:
        return {title(name): typed(name, value) for name, value in row.items()}

    return [typed_row(row) for row in rows]


def _without_missing(row: Attributes) -> Attributes:
    return {
        name: value
        for name, value in row.items()
        if value is not None and value != "" and value == value  # only NaN differs from itself
    }


def _with_looks(node: Attributes) -> Attributes:
    """Add a node's position, colour and size under `viz`, where GEXF has elements for them."""
    numbers = {name: value for name, value in node.items() if isinstance(value, int | float)}
    numbers.setdefault("z", 0.0)
    looks: Attributes = {}
    for element, names in LOOKS.items():
        if all(name in numbers for name in names.values()):
            shown = {key: numbers[name] for key, name in names.items()}
            if element != "color":
                looks[element] = shown.get("value", shown)
            elif all(value in range(256) for value in shown.values()):
                looks[element] = {key: int(value) for key, value in shown.items()}
    return node | {"viz": looks} if looks else node
