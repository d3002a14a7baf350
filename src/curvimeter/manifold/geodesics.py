"""Geodesics between two points, by a damped Newton method on the energy of a polyline.

The result is always a real path, and its length is that path's, so it bounds the distance from
above even when the solver gives up.
"""

from dataclasses import dataclass

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from curvimeter.errors import InputError
from curvimeter.manifold.metrics import (
    Metric,
    as_points,
    evaluate,
    in_float64,
    segment_length,
    squared_speeds,
)

FIRST_SEGMENTS, MOST_SEGMENTS = 16, 256
ENERGY_TOLERANCE = 1e-9
# Halving the segments quarters the error, so what is left is a third of the last change.
LENGTH_TOLERANCE = 3e-4
PAIRS_AT_ONCE = 32
Bounds = tuple[float, float]


@dataclass(frozen=True)
class Geodesic:
    """For one pair, floats, a `[points, n]` path and a bool. For a batch, a leading axis on each.

    `length` is never NaN and never above `straight_length`. It is infinite only if the metric
    is not finite and positive along any path that was tried.
    """

    length: float | Tensor
    path: Tensor
    converged: bool | Tensor
    straight_length: float | Tensor


def geodesic(
    metric: Metric,
    start: Tensor | ArrayLike,
    end: Tensor | ArrayLike,
    *,
    bounds: Bounds | None = None,
    max_iterations: int = 100,
) -> Geodesic:
    """The locally shortest path that the straight segment relaxes to.

    `start` and `end` are `[n]` or `[m, n]`. With `bounds=(low, high)` every coordinate stays in
    that range. `converged` means that the energy is stationary and that finer segments no longer
    change the length.

    >>> half_plane = lambda x: torch.eye(2) / x[..., 1, None, None] ** 2
    >>> found = geodesic(half_plane, [-1.0, 1.0], [1.0, 1.0])
    >>> round(found.length, 3), found.converged
    (1.763, True)
    """
    first, last = as_points(start, "start"), as_points(end, "end")
    if first.shape[-1] != last.shape[-1] or max(first.ndim, last.ndim) > 2:
        raise InputError("start and end must be [n] or [m, n], with the same n.")
    ends = torch.stack(torch.broadcast_tensors(first, last), dim=-2)
    low, high = bounds or (-torch.inf, torch.inf)
    if ((ends < low) | (ends > high)).any():
        raise InputError(f"start and end must lie within the bounds {bounds}.")
    solver = _Solver(in_float64(metric), low, high, max_iterations)
    batches = ends.reshape(-1, *ends.shape[-2:]).split(PAIRS_AT_ONCE)
    length, path, converged, straight = map(
        torch.cat, zip(*map(solver.solve, batches), strict=True)
    )
    if ends.ndim == 2:
        return Geodesic(float(length), path[0], bool(converged), float(straight))
    return Geodesic(length, path, converged, straight)


def _subdivided(path: Tensor, segments: int) -> Tensor:
    finer = torch.nn.functional.interpolate(
        path.mT, segments + 1, mode="linear", align_corners=True
    )
    return finer.mT.contiguous()


def _block_tridiagonal(blocks: Tensor) -> Tensor:
    """Sum segments' `[m, s, 2n, 2n]` blocks into one matrix over the inner points."""
    count, segments, size, _ = blocks.shape
    n = size // 2
    matrix = blocks.new_zeros(count, (segments + 1) * n, (segments + 1) * n)
    for index in range(segments):
        span = slice(index * n, (index + 2) * n)
        matrix[:, span, span] += blocks[:, index]
    return matrix[:, n:-n, n:-n]


