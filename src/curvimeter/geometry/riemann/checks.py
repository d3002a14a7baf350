"""Refuse a function that is not a metric, or whose derivatives autodiff gets wrong.

The scale on which a metric varies is unknown, so differences are taken over a ladder of steps.
Only steps that agree with their neighbours, on both sides of the point, count as evidence: kinks,
rounding and the edge of the chart give none.
"""

import warnings

import torch
from torch import Tensor

from curvimeter.errors import InputError
from curvimeter.geometry.riemann.arguments import EPSILON, FLOAT32_EPSILON, blaming_the_metric
from curvimeter.geometry.riemann.derivatives import Mode
from curvimeter.geometry.riemann.metrics import Metric

STEPS = 2.0 ** torch.arange(-72, 21, dtype=torch.float64)
NEARBY = 0.1  # the largest relative change of G over a step that counts
TOLERANCE = 1e-4  # relative, and wide enough for a metric computed in float32
MOST_AXES = 8


def check_symmetric(matrix: Tensor) -> None:
    if ((matrix - matrix.mT).abs() > TOLERANCE / 10 * _units(matrix)).any():
        raise InputError("the metric is not symmetric. Set G[..., j, i] equal to G[..., i, j].")


@torch.no_grad()
def check_metric(metric: Metric, points: Tensor, mode: Mode) -> None:
    """Refuse a metric that is asymmetric, mixes its batch, or is wrongly differentiated.

    Of `[m, n]` points it tries the first, middle and last, and the nearest to the origin.
    """
    if not len(points):
        return
    chosen = {0, len(points) // 2, len(points) - 1, int(points.norm(dim=1).argmin())}
    points = points[sorted(chosen)]
    with warnings.catch_warnings(action="ignore"):  # from steps outside the chart
        matrices = torch.stack([_alone(metric, point) for point in points])
        check_symmetric(matrices)
        valid = matrices.isfinite().all((1, 2)) & (_units(matrices) > 0).all((1, 2))
        for point, matrix in zip(points[valid], matrices[valid], strict=True):
            _check_derivatives(metric, point, matrix, mode)


def _units(matrix: Tensor) -> Tensor:
    """√(gᵢᵢgⱼⱼ), the size of each entry whatever the units of the axes."""
    root = matrix.diagonal(dim1=-2, dim2=-1).abs().sqrt()
    return root[..., None] * root[..., None, :]


def _alone(metric: Metric, point: Tensor) -> Tensor:
    """G at one point, which must be the same in the company of others."""
    copies = point.expand(len(point) + 2, -1)
    matrix = metric(copies)[0]
    shifts = (1 + point.abs()) * torch.arange(1, copies.numel() + 1).to(point).sin().view_as(copies)
    for reach in 0.5, 1e-2, 1e-4:
        try:
            again = metric(torch.cat([point + reach * shifts, point[None], point - reach * shifts]))
        except InputError:  # the metric may raise outside its chart
            continue
        again = again[len(copies)]
        close = (again - matrix).abs() <= TOLERANCE * _units(matrix).nan_to_num(0, 0)
        if not (close | (again == matrix) | (again.isnan() & matrix.isnan())).all():
            raise InputError(
                "the metric at one point depends on the other points of the batch, or is random. "
                "Write x[..., 1] and not x[1], give sums and norms dim=-1, and call a module's "
                ".eval()."
            )
        break
    return matrix


def _check_derivatives(metric: Metric, point: Tensor, matrix: Tensor, mode: Mode) -> None:
    """Compare autodiff with finite differences, for one weighted sum of G's entries.

    The sum is followed along some axes, and along one line across them all.
    """
    n = len(point)
    units = _units(matrix)
    uneven = 2 + torch.arange(1, n * n + 1).to(point).sin()
    weights = uneven.view(n, n) / uneven.sum() / units
    size = point.abs().clamp_min(1)
    across = uneven[:n] / units.diagonal().sqrt()
    directions = torch.cat([size.diag()[:MOST_AXES], across[None] / (across / size).max()])

    def along(distance: Tensor) -> Tensor:
        """`[..., direction, 1]` to `[..., direction, n, n]`."""
        return metric(point + distance * directions)

    def mixture(distance: Tensor) -> Tensor:
        return (along(distance) * weights).sum((-2, -1), keepdim=True)

    with blaming_the_metric():
        automatic = mode(mixture, point.new_zeros(len(directions), 1))
    for count in range(len(STEPS), 8, -6):
        steps = STEPS[:count, None].to(point)
        steps = torch.stack([steps, -steps])
        try:
            around = along(steps[..., None])  # [side, step, direction, n, n]
            break
        except InputError:  # the longest steps may leave the chart
            continue
    else:
        return
    change = around - matrix
    near = (change.abs() <= NEARBY * units).all((0, -2, -1)).cummin(0).values
    check_symmetric(around[:, near])
    rise = torch.where(near, (change * weights).sum((-2, -1)), torch.nan)
    steps = steps[:, :-1]
    once, twice = rise[:, :-1], rise[:, 1:]
    slopes = (4 * once - twice) / (2 * steps)
    bends = (twice - 2 * once) / steps**2
    # Rounding moves the value, and also the point, by which the slope moves the value again.
    noise = 1 + slopes[..., :-1].abs().amax(0).sum(-1, keepdim=True).nan_to_num(0)
    # What no parabola explains over the short steps: large if G has passed through float32.
    rest = (bends.diff(dim=1) * steps[:, 1:] ** 2).abs().nan_to_num(0)
    jitter = (rest * (once[:, :-1].abs() < 1e-5)).amax((0, 1))
    for order, differences in (1, slopes), (2, bends):
        power = steps[0] ** order
        if _contradicted(
            automatic[order].flatten(), differences, 4 * noise / power, jitter / power
        ):
            raise InputError(
                f"the metric's {'first' if order == 1 else 'second'} derivatives by autodiff "
                "differ from its finite differences. Build it from torch operations such as "
                "torch.stack, with no .detach(), torch.tensor(...), .item(), NumPy, math, half "
                "precision, or norm or abs of zero."
            )


def _contradicted(automatic: Tensor, differences: Tensor, noise: Tensor, jitter: Tensor) -> bool:
    """Whether `[side, step, ...]` differences settle on another value, and no step backs ours."""
    windows = differences.unfold(1, 3, 1)
    estimate = windows.mean((0, -1))
    noise = noise[:-2]
    spread = windows.amax((0, -1)) - windows.amin((0, -1))
    gap = (estimate - automatic).abs()
    # Coarsely rounded differences can agree with each other. That is no excuse for an exact zero.
    coarse = jitter[:-2].minimum(FLOAT32_EPSILON * noise) * (automatic != 0)
    against = gap > 10 * (spread + EPSILON * noise + coarse) + TOLERANCE * automatic.abs()
    # Zero is no evidence: float32 does not feel the shortest steps, and the longest fade away.
    against &= estimate.abs() > 10 * EPSILON * noise + 2 * spread
    # Shorter steps overrule longer ones, which may have passed over a small feature.
    doubt = (gap + spread).nan_to_num(torch.inf, torch.inf)
    shorter = (doubt + FLOAT32_EPSILON * noise).cummin(0).values
    # Close agreement overrules at any step, since part of G may be coarsely rounded.
    closest = doubt.amin(0)
    backed = 10 * closest < gap.minimum(automatic.abs())
    return bool((against & (shorter > gap / 4) & ~backed).any())
