import math

import pytest
import torch
from geometries import (
    conformal,
    conformal_distance,
    half_plane,
    half_plane_distance,
    in_warped_chart,
    points,
    polar,
    warp,
)

from curvimeter import geodesic


@pytest.mark.parametrize(("curvature", "dimension"), [(2, 2), (-2.5, 2), (1, 5), (-1, 5)])
def test_lengths_match_closed_forms_and_never_exceed_the_segment(curvature, dimension):
    start, end = (
        points(6, dimension),
        points(6, dimension, seed=1) * torch.tensor([-1, 1, 1, 1, 1])[:dimension],
    )
    shortest = geodesic(
        in_warped_chart(conformal(curvature)) if curvature > 0 else conformal(curvature), start, end
    )
    ends = (warp(start), warp(end)) if curvature > 0 else (start, end)
    assert shortest.converged.all()
    assert (shortest.length - conformal_distance(curvature, *ends)).abs().max() < 1e-3
    assert (shortest.length <= shortest.straight_length).all()
    torch.testing.assert_close(shortest.path[:, [0, -1]], torch.stack([start, end], 1))


@pytest.mark.parametrize(
    ("metric", "start", "end", "length"),
    [
        (polar, [1, 0], [1, 2.5], 2 * math.sin(1.25)),
        (half_plane, [-3, 0.1], [3, 0.1], math.acosh(1 + 36 / 0.02)),
        (conformal(0), [0, 0, 0], [1, 2, 2], 3),
        (conformal(1), [0.3], [0.3], 0),
    ],
)
def test_single_pairs(metric, start, end, length):
    shortest = geodesic(metric, start, end)
    assert shortest.converged is True
    assert shortest.length == pytest.approx(length, abs=1e-3)


def test_a_bound_holds_the_path():
    # Up an arc to the ceiling y = 1, along it, and down again.
    shortest = geodesic(half_plane, [-0.9, 0.6], [0.9, 0.6], bounds=(-1, 1))
    assert shortest.converged
    assert shortest.path.max() <= 1
    assert shortest.length == pytest.approx(2 * math.atanh(0.8) + 0.2, abs=1e-3)


def test_the_path_leaves_a_symmetric_ridge():
    def hill(x):
        return (1 + 20 * (-20 * (x**2).sum(-1)).exp())[..., None, None] * torch.eye(2)

    shortest = geodesic(hill, [-1, 0], [1, 0])
    assert shortest.converged
    assert shortest.length < 0.8 * shortest.straight_length


def test_a_solver_that_fails_says_so_and_gives_no_nan():
    stopped = geodesic(half_plane, [-3, 0.1], [3, 0.1], max_iterations=1)
    assert not stopped.converged
    assert math.acosh(1801) < stopped.length <= stopped.straight_length
    for broken in (lambda x: x[..., :1, None].sqrt() * torch.eye(2)), (lambda x: -torch.eye(2)):
        shortest = geodesic(broken, [-1, 0], [1, 1])
        assert (shortest.converged, shortest.length) == (False, math.inf)


@pytest.mark.parametrize(
    ("start", "end"), [([0, 1e-9], [0, 1]), ([0, 1e9], [0, 1]), ([0, 1e-9], [1, 1])]
)
def test_a_path_from_the_edge_has_its_true_length(start, end):
    shortest, truth = geodesic(half_plane, start, end), half_plane_distance(start, end)
    assert shortest.converged
    assert truth * (1 - 1e-6) < shortest.length < truth * (1 + 3e-4)


def test_no_length_is_below_the_distance():
    ends = points(16, 2).view(2, 8, 2)
    ends[..., 1] = 1e-9 ** ends[..., 1]
    shortest = geodesic(half_plane, *ends)
    ratio = shortest.length / torch.tensor(list(map(half_plane_distance, *ends.tolist())))
    assert shortest.converged.any()
    assert ratio.min() > 1 - 1e-6
    assert ratio[shortest.converged].max() < 1 + 3e-4


@pytest.mark.parametrize("scale", [1e-30, 1e8, 1e30])
def test_the_scale_of_the_metric_changes_only_the_unit(scale):
    ends = [-3, 0.1], [3, 0.1]
    shortest = geodesic(lambda x: scale * half_plane(x), *ends)
    assert shortest.converged
    assert shortest.length / scale**0.5 == pytest.approx(geodesic(half_plane, *ends).length)


def test_a_thin_wall_is_not_stepped_over():
    def wall(x):
        speed = 1 + 1e4 * (-(((x - 0.3712) / 1e-3) ** 2)).exp()
        return speed[..., None] ** 2

    assert geodesic(wall, [0], [1]).length == pytest.approx(1 + 10 * math.pi**0.5)


@pytest.mark.parametrize("height", [0, -1])
def test_the_edge_of_the_half_plane_is_infinitely_far(height):
    shortest = geodesic(half_plane, [0, height], [0, 1.3])
    assert (shortest.converged, shortest.length) == (False, math.inf)
