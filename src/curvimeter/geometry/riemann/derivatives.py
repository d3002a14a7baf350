"""G and its first two derivatives at `[m, n]` points, with the batch last.

Both modes work on copies of the batch in place of `vmap`, which rejects metrics that fill a matrix
in place. Forward mode is the faster. But nested in itself, torch's gets `det`, `solve` and
`LayerNorm` wrong and lacks `SiLU`, so reverse mode comes first where they differ.
"""

import warnings
from collections.abc import Callable
from contextlib import suppress

import torch
from torch import Tensor

from curvimeter.errors import InputError
from curvimeter.geometry.riemann.metrics import Metric

Derivatives = tuple[Tensor, Tensor, Tensor]  # `[i, j, m]`, `[a, i, j, m]` and `[a, b, i, j, m]`
Mode = Callable[[Metric, Tensor], Derivatives]


def modes(metric: Metric, points: Tensor) -> tuple[Mode, Mode]:
    """Both modes, the more trusted first, going by second derivatives at two of the points."""
    ends = torch.cat([points[:1], points[-1:]])
    with suppress(InputError, RuntimeError):  # one mode fails, and the check will pass over it
        forward, reverse = (mode(metric, ends)[2] for mode in (forward_mode, reverse_mode))
        if ((forward - reverse).abs() > 1e-4 * reverse.abs().amax((0, 1))).any():
            return reverse_mode, forward_mode
    return forward_mode, reverse_mode


def forward_mode(metric: Metric, points: Tensor) -> Derivatives:
    """Differentiate with one copy of the points for each pair of axes."""
    count, dimension = points.shape
    rows, columns = torch.triu_indices(dimension, dimension)
    axes = torch.eye(dimension, dtype=points.dtype, device=points.device)
    copies = points.repeat(len(rows), 1)
    along, across = (axes[which].repeat_interleave(count, 0) for which in (rows, columns))

    def with_slope(places: Tensor) -> tuple[Tensor, Tensor]:
        value, slope, *_ = torch.func.jvp(lambda x: metric(x).clone(), (places,), (along,))
        return value, slope

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # torch's own jit
        (value, slope), (_, bend), *_ = torch.func.jvp(with_slope, (copies,), (across,))
    slope, bend = (part.unflatten(0, (len(rows), count)).movedim(1, -1) for part in (slope, bend))
    place = torch.empty(dimension, dimension, dtype=torch.long)
    place[rows, columns] = place[columns, rows] = torch.arange(len(rows))
    return value[:count].movedim(0, -1), slope[place.diagonal()], bend[place]


@torch.enable_grad()
def reverse_mode(metric: Metric, points: Tensor) -> Derivatives:
    """Differentiate with one copy of the points for each entry of the matrix.

    The matrix need not be as wide as the points.
    """

    def gradient(values: Tensor) -> Tensor:
        # The last term keeps a constant in the graph.
        total = values.sum() + 0 * copies.sum()
        return torch.autograd.grad(total, copies, create_graph=True)[0].movedim(-1, 0)

    copies = points.repeat(*metric(points).shape[1:], 1, 1).requires_grad_()
    value = torch.einsum("ijmij->ijm", metric(copies))
    slope = gradient(value)
    return value.detach(), slope.detach(), torch.stack([gradient(row).detach() for row in slope])
