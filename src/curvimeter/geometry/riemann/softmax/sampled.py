"""An estimate from the likeliest tokens, a sample of the rest, and random planes.

It is a jackknife over groups of the sampled tail, each with planes of its own. That removes the
leading bias of inverting a sampled metric, and its spread holds both errors.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np

from curvimeter.geometry.riemann.softmax.algebra import Algebra, Array
from curvimeter.geometry.riemann.softmax.exact import orthonormal
from curvimeter.threads import run_threaded

ROWS_A_DIMENSION, MIN_ROWS, GROUPS, PLANES_A_GROUP = 12, 4096, 8, 4
# The likeliest tokens span many orders of magnitude. Those after the first LEADING, and within
# FLOAT32_RANGE of the probability that resolves the last dimension, can be held in float32.
LEADING, FLOAT32_RANGE = 16, 300
# The trace of all tokens, and the mean diagonal of those in float32, over the smallest pivot.
MAX_CONDITION, MAX_IN_FLOAT32 = 1e13, 3e3
_GROW = GROUPS / (GROUPS - 1)


class _Sample(NamedTuple):
    """The leading tokens, the other certain ones, and then each group of the drawn ones."""

    parts: list[np.ndarray]
    root: np.ndarray  # of each token's weight, in the same order
    unit: float  # the probability of weight 1, which keeps float32 within its range


def sampled_sums(
    algebra: Algebra,
    rows: Array,
    probabilities: np.ndarray,
    planes: np.ndarray,
    streams: list[np.random.Generator],
    threads: int,
) -> list[np.ndarray]:
    """For each state: K, its error and its rounding, for all planes and then its chosen ones."""
    xp, put = algebra.xp, algebra.put
    states = range(len(streams))
    samples = run_threaded(
        lambda state: _sample(probabilities[state], rows.shape[1], streams[state]), states, threads
    )
    light = probabilities.astype(np.float32)
    for state, sample in enumerate(samples):
        light[state, sample.parts[0]] = 0
    light_sums = put(put(light) @ rows, xp.float64)

    @np.errstate(all="ignore")  # what overflows is flagged by its rounding
    def estimate(state: int) -> np.ndarray:
        sample = samples[state]
        first, *others = sample.parts
        # The mean is held as an offset from the likeliest row, which a certain prediction's equals.
        likeliest = put(rows[first[0]], xp.float64)
        leading = put(rows[put(first)], xp.float64) - likeliest
        offset = put(probabilities[state, first]) @ leading
        offset += light_sums[state] - likeliest * float(light[state].sum(dtype=float))
        leading = (leading - offset) * put(sample.root[: len(first), None])
        roots = np.split(sample.root, np.cumsum(list(map(len, sample.parts)))[:-1])[1:]
        weighted = [leading]
        mean = put(likeliest + offset, xp.float32)
        for tokens, root in zip(others, roots, strict=True):
            part = rows[put(tokens)]
            part -= mean
            part *= put(root[:, None], xp.float32)
            weighted.append(part)
        return _jackknife(algebra, weighted, sample, planes[state], streams[state])

    return run_threaded(estimate, states, threads)


def weighted_tokens(
    probability: np.ndarray, rank: int, stream: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A sample of the tokens, and weights with which it stands for them all."""
    sample = _sample(probability.clip(1e-300), rank, stream)
    return np.concatenate(sample.parts), sample.root**2 * sample.unit