@dataclass(frozen=True)
class _Solver:
    metric: Metric
    low: float
    high: float
    max_iterations: int

    @torch.no_grad()
    def solve(self, ends: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        best_path = _subdivided(ends, MOST_SEGMENTS)
        straight = self.length(best_path)
        best, converged = straight.clone(), straight == 0
        live = torch.nonzero(~converged)[:, 0]
        path, previous = self.first_guess(ends[live]), torch.full_like(best[live], torch.inf)
        segments = FIRST_SEGMENTS
        while len(live) and segments <= MOST_SEGMENTS:
            path, stationary = self.relax(_subdivided(path, segments))
            length = self.length(path)
            shorter = length < best[live]
            best[live[shorter]] = length[shorter]
            best_path[live[shorter]] = _subdivided(path, MOST_SEGMENTS)[shorter]
            settled = (previous - length).abs() <= LENGTH_TOLERANCE * length.clamp_max(3)
            converged[live] = stationary & settled & (length <= best[live] * (1 + LENGTH_TOLERANCE))
            # Coarse segments can fail where finer ones succeed, but two failures end it.
            going = ~converged[live] & length.isfinite() & (stationary | previous.isinf())
            live, path, previous = live[going], path[going], length[going]
            segments *= 2
        return best, best_path, converged & best.isfinite(), straight

    def first_guess(self, ends: Tensor) -> Tensor:
        """The straight segment, bowed a little so that it cannot rest on a symmetric ridge."""
        if not len(ends):
            return ends
        straight = _subdivided(ends, FIRST_SEGMENTS)
        places = torch.linspace(0, 1, FIRST_SEGMENTS + 1).to(ends)[:, None]
        aside = torch.arange(1, ends.shape[-1] + 1).to(ends).sin()
        reach = (ends[:, 1] - ends[:, 0]).norm(dim=-1)[:, None, None]
        bowed = (straight + 0.01 * reach * places * (1 - places) * aside).clamp(self.low, self.high)
        return torch.where(self.energy(bowed).isfinite()[:, None, None], bowed, straight)

    def length(self, path: Tensor) -> Tensor:
        total = segment_length(self.metric, path[:, :-1], path[:, 1:]).sum(1)
        return total.nan_to_num(torch.inf, torch.inf)

    def energy(self, path: Tensor) -> Tensor:
        squared, weights = squared_speeds(self.metric, path[:, :-1], path[:, 1:], 3)
        valid = (squared >= 0).flatten(1).all(1)
        return torch.where(valid, (squared @ weights).sum(1), torch.inf)

    def derivatives(self, path: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The energy's gradient and Hessian, and its Hessian with the metric held still."""
        n = path.shape[-1]
        with torch.enable_grad():
            pairs = torch.cat([path[:, :-1], path[:, 1:]], -1).requires_grad_()
            squared, weights = squared_speeds(self.metric, pairs[..., :n], pairs[..., n:], 3)
            (slope,) = torch.autograd.grad((squared @ weights).sum(), pairs, create_graph=True)
            # Segments share no variable here, so one pass gives a row of every segment's block.
            rows = [
                torch.autograd.grad(slope[..., axis].sum(), pairs, retain_graph=True)[0]
                for axis in range(2 * n)
            ]
        middle = 2 * evaluate(self.metric, (path[:, :-1] + path[:, 1:]) / 2)
        springs = torch.cat(
            [torch.cat([middle, -middle], -1), torch.cat([-middle, middle], -1)], -2
        )
        gradient = (slope[:, :-1, n:] + slope[:, 1:, :n]).detach().flatten(1)
        return gradient, _block_tridiagonal(torch.stack(rows, -2)), _block_tridiagonal(springs)

    def relax(self, path: Tensor) -> tuple[Tensor, Tensor]:
        """Levenberg-Marquardt steps, with coordinates that press on a bound held there."""
        energy = self.energy(path)
        damping = torch.full_like(energy, 0.1)
        stationary = torch.zeros_like(energy, dtype=torch.bool)
        for _ in range(self.max_iterations):
            live = torch.nonzero(~stationary & energy.isfinite() & (damping < 1e12))[:, 0]
            if not len(live):
                break
            trial = path[live]
            gradient, hessian, springs = self.derivatives(trial)
            inner = trial[:, 1:-1].flatten(1)
            held = ((inner <= self.low) & (gradient > 0)) | ((inner >= self.high) & (gradient < 0))
            system = hessian + damping[live, None, None] * springs
            system = system * (~held[:, None] & ~held[..., None]) + torch.diag_embed(
                held.to(system)
            )
            factor, failed = torch.linalg.cholesky_ex(system)
            step = torch.cholesky_solve((gradient * ~held)[..., None], factor)[..., 0]
            usable = (failed == 0) & step.isfinite().all(1)
            moved = (inner - torch.where(usable[:, None], step, 0)).clamp(self.low, self.high)
            trial[:, 1:-1] = moved.view_as(trial[:, 1:-1])
            trial_energy = self.energy(trial)
            better = usable & (trial_energy < energy[live])
            promised = (gradient * step).sum(1) * (1 + damping[live])
            stationary[live] = usable & (promised <= ENERGY_TOLERANCE * energy[live])
            path[live[better]], energy[live[better]] = trial[better], trial_energy[better]
            damping[live] = torch.where(better, damping[live] / 4, damping[live] * 8).clamp_min(
                1e-6
            )
        return path, stationary
