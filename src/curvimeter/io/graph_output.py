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
    of_nodes = _typed([own for _, own in network.nodes], as_gexf)
    of_nodes = list(map(_with_looks, of_nodes)) if as_gexf else of_nodes
    of_edges = _typed([own for *_, own in network.edges], as_gexf)
    graph = nx.MultiDiGraph() if network.directed else nx.MultiGraph()
    graph.add_nodes_from(zip(ids.values(), of_nodes, strict=True))
    for at, ((source, target, _), own) in enumerate(zip(network.edges, of_edges, strict=True)):
        graph.add_edges_from([(ids[source], ids[target], at, own)])
    simple = nx.DiGraph(graph) if network.directed else nx.Graph(graph)
    if simple.number_of_edges() == graph.number_of_edges():
        graph = simple
    with replacing(out) as temporary, temporary.open("wb") as file:
        (nx.write_gexf if as_gexf else nx.write_graphml_xml)(graph, file)


def _typed(rows: list[Attributes], as_gexf: bool) -> list[Attributes]:
    """Both formats give an attribute one type, and leave out what is missing."""
    rows = [{n: x for n, x in row.items() if x is not None and x != "" and x == x} for row in rows]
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

    return [{title(name): typed(name, value) for name, value in row.items()} for row in rows]


def _with_looks(node: Attributes) -> Attributes:
    """GEXF has elements of its own for a node's position, colour and size."""
    numbers = {"z": 0.0} | {name: x for name, x in node.items() if isinstance(x, int | float)}
    looks: Attributes = {}
    for element, names in LOOKS.items():
        if all(name in numbers for name in names.values()):
            shown = {key: numbers[name] for key, name in names.items()}
            if element != "color":
                looks[element] = shown.get("value", shown)
            elif all(value in range(256) for value in shown.values()):
                looks[element] = {key: int(value) for key, value in shown.items()}
    return node | {"viz": looks} if looks else node
