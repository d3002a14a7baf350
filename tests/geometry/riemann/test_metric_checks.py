"""A caller's metric gives the right number or a refusal that names the cause."""

import math
from functools import partial

import numpy as np
import pytest
import torch
from geometries import conformal, half_plane, points, polar, sphere
from torch import nn

import curvimeter
from curvimeter import InputError, geodesic, scalar_curvature, sectional_curvature

PLACES = [[0.3, 2.0], [1.0, 0.5]]
EYE = torch.eye(2, dtype=torch.float64)
CURVATURES = [
    curvimeter.christoffel_symbols,
    curvimeter.riemann_tensor,
    curvimeter.ricci_tensor,
    scalar_curvature,
    partial(sectional_curvature, first=[1, 0], second=[0, 1]),
]


@pytest.mark.filterwarnings("ignore:To copy construct")
@pytest.mark.parametrize(
    ("metric", "cause"),
    [
        (lambda x: half_plane(x.detach()), "detach"),
        (lambda x: torch.tensor(half_plane(x)), "torch.tensor"),
        (lambda x: EYE / (x * x.detach())[..., 1, None, None], "first derivatives"),
        (lambda x: EYE / x[1] ** 2, r"not x\[1\]"),
        (lambda x: EYE * (1 + (x**2).sum()), "other points"),
        (lambda x: half_plane(x) * (1 + torch.rand(len(x), 1, 1)), "random"),
        (lambda x: half_plane(x) + torch.tensor([[0, 0.1], [0, 0]]), "not symmetric"),
        (lambda x: EYE * math.exp(x[..., 0]), "math"),
        (lambda x: np.eye(2), "returned ndarray"),
        (lambda x: EYE * x[..., 2, None, None], "IndexError"),
        (EYE, "Pass a function"),
    ],
)
def test_every_function_refuses_with_the_cause(metric, cause):
    for function in *CURVATURES, lambda metric, ends: geodesic(metric, *ends):
        with pytest.raises(InputError, match=cause):
            function(metric, PLACES)


@pytest.mark.parametrize(
    ("metric", "place"),
    [(conformal(1), [0, 0]), (half_plane, [0, 1e-9]), (lambda x: half_plane(x).float(), [0, 3])],
)
def test_a_detached_metric_is_seen_with_no_slope_at_an_edge_and_in_float32(metric, place):
    with pytest.raises(InputError, match="finite differences"):
        scalar_curvature(lambda x: metric(x.detach()), place)


@pytest.mark.parametrize(
    ("metric", "place"),
    [
        *((sphere, [angle, 0]) for angle in (0, 1e-9, math.pi, np.float32(math.pi))),
        (lambda x: sphere(x + math.pi / 2), [math.pi / 2, 0]),
        (lambda x: sphere(x).float(), [1e-4, 0]),
        (lambda x: x[..., None] * x[..., None, :], [0.3, 0.7]),
    ],
)
def test_degenerate_points_are_refused(metric, place):
    with pytest.raises(InputError, match="degenerate"):
        scalar_curvature(metric, place)


def test_one_pole_among_many_points_is_named():
    places = points(50, 2)
    places[7] = places.new_tensor([math.pi, 0.5])
    with pytest.raises(InputError, match=r"at \[3.14"):
        scalar_curvature(sphere, places)


@pytest.mark.parametrize(
    ("metric", "place", "expected"),
    [
        (half_plane, [0, 1e-6], -2),
        (half_plane, [1e9, 1e-30], -2),
        (lambda x: 1e-100 * half_plane(x), [0, 1], -2e100),
        (lambda x: half_plane(x) * x.new_tensor([1e-20, 1]), [0, 1], -2),
        (conformal(-4), [1 - 1e-6, 0], -8),
        (sphere, [1e-4, 0], 2),
        (polar, [1e-6, 0], 0),
        (torch.no_grad()(half_plane), [0, 1], -2),
        (lambda x: torch.tensor([[2, 1], [1, 2]]), [0, 0], 0),
        (lambda x: half_plane(x.clamp_min(1)), [0, 1 + 1e-9], -2),
    ],
)
def test_awkward_metrics_are_accepted(metric, place, expected):
    assert float(scalar_curvature(metric, place)) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("metric", "expected"), [(half_plane, -2), (sphere, 2), (conformal(1), 2)])
