"""The paths that need no compiling give what the compiled kernels give."""

import os
import subprocess
import sys
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curvimeter.geometry.graph import balanced_forman, hops, louvain, measures, small
from curvimeter.geometry.graph.flow import flow
from curvimeter.geometry.graph.structure import simple_graph

AMOUNTS = [
    lambda stream, count: None,
    lambda stream, count: stream.uniform(0.5, 2, count),
    lambda stream, count: stream.integers(1, 4, count).astype(float),
    lambda stream, count: 10 ** stream.uniform(-8, 3, count),
]
alphas = st.floats(0, 1) | st.sampled_from([0, 0.01, 0.5, 1])
seeds, amounts = st.integers(0, 9999), st.sampled_from(AMOUNTS)


def random_graph(seed, lengths=AMOUNTS[0], weights=AMOUNTS[0], directed=False, most_nodes=20):
    stream = np.random.default_rng(seed)
    nodes = int(stream.integers(2, most_nodes))
    pairs = np.r_[[[0, 1]], (nodes * stream.random((3 * nodes, 2)) ** 3).astype(int)]
    drawn = lengths(stream, len(pairs)), weights(stream, len(pairs))
    return simple_graph(nodes, pairs, *drawn, directed)


@given(seeds, alphas, amounts)
def test_interpreted_kernels_give_the_same_bits(seed, alpha, weights):
    graph = random_graph(seed, weights=weights, most_nodes=20 if seed % 8 else 200)

    def results(choose):
        with pytest.MonkeyPatch.context() as patch:
            for module in hops, balanced_forman, louvain:
                patch.setattr(module, "interpreted_if_small", choose)
            return (
                *measures.edge_measures(graph, alpha).values(),
                balanced_forman.balanced_forman(graph, graph.edges, 1),
                louvain.louvain(graph, 1.0, seed, graph.weights),
            )

    np.testing.assert_equal(results(lambda f, _: f.py_func), results(lambda f, _: f))


@given(seeds, alphas, st.sampled_from(AMOUNTS[1:]), amounts, st.booleans(), st.booleans())
def test_plain_arrays_agree_with_the_kernel(seed, alpha, lengths, weights, directed, exponential):
    graph = replace(random_graph(seed, lengths, weights, directed), exponential=exponential)
    np.testing.assert_allclose(
        small.small_curvature(graph, graph.edges, alpha),
        measures.ollivier(graph, graph.edges, alpha, 1),
        rtol=1e-10,
        atol=1e-10,
    )


def test_a_flow_agrees_and_the_kernel_takes_over_from_pivots_that_do_not_end(monkeypatch):
    graph = simple_graph(34, np.array(nx.karate_club_graph().edges))
    graph = replace(graph, exponential=True)
    expected = flow(graph, 0.5, 20, 1, 1)
    for patience in small.PIVOTS_A_POINT, 0:
        monkeypatch.setattr(small, "PIVOTS_A_POINT", patience)
        flowed = flow(replace(graph, is_small=True), 0.5, 20, 1, 1)
        np.testing.assert_allclose(flowed, expected, rtol=1e-6, atol=1e-6)


def test_the_first_answer_on_a_small_graph_compiles_nothing(tmp_path):
    nx.write_gml(nx.planted_partition_graph(10, 11, 0.7, 0.03, seed=0), tmp_path / "g.gml", str)
    command = "from curvimeter.commands.app import main; main()"
    finished = subprocess.run(
        [sys.executable, "-c", command, "graph", "g.gml", "--communities"],
        cwd=tmp_path,
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "10 communities" in finished.stderr
    assert not list(tmp_path.rglob("*.nbc"))
