"""Metrics: functions from points `[..., n]` to positive definite matrices `[..., n, n]`."""

import copy
from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

from curvimeter.errors import InputError

Metric = Callable[[Tensor], Tensor]


def in_float64(metric: Metric) -> Metric:
    """The metric, returning float64. A module is copied, with its weights as constants."""
    if isinstance(metric, nn.Module):
        return copy.deepcopy(metric).double().requires_grad_(False)
    return lambda points: metric(points).double()


def evaluate(metric: Metric, points: Tensor) -> Tensor:
    """`metric(points)`, with a constant matrix broadcast and any other shape refused."""
    matrix = metric(points)
    dimension = points.shape[-1]
    if not isinstance(matrix, Tensor) or matrix.is_complex():
        returned = matrix.dtype if isinstance(matrix, Tensor) else type(matrix).__name__
        raise InputError(
            f"the metric returned {returned}. It must return a real tensor, built by torch "
            "operations."
        )
    expected = (*points.shape, dimension)
    if matrix.shape not in (expected, (dimension, dimension)):
        raise InputError(
            f"the metric returned shape {tuple(matrix.shape)} for points {tuple(points.shape)}. "
            "It must map [..., n] to [..., n, n]: write x[..., 1] and not x[1]."
        )
    return matrix.expand(expected)


@cache
def _gauss_legendre(nodes: int) -> tuple[np.ndarray, np.ndarray]:
    places, weights = np.polynomial.legendre.leggauss(nodes)
    return (places + 1) / 2, weights / 2


def quadrature(start: Tensor, end: Tensor, nodes: int) -> tuple[Tensor, Tensor]:
    """Gauss-Legendre points `[..., nodes, n]` on each segment, and weights that sum to one."""
    places, weights = (start.new_tensor(values) for values in _gauss_legendre(nodes))
    return start[..., None, :] + places[:, None] * (end - start)[..., None, :], weights


def squared_speeds(metric: Metric, start: Tensor, end: Tensor, nodes: int) -> tuple[Tensor, Tensor]:
    """stepᵀ·G·step at the quadrature points of each segment, and the points' weights."""
    points, weights = quadrature(start, end, nodes)
    step = (end - start)[..., None, :]
    return ((evaluate(metric, points) * step[..., None, :]).sum(-1) * step).sum(-1), weights


def segment_length(metric: Metric, start: Tensor, end: Tensor, nodes: int = 5) -> Tensor:
    """Length of the straight segment under `metric`, by Gauss-Legendre quadrature.

    An upper bound on the geodesic distance. Points are `[..., n]`; the result is `[...]`.
    """
    squared, weights = squared_speeds(metric, start, end, nodes)
    return squared.sqrt() @ weights


def metric_variation(metric: Metric, start: Tensor, end: Tensor) -> dict[str, float | str]:
    """The published diagnostic: the elementwise spread of G at 20 points of a segment.

    It is not curvature: it calls flat polar coordinates curved, and a small sphere flat.
    """
    places = torch.linspace(0, 1, 20, dtype=start.dtype)[:, None]
    spread = evaluate(metric, start + places * (end - start)).std(dim=0)
    largest = float(spread.max())
    return {
        "mean": float(spread.mean()),
        "max": largest,
        "published_verdict": "CURVED" if largest > 0.01 else "FLAT",
    }
