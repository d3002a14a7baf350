import networkx as nx
import numpy as np
import ot
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from support import data_file

from curvimeter import InputError, edge_curvature, ollivier_ricci
from curvimeter.geometry.graph import hop_kernel, hops, lengths


def by_linear_programming(graph, edges, alpha, length=None):
    distance = dict(nx.all_pairs_dijkstra_path_length(graph, weight=length or (lambda *_: 1)))

    def kappa(u, v):
        here, there = [u, *graph[u]], [v, *graph[v]]
        masses = [[alpha] + [(1 - alpha) / (len(b) - 1)] * (len(b) - 1) for b in (here, there)]
        costs = np.array([[distance[a][b] for b in there] for a in here], float)
        return 1 - ot.emd2(*masses, costs, numItermax=10**7) / distance[u][v]

    return [kappa(u, v) for u, v in zip(edges.source, edges.target, strict=True)]


def assert_exact(graph, alpha, length=None, **options):
    measured = ollivier_ricci(graph, alpha, length, **options)
    expected = by_linear_programming(graph, measured, alpha, length)
    np.testing.assert_allclose(measured.kappa, expected, rtol=0, atol=1e-9)


alphas = st.floats(0, 1) | st.floats(0, 0.2) | st.sampled_from([0, 0.5, 1, 1 / 3, 1 / 7])
graphs = st.builds(nx.gnm_random_graph, st.integers(2, 25), st.integers(1, 90), st.integers(0, 999))


@given(graphs, alphas)
def test_hops_match_pot_at_any_alpha(graph, alpha):
    assert_exact(graph, alpha)


@given(graphs, alphas, st.sampled_from([1e-9, 1, 1e9]))
def test_lengths_match_pot_at_any_scale(graph, alpha, scale):
    generator = np.random.default_rng(0)
    for edge in graph.edges.values():
        edge["length"] = generator.lognormal()
        edge["scaled"] = scale * edge["length"]
    measured = ollivier_ricci(graph, alpha, "scaled")
    np.testing.assert_allclose(
        measured.kappa, by_linear_programming(graph, measured, alpha, "length"), atol=1e-9
    )


@pytest.mark.parametrize("alpha", [0, 0.0013, 0.5])
def test_hubs_that_span_many_words_match_pot_with_every_cache_starved(alpha, monkeypatch):
    monkeypatch.setattr(hop_kernel, "ROW_CACHE_WORDS", 1)
    monkeypatch.setattr(hops, "FLOW_ROOM", 3)
    graph = nx.Graph(nx.expected_degree_graph(900 / np.arange(1, 601) ** 0.9, 1, selfloops=False))
    assert max(dict(graph.degree).values()) > 256
    assert_exact(graph, alpha, edges=list(graph.edges)[::5])


def test_lengths_in_many_small_blocks(monkeypatch):
    monkeypatch.setattr(lengths, "BLOCK_DISTANCES", 60)
    graph = nx.random_geometric_graph(60, 0.25, seed=0)
    for u, v, edge in graph.edges(data=True):
        edge["length"] = 1 + (u * v) % 7
    assert_exact(graph, 0.3, "length")


@pytest.mark.parametrize(
    ("graph", "edge", "kappa"),
    [
        (nx.complete_graph(7), (0, 1), 5 / 6),
        (nx.cycle_graph(6), (0, 1), 0),
        (nx.grid_2d_graph(8, 8), ((3, 3), (3, 4)), 0),
        (nx.balanced_tree(3, 4), (1, 4), 4 / 4 - 2),
    ],
)
def test_closed_forms(graph, edge, kappa):
    assert ollivier_ricci(graph, 0, edges=[edge]).kappa.item() == pytest.approx(kappa, abs=1e-12)


def test_benchmark_graph():
    table = pd.read_parquet(data_file("graphs/tinystories_bigrams.parquet"))
    measured = ollivier_ricci(
        nx.from_pandas_edgelist(table), edges=zip(table.source, table.target, strict=True)
    )
    np.testing.assert_allclose(measured.kappa, table.kappa, rtol=0, atol=1e-9)


def test_no_neighbour_of_a_large_hub_is_dropped():
    graph = nx.star_graph(4000)
    graph.add_edges_from((1, leaf) for leaf in range(5000, 8500))
    nx.set_edge_attributes(graph, 2.0, "length")
    for length in None, "length":
        edge = (0, 2) if length else (0, 1)
        degrees = [graph.degree[node] for node in edge]
        kappa = ollivier_ricci(graph, 0.5, length, edges=[edge]).kappa.item()
        assert kappa == pytest.approx(1 / degrees[0] + 1 / degrees[1] - 1, abs=1e-12)


