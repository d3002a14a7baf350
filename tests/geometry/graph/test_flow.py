import logging

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from support import data_file

from curvimeter import InputError, ollivier_ricci, ricci_communities, ricci_flow
from curvimeter.geometry.graph.flow import FLOOR

KARATE = nx.karate_club_graph()


def agreement(groups, truth):
    group_of = {node: number for number, group in enumerate(groups) for node in group}
    return adjusted_rand_score(list(truth.values()), [group_of[node] for node in truth])


@pytest.mark.parametrize("masses", ["even", "exponential"])
def test_a_step_is_the_published_update(masses):
    before, after = (ricci_flow(KARATE, masses=masses, steps=n, step=0.5) for n in (2, 3))
    stretched = before.length * (1 - 0.5 * before.kappa)
    np.testing.assert_allclose(after.length, stretched / stretched.mean())
    again = ollivier_ricci(after, length="length", masses=masses)
    np.testing.assert_allclose(after.kappa, again.kappa, atol=1e-12)


def test_components_flow_as_if_alone():
    both = ricci_flow(nx.disjoint_union(KARATE, nx.complete_graph(4)))
    np.testing.assert_allclose(both.length, [*ricci_flow(KARATE).length, *[1] * 6], rtol=1e-6)


def test_a_vanishing_length_stops_at_the_floor():
    flowed = ricci_flow(nx.barbell_graph(5, 0), steps=80)
    assert flowed.length.min() == pytest.approx(FLOOR, rel=0.01)
    assert np.isfinite(flowed.kappa).all()


@pytest.mark.parametrize(("groups", "size", "inside"), [(4, 25, 0.5), (16, 8, 0.9)])
def test_planted_groups_are_recovered(groups, size, inside):
    graph = nx.planted_partition_graph(groups, size, inside, 0.015, seed=100)
    assert agreement(ricci_communities(graph), {node: node // size for node in graph}) > 0.95


def test_footballs_conferences(caplog):
    caplog.set_level(logging.INFO, "curvimeter")
    graph = nx.read_gml(data_file("graphs/football.gml"))
    communities = ricci_communities(graph)
    assert agreement(communities, dict(graph.nodes(data="gt"))) >= 0.88
    assert (
        f"modularity {nx.community.modularity(graph, communities):.3f}, and Louvain" in caplog.text
    )


def test_a_clique_stays_whole_and_a_lone_node_is_kept():
    graph = nx.complete_graph(5)
    graph.add_node("alone")
    assert ricci_communities(graph) == [set(range(5)), {"alone"}]


@pytest.mark.parametrize("options", [{"step": 0}, {"step": 2}, {"steps": -1}, {"steps": 1.5}])
def test_refusals(options):
    with pytest.raises(InputError, match="step"):
        ricci_flow(KARATE, **options)
