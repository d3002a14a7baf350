"""Lower the distortion by moving the points and the curvature together, by L-BFGS."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from curvimeter.analyses.spaces.measure.layout import Layout
from curvimeter.analyses.spaces.measure.loss import Tiles, lifted, pulled_back, tile_sums
from curvimeter.kernels import kernel

MOST_STEPS = 3000
_MEMORY, _PATIENCE, _RESCALING = 8, 10, 4  # steps
_SHARES, _SHARED_FROM = 4, 500  # of the tiles, from so many points; fixed, so sums are the same
_NEGLIGIBLE = (
    0.02  # a distortion. Below it, as a tree creeps towards 0, gains count as shares of it.
)
_CLOSEST = 1e-6
_EXACT = 2e-6  # the distortion below which float32 decides
# Huber's loss is smooth within this share of the distortion. Each round ends once `_PATIENCE`
# steps have lowered the loss by less than its second number, as a share.
Rounds = tuple[tuple[float, float], ...]
ROUNDS: Rounds = (1.0, 3e-3), (0.15, 3e-4)


class Fit(NamedTuple):
    layout: Layout
    distortion: float  # on the pairs that it was fitted to
    converged: bool


@dataclass(frozen=True)
class Target:
    """Distances to be kept, with a median near 1, of which only the `known` pairs are seen."""

    distances: np.ndarray
    known: np.ndarray
    pool: ThreadPoolExecutor | None = None

    @classmethod
    def of(cls, distances: np.ndarray) -> "Target":
        """All pairs, in units of their median. Two that are all but one point are not a pair."""
        scaled = distances / np.median(distances[distances > 0])
        return cls(scaled, scaled > _CLOSEST)

    def only(self, rows: np.ndarray) -> "Target":
        return Target(self.distances[rows][:, rows], self.known[rows][:, rows], self.pool)

    @cached_property
    def longest(self) -> float:
        return float(self.distances.max(where=self.known, initial=0))

    @cached_property
    def inverse(self) -> np.ndarray:
        return np.divide(1, self.distances, out=np.zeros_like(self.distances), where=self.known)

    @cached_property
    def tiles(self) -> Tiles:
        return Tiles.of(self.inverse)

    @cached_property
    def compliance(self) -> np.ndarray:
        """How all points give when one is pushed: the inverse of the springs' Laplacian.

        Near pairs are far stiffer than distant ones, which without this takes many more steps.
        """
        springs = self.inverse**2
        stiffness = springs.sum(axis=1)
        laplacian = np.diag(stiffness * (1 + 1e-9)) - springs + np.median(stiffness) / len(springs)
        factor, _ = lapack.dpotrf(laplacian, lower=True)
        lower = np.tril(lapack.dpotri(factor, lower=True)[0])
        return np.asarray(lower + np.tril(lower, -1).T, np.float32)

    def loss(self, layout: Layout, smoothing: float) -> tuple[float, float, np.ndarray]:
        """Summed over pairs: the loss, the distortion, and the gradient in the points and K."""
        points, curvature = layout.points, layout.curvature
        left, right, slopes = lifted(points, curvature)
        shares = _SHARES if len(points) >= _SHARED_FROM else 1

        def of_a_share(share: int) -> Any:
            return tile_sums(left, right, self.tiles.inverse, curvature, smoothing, share, shares)

        if shares == 1:
            loss, distortion, slope, pulls = of_a_share(0)
        else:
            parts = (self.pool.map if self.pool else map)(of_a_share, range(shares))
            loss, distortion, slope, pulls = (
                np.sum(each, axis=0) for each in zip(*parts, strict=True)
            )
        gradient = pulled_back(points, curvature, left, slopes, pulls)
        gradient[-1] += slope
        return loss, distortion, gradient

    def distortion(self, layout: Layout) -> float:
        layout = Layout(np.ascontiguousarray(layout.points), layout.curvature)
        return self.loss(layout, 1.0)[1] / self.tiles.pairs


def descend(
    target: Target,
    start: Layout,
    bounds: tuple[float, float],
    rounds: Rounds = ROUNDS,
) -> Fit:
    """K stays within `bounds`. The result is never worse than the `start`."""
    best = fit = Fit(start, target.distortion(start), True)
    for smoothing, tolerance in rounds:
        if fit.distortion > _EXACT:
            fit = _one_round(target, fit.layout, bounds, smoothing * fit.distortion, tolerance)
    return fit if fit.distortion <= best.distortion else best._replace(converged=fit.converged)


def _one_round(
    target: Target, start: Layout, bounds: tuple[float, float], smoothing: float, tolerance: float
) -> Fit:
    shape, (lowest, highest) = start.points.shape, bounds
    give_of_k = _give_of_curvature(target, start) if lowest < highest else 0.0

    def evaluated(state: np.ndarray) -> tuple[float, float, np.ndarray]:
        curvature = state[-1] = min(max(state[-1], lowest), highest)
        loss, distortion, gradient = target.loss(
            Layout(state[:-1].reshape(shape), curvature), smoothing
        )
        if curvature == (lowest if gradient[-1] > 0 else highest):
            gradient[-1] = 0
        return loss, distortion / target.tiles.pairs, gradient

    state = np.append(start.points, start.curvature)
    loss, distortion, gradient = evaluated(state)
    steps, changes = np.zeros((2, _MEMORY, len(state)))
    losses, kept, scale, converged = [loss], 0, smoothing, False
    for _ in range(MOST_STEPS):
        if kept and kept % _RESCALING == 1:
            step, change = steps[(kept - 1) % _MEMORY], changes[(kept - 1) % _MEMORY]
            scale = step @ change / (change @ _given(change, target.compliance, give_of_k, state))
        direction = _direction(
            gradient, steps, changes, kept, target.compliance, give_of_k, state, scale
        )
        promised = gradient @ direction
        for length in 0.3 ** np.arange(12):
            moved = state - length * direction
            new_loss, new_distortion, new_gradient = evaluated(moved)
            if new_loss <= loss - 1e-4 * length * promised:
                break
        else:
            if not kept:  # not even the gradient leads down
                converged = True
                break
            kept = 0
            continue
        step, change = moved - state, new_gradient - gradient
        if step @ change > 0:
            steps[kept % _MEMORY], changes[kept % _MEMORY] = step, change
            kept += 1
        state, loss, distortion, gradient = moved, new_loss, new_distortion, new_gradient
        losses.append(loss)
        least_gain = tolerance * max(loss, _NEGLIGIBLE * target.tiles.pairs)
        has_stalled = len(losses) > _PATIENCE and losses[-1 - _PATIENCE] - loss < least_gain
        if has_stalled or distortion < _EXACT:
            converged = True
            break
    return Fit(Layout(state[:-1].reshape(shape), float(state[-1])), distortion, converged)


def _give_of_curvature(target: Target, layout: Layout) -> float:
    """K's entry beside the `compliance`: one over its stiffness, from a sample of the pairs."""
    count, dimension = layout.points.shape
    rows = np.arange(0, count, 1 + count // 100)
    some, step = layout.only(rows), 1e-4
    moved = Layout(some.points, some.curvature - step).distances() - some.distances()
    stiffness = (
        ((moved / step * target.inverse[rows][:, rows]) ** 2).sum() / 2 * (count / len(rows)) ** 2
    )
    return float(1 / (dimension * max(stiffness, 1e-6 * count**2)))


@kernel(fastmath=True, error_model="numpy")
def _direction(
    gradient: np.ndarray,
    steps: np.ndarray,
    changes: np.ndarray,
    kept: int,
    compliance: np.ndarray,
    give_of_k: float,
    state: np.ndarray,
    scale: float,
) -> np.ndarray:
    """L-BFGS's two loops, around the `compliance` as the first guess at the inverse Hessian."""
    direction, oldest = gradient.copy(), max(kept - _MEMORY, 0)
    weights, bends = np.empty(_MEMORY), np.empty(_MEMORY)
    for number in range(kept - 1, oldest - 1, -1):
        at = number % _MEMORY
        bends[at] = steps[at] @ changes[at]
        weights[at] = steps[at] @ direction / bends[at]
        for place in range(len(direction)):
            direction[place] -= weights[at] * changes[at, place]
    direction = _given(scale * direction, compliance, give_of_k, state)
    for number in range(oldest, kept):
        at = number % _MEMORY
        excess = weights[at] - changes[at] @ direction / bends[at]
        for place in range(len(direction)):
            direction[place] += excess * steps[at, place]
    return direction


@kernel(fastmath=True, error_model="numpy")
def _given(
    force: np.ndarray, compliance: np.ndarray, give_of_k: float, state: np.ndarray
) -> np.ndarray:
    """How the points and K give under a force."""
    width, given = len(force) // len(compliance), np.empty_like(force)
    moved = compliance @ _eased(force, state, width).astype(np.float32)
    for place, value in enumerate(moved.ravel()):
        given[place] = value
    for place, value in enumerate(_eased(given, state, width).ravel()):
        given[place] = value
    given[-1] = give_of_k * force[-1]
    return given


@kernel(fastmath=True, error_model="numpy")
def _eased(vector: np.ndarray, state: np.ndarray, width: int) -> np.ndarray:
    """`[n, d]`, with the part across each radius shrunk as far as hyperbolic space stretches it."""
    eased = vector[:-1].copy().reshape(-1, width)
    if state[-1] >= 0:
        return eased
    points = state[:-1].reshape(-1, width)
    for row in range(len(points)):
        squared, along = 1e-30, 0.0
        for axis in range(width):
            squared += points[row, axis] ** 2
            along += points[row, axis] * eased[row, axis]
        reach = np.sqrt(-state[-1] * squared) + 1e-9
        across = reach / np.sinh(reach)
        for axis in range(width):
            radial = along / squared * points[row, axis]
            eased[row, axis] = radial + across * (eased[row, axis] - radial)
    return eased
