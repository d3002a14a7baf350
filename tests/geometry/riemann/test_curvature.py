import pytest
import torch
from geometries import conformal, in_warped_chart, points, polar, sphere_times_plane, warp
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

import curvimeter
from curvimeter import InputError, scalar_curvature
from curvimeter.geometry.riemann.curvature import invariants
from curvimeter.geometry.riemann.learned import BayesianTau, ConstantMetric, FisherMetric, MetricNet
from curvimeter.geometry.riemann.metrics import metric_variation, segment_length


def random_metric_net(seed=0):
    torch.manual_seed(seed)
    metric = MetricNet().double().requires_grad_(False)
    metric.network.last.weight.normal_(std=0.3)
    return metric


@given(st.integers(1, 6), st.floats(-0.9, 4))
def test_constant_curvature(dimension, curvature):
    measured = scalar_curvature(conformal(curvature), points(3, dimension))
    assert_close(
        measured,
        torch.full_like(measured, dimension * (dimension - 1) * curvature),
        rtol=0,
        atol=1e-9,
    )


@pytest.mark.filterwarnings("error::UserWarning")
def test_points_may_be_a_read_only_or_reversed_array():
    places = points(3, 2).numpy()[::-1]
    places.flags.writeable = False  # as pandas hands them out
    assert scalar_curvature(conformal(1), places).tolist() == pytest.approx([2, 2, 2])


def test_a_product_can_have_zero_scalar_curvature_and_not_be_flat():
    places, axes = points(4, 4), torch.eye(4)
    scalar, norm = invariants(sphere_times_plane, places)
    assert scalar.abs().max() < 1e-9
    assert_close(norm, torch.full_like(norm, 8**0.5))
    for plane, expected in ((0, 1), 1), ((2, 3), -1), ((0, 3), 0):
        measured = curvimeter.sectional_curvature(sphere_times_plane, places, *axes[list(plane)])
        assert_close(measured, torch.full_like(measured, expected))


@pytest.mark.parametrize(
    ("metric", "dimension"),
    [
        (polar, 2),
        (in_warped_chart(conformal(0)), 5),
        (lambda x: torch.eye(3), 3),
        (BayesianTau(5), 5),
        (ConstantMetric(5), 5),
    ],
)
def test_flat_charts(metric, dimension):
    assert invariants(metric, points(5, dimension)).norm.max() < 1e-9


def test_a_change_of_chart_changes_nothing():
    metric, places = random_metric_net(), points(5, 5)
    assert_close(invariants(in_warped_chart(metric), places), invariants(metric, warp(places)))


def test_symmetries_and_contractions():
    metric, places = random_metric_net(), points(3, 5)
    riemann, ricci = (
        curvimeter.riemann_tensor(metric, places),
        curvimeter.ricci_tensor(metric, places),
    )
    assert riemann.abs().max() > 0.01
    assert_close(riemann, riemann.permute(0, 3, 4, 1, 2))
    bianchi = riemann + riemann.permute(0, 1, 3, 4, 2) + riemann.permute(0, 1, 4, 2, 3)
    assert bianchi.abs().max() < 1e-12
    assert_close((metric(places).inverse() * ricci).sum((1, 2)), scalar_curvature(metric, places))
    assert_close(curvimeter.ricci_tensor(conformal(2), places), 8 * conformal(2)(places))


def test_christoffel_symbols_of_polar_coordinates():
    expected = torch.tensor([[[[0, 0], [0, -2]], [[0, 0.5], [0.5, 0]]]], dtype=torch.float64)
    assert_close(curvimeter.christoffel_symbols(polar, [[2.0, 1.0]]), expected)


@pytest.mark.parametrize("build", [random_metric_net, lambda: FisherMetric(5, 15).double()])
def test_closed_form_derivatives_match_autodiff(build):
    torch.manual_seed(0)
    metric, places = build(), points(6, 5)
    assert_close(invariants(metric, places), invariants(lambda x: metric(x), places))


def test_the_fisher_metric_is_the_pull_back_and_a_whole_simplex_is_a_sphere():
    torch.manual_seed(0)
    metric, places = FisherMetric(5, 6).double(), points(3, 5)
    jacobian = torch.func.jacrev(lambda x: 2 * metric.root_probabilities(x))(places[0])
    assert_close(metric(places[0]), jacobian.T @ jacobian)
    assert_close(
        scalar_curvature(metric, places), torch.full((3,), 5.0).double(), atol=1e-5, rtol=0
    )


def test_metric_net_is_as_published():
    metric = MetricNet()
    assert sum(weight.numel() for weight in metric.parameters()) == 687
    assert_close(metric(torch.rand(5)), 0.4818 * torch.eye(5), atol=1e-4, rtol=0)


def test_the_published_verdict_is_wrong_both_ways():
    start, end = torch.tensor([[0.2, 0.2], [0.8, 0.8]])
    assert metric_variation(polar, start, end)["published_verdict"] == "CURVED"
    assert (
        metric_variation(lambda x: conformal(1)(x) / 100, start, end)["published_verdict"] == "FLAT"
    )


@pytest.mark.parametrize(
    ("metric", "cause"), [(lambda x: -polar(x), "positive definite"), (lambda x: x, "shape")]
)
def test_what_is_no_metric_is_refused(metric, cause):
    with pytest.raises(InputError, match=cause):
        scalar_curvature(metric, points(3, 2))


def test_metric_nets_own_distance_is_the_length_of_the_segment():
    metric, places = MetricNet().double(), points(20, 5)
    torch.nn.init.normal_(metric.network.last.weight, generator=torch.Generator().manual_seed(0))
    expected = segment_length(metric, places[1:], places[0]) ** 2
    torch.testing.assert_close(metric.squared_distance(places[1:], places[0]), expected)
