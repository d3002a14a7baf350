"""An estimate from the likeliest tokens, a sample of the rest, and random planes.

Inverting a sampled metric biases K, and half the sample has twice the bias. So a few planes are
also measured on each half, and the difference is taken off. The sample's error comes from each
token's influence on K, and that of the random planes from their spread.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curvimeter.geometry.riemann.softmax.algebra import Algebra, Array
from curvimeter.geometry.riemann.softmax.exact import PlanesUnder, orthonormal
from curvimeter.geometry.riemann.softmax.sampling import ROWS_A_DIMENSION, Sample, draw_tokens
from curvimeter.threads import run_threaded

MIN_ROWS = 4096
PLANES, PROBES = 24, 4  # random ones in all, and those that the halves measure too
# The trace of all tokens, and the mean diagonal of those in float32, over the smallest pivot.
MAX_CONDITION, MAX_IN_FLOAT32 = 1e13, 3e3
# By part of the sample: its weight in the whole, in the first half and in the second.
_WEIGHTS = np.array([[1, 1, 1], [1, 1, 1], [1, 2, 0], [1, 0, 2]])


class State(NamedTuple):
    probability: np.ndarray  # [V]
    steps: np.ndarray  # [directions, V]: the change of each logit along its given planes
    planes_under: PlanesUnder
    stream: np.random.Generator


class _Planes(NamedTuple):
    """Planes that are orthonormal under one metric, and what was summed on them."""

    factor: Array  # of that metric
    projections: list[Array]  # by part of the sample, `[tokens, 2, planes]`
    thirds: np.ndarray  # `[3, planes, rank]`: T(u, v), T(u, u) and T(v, v), whitened

    @property
    def curvature(self) -> np.ndarray:
        uv, uu, vv = self.thirds
        return np.asarray((uv**2 - uu * vv).sum(axis=1) / 4)


def sampled_sums(
    algebra: Algebra,
    rows: Array,
    squared_lengths: np.ndarray,
    states: Sequence[State],
    threads: int,
) -> list[np.ndarray]:
    """For each state: K, its error and its rounding, for all planes and then its chosen ones."""
    xp, put = algebra.xp, algebra.put
    rank = rows.shape[1]
    count = max(int(ROWS_A_DIMENSION * rank), MIN_ROWS)

    def sample_of(state: State) -> Sample:
        probability, steps, _, stream = state
        return draw_tokens(probability, squared_lengths, steps, rank, count, stream)

    samples = run_threaded(sample_of, states, threads)
    light = np.array([state.probability for state in states], np.float32)
    for probability, sample in zip(light, samples, strict=True):
        probability[sample.parts[0]] = 0
    light_sums = put(put(light) @ rows, xp.float64)

    @np.errstate(all="ignore")  # what overflows is flagged by its rounding
    def estimate(place: int) -> np.ndarray:
        state, sample = states[place], samples[place]
        first = sample.parts[0]
        # The mean is held as an offset from the likeliest row, which a certain prediction's equals.
        likeliest = put(rows[first[0]], xp.float64)
        leading = put(rows[put(first)], xp.float64) - likeliest
        offset = put(state.probability[first]) @ leading
        offset += light_sums[place] - likeliest * float(light[place].sum(dtype=float))
        weighted = [(leading - offset) * put(sample.roots[0][:, None])]
        mean = put(likeliest + offset, xp.float32)
        for tokens, root in zip(sample.parts[1:], sample.roots[1:], strict=True):
            part = rows[put(tokens)]
            part -= mean
            part *= put(root[:, None], xp.float32)
            weighted.append(part)
        return _estimates(algebra, weighted, sample.roots, state) / sample.unit

    return run_threaded(estimate, range(len(states)), threads)


def _estimates(
    algebra: Algebra, weighted: list[Array], roots: list[np.ndarray], state: State
) -> np.ndarray:
    """K, its error and its rounding: a row for all planes, and one for each chosen plane.

    `weighted` holds the centred rows of each part of the sample, times their `roots`.
    """
    factored = _factors(algebra, weighted)
    if factored is None:
        return np.full((1, 3), np.nan)
    factors, rounding = factored
    # Random planes are drawn in whitened coordinates, so that they are uniform under each metric.
    random = np.linalg.qr(state.stream.standard_normal((PLANES, len(factors[0]), 2))).Q
    chosen = state.planes_under(lambda: algebra.get(factors[0]))
    bases = []
    for factor, count in zip(factors, (PLANES, PROBES, PROBES), strict=True):
        whitened = algebra.get(algebra.put(chosen.reshape(-1, len(factor))) @ factor)
        bases.append(
            np.concatenate([random[-count:], orthonormal(whitened.reshape(chosen.shape).mT)])
        )
    whole, *halves = _summed(algebra, weighted, roots, factors, bases)
    values = whole.curvature
    probed = slice(PLANES - PROBES, None)  # the planes that the halves have too
    biases = (halves[0].curvature + halves[1].curvature) / 2 - values[probed]
    # Not quite twice: a heavy token shrinks its own whitened row, which a third moment has thrice.
    biases[:PROBES] /= (1 - _mean_leverage(algebra, whole)) ** 3
    influence = _influence(algebra, weighted, roots, whole, probed)
    _, uu, vv = np.linalg.norm(whole.thirds, axis=2)
    bounds = rounding * uu * vv
    overall = _over_all_planes(values[:PLANES], biases[:PROBES], influence[:, :PROBES])
    each_chosen = np.c_[
        values[PLANES:] - biases[PROBES:],
        np.linalg.norm(influence[:, PROBES:], axis=0),
        bounds[PLANES:],
    ]
    return np.vstack([[*overall, bounds[:PLANES].mean()], each_chosen])


def _over_all_planes(
    values: np.ndarray, biases: np.ndarray, influence: np.ndarray
) -> tuple[float, float]:
    """The mean of the random planes, and its standard error."""
    # With the variance of Student's t, since a few values give their own spread loosely.
    of_the_planes = values.var(ddof=1) / PLANES * (PLANES - 1) / (PLANES - 3)
    of_the_bias = biases.var(ddof=1) / PROBES
    # What the sample does to one plane alone is in their spread already, so only the shared counts.
    of_the_sample = (influence.T @ influence)[np.triu_indices(PROBES, 1)].mean().clip(0)
    return values.mean() - biases.mean(), np.sqrt(of_the_planes + of_the_bias + of_the_sample)


def _mean_leverage(algebra: Algebra, whole: _Planes) -> float:
    """A halved token's share of the metric along its own row, as the random planes show it."""
    along = np.concatenate([algebra.get(part[..., :PLANES]) for part in whole.projections[2:]])
    return float(len(whole.factor) * (along**2).mean()) if len(along) else 0


