import pytest
import torch

from curvimeter import riemann_tensor, scalar_curvature
from curvimeter.geometry.riemann.flat_twin import flat_twin
from curvimeter.geometry.riemann.metrics import segment_length


def half_plane(x):
    return torch.eye(2) / x[..., 1, None, None] ** 2


def test_the_twin_of_the_hyperbolic_plane_is_flat_and_has_its_rays():
    anchor = torch.tensor([0.0, 1.0], dtype=torch.float64)
    points = 0.4 + torch.rand(20, 2, dtype=torch.float64, generator=torch.manual_seed(0)) * 2

    def ray_length(x):  # in closed form
        return (x - anchor).norm(dim=-1) * x[..., 1].log() / (x[..., 1] - 1)

    twin = flat_twin(ray_length, anchor, half_plane(anchor))
    assert scalar_curvature(half_plane, points).tolist() == pytest.approx([-2] * 20)
    assert riemann_tensor(twin, points).abs().max() < 1e-7
    for metric in half_plane, twin:
        assert torch.allclose(segment_length(metric, points, anchor, 24), ray_length(points))
    assert torch.allclose(twin(anchor + 1e-4), half_plane(anchor), atol=1e-3)
