"""Refuse points where a chart breaks down, though rounding leaves G positive definite.

Small entries alone prove nothing, since the axes may have any units. The batch is the last axis.
"""

import torch
from torch import Tensor

from curvimeter.errors import InputError
from curvimeter.geometry.riemann.arguments import EPSILON
from curvimeter.geometry.riemann.checks import check_symmetric


def check_regular(points: Tensor, matrix: Tensor, slope: Tensor, bend: Tensor) -> None:
    """Refuse points where G is degenerate, or its derivatives are not finite."""
    matrix = matrix.movedim(-1, 0)
    check_symmetric(matrix)
    diagonal = matrix.diagonal(dim1=1, dim2=2)
    factor, failed = torch.linalg.cholesky_ex(matrix)
    dependent = factor.diagonal(dim1=1, dim2=2) ** 2 < 1e3 * EPSILON * diagonal
    # What rounding the coordinates does to G: sin²(π) is nothing but that.
    blur = EPSILON * (points.T[..., None] * slope.diagonal(dim1=1, dim2=2)).abs().sum(0)
    invalid = (failed > 0) | ~matrix.isfinite().all((1, 2))
    _refuse(points, invalid | (dependent | (blur > 1e-2 * diagonal)).any(1))
    rough = ~(slope.sum((0, 1, 2)) + bend.sum((0, 1, 2, 3))).isfinite()
    if rough.any():
        raise InputError(
            f"the metric has no finite derivatives at {points[rough][0].tolist()}. Move the point, "
            "or write the metric with no root or norm of zero."
        )


def check_off_the_poles(
    points: Tensor, matrix: Tensor, slope: Tensor, form: Tensor, epsilon: float
) -> None:
    """Refuse points so near a pole of the chart that rounding hides the curvature.

    Where axis j shrinks to nothing along axis i, R[i, j, i, j] is lost between larger terms.
    """
    low, high = torch.triu_indices(len(matrix), len(matrix), 1)
    for i, j in (low, high), (high, low):
        size = matrix[j, j]
        rate = (slope[i, j, j] / matrix[j, j]).abs()
        rounding = epsilon * rate**2  # of the curvature, per squared unit of axis i
        lost = form.diagonal().T.abs() < 1e4 * rounding * size
        shrunk = size < 1e4 * epsilon * matrix[i, i]
        _refuse(points, (lost & shrunk & (rounding > 4e-3)).any(0))


def _refuse(points: Tensor, degenerate: Tensor) -> None:
    if degenerate.any():
        raise InputError(
            f"the metric is degenerate or not positive definite at {points[degenerate][0].tolist()}"
            ", to within rounding. Keep the points inside its chart and off its poles."
        )