def test_a_solver_that_stops_early_raises(monkeypatch):
    monkeypatch.setattr(lengths, "PIVOTS_A_POINT", 0)
    with pytest.raises(InputError, match="could not prove"):
        ollivier_ricci(nx.karate_club_graph(), length="weight")


def test_a_hubs_lopsided_problems_do_not_make_the_solver_cycle(monkeypatch):
    table = pd.read_parquet(data_file("graphs/tinystories_bigrams.parquet"))
    table["d"] = np.random.default_rng(0).uniform(0.5, 2, len(table))
    graph = nx.from_pandas_edgelist(table, edge_attr="d")
    hub = sorted(graph, key=graph.degree)[-2]
    edges = [(hub, other) for other in graph[hub] if graph.degree[other] <= 3]
    monkeypatch.setattr(lengths, "PIVOTS_A_POINT", 100)
    assert ollivier_ricci(graph, length="d", edges=edges).kappa.between(-10, 1).all()


def test_a_long_edge_is_measured_by_the_way_round():
    triangle = nx.Graph([(0, 1, {"d": 10}), (0, 2, {"d": 1}), (1, 2, {"d": 1})])
    # A quarter of the mass moves from 0 to 1, over their distance of 2.
    assert ollivier_ricci(triangle, length="d", edges=[(0, 1)]).kappa.item() == pytest.approx(0.75)


@pytest.mark.parametrize("length", [None, "weight"])
def test_other_measures_follow_their_definitions(length):
    graph = nx.karate_club_graph()
    table = edge_curvature(graph, 0.1, length)
    limit = np.array(by_linear_programming(graph, table, 0.999, length)) / 0.001
    np.testing.assert_allclose(table.lin_lu_yau, limit, atol=1e-8)
    for row in table.itertuples():
        shared = len(list(nx.common_neighbors(graph, row.source, row.target)))
        degrees = graph.degree[row.source] + graph.degree[row.target]
        assert row.forman == 4 - degrees + 3 * shared
        assert row.dice == pytest.approx(2 * shared / degrees - 1)
    means = edge_curvature(graph, 0.1, length, by_node=True).set_index("node")
    assert means.ollivier[33] == pytest.approx(
        table.query("source == 33 or target == 33").ollivier.mean()
    )


def test_loops_repeats_and_components_follow_the_stated_rules():
    clean = nx.Graph([(0, 1, {"d": 1}), (1, 2, {"d": 2}), (5, 6, {"d": 1})])
    messy = nx.MultiGraph(clean)
    messy.add_edges_from([(1, 1, {"d": 0}), (2, 1, {"d": 9})])
    messy.add_node(9)
    for length in None, "d":
        pd.testing.assert_frame_equal(
            ollivier_ricci(messy, length=length), ollivier_ricci(clean, length=length)
        )


def test_a_sparse_matrix_equals_its_graph_and_counts_are_never_lengths():
    graph = nx.karate_club_graph()
    matrix = nx.to_scipy_sparse_array(graph)
    for as_matrix, as_graph in (None, None), (True, "weight"):
        measured = ollivier_ricci(matrix, length=as_matrix)
        np.testing.assert_allclose(
            measured.kappa, by_linear_programming(graph, measured, 0.5, as_graph), atol=1e-9
        )


@pytest.mark.parametrize(
    ("graph", "options", "cause"),
    [
        (nx.DiGraph([(0, 1)]), {}, "directed"),
        (sparse.csr_array([[0, 1], [0, 0]]), {}, "not symmetric"),
        (nx.empty_graph(3), {}, "no edges"),
        (nx.path_graph(3), {"alpha": 1.5}, "alpha"),
        (nx.path_graph(3), {"edges": [(0, 2)]}, "not an edge"),
        (nx.path_graph(3), {"length": "d"}, "no length"),
        *((nx.Graph([(0, 1, {"d": d})]), {"length": "d"}, "above zero") for d in (0, -1)),
        *((nx.Graph([(0, 1, {"d": d})]), {"length": "d"}, "finite") for d in (np.nan, "x")),
    ],
)
def test_refusals(graph, options, cause):
    with pytest.raises(InputError, match=cause):
        ollivier_ricci(graph, **options)