def test_float32_metrics_are_accepted(metric, expected):
    for rounded in (lambda x: metric(x).float()), (lambda x: metric(x.float()).double()):
        for places in (2 * points(16, 2)).split(2):
            measured = scalar_curvature(rounded, places)
            assert measured.tolist() == pytest.approx([expected] * 2, rel=1e-3)


def test_a_bump_that_fades_is_accepted():
    def bump(x):
        return (1 + (-(x**2).sum(-1)).exp())[..., None, None] * EYE

    for places in (4 * points(8, 2)).split(2):
        measured = scalar_curvature(lambda x: bump(x).float(), places)
        torch.testing.assert_close(measured, scalar_curvature(bump, places))


def test_mixed_precision_is_accepted():
    def mixed(x):
        return half_plane(x).float() * (x[..., 1, None, None] ** 2 * conformal(1)(x))

    for places in (3 * points(16, 2)).split(2):
        assert scalar_curvature(mixed, places).tolist() == pytest.approx([2, 2], rel=1e-3)


@pytest.mark.parametrize(
    "metric",
    [
        lambda x: EYE / torch.linalg.det(EYE * x[..., 1, None, None])[..., None, None],
        lambda x: torch.linalg.solve(EYE * x[..., 1, None, None] ** 2, EYE.expand(*x.shape, 2)),
    ],
)
def test_operations_that_nested_forward_mode_gets_wrong(metric):
    with torch.inference_mode():
        assert scalar_curvature(metric, torch.tensor(PLACES)).tolist() == pytest.approx([-2, -2])


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("layer", [nn.ReLU, nn.SiLU, partial(nn.LayerNorm, 16)])
def test_networks_match_the_conformal_formula(layer, dtype):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(2, 16), layer(), nn.Linear(16, 1)).to(dtype)
    places = points(4, 2).to(dtype)
    measured = scalar_curvature(lambda x: network(x.to(dtype))[..., None].exp() * EYE, places)
    # The scalar curvature of exp(f)·I is −Δf / exp(f).
    expected = [-torch.autograd.functional.hessian(network, x).trace() for x in places]
    expected = torch.stack(expected) / network(places)[:, 0].exp()
    assert measured.tolist() == pytest.approx(expected.tolist(), abs=1e-5)


def test_nearly_parallel_vectors_lose_no_digits():
    measured = sectional_curvature(conformal(1), points(3, 3), [1, 2, 3], [1, 2, 3 + 2e-6])
    assert measured.tolist() == pytest.approx([1, 1, 1])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: scalar_curvature(half_plane, [[0, 1], [2]]), "points cannot be read"),
        (lambda: scalar_curvature(half_plane, "points.csv"), "points cannot be read"),
        (lambda: scalar_curvature(half_plane, np.array([[1j, 1]])), "complex"),
        (lambda: scalar_curvature(half_plane, []), "coordinates"),
        (lambda: scalar_curvature(PLACES, half_plane), "points cannot be read"),
        (lambda: sectional_curvature(half_plane, PLACES, [1, 0, 0], [0, 1]), "shape"),
        (lambda: sectional_curvature(half_plane, PLACES, [1], [0, 1]), "shape"),
        (lambda: geodesic(half_plane, points(2, 2), points(3, 2)), "same m"),
        (lambda: geodesic(half_plane, *PLACES, bounds=3), "two numbers"),
        (lambda: geodesic(half_plane, *PLACES, bounds=([0, 0], [3, 3])), "two numbers"),
        (lambda: geodesic(half_plane, *PLACES, max_iterations=1.5), "whole number"),
    ],
)
def test_slips_in_the_arguments(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_points_may_be_a_list_of_tensors_with_gradients():
    places = [torch.tensor(place, requires_grad=True) for place in PLACES]
    assert scalar_curvature(half_plane, places).tolist() == pytest.approx([-2, -2])