def _sample(probability: np.ndarray, rank: int, stream: np.random.Generator) -> _Sample:
    """Draw tokens, each with a chance in proportion to its probability, up to certainty."""
    order = np.argsort(-probability)
    count = max(ROWS_A_DIMENSION * rank, MIN_ROWS)
    ranked = probability[order]
    chance = np.ones(len(order))
    certain = min(count, len(order))
    drawn = order[:0]
    if count < np.count_nonzero(probability):
        thresholds = ranked[::-1].cumsum()[::-1][:count] / np.arange(count, 0, -1)
        certain = max(int((ranked[:count] <= thresholds).argmax()), count // 4)
        chance[certain:] = np.minimum(ranked[certain:] / thresholds[certain], 1)
        drawn = certain + np.flatnonzero(stream.random(len(order) - certain) < chance[certain:])
    unit = ranked[rank]
    group = stream.integers(GROUPS, size=len(drawn))
    leading = min(max(LEADING, int((ranked[:rank] > FLOAT32_RANGE * unit).sum())), certain)
    places = [np.arange(leading), np.arange(leading, certain)]
    places += [drawn[group == number] for number in range(GROUPS)]
    kept = np.concatenate(places)
    with np.errstate(all="ignore"):
        root = np.sqrt(ranked[kept] / chance[kept] / unit)
    return _Sample([order[part] for part in places], root, unit)


def _jackknife(
    algebra: Algebra,
    weighted: list[Array],
    sample: _Sample,
    chosen: np.ndarray,
    stream: np.random.Generator,
) -> np.ndarray:
    """K, its error and its rounding: a row for all planes, and one for each `chosen` plane.

    `weighted` holds the centred rows of each part of the sample, times their roots.
    """
    xp, put, get, solve, _ = algebra
    rank = weighted[0].shape[1]
    estimates = np.full((1 + len(chosen), 3), np.nan)
    factored = _factors(algebra, weighted)
    if factored is None:
        return estimates
    factors, rounding = factored
    # Planes in whitened coordinates, `[2, planes, rank]`: all of them for the whole sample, and
    # one group's for the sample without that group. The chosen planes come last in each.
    pairs = np.linalg.qr(stream.standard_normal((GROUPS, PLANES_A_GROUP, rank, 2))).Q
    planes = [pairs.reshape(-1, rank, 2), *pairs]
    if len(chosen):
        whitened = [orthonormal(get(factor.T @ put(chosen.mT))) for factor in factors]
        planes = list(map(np.concatenate, zip(planes, whitened, strict=True)))
    sizes = list(map(len, planes))
    solved = []
    for factor, bases in zip(factors, planes, strict=True):
        columns = put(bases.transpose(1, 2, 0).reshape(rank, -1))
        solved.append(solve(factor.T, columns, False).reshape(rank, 2, -1))
    directions = xp.concatenate(solved, axis=2).reshape(rank, -1)
    left_out = np.repeat(np.arange(-1, GROUPS), sizes)  # by plane: a group, or -1 for none
    moments = 0
    start = 0
    for group, part in enumerate(weighted, -2):  # the two certain parts are in no group
        u, v = (part @ put(directions, part.dtype)).reshape(-1, 2, len(left_out)).swapaxes(0, 1)
        kept = np.where((left_out < 0) | (group < 0), 1, _GROW * (left_out != group))
        root = sample.root[start : start + len(part), None]
        share = put(kept, part.dtype) / put(root, part.dtype)
        products = xp.concatenate([u * v * share, u * u * share, v * v * share], axis=1)
        moments = moments + put(part.T @ products, xp.float64)
        start += len(part)
    thirds = np.split(get(moments).reshape(rank, 3, -1), np.cumsum(sizes)[:-1], axis=2)
    values, bounds = [], []
    for factor, third in zip(factors, thirds, strict=True):
        uv, uu, vv = get(solve(factor, put(third.reshape(rank, -1)), True)).T.reshape(3, -1, rank)
        values.append((uv**2 - uu * vv).sum(axis=1) / (4 * sample.unit))
        terms = np.sqrt((uu**2).sum(axis=1) * (vv**2).sum(axis=1)) / sample.unit
        bounds.append(rounding * terms)
    whole, partial = values[0], np.array(values[1:])
    random_planes = GROUPS * PLANES_A_GROUP
    by_group = whole[:random_planes].reshape(GROUPS, -1).mean(axis=1)
    without_group = partial[:, :PLANES_A_GROUP].mean(axis=1)
    estimates[0] = _combined(by_group, without_group, bounds[0][:random_planes])
    for place in range(-len(chosen), 0):
        estimates[place] = _combined(whole[place], partial[:, place], bounds[0][[place]])
    return estimates


def _factors(algebra: Algebra, weighted: list[Array]) -> tuple[list[Array], float] | None:
    """The Cholesky factors of the metric, whole and without each group. None if it is singular.

    Also the share by which rounding may move the inverse. All groups have it alike, so their
    spread does not show it.
    """
    xp = algebra.xp
    leading, fixed, *parts = (part.T @ part for part in weighted)
    tail = sum(parts)
    base = leading + fixed
    metrics = chain([base + tail], (base + _GROW * (tail - part) for part in parts))
    factors = [factor for factor in map(algebra.cholesky, metrics) if factor is not None]
    if len(factors) <= GROUPS:
        return None
    pivot = xp.diag(factors[0]).min() ** 2
    in_float32 = float(xp.diag(fixed + tail).mean() / pivot)
    if not (xp.trace(base) < MAX_CONDITION * pivot and in_float32 < MAX_IN_FLOAT32):
        return None
    return factors, float(np.finfo(np.float32).eps) * max(in_float32, 1)


def _combined(whole: np.ndarray, partial: np.ndarray, bounds: np.ndarray) -> list[float]:
    """The jackknife's estimate, its standard error, and the mean bound on its rounding."""
    values = GROUPS * whole - (GROUPS - 1) * partial
    # The standard deviation of Student's t, since a few groups give the error itself loosely.
    widening = np.sqrt((GROUPS - 1) / (GROUPS - 3))
    error = widening * values.std(ddof=1) / np.sqrt(GROUPS)
    return [values.mean(), error, bounds.mean()]
