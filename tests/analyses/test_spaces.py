import geoopt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from browsing import VIEWS, assert_readable
from hypothesis import given, strategies
from scipy.spatial.distance import pdist, squareform
from support import data_file, run_here

from curvimeter import InputError, compare_spaces, fit_space, load_study
from curvimeter.analyses.spaces.measure import descent
from curvimeter.analyses.spaces.measure.fitting import fit_spaces
from curvimeter.analyses.spaces.measure.given import kind_of_file, subject_in_memory
from curvimeter.analyses.spaces.measure.layout import Layout
from curvimeter.analyses.spaces.measure.nulls import nulls_of
from curvimeter.analyses.spaces.measure.spaces import Placing
from curvimeter.analyses.spaces.measure.starts import eigen_start
from curvimeter.io.vector_files import read_vectors

SPACES = {-1: "hyperbolic", 0: "hyperbolic", 1: "spherical"}


def by_geoopt(points, curvature):
    """The distances of tangent vectors at the origin."""
    manifold = geoopt.Stereographic(torch.tensor(float(curvature), dtype=torch.float64))
    placed = manifold.expmap0(points / 2)
    return manifold.dist(placed[:, None], placed[None])


def planted(curvature, dimension, count, seed):
    stream = np.random.default_rng(seed)
    points = torch.tensor(stream.normal(0, dimension**-0.5, (count, dimension)))
    condensed = squareform(by_geoopt(points, curvature).numpy(), checks=False)
    return squareform(condensed * stream.normal(1, 0.01, len(condensed)))


@given(strategies.sampled_from([-3, -0.05, 0, 0.05, 0.8]), strategies.integers(0, 99))
def test_the_loss_and_its_gradient_are_those_of_autograd(curvature, seed):
    stream = np.random.default_rng(seed)
    target = descent.Target.of(squareform(pdist(stream.normal(size=(37, 4)))))
    points = torch.tensor(stream.normal(0, 0.4, (37, 3)), requires_grad=True)
    lower = np.tril_indices(37, -1)
    errors = by_geoopt(points, curvature)[lower] / torch.tensor(target.distances[lower]) - 1
    expected = torch.nn.functional.smooth_l1_loss(errors, 0 * errors, reduction="sum", beta=0.2)
    layout = Layout(points.detach().numpy(), float(curvature))
    loss, _, gradient = target.loss(layout, 0.2)
    assert loss == pytest.approx(expected.item(), rel=1e-5)
    (by_points,) = torch.autograd.grad(expected, points)
    np.testing.assert_allclose(gradient[:-1], by_points.ravel(), rtol=1e-3, atol=1e-3)
    above, below = (
        target.loss(Layout(layout.points, curvature + h), 0.2)[0] for h in (0.02, -0.02)
    )
    assert gradient[-1] == pytest.approx((above - below) / 0.04, rel=0.02, abs=0.05)


@pytest.mark.parametrize("curvature", SPACES)
@pytest.mark.parametrize("dimension", [2, 10, pytest.param(50, marks=pytest.mark.long)])
def test_planted_curvature_is_recovered_and_geoopt_agrees(curvature, dimension):
    distances = planted(curvature, dimension, max(100, 8 * dimension), 0)
    fit = fit_space(distances, SPACES[curvature], dimension, metric="precomputed")
    assert fit.curvature == pytest.approx(curvature, abs=0.1) and fit.converged
    assert 0.005 < fit.distortion < fit.held_out_distortion < 0.013
    points, manifold = torch.tensor(fit.coordinates), geoopt.Euclidean(ndim=1)
    if fit.curvature:
        unit = geoopt.Lorentz() if curvature <= 0 else geoopt.Sphere()
        manifold = geoopt.Scaled(unit, abs(fit.curvature) ** -0.5).double()
    manifold.assert_check_point_on_manifold(points)
    apart = manifold.dist(points[1:], points[:1]).detach()
    np.testing.assert_allclose(apart, fit.distances()[0, 1:], rtol=1e-4)