def _factors(algebra: Algebra, weighted: list[Array]) -> tuple[list[Array], float] | None:
    """The Cholesky factors of the metric, whole and from each half. None if it is singular.

    Also the share by which rounding may move the inverse.
    """
    xp = algebra.xp
    leading, fixed, first, second = (part.T @ part for part in weighted)
    in_float32 = xp.diag(fixed) + xp.diag(first) + xp.diag(second)
    leading += fixed
    trace = xp.trace(leading)
    metrics = (leading + tail for tail in (first + second, 2 * first, 2 * second))
    factors = [factor for factor in map(algebra.cholesky, metrics) if factor is not None]
    if len(factors) < 3:
        return None
    pivot = xp.diag(factors[0]).min() ** 2
    condition = float(in_float32.mean() / pivot)
    if not (trace < MAX_CONDITION * pivot and condition < MAX_IN_FLOAT32):
        return None
    return factors, float(np.finfo(np.float32).eps) * max(condition, 1)


def _summed(
    algebra: Algebra,
    weighted: list[Array],
    roots: list[np.ndarray],
    factors: list[Array],
    bases: list[np.ndarray],
) -> list[_Planes]:
    """For the whole and for each half, the third moments on its `bases`, `[planes, rank, 2]`.

    The three share each pass over the rows.
    """
    xp, put, get, solve, _ = algebra
    rank, sizes = len(factors[0]), list(map(len, bases))
    solved = [
        solve(factor.T, put(pairs.transpose(1, 2, 0).reshape(rank, -1)), False).reshape(rank, 2, -1)
        for factor, pairs in zip(factors, bases, strict=True)
    ]
    directions = xp.concatenate(solved, axis=2).reshape(rank, -1)
    projections, moments = [], 0
    for part, root, weights in zip(weighted, roots, _WEIGHTS, strict=True):
        projections.append((part @ put(directions, part.dtype)).reshape(len(part), 2, sum(sizes)))
        u, v = projections[-1].swapaxes(0, 1)
        share = put(weights.repeat(sizes), part.dtype) / put(root[:, None], part.dtype)
        products = xp.concatenate([u * v * share, u * u * share, v * v * share], axis=1)
        moments = moments + put(part.T @ products, xp.float64)
    summed = []
    for factor, size, end in zip(factors, sizes, np.cumsum(sizes), strict=True):
        planes = slice(end - size, end)
        third = xp.reshape(moments, (rank, 3, -1))[..., planes].reshape(rank, -1)
        thirds = get(solve(factor, third, True)).T.reshape(3, size, rank)
        summed.append(_Planes(factor, [part[..., planes] for part in projections], thirds))
    return summed


def _influence(
    algebra: Algebra, weighted: list[Array], roots: list[np.ndarray], whole: _Planes, planes: slice
) -> np.ndarray:
    """`[tokens, planes]`: the derivative of K by the log of the weight of each token in a half."""
    _, put, get, solve, _ = algebra
    thirds, curvature = whole.thirds[:, planes], whole.curvature[planes]
    # Each is the linear function of the rows that best fits u·v, u² or v².
    fits = solve(whole.factor.T, put(thirds.reshape(-1, thirds.shape[2]).T), False)
    by_half = []
    for part, root, projections in zip(weighted[2:], roots[2:], whole.projections[2:], strict=True):
        u, v = get(projections[..., planes]).astype(float).swapaxes(0, 1)
        uv, uu, vv = np.hsplit(get(part @ put(fits, part.dtype)).astype(float), 3)
        through_moments = (2 * u * v * uv - u * u * vv - v * v * uu) / root[:, None]
        through_metric = uu * vv - uv**2
        by_half.append((through_moments + through_metric) / 4 - curvature * (u * u + v * v))
    return np.concatenate(by_half)
