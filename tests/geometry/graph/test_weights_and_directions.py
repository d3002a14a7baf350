from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import ot
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

from curvimeter import InputError, edge_curvature, graph_controls, ollivier_ricci
from curvimeter.geometry.graph.named import named_graph
from curvimeter.geometry.graph.null_graphs import NullGraphs

DRAWS = {
    "real": lambda stream: stream.uniform(0.5, 2),
    "tied": lambda stream: float(stream.integers(1, 4)),
    "wide": lambda stream: 10 ** stream.uniform(-3, 3),
    "tiny": lambda stream: 1e-12 * stream.uniform(1, 9),
    "huge": lambda stream: 1e12 / stream.uniform(1, 9),
}


def with_amounts(graph, lengths="real", weights="real"):
    stream = np.random.default_rng(len(graph))
    for edge in graph.edges.values():
        edge.update(d=DRAWS[lengths](stream), w=DRAWS[weights](stream))
    return graph


def by_pot(graph, alpha, length, weight, masses="even"):
    row = {node: index for index, node in enumerate(graph)}
    distances = dijkstra(nx.to_scipy_sparse_array(graph, weight=length))

    def measure(node, neighbours):
        shares = np.array([edge[weight] if weight else 1.0 for edge in neighbours.values()])
        if masses == "exponential":
            shares *= np.exp(-(np.array([edge[length] for edge in neighbours.values()]) ** 2))
        spread = [alpha, *(1 - alpha) * shares / shares.sum()] if len(shares) else [1.0]
        return [node, *neighbours], spread

    def kappa(u, v):
        here, a = measure(u, graph.pred[u] if graph.is_directed() else graph[u])
        there, b = measure(v, graph[v])
        between = np.ix_([row[x] for x in here], [row[y] for y in there])
        costs = distances[between] / distances[row[u], row[v]]
        return 1 - ot.emd2(a, b, costs, numItermax=10**7)

    return kappa


def assert_exact(graph, alpha, length, weight, masses="even", **options):
    measured = ollivier_ricci(
        graph, alpha, length, weight, graph.is_directed(), masses=masses, **options
    )
    expected = list(
        map(by_pot(graph, alpha, length, weight, masses), measured.source, measured.target)
    )
    np.testing.assert_allclose(measured.kappa, expected, rtol=5e-10, atol=5e-10)


alphas = st.floats(0, 1) | st.sampled_from([0, 0.5, 1])
kinds = st.sampled_from(list(DRAWS))
graphs = st.builds(
    nx.gnm_random_graph, st.integers(2, 25), st.integers(1, 90), st.integers(0, 999), st.booleans()
)


@pytest.mark.parametrize("length", [None, "d"])
@pytest.mark.parametrize("weight", [None, "w"])
@given(graphs, alphas, kinds, kinds)
def test_random_graphs_match_pot(length, weight, graph, alpha, lengths, weights):
    assert_exact(with_amounts(graph, lengths, weights), alpha, length, weight)


@given(graphs, alphas, st.sampled_from([None, "w"]))
def test_exponential_masses_match_pot(graph, alpha, weight):
    assert_exact(with_amounts(graph), alpha, "d", weight, "exponential")


@pytest.mark.parametrize(("length", "kind"), [(None, "real"), ("d", "real"), ("d", "tied")])
def test_hubs_and_lopsided_problems_match_pot(length, kind):
    graph = nx.Graph(nx.expected_degree_graph(500 / np.arange(1, 301) ** 0.9, 1, selfloops=False))
    assert_exact(with_amounts(graph, kind, kind), 0.3, length, "w", edges=list(graph.edges)[::4])


@pytest.mark.parametrize(("kind", "alpha"), [("real", 0.5), ("tied", 0), ("wide", 0.9)])
def test_a_hub_so_large_that_samples_of_it_are_solved_first_matches_pot(kind, alpha):
    graph = nx.gnm_random_graph(1500, 2500, 0)
    graph.add_edges_from((0, node) for node in range(1, 1500))
    edges = [(0, node) for node in range(1, 9)]
    for weight in None, "w":
        assert_exact(with_amounts(graph, kind, kind), alpha, "d", weight, edges=edges)


@given(st.lists(st.floats(-12, 12), min_size=3, max_size=3))
def test_a_path_has_its_closed_form_with_lengths_24_orders_apart(exponents):
    a, b, c = 10.0 ** np.array(exponents)
    path = [(0, 1, a), (1, 2, b), (2, 3, c)]
    # On a line W₁ is the area between the two distribution functions.
    expected = 1 - (a / 4 + b / 2 + c / 4) / b
    measured = ollivier_ricci(path, length=True, edges=(1, 2)).kappa.item()
    assert measured == pytest.approx(expected, rel=1e-9, abs=1e-9)