def test_the_interval_covers_and_threads_and_units_change_nothing():
    fits = [fit_space(planted(-1, 2, 60, seed), "hyperbolic", 2) for seed in range(12)]
    assert sum(fit.curvature_low <= -1 <= fit.curvature_high for fit in fits) >= 10
    assert max(fit.curvature_high - fit.curvature_low for fit in fits) < 0.15
    in_miles = fit_space(1024 * planted(-1, 2, 60, 0), "hyperbolic", 2)
    assert in_miles.curvature == pytest.approx(fits[0].curvature / 1024**2)
    grid = nx.grid_2d_graph(23, 23)
    alone, shared = (fit_space(grid, "euclidean", 2, threads=count) for count in (1, 3))
    np.testing.assert_array_equal(alone.coordinates, shared.coordinates)


def test_held_out_pairs_reach_neither_the_start_nor_the_fit():
    placing = Placing(subject_in_memory(planted(-1, 2, 50, 0), None, None, 0), [2], 50, 0)
    known, distances = placing.whole.known & ~placing.is_held, placing.whole.distances
    fits = (
        fit_spaces(descent.Target(np.where(placing.is_held, wrong, distances), known), 2)
        for wrong in (distances, 99)
    )
    np.testing.assert_array_equal(*(fit["hyperbolic"].layout.points for fit in fits))


def test_a_fit_that_has_not_converged_is_not_compared(monkeypatch):
    monkeypatch.setattr(descent, "MOST_STEPS", 3)
    result = compare_spaces(nx.balanced_tree(2, 4), dimensions=[2])
    assert not result.table.converged.any() and not result.table.beats_flat.any()
    assert result.best is None and result.verdict == "cannot be tested"
    assert result.answer.startswith("No space can be advised")


def test_graph_distances_are_networkxs_and_the_null_stays_connected():
    graph = nx.connected_watts_strogatz_graph(150, 4, 0.2, seed=0)
    nx.set_edge_attributes(graph, {edge: 1 + sum(edge) % 3 for edge in graph.edges}, "km")
    graph.add_edge("far", "away", km=1)
    for length in None, "km":
        subject = subject_in_memory(graph, None, length, 0)
        places, distances = subject.sampled(100, 0)
        rows = [subject.names[place] for place in places]
        expected = nx.floyd_warshall_numpy(graph, weight=length)[rows][:, rows]
        np.testing.assert_array_equal(distances, expected)
        drawn = nulls_of(subject, places, distances)["rewired"](np.random.default_rng(0))
        assert (drawn + np.eye(100)).min() > 0 and drawn.mean() < distances.mean()
    assert subject.notes.tallies() == ["nodes outside the largest connected piece, left out: 2"]


def test_noise_is_best_held_by_hyperbolic_space_but_not_beyond_chance():
    result = compare_spaces(np.random.default_rng(0).normal(size=(40, 100)), dimensions=[2])
    assert (result.best, result.verdict) == (("hyperbolic", 2), "not shown")
    assert "use hyperbolic" in result.answer and "not shown to be beyond chance" in result.answer


