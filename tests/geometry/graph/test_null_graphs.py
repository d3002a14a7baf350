from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare, spearmanr

from curvimeter.geometry.graph.named import named_graph
from curvimeter.geometry.graph.null_graphs import NullGraphs
from curvimeter.geometry.graph.pieces import among_cycles, cycles
from curvimeter.geometry.graph.sides import sides
from curvimeter.geometry.graph.structure import edge_keys, simple_graph

PAIRS = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=25).filter(
    lambda pairs: any(first != second for first, second in pairs)
)


def by_node(graph):
    """Each node's in-degree, out-degree and number of mutual pairs."""
    network = nx.DiGraph(graph.edges.tolist())
    return {
        node: (
            network.in_degree(node),
            network.out_degree(node),
            len(set(network.pred[node]) & set(network[node])),
        )
        for node in network
    }


@given(PAIRS, st.booleans(), st.booleans())
def test_a_null_is_simple_and_keeps_degrees_sides_and_mutual_pairs(pairs, directed, weighted):
    weights = np.arange(1.0, len(pairs) + 1) if weighted else None
    graph = simple_graph(10, np.array(pairs), weights=weights, directed=directed)
    drawn = NullGraphs.of(graph).draw(np.random.default_rng(0))
    assert len(set(edge_keys(drawn.edges, directed))) == len(graph.edges)
    assert (drawn.edges[:, 0] != drawn.edges[:, 1]).all()
    assert drawn.degrees.tolist() == graph.degrees.tolist()
    assert not directed or by_node(drawn) == by_node(graph)
    network, side = nx.Graph(graph.edges.tolist()), sides(graph)
    assert (side is not None) == nx.is_bipartite(network)
    assert side is None or (side[drawn.edges].sum(axis=1) == 1).all()
    assert cycles(graph) == len(nx.cycle_basis(network))
    assert set(np.flatnonzero(among_cycles(graph))) == set(nx.k_core(network, 2))


def test_a_two_sided_null_is_uniform_over_all_90_such_graphs():
    null, stream = NullGraphs.of(named_graph(nx.cycle_graph(8)).graph), np.random.default_rng(0)
    seen = Counter(frozenset(edge_keys(null.draw(stream).edges)) for _ in range(2700))
    assert len(seen) == 90  # the 4 × 4 tables of 0 and 1 with two in each row and column
    assert chisquare(list(seen.values())).pvalue > 0.001


def test_weights_still_follow_the_degrees():
    graph = named_graph(nx.barabasi_albert_graph(300, 4, seed=0)).graph
    graph = replace(graph, weights=graph.degrees[graph.edges].max(axis=1) * 1.0)
    drawn = NullGraphs.of(graph).draw(np.random.default_rng(0))
    assert len(set(edge_keys(drawn.edges)) - set(edge_keys(graph.edges))) > 900
    assert spearmanr(drawn.weights, drawn.degrees[drawn.edges].max(axis=1))[0] > 0.99


@pytest.mark.parametrize("directed", [False, True])
def test_a_few_stray_edges_leave_a_graph_its_two_sides(directed):
    across = list(nx.bipartite.random_graph(40, 60, 0.12, seed=0).edges)
    pairs = np.array([*across, (0, 1), (2, 3), (50, 51)])
    graph = simple_graph(100, pairs, directed=directed)
    drawn = NullGraphs.of(graph).draw(np.random.default_rng(0))
    assert (drawn.degrees == graph.degrees).all()
    assert Counter((drawn.edges >= 40).sum(axis=1)) == {0: 2, 1: len(across), 2: 1}
    assert len(set(map(tuple, drawn.edges.tolist())) & set(across)) < len(across) / 3


@pytest.mark.parametrize("edges", [330, 450, 900])
def test_chance_gives_a_random_graph_no_sides(edges):
    assert sides(simple_graph(300, np.array(nx.gnm_random_graph(300, edges, 0).edges))) is None
