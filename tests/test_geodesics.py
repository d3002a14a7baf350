import math

import pytest
import torch
from geometries import conformal, conformal_distance, in_warped_chart, points, polar, warp

from curvimeter import geodesic


def half_plane(x):
    return torch.eye(2) / x[..., 1, None, None] ** 2


@pytest.mark.parametrize(("curvature", "dimension"), [(2, 2), (-2.5, 2), (1, 5), (-1, 5)])
def test_lengths_match_closed_forms_and_never_exceed_the_segment(curvature, dimension):
    start, end = (
        points(6, dimension),
        points(6, dimension, seed=1) * torch.tensor([-1, 1, 1, 1, 1])[:dimension],
    )
    found = geodesic(
        in_warped_chart(conformal(curvature)) if curvature > 0 else conformal(curvature), start, end
    )
    ends = (warp(start), warp(end)) if curvature > 0 else (start, end)
    assert found.converged.all()
    assert (found.length - conformal_distance(curvature, *ends)).abs().max() < 1e-3
    assert (found.length <= found.straight_length).all()
    torch.testing.assert_close(found.path[:, [0, -1]], torch.stack([start, end], 1))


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
    found = geodesic(metric, start, end)
    assert found.converged is True
    assert found.length == pytest.approx(length, abs=1e-3)


def test_a_bound_holds_the_path():
    # Up an arc to the ceiling y = 1, along it, and down again.
    found = geodesic(half_plane, [-0.9, 0.6], [0.9, 0.6], bounds=(-1, 1))
    assert found.converged
    assert found.path.max() <= 1
    assert found.length == pytest.approx(2 * math.atanh(0.8) + 0.2, abs=1e-3)


def test_the_path_leaves_a_symmetric_ridge():
    def hill(x):
        return (1 + 20 * (-20 * (x**2).sum(-1)).exp())[..., None, None] * torch.eye(2)

    found = geodesic(hill, [-1, 0], [1, 0])
    assert found.converged
    assert found.length < 0.8 * found.straight_length


def test_a_solver_that_fails_says_so_and_gives_no_nan():
    stopped = geodesic(half_plane, [-3, 0.1], [3, 0.1], max_iterations=1)
    assert not stopped.converged
    assert math.acosh(1801) < stopped.length <= stopped.straight_length
    for broken in (lambda x: x[..., :1, None].sqrt() * torch.eye(2)), (lambda x: -torch.eye(2)):
        found = geodesic(broken, [-1, 0], [1, 1])
        assert (found.converged, found.length) == (False, math.inf)
