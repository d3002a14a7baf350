"""The distortion of all pairs and its gradient, compiled, for any curvature K.

A point is its tangent vector x at the origin, of length r. With sn(r) = sin(√K·r)/√K, r or
sinh(√−K·r)/√−K, it is *lifted* to y = sn(r)·x/r and w = 2·sn²(r/2). Two points a distance d apart
then have q = sn²(d/2) = (w₁ + w₂ − y₁·y₂ − K·w₁·w₂)/2, which is smooth through K = 0.

That is one inner product, so BLAS gives q for a tile of pairs, in float64 since it cancels. What
follows does not cancel, and runs in float32 with no call that would stop it from being vectorised.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numba import njit

from curvimeter.kernels import kernel

TILE_ROWS = 32
_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy"}
_inlined: Any = njit(nogil=True, forceinline=True, **_OPTIONS)
f32: Any = np.float32
_NEARLY_FLAT = 0.04  # |K|·q, below which series are exact in float32 and closed forms cancel


@dataclass(frozen=True)
class Tiles:
    """One over each pair's distance, for the lower triangle, in tiles of rows. 0 masks a pair."""

    inverse: np.ndarray  # each tile in turn, `[rows, columns up to its last row]`
    pairs: int

    @classmethod
    def of(cls, inverse: np.ndarray) -> Self:
        lower = np.tril(inverse, -1).astype(np.float32)
        starts = range(0, len(lower), TILE_ROWS)
        tiles = [lower[start : start + TILE_ROWS, : start + TILE_ROWS].ravel() for start in starts]
        return cls(np.concatenate(tiles), int(np.count_nonzero(lower)))


