from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy.stats import chisquare

from curvimeter.geometry.graph.communities import compiled_communities
from curvimeter.geometry.graph.controls import Procedure
from curvimeter.geometry.graph.named import named_graph
from curvimeter.geometry.graph.rewiring import rewire
from curvimeter.geometry.graph.structure import edge_keys


def test_rewiring_is_uniform_over_all_70_graphs_of_six_nodes_of_degree_two():
    ring, generator = named_graph(nx.cycle_graph(6)).graph, np.random.default_rng(0)
    seen = Counter(frozenset(edge_keys(rewire(ring, generator).edges)) for _ in range(3500))
    assert len(seen) == 70
    assert chisquare(list(seen.values())).pvalue > 0.001


@pytest.mark.parametrize("resolution", [1, 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_louvain_reaches_igraphs_modularity(resolution, weighted):
    graph = named_graph(nx.powerlaw_cluster_graph(600, 4, 0.3, seed=0)).graph
    weights = np.random.default_rng(0).lognormal(size=len(graph.edges)) if weighted else None
    peer = igraph.Graph(graph.edges.tolist())
    ours = compiled_communities(graph, "louvain", resolution, 0, weights)
    theirs = peer.community_multilevel(weights, resolution=resolution)
    modularity, expected = (
        peer.modularity(membership, weights, resolution) for membership in (ours, theirs)
    )
    assert modularity > expected - 0.015


def test_a_sample_of_edges_is_unbiased_and_beats_a_plain_one():
    graph = named_graph(nx.powerlaw_cluster_graph(1500, 3, 0.3, seed=0)).graph
    exact = Procedure().measure(graph, np.random.default_rng(0))["mean"]
    streams = np.random.default_rng(1).spawn(60)
    means = np.array([Procedure(sample=500).measure(graph, stream)["mean"] for stream in streams])
    assert 0 < abs(means.mean() - exact) < 3 * means.std() / np.sqrt(60) < 0.003
