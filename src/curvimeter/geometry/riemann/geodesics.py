"""Geodesics between two points, by a damped Newton method on the energy of a polyline.

The result is always a real path, and its length is that path's, so it bounds the distance from
above even when the solver gives up.
"""

from dataclasses import dataclass
from numbers import Integral

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from curvimeter.errors import InputError
from curvimeter.geometry.riemann.arguments import GuardedMetric, as_bounds, as_points
from curvimeter.geometry.riemann.checks import check_metric
from curvimeter.geometry.riemann.derivatives import reverse_mode
from curvimeter.geometry.riemann.metrics import Metric, quadrature, segment_length, squared_speeds
from curvimeter.geometry.riemann.polylines import measure, subdivided

FIRST_SEGMENTS, MOST_SEGMENTS = 16, 256
ENERGY_TOLERANCE = 1e-9
# Halving the segments quarters the error, so what is left is a third of the last change.
LENGTH_TOLERANCE = 3e-4
PAIRS_AT_ONCE = 32
MOST_RESPACINGS = 8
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


@torch.inference_mode(False)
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
    >>> shortest = geodesic(half_plane, [-1.0, 1.0], [1.0, 1.0])
    >>> round(shortest.length, 3), shortest.converged
    (1.763, True)
    """
    first, last = as_points(start, "start"), as_points(end, "end")
    counts = {len(point) for point in (first, last) if point.ndim == 2} - {1}
    if first.shape[-1] != last.shape[-1] or max(first.ndim, last.ndim) > 2 or len(counts) > 1:
        raise InputError("start and end must be [n] or [m, n], with the same m and n.")
    if not isinstance(max_iterations, Integral) or max_iterations < 0:
        raise InputError("max_iterations must be a whole number, 0 or more.")
    ends = torch.stack(torch.broadcast_tensors(first, last.to(first)), dim=-2)
    low, high = as_bounds(bounds)
    if ((ends < low) | (ends > high)).any():
        raise InputError(f"start and end must lie within the bounds {(low, high)}.")
    pairs = ends.reshape(-1, *ends.shape[-2:])
    guarded = GuardedMetric(metric)
    # Between the ends, which may be poles. Four nodes also miss the centre of a symmetric pair.
    moving = pairs[(pairs[:, 0] != pairs[:, 1]).any(1)]
    inside = quadrature(moving[:, 0], moving[:, 1], 4)[0].flatten(0, 1)
    check_metric(guarded, inside, reverse_mode)
    solver = _Solver(guarded, low, high, max_iterations)
    batches = [solver.solve(batch) for batch in pairs.split(PAIRS_AT_ONCE)]
    length, path, converged, straight = map(torch.cat, zip(*batches, strict=True))
    if ends.ndim == 2:
        return Geodesic(float(length), path[0], bool(converged), float(straight))
    return Geodesic(length, path, converged, straight)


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
        """Each pair's best length, its path, whether it converged, and the straight length."""
        best_path = subdivided(ends, MOST_SEGMENTS)
        straight = self.length(best_path)
        best = straight.clone()
        converged = straight == 0
        live = torch.nonzero(~converged)[:, 0]
        path = self.first_guess(ends[live])
        previous = torch.full_like(best[live], torch.inf)
        segments = FIRST_SEGMENTS
        while len(live) and segments <= MOST_SEGMENTS:
            path, length, stationary = self.shorten(subdivided(path, segments))
            shorter = length < best[live]
            best[live[shorter]] = length[shorter]
            best_path[live[shorter]] = subdivided(path, MOST_SEGMENTS)[shorter]
            settled = (previous - length).abs() <= LENGTH_TOLERANCE * length
            converged[live] = stationary & settled & (length <= best[live] * (1 + LENGTH_TOLERANCE))
            # Coarse segments can fail where finer ones succeed, but two failures end it.
            going = ~converged[live] & length.isfinite() & (stationary | previous.isinf())
            live, path, previous = live[going], path[going], length[going]
            segments *= 2
        return best, best_path, converged & best.isfinite(), straight

    def first_guess(self, ends: Tensor) -> Tensor:
        """The straight segment, bowed a little so that it cannot rest on a symmetric ridge."""
        straight = subdivided(ends, FIRST_SEGMENTS)
        if not len(ends):
            return straight
        straight = self.respaced(straight, self.length(straight))
        step = ends[:, 1] - ends[:, 0]
        matrix = self.metric(straight)
        # The segment's length in the local units of each axis, so that the units do not matter.
        squared = torch.einsum("mi,msij,mj->ms", step, matrix, step)[..., None]
        reach = (squared / matrix.diagonal(dim1=2, dim2=3)).sqrt().nan_to_num(0, 0)
        behind, ahead = (((straight - ends[:, None, k]) * step[:, None]).sum(-1) for k in (0, 1))
        arch = (-behind * ahead / (behind - ahead) ** 2)[..., None]
        aside = torch.arange(1, ends.shape[-1] + 1).to(ends).sin()
        bowed = (straight + 0.01 * reach * arch * aside).clamp(self.low, self.high)
        return torch.where(self.energy(bowed).isfinite()[:, None, None], bowed, straight)

    def length(self, path: Tensor) -> Tensor:
        """Each path's true length, sampled alike so that none can step over a thin wall."""
        fine = subdivided(path, MOST_SEGMENTS)
        return path.new_tensor([float(measure(self.metric, corners).length) for corners in fine])

    def resolved(self, path: Tensor, length: Tensor) -> Tensor:
        """Whether the energy's few nodes see all of the path's true length."""
        seen = segment_length(self.metric, path[:, :-1], path[:, 1:], 3).sum(1)
        return (seen / length - 1).abs() <= LENGTH_TOLERANCE

    def respaced(self, path: Tensor, length: Tensor) -> Tensor:
        """The paths, with the points of those that are not resolved at equal steps of length."""
        path = path.clone()
        fine = subdivided(path, MOST_SEGMENTS)
        for row in torch.nonzero(length.isfinite() & ~self.resolved(path, length))[:, 0]:
            path[row] = measure(self.metric, fine[row]).evenly(path.shape[1] - 1)
        return path

    def shorten(self, path: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The relaxed paths, their true lengths, and whether each is stationary and resolved."""
        path, stationary = self.relax(path)
        length = self.length(path)
        trying = length.isfinite()
        for _ in range(MOST_RESPACINGS):
            rows = torch.nonzero(trying & ~self.resolved(path, length))[:, 0]
            if not len(rows):
                break
            trial, trial_stationary = self.relax(self.respaced(path[rows], length[rows]))
            trial_length = self.length(trial)
            better = trial_length < length[rows] * (1 - LENGTH_TOLERANCE)
            trying[rows] = better
            rows = rows[better]
            path[rows], length[rows] = trial[better], trial_length[better]
            stationary[rows] = trial_stationary[better]
        return path, length, stationary & self.resolved(path, length)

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
        middle = 2 * self.metric((path[:, :-1] + path[:, 1:]) / 2)
        springs = torch.cat(
            [torch.cat([middle, -middle], -1), torch.cat([-middle, middle], -1)], -2
        )
        gradient = (slope[:, :-1, n:] + slope[:, 1:, :n]).detach().flatten(1)
        return gradient, _block_tridiagonal(torch.stack(rows, -2)), _block_tridiagonal(springs)

    def relax(self, path: Tensor) -> tuple[Tensor, Tensor]:
        """Lower each path's energy by Levenberg-Marquardt steps, and say if it came to rest.

        Coordinates that press on a bound are held there.
        """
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
            both_free = ~held[:, None] & ~held[..., None]
            system = system * both_free + torch.diag_embed(held.to(system))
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
            adapted = torch.where(better, damping[live] / 4, damping[live] * 8)
            damping[live] = adapted.clamp_min(1e-6)
        return path, stationary