def test_the_command_and_a_study_place_a_tree_as_python_does(fresh, browser):
    tree = nx.relabel_nodes(nx.balanced_tree(3, 3), "=n{}".format)
    nx.to_pandas_edgelist(tree).to_csv(fresh.folder / "tree.csv", sep=";")
    words = "spaces", "tree.csv", "--dimensions", "2,3", "--out", "out"
    assert "It is a tree" in run_here(*words, cwd=fresh.folder).stdout
    expected = compare_spaces(list(tree.edges), dimensions=(2, 3))
    table = pd.read_csv(fresh.folder / "out/spaces.csv")
    np.testing.assert_allclose(table.distortion, expected.table.distortion)
    assert expected.best[0] == "hyperbolic"
    points = pd.read_csv(fresh.folder / "out/coordinates/hyperbolic_2.csv", index_col="name")
    np.testing.assert_allclose(points, expected.fits["hyperbolic", 2].coordinates)
    assert points.index[0] == "'=n0"
    assert_readable(browser, fresh.folder / "out/report.html", VIEWS[1:3])
    fresh.set(spaces={"tree": {"path": "tree.csv", "dimensions": [2, 3]}})
    assert fresh.update("fits@tree") == {"space_fits@tree"}
    loaded = load_study(fresh.folder).spaces["tree"]
    assert loaded.answer == expected.answer
    saved = loaded.save(fresh.folder / "saved").parent
    in_the_study, copied = (
        {path.name: path.read_bytes() for path in folder.glob("coordinates/*.csv")}
        for folder in (fresh.folder / "results/spaces/tree", saved)
    )
    assert copied and copied == in_the_study


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("0 1\n1 2\n2 3\n", "graph"),
        ("Who;Whom;km\nann;bo;1,5\nbo;cy;2\n", "graph"),
        ("0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n", "graph"),
        ("0,1,2,3\n1,0,1,2\n2,1,0,1\n3,2,1,0\n", "vectors"),
        (",town a,town b,c,d\na,0,1,2,3\nb,1,0,1,2\nc,2,1,0,1\nd,3,2,1,0\n", "vectors"),
        ("name,x,y\na,0.5,1\nb,1.5,2\n", "vectors"),
        ("x,y\n0,1\n1,2\n", None),
    ],
)
def test_a_files_contents_show_what_it_holds(tmp_path, text, kind):
    (tmp_path / "a.csv").write_text(text)
    if kind:
        assert kind_of_file(tmp_path / "a.csv", "utf-8") == kind
    else:
        with pytest.raises(InputError, match="may hold a graph's edges, or points"):
            kind_of_file(tmp_path / "a.csv", "utf-8")


def test_bad_distances_are_refused_or_counted(caplog):
    distances = planted(0, 2, 12, 0)
    with pytest.raises(
        InputError, match=r"12 points span fewer than 12 dimensions\. Lower dimension\."
    ):
        fit_space(distances, "euclidean", 12)
    with pytest.raises(InputError, match="negative entry"):
        fit_space(
            -distances * (distances > 1) + distances * (distances <= 1),
            "euclidean",
            2,
            metric="precomputed",
        )
    doubled = (distances**3)[np.ix_([*range(12), 0], [*range(12), 0])]
    assert fit_space(doubled, "Spherical", 2).names == list(range(12))
    assert "no distance from an earlier one, left out: 1" in caplog.text
    assert "break the triangle inequality" in caplog.text


def test_cities_give_the_earths_radius():
    fit = fit_space(data_file("usca312.csv"), "spherical", 2)
    assert fit.curvature**-0.5 == pytest.approx(3959, rel=0.02)


@pytest.mark.long
@pytest.mark.parametrize(("space", "published"), [("euclidean", 0.0475), ("hyperbolic", 0.0433)])
def test_the_published_distortions_are_reached(space, published):
    assert fit_space(data_file("graphs/cs_phds.edges"), space, 10).distortion < 1.03 * published


def test_a_column_with_units_is_not_dropped_from_a_table_of_distances(tmp_path):
    table = pd.DataFrame(planted(0, 2, 12, 0)).add_prefix("town ")
    table["town 3"] = table["town 3"].astype(str) + " km"
    table.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=r"numbers with a unit in .*town 3"):
        read_vectors(tmp_path / "a.csv")
    assert read_vectors(tmp_path / "a.csv", label_column="town 3").values.shape == (12, 11)


def test_whole_numbers_in_two_columns_are_not_taken_for_points():
    edges = np.array(nx.balanced_tree(2, 3).edges)
    for table in edges, pd.DataFrame(edges):
        with pytest.raises(InputError, match="may hold a graph's edges"):
            fit_space(table, "euclidean", 2)
    assert fit_space(edges, "euclidean", 2, metric="euclidean").distortion < 1e-3


def test_a_start_is_found_where_nearly_all_eigenvalues_are_equal():
    for count in range(20, 200, 7):
        assert eigen_start(1 - np.eye(count), 2, 0).points.shape == (count, 2)


def test_a_curved_fit_that_starts_behind_the_flat_one_is_not_dropped():
    edges = pd.read_parquet(data_file("graphs/tinystories_bigrams.parquet"))[["source", "target"]]
    target = descent.Target.of(subject_in_memory(edges, None, None, 0).sampled(700, 1)[1])
    fits = fit_spaces(target, 10, ["hyperbolic"])
    assert fits["hyperbolic"].distortion < fits["euclidean"].distortion
