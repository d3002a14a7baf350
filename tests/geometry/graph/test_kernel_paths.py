"""Where a kernel has two ways to an answer, they agree."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

from curvimeter import ollivier_ricci
from curvimeter.geometry.graph import hop_kernel, hops, searches, table_flow
from curvimeter.geometry.graph.distance_kernel import Arcs, distances_from
from curvimeter.geometry.graph.masses import balls
from curvimeter.geometry.graph.structure import Graph

seeds = st.integers(0, 999)


def with_amounts(graph, seed):
    stream = np.random.default_rng(seed)
    for edge in graph.edges.values():
        edge["amount"] = stream.lognormal(0, 1.5)
    return graph


@settings(max_examples=25)
@given(seeds, st.sampled_from([0, 0.004, 0.5]), st.sampled_from([None, "amount"]))
def test_flows_in_a_table_and_in_lists_are_the_same(seed, alpha, weight):
    degrees = 260 / np.arange(1, 301) ** 0.7
    graph = with_amounts(nx.Graph(nx.expected_degree_graph(degrees, seed, selfloops=False)), seed)
    assert max(dict(graph.degree).values()) > 64
    in_a_table = ollivier_ricci(graph, alpha, weight=weight)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table_flow, "MOST_WORDS", 0)
        patch.setattr(hop_kernel, "ROW_CACHE_WORDS", [1, 2**21][seed % 2])
        patch.setattr(hops, "FLOW_ROOM", 3)
        assert ollivier_ricci(graph, alpha, weight=weight).equals(in_a_table)


@pytest.mark.parametrize("sinks", [62, 63, 64, 65])
def test_the_largest_table_gives_a_double_stars_closed_form(sinks):
    graph = nx.star_graph(200)
    graph.add_edges_from((1, leaf) for leaf in range(1000, 1000 + sinks))
    kappa = ollivier_ricci(graph, 0.5, edges=[(0, 1)]).kappa.item()
    assert kappa == pytest.approx(1 / 200 + 1 / (sinks + 1) - 1, abs=1e-12)


@pytest.mark.parametrize(("seed", "directed"), list(product(range(3), [False, True])))
def test_local_searches_give_the_same_curvature(seed, directed, monkeypatch):
    graph = nx.random_geometric_graph(400, 0.07, seed=seed)
    assert not nx.is_connected(graph)
    graph = with_amounts(graph.to_directed() if directed else graph, seed)
    in_one_stage = ollivier_ricci(graph, length="amount", directed=directed)
    monkeypatch.setattr(searches, "FEWEST_SOURCES", 4)
    monkeypatch.setattr(searches, "LOCAL_SHARE", 2)
    assert ollivier_ricci(graph, length="amount", directed=directed, threads=3).equals(in_one_stage)


@given(seeds)
def test_distances_from_several_sources_are_dijkstras(seed):
    network = with_amounts(nx.gnm_random_graph(40, 50, seed), seed)
    lengths = np.array([amount for *_, amount in network.edges(data="amount")])
    graph = Graph(40, np.array(network.edges), lengths)
    rank, sources = graph.adjacency.rank, np.random.default_rng(seed).integers(40, size=16)
    expected = dijkstra(nx.to_scipy_sparse_array(network, weight="amount"), indices=sources)
    measured = distances_from(Arcs(*balls(graph, 0.5)[:3]), rank[sources])[:, rank]
    np.testing.assert_allclose(measured, expected, rtol=1e-12)