@given(graphs)
def test_networkx_graphs_and_their_views_keep_the_order_of_their_edges(graph):
    graph = with_amounts(nx.relabel_nodes(graph, lambda node: (-node, "n")))
    view = nx.subgraph_view(graph, filter_edge=lambda *ends: True)
    several = (nx.MultiDiGraph if graph.is_directed() else nx.MultiGraph)(graph)
    for variant in graph, view, several:
        options = {"length": "d", "directed": variant.is_directed()}
        measured = ollivier_ricci(variant, **options)
        assert list(zip(measured.source, measured.target, strict=True)) == list(variant.edges())
        assert measured.equals(ollivier_ricci(list(variant.edges(data=True)), **options))


def test_lengths_whose_sums_would_overflow_are_refused():
    def scaled(unit):
        edges = nx.gnm_random_graph(30, 90, 0).edges
        return [(*ends, unit * (4 + index % 3) / 6) for index, ends in enumerate(edges)]

    plain, largest = (ollivier_ricci(scaled(unit), length=True).kappa for unit in (1, 1e200))
    np.testing.assert_allclose(largest, plain, atol=1e-9)
    with pytest.raises(ValueError, match="Rescale"):
        ollivier_ricci(scaled(1e307), length=True)


def test_a_star_of_20000_leaves_has_its_closed_form():
    lengths = np.random.default_rng(0).uniform(0.5, 2, 20_000)
    measured = ollivier_ricci([(0, leaf, d) for leaf, d in enumerate(lengths, 1)], length=True)
    moved = (lengths.sum() - 2 * lengths) / 40_000 + lengths / 2
    np.testing.assert_allclose(measured.kappa, 1 - moved / lengths, atol=1e-9)


def balanced_forman(graph, i, j):
    low, high = sorted([graph.degree[i], graph.degree[j]])
    if low == 1:
        return 0
    only = [set(graph[a]) - set(graph[b]) - {b} for a, b in ((i, j), (j, i))]
    through = Counter(end for k in only[0] for w in only[1] & set(graph[k]) for end in (k, w))
    triangles = len(set(graph[i]) & set(graph[j]))
    squares = len(through) / max(through.values(), default=1) / high
    return 2 / low + 2 / high - 2 + 2 * triangles / high + triangles / low + squares


@given(st.builds(nx.gnm_random_graph, st.integers(2, 30), st.integers(1, 90), st.integers(0, 999)))
def test_balanced_forman_follows_its_definition_and_bounds_lin_lu_yau(graph):
    table = edge_curvature(graph)
    expected = [balanced_forman(graph, *ends) for ends in table[["source", "target"]].to_numpy()]
    np.testing.assert_allclose(table.balanced_forman, expected, atol=1e-12)
    assert (table.balanced_forman <= table.lin_lu_yau + 1e-9).all()


def test_balanced_forman_beside_a_hub_and_on_a_complete_graph():
    graph = nx.Graph([*((0, leaf) for leaf in range(4, 200)), (0, 1), (1, 2), (2, 3), (3, 0)])
    measured = edge_curvature(graph, edges=(2, 3)).balanced_forman.item()
    assert measured == pytest.approx(balanced_forman(graph, 2, 3))
    assert edge_curvature(combinations(range(5), 2)).balanced_forman.tolist() == [1.25] * 10


def test_rewiring_keeps_both_degrees_and_each_lengths_weight():
    network = with_amounts(nx.gnm_random_graph(30, 120, 0, directed=True))
    graph = named_graph(network, "d", "w", True).graph
    other = NullGraphs.of(graph).draw(np.random.default_rng(0))
    assert np.array_equal(np.sort(other.edges, axis=0), np.sort(graph.edges, axis=0))
    assert len({*map(tuple, other.edges)} - {*map(tuple, graph.edges)}) > 60
    assert {*zip(other.lengths, other.weights, strict=True)} == {
        *zip(graph.lengths, graph.weights, strict=False)
    }


def test_controls_find_planted_groups_and_rarely_a_random_graph():
    planted = graph_controls(nx.planted_partition_graph(4, 15, 0.6, 0.03, seed=0))
    assert planted.loc["gap"].observed > planted.loc["gap"].high
    assert planted.loc["mean"].p == 0.02
    graphs = (nx.gnm_random_graph(30, 80, seed=seed) for seed in range(40))
    p = [graph_controls(g, replicates=39, seed=seed).p["gap"] for seed, g in enumerate(graphs)]
    assert np.mean(np.array(p) <= 0.05) < 0.2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"weight": "absent"}, "no weight"),
        ({"directed": "yes"}, "True or False"),
        ({"masses": "uniform"}, "exponential"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        ollivier_ricci(nx.karate_club_graph(), **options)
