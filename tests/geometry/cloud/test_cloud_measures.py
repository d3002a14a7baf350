from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist

from curvimeter.analyses.vectors.trials import clouds
from curvimeter.geometry.cloud import dimension, patches
from curvimeter.geometry.cloud.hyperbolicity import four_point_delta
from curvimeter.geometry.cloud.ladder import ladder
from curvimeter.geometry.cloud.neighbours import nearest
from curvimeter.geometry.cloud.planted import Planted
from curvimeter.geometry.cloud.points import Distances, Vectors
from curvimeter.geometry.cloud.triangles import triangle_curvature
from curvimeter.geometry.cloud.verdict import judge


def verdict(points):
    return judge(points, dimension.two_nn(nearest(points, 2).distance), 0).verdict


@pytest.mark.parametrize(("width", "apart"), [(3, 0), (40, 0), (40, 1e4)])
@pytest.mark.parametrize("threads", [1, 3])
def test_neighbours_are_those_of_a_full_sort(width, apart, threads):
    values = np.random.default_rng(0).normal(size=(1100, width))
    values[::2] += apart  # float32 could not order the points within such clusters
    distances = cdist(values, values) / np.abs(values).max()
    for points in Vectors.of(values), Distances(distances):
        neighbours = nearest(points, 7, threads)
        np.testing.assert_allclose(neighbours.distance, np.sort(distances)[:, 1:8], rtol=1e-4)
        np.testing.assert_allclose(
            np.take_along_axis(distances, neighbours.points, 1), neighbours.distance, rtol=1e-4
        )


@pytest.mark.parametrize(("k", "threads"), [(1, 1), (6, 3), (300, 2)])
def test_tied_neighbours_go_to_the_lower_index(k, threads):
    grid = np.indices((25, 25)).reshape(2, -1).T
    distances = cdist(grid, grid, "cityblock")
    expected = np.argsort(distances, axis=1, kind="stable")[:, 1 : k + 1]
    np.testing.assert_array_equal(nearest(Distances(distances), k, threads).points, expected)


@given(st.integers(0, 999), st.integers(4, 9))
def test_delta_is_that_of_brute_force(seed, count):
    points = np.random.default_rng(seed).normal(size=(count, 3))
    d = cdist(points, points)
    sums = [
        sorted([d[a, b] + d[c, e], d[a, c] + d[b, e], d[a, e] + d[b, c]])
        for a, b, c, e in combinations(range(count), 4)
    ]
    assert four_point_delta(d) == pytest.approx(max(s[2] - s[1] for s in sums) / 2)
    assert four_point_delta(np.asfortranarray(d)) == four_point_delta(d)


@pytest.mark.parametrize("count", [8, 20, 44])
def test_delta_of_a_cycle_is_a_quarter_of_its_length(count):
    apart = np.abs(np.subtract.outer(*[np.arange(count)] * 2))
    assert four_point_delta(np.minimum(apart, count - apart)) == count / 4


@pytest.mark.parametrize("size", [1, 2, 5])
def test_dimensions_of_flat_tori(size):
    distance = nearest(Vectors.of(clouds.torus(np.random.default_rng(0), size, 4000)), 8).distance
    assert dimension.two_nn(distance) == pytest.approx(size, rel=0.08)
    for scale in dimension.across_scales(distance):
        inner = scale["neighbour"] // 2
        ratio = distance[:, 2 * inner - 1] / distance[:, inner - 1]

        def misfit(d, inner=inner, ratio=ratio):
            """The ratio of the two balls' volumes has a beta distribution."""
            return -(stats.beta.logpdf(ratio**-d, inner, inner) + np.log(d * ratio**-d)).sum()

        best = minimize_scalar(misfit, bounds=(0.5, 9), method="bounded").x
        bend = (misfit(best + 0.01) + misfit(best - 0.01) - 2 * misfit(best)) / 0.01**2
        assert (scale["dimension"], scale["error"]) == pytest.approx((best, bend**-0.5), rel=1e-3)


@pytest.mark.parametrize("sign", [1, 0, -1])
def test_both_estimators_give_a_planted_curvature(sign):
    """Each space has the area 4π, so K · R² is 4K, and a base spans about 15% of it."""
    stream = np.random.default_rng(0)
    space = Planted.draw(sign, 2000, 2, stream)
    assert patches.fit_patches(space, 2, 62, stream).curvature == pytest.approx(4 * sign, abs=0.4)
    assert triangle_curvature(nearest(space, 32), stream) == pytest.approx(0.8 * sign, abs=0.4)


def test_planted_spaces_get_their_verdicts():
    stream = np.random.default_rng(0)
    assert verdict(Vectors.of(clouds.turned(clouds.sphere(stream), stream))) == "positive"
    assert verdict(Vectors.of(clouds.turned(clouds.cube(stream), stream))) == "flat"
    assert verdict(Distances(clouds.hyperbolic_distances(stream))) == "negative"


@pytest.mark.parametrize("kind", [clouds.torus, clouds.roll, clouds.stretched, clouds.clusters])
@pytest.mark.parametrize("size", [2, 3, 20])
def test_flat_spaces_are_not_called_curved(kind, size):
    stream = np.random.default_rng(size)
    assert verdict(Vectors.of(clouds.turned(kind(stream, size), stream))) in ("flat", "unresolved")


def test_a_sphere_lost_in_noise_is_not_called_flat():
    stream = np.random.default_rng(0)
    assert (
        verdict(Vectors.of(clouds.turned(clouds.sphere(stream), stream, noise=0.12)))
        == "unresolved"
    )


@pytest.mark.parametrize("width", [30, 500])
def test_each_rung_keeps_what_it_says(width):
    stream = np.random.default_rng(0)
    points = Vectors.of(clouds.turned(clouds.gaussian(stream, 4, 400), stream, width), cosine=True)
    rungs, sizes = ladder(points, dimension.two_nn(nearest(points, 2).distance), 0)
    real, drawn = points.values - points.origin, rungs["covariance"](stream)
    assert (sizes["isotropic"], sizes["flat"]) == (width, 5)  # a 4-sphere, once normalised
    for null in drawn, rungs["clusters"](stream):
        spectra = [np.linalg.svd(values, compute_uv=False)[:5] for values in (null, real)]
        np.testing.assert_allclose(*spectra, rtol=0.3)
