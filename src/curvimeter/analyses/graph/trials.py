"""Graphs on which "curved beyond what its degrees explain" must be said, and must not."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import networkx as nx
import numpy as np

from curvimeter.analyses.graph.parameters import GraphEntry
from curvimeter.geometry.graph.controls import against_rewiring
from curvimeter.geometry.graph.structure import Graph, simple_graph
from curvimeter.stats.nulls import Stream
from curvimeter.stats.trials import Trial, seed_from

BEYOND = "Curved beyond its degrees"
NODES, EDGES = 60, 200
REPLICATES = GraphEntry.model_fields["replicates"].default
Draw = Callable[[Stream], Graph]
Law = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from the degrees of each edge's ends


def _claims(draw: Draw, stream: Stream) -> list[str]:
    tested = against_rewiring(draw(stream), 0.5, REPLICATES, seed_from(stream), threads=1)
    test = tested.tests["mean"]
    return [BEYOND] if test and test["different"] else []


def _joined(odds: np.ndarray, stream: Stream, directed: bool = False) -> Graph:
    """Each pair is joined apart from the rest, at odds in proportion to `odds`.

    Where those are products of a number for each node, all graphs of equal degrees are as likely.
    """
    odds = odds * (1 - np.eye(len(odds))) if directed else np.triu(odds, 1)
    odds = odds * EDGES / odds.sum()
    pairs = np.argwhere(stream.random(odds.shape) < odds / (1 + odds))
    return simple_graph(len(odds), pairs, directed=directed)


def _uneven(stream: Stream) -> Graph:
    fitness = stream.lognormal(0, 0.8, NODES)
    return _joined(np.outer(fitness, fitness), stream)


def _two_sided(stream: Stream) -> Graph:
    fitness, is_user = stream.lognormal(0, 0.8, NODES), np.arange(NODES) < 2 * NODES // 3
    return _joined(np.outer(fitness * is_user, fitness * ~is_user), stream)


def _nearly_two_sided(stream: Stream) -> Graph:
    strays = stream.permutation(2 * NODES // 3)[:6].reshape(3, 2)
    return simple_graph(NODES, np.r_[_two_sided(stream).edges, strays])


def _largest_piece(stream: Stream) -> Graph:
    network = nx.gnm_random_graph(2 * NODES, 3 * NODES, seed_from(stream))
    return _of_networkx(network.subgraph(max(nx.connected_components(network), key=len)))


def _following(law: Law, noise: float, field: str, stream: Stream) -> Graph:
    graph = _uneven(stream)
    values = law(*graph.degrees[graph.edges].T.astype(float))
    values = values * stream.lognormal(0, noise, len(values))
    return replace(graph, weights=values) if field == "weights" else replace(graph, lengths=values)


def _counts(stream: Stream) -> Graph:
    graph = _uneven(stream)
    expected = graph.degrees[graph.edges].prod(axis=1) / 20
    return replace(graph, weights=1.0 + stream.poisson(expected))


def _transitions(stream: Stream) -> Graph:
    odds = np.outer(*stream.lognormal(0, 0.8, (2, NODES)))
    graph = _joined(odds, stream, directed=True)
    tails, heads = graph.edges.T
    weights = np.bincount(heads)[heads] * stream.lognormal(0, 0.5, len(heads))
    return replace(graph, weights=weights / np.bincount(tails, weights)[tails])


def _half_mutual(stream: Stream) -> Graph:
    pairs = stream.permuted(_uneven(stream).edges, axis=1)
    returned = pairs[stream.random(len(pairs)) < 0.5, ::-1]
    return simple_graph(NODES, np.r_[pairs, returned], directed=True)


def _communities(stream: Stream) -> Graph:
    group = np.arange(NODES) % 4
    return _joined(1 + 20.0 * (group[:, None] == group), stream)


def _two_sided_communities(stream: Stream) -> Graph:
    group, is_user = np.arange(NODES) % 4, np.arange(NODES) < NODES // 2
    return _joined(np.outer(is_user, ~is_user) * (1 + 40.0 * (group[:, None] == group)), stream)


def _weighted_communities(stream: Stream) -> Graph:
    graph = _communities(stream)
    return replace(
        graph, weights=1.0 + stream.poisson(graph.degrees[graph.edges].prod(axis=1) / 20)
    )


def _near_in_a_square(stream: Stream) -> Graph:
    places = stream.random((NODES, 2))
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    pairs = np.argwhere(np.triu(apart < 0.21, 1))
    return simple_graph(NODES, pairs, lengths=apart[tuple(pairs.T)])


def _tree(stream: Stream) -> Graph:
    children = np.arange(1, NODES)
    return simple_graph(NODES, np.c_[stream.integers(children), children])


def _with_lone_pairs(stream: Stream) -> Graph:
    return simple_graph(
        NODES + 20, np.r_[_uneven(stream).edges, NODES + np.arange(20).reshape(-1, 2)]
    )


def _in_two_pieces(stream: Stream) -> Graph:
    edges = np.r_[_uneven(stream).edges, NODES + _uneven(stream).edges]
    return simple_graph(2 * NODES, edges, weights=stream.lognormal(0, 1, len(edges)))


def _nearly_a_tree(stream: Stream) -> Graph:
    tree = _of_networkx(nx.random_labeled_tree(3 * NODES, seed=seed_from(stream)))
    edges = np.r_[tree.edges, stream.integers(tree.nodes, size=(NODES // 2, 2))]
    return simple_graph(tree.nodes, edges, weights=stream.lognormal(0, 1, len(edges)))


def _of_networkx(network: nx.Graph) -> Graph:
    numbered = nx.convert_node_labels_to_integers(network)
    return simple_graph(len(numbered), np.array(numbered.edges))


_PLANTED: dict[str, Draw] = {
    "Four communities": _communities,
    "Four communities, with counts as weights": _weighted_communities,
    "Four communities in a two-sided graph": _two_sided_communities,
    "Near points of a square, with their distances": _near_in_a_square,
}
_IMPOSTORS: dict[str, Draw] = {
    "A random graph with uneven degrees": _uneven,
    "The same, with counts that follow the degrees": _counts,
    "The same, with the degrees' product as weight": partial(_following, np.multiply, 0, "weights"),
    "The same, with the lesser degree as weight": partial(_following, np.minimum, 0.3, "weights"),
    "The same, with lengths that fall with the degrees": partial(
        _following, lambda first, second: (first * second) ** -0.5, 0.3, "lengths"
    ),
    "The same, with the degrees' sum as length": partial(_following, np.add, 0.1, "lengths"),
    "The same, directed, with half the pairs joined both ways": _half_mutual,
    "A random directed graph, with transition probabilities": _transitions,
    "A random two-sided graph": _two_sided,
    "The same, with three stray edges within a side": _nearly_two_sided,
    "The largest piece of a sparse random graph": _largest_piece,
    "A random graph beside ten lone pairs": _with_lone_pairs,
    "Two separate random graphs, with random weights": _in_two_pieces,
    "A random tree": _tree,
    "A random tree with 30 more edges, and random weights": _nearly_a_tree,
}
TRIALS = [
    *(Trial(case, partial(_claims, draw), planted=[BEYOND]) for case, draw in _PLANTED.items()),
    *(
        Trial(case, partial(_claims, draw), impostor_of=[BEYOND])
        for case, draw in _IMPOSTORS.items()
    ),
]