@kernel(**_OPTIONS)
def lifted(points: np.ndarray, curvature: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Two `[n, d + 2]` whose products are q, and for each point what `pulled_back` needs."""
    count, width = points.shape
    left, right = np.empty((count, width + 2)), np.empty((count, width + 2))
    slopes = np.empty((count, 4))
    for row in range(count):
        squared = 0.0
        for axis in range(width):
            squared += points[row, axis] ** 2
        shrink, shrink_slope = _sinc(curvature * squared)
        half, half_slope = _sinc(curvature * squared / 4)
        height = squared * half**2 / 2
        for axis in range(width):
            left[row, axis] = shrink * points[row, axis]
            right[row, axis] = -left[row, axis] / 2
        left[row, width], left[row, width + 1] = height, 1
        right[row, width], right[row, width + 1] = (1 - curvature * height) / 2, height / 2
        slopes[row, 0], slopes[row, 1] = shrink, shrink_slope
        slopes[row, 2], slopes[row, 3] = squared, squared**2 * half * half_slope / 4  # ∂w/∂K
    return left, right, slopes


@kernel(**_OPTIONS)
def tile_sums(
    left: np.ndarray,
    right: np.ndarray,
    inverse: np.ndarray,
    curvature: float,
    smoothing: float,
    share: int,
    shares: int,
) -> tuple[float, float, float, np.ndarray]:
    """Over every `shares`-th tile: the loss, the distortion, ∂loss/∂K at fixed q, and for each
    point the sum of ∂loss/∂q times the other point's row of `left`."""
    count = len(left)
    pulls = np.zeros_like(left)
    products, part = np.empty(TILE_ROWS * count), np.empty_like(left)
    narrow = np.empty(
        len(products), np.float32
    )  # with no float64 in it, a loop takes twice as many
    loss = distortion = slope = 0.0
    offset = 0
    for start in range(0, count, TILE_ROWS):
        end = min(start + TILE_ROWS, count)
        size = (end - start) * end
        if start // TILE_ROWS % shares == share:
            tile = products[:size].reshape(end - start, end)
            np.dot(left[start:end], right[:end].T, tile)
            flat, wanted = narrow[:size], inverse[offset : offset + size]
            _copy(products, flat, size)
            if curvature > 0:
                sums = _of_pairs(flat, wanted, f32(curvature), f32(smoothing), _arcsine)
            else:
                sums = _of_pairs(flat, wanted, f32(curvature), f32(smoothing), _area_sine)
            loss, distortion, slope = loss + sums[0], distortion + sums[1], slope + sums[2]
            _copy(flat, products, size)
            np.dot(tile.T, left[start:end], part[:end])
            _add(pulls[:end], part)
            np.dot(tile, left[:end], part[: end - start])
            _add(pulls[start:end], part)
        offset += size
    return loss, distortion, slope, pulls


@kernel(**_OPTIONS)
def pulled_back(
    points: np.ndarray, curvature: float, left: np.ndarray, slopes: np.ndarray, pulls: np.ndarray
) -> np.ndarray:
    """The gradient in the points, flattened, and then in K as far as it acts through q."""
    count, width = points.shape
    gradient = np.zeros(count * width + 1)
    for row in range(count):
        shrink, shrink_slope, squared = slopes[row, 0], slopes[row, 1], slopes[row, 2]
        on_height = (pulls[row, width + 1] - curvature * pulls[row, width]) / 2
        outward = 0.0
        for axis in range(width):
            outward -= pulls[row, axis] * points[row, axis] / 2
        radial = 2 * curvature * shrink_slope * outward + on_height * shrink
        for axis in range(width):
            gradient[row * width + axis] = (
                radial * points[row, axis] - shrink * pulls[row, axis] / 2
            )
        gradient[-1] += squared * shrink_slope * outward + on_height * slopes[row, 3]
        gradient[-1] -= left[row, width] * pulls[row, width] / 4
    return gradient


@_inlined
def _copy(source: np.ndarray, destination: np.ndarray, count: int) -> None:
    for place in range(count):
        destination[place] = source[place]


@_inlined
def _add(total: np.ndarray, part: np.ndarray) -> None:
    flat_total, flat_part = total.ravel(), part.ravel()
    for place in range(len(flat_total)):
        flat_total[place] += flat_part[place]


@_inlined
def _of_pairs(
    products: np.ndarray, inverse: np.ndarray, curvature: Any, smoothing: Any, angle_of: Any
) -> tuple[float, float, float]:
    """Huber's loss of each relative error. `products` come as q, and leave as ∂loss/∂q."""
    one, half = f32(1), f32(0.5)
    root_k = max(math.sqrt(abs(curvature)), f32(1e-9))
    per_root_k, per_smoothing = one / root_k, one / smoothing
    per_two_k = half / (curvature if abs(curvature) > f32(1e-18) else one)
    loss = distortion = slope = f32(0)
    for place in range(len(products)):
        q = max(products[place], f32(1e-14))
        z = -curvature * q
        sine, cosine = math.sqrt(q), math.sqrt(max(one + z, f32(1e-8)))
        rate = one / (sine * cosine)  # ∂d/∂q
        distance = f32(2) * per_root_k * angle_of(root_k * sine, cosine)
        bend = (f32(2) * q * rate - distance) * per_two_k  # ∂d/∂K at fixed q
        if abs(z) < f32(_NEARLY_FLAT):
            tail = f32(3 / 40) + z * (f32(-15 / 336) + z * f32(35 / 1152))
            distance = f32(2) * sine * (one + z * (f32(-1 / 6) + z * tail))
            bend = sine * q * (f32(1 / 3) + z * (f32(-3 / 10) + z * f32(15 / 56)))
        error = distance * inverse[place] - one if inverse[place] > f32(0) else f32(0)
        force = min(max(error * per_smoothing, -one), one)
        loss += force * (error - half * smoothing * force)
        distortion += abs(error)
        slope += force * inverse[place] * bend
        products[place] = force * inverse[place] * rate
    return loss, distortion, slope


@_inlined
def _area_sine(sine: Any, cosine: Any) -> Any:
    """log(sinh + cosh), from the sum's exponent and a series in what is left of it."""
    bits = f32(sine + cosine).view(np.int32)
    exponent = np.int32(bits - 0x3F3504F3) >> 23  # which leaves a number from √½ to √2
    rest = np.int32(bits - (exponent << 23)).view(np.float32)
    return f32(np.int32(exponent)) * f32(math.log(2)) + f32(2) * _odd_series(
        (rest - f32(1)) / (rest + f32(1)), f32(1)
    )


@_inlined
def _arcsine(sine: Any, cosine: Any) -> Any:
    """From the tangent of half the angle, less π/8 so that its series is short."""
    middle = f32(math.tan(math.pi / 8))
    across = f32(1) + cosine
    tangent = (sine - middle * across) / (across + middle * sine)
    return f32(math.pi / 4) + f32(2) * _odd_series(tangent, f32(-1))


@_inlined
def _odd_series(x: Any, sign: Any) -> Any:
    """artanh for a `sign` of 1, and arctan for −1, for |x| up to 0.42."""
    s = sign * x * x
    tail = f32(1 / 9) + s * (f32(1 / 11) + s * (f32(1 / 13) + s * f32(1 / 15)))
    return x * (f32(1) + s * (f32(1 / 3) + s * (f32(1 / 5) + s * (f32(1 / 7) + s * tail))))


@_inlined
def _sinc(t: float) -> tuple[float, float]:
    """sin(√t)/√t, which for t below 0 is sinh's, and its slope in t."""
    if abs(t) < 1e-2:
        value = 1 - t / 6 * (1 - t / 20 * (1 - t / 42 * (1 - t / 72)))
        return value, -(1 - t / 10 * (1 - t / 28 * (1 - t / 54))) / 6
    root = math.sqrt(abs(t))
    if t > 0:
        value, cosine = math.sin(root) / root, math.cos(root)
    else:
        growth = math.exp(root)
        value, cosine = (growth - 1 / growth) / (2 * root), (growth + 1 / growth) / 2
    return value, (cosine - value) / (2 * t)
