import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse

from curvimeter import InputError, ollivier_ricci
from curvimeter.errors import AsFlags, worded
from curvimeter.geometry.graph.named import named_graph
from curvimeter.geometry.graph.null_graphs import NullGraphs
from curvimeter.io.edges import GraphFile

KARATE = nx.karate_club_graph()
WEIGHTED = ollivier_ricci(KARATE, length="weight")


@pytest.mark.parametrize(
    "edges",
    [(0, 1), [0, 1], [(0, 1, {"weight": 4})], np.array([[0, 1]]), WEIGHTED[:1]],
    ids=range(5),
)
def test_edges_may_be_chosen_in_any_ordinary_form(edges):
    assert ollivier_ricci(KARATE, length="weight", edges=edges).equals(WEIGHTED[:1])


@pytest.mark.parametrize(
    ("graph", "length"),
    [
        (KARATE.edges(data=True), "weight"),
        (KARATE.edges(data="weight"), True),
        (nx.to_pandas_edgelist(KARATE), "weight"),
        (nx.to_pandas_edgelist(KARATE), 3),
        ([(*edge, -1) for edge in KARATE.edges(data="weight")], 3),
        (list(torch.tensor(list(KARATE.edges(data="weight")))), 3),
    ],
    ids=range(6),
)
def test_a_graph_may_be_its_edges(graph, length):
    pd.testing.assert_frame_equal(ollivier_ricci(graph, length=length), WEIGHTED)


def test_a_files_length_column_may_be_a_number(tmp_path):
    nx.write_weighted_edgelist(KARATE, tmp_path / "g.txt")
    assert list(ollivier_ricci(tmp_path / "g.txt", length=3).kappa) == list(WEIGHTED.kappa)


@pytest.mark.parametrize(
    "arguments",
    [
        {"length": 3},
        {"length": [1]},
        {"alpha": "x"},
        {"edges": 3},
        {"edges": [0]},
        {"threads": 0.5},
    ],
)
def test_a_slip_is_an_input_error(arguments):
    with pytest.raises(InputError):
        ollivier_ricci(KARATE, **arguments)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("length", [None, True])
def test_a_matrix_entry_that_is_not_finite_is_named(value, length):
    matrix = sparse.csr_array([[0, 1, value], [0, 0, 1], [value, 1, 0]])
    with pytest.raises(InputError, match=r"at \(0, 2\)"):
        ollivier_ricci(matrix, length=length)


def test_rewiring_keeps_the_lengths():
    graph = named_graph(KARATE, "weight").graph
    rewired = NullGraphs.of(graph).draw(np.random.default_rng(0))
    assert sorted(rewired.lengths) == sorted(graph.lengths)
    assert list(rewired.degrees) == list(graph.degrees)


TRIANGLE = [[0, 1, 1], [1, 0, 1], [1, 1, 0]]


@pytest.mark.parametrize(
    ("graph", "options", "cause"),
    [
        (list(KARATE.edges(data="weight")), {"length": "typo"}, 'nothing named "typo"'),
        (list(KARATE.edges(data="weight")), {"length": 4}, "no length as item 4"),
        (TRIANGLE, {}, "an adjacency matrix"),
        (list(torch.tensor([[0, 1, 2], [1, 2, 0]])), {}, "an edge index"),
        ([torch.tensor([[0, 1], [1, 2]])] * 5, {}, "no pair of nodes"),
        (nx.DiGraph([(0, 1)]), {}, "is directed"),
    ],
    ids=range(6),
)
def test_what_only_looks_like_edges_is_refused(graph, options, cause):
    with pytest.raises(InputError, match=cause):
        ollivier_ricci(graph, **options)


def test_a_matrix_may_be_a_dataframe_and_asymmetric_by_rounding():
    matrix = nx.to_pandas_adjacency(KARATE)
    matrix.iloc[0, 1] *= 1 + 1e-7
    for given in matrix, sparse.csr_array(matrix):
        table = ollivier_ricci(given, length=True)
        np.testing.assert_allclose(sorted(table.kappa), sorted(WEIGHTED.kappa), atol=1e-6)


def test_a_files_bad_weight_is_cured_in_the_callers_own_words(tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("source,target,weight\na,b,-1\nb,c,2")
    with pytest.raises(InputError, match="aside, use weight=False"):
        ollivier_ricci(path)
    assert len(ollivier_ricci(path, weight=False)) == 2
    with pytest.raises(InputError, match="aside, use --unweighted"), worded(AsFlags()):
        named_graph(GraphFile(path))
