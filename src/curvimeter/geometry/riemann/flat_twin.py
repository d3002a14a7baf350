"""The flat metric that gives every point the same distance from an anchor as another metric does.

Let d(x) be the length of the straight ray from the anchor a, and G(a) = LLᵀ. The map
φ(x) = d(x) · Lᵀv / |Lᵀv|, with v = x − a, takes rays to rays, and d grows along each. So φ is one
to one, and the Euclidean metric pulled back through it is flat. Each ray has length d in it.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from curvimeter.geometry.riemann.metrics import Metric


def flat_twin(distance: Callable[[Tensor], Tensor], anchor: Tensor, at_anchor: Tensor) -> Metric:
    """`distance` gives d at points `[..., n]`, and `at_anchor` is G(a). It is undefined at a."""
    factor = torch.linalg.cholesky(at_anchor)

    def unbent(points: Tensor) -> Tensor:
        ray = (points - anchor) @ factor
        return distance(points)[..., None] * ray / ray.norm(dim=-1, keepdim=True)

    def twin(points: Tensor) -> Tensor:
        images, pull_back = torch.func.vjp(unbent, points)[:2]
        axes = torch.eye(points.shape[-1]).to(points)
        jacobian = torch.stack([pull_back(axis.expand_as(images))[0] for axis in axes], -2)
        return jacobian.mT @ jacobian

    return twin
