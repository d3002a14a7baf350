"""The best layout in each space, and an interval for its curvature."""

from collections.abc import Collection

import numpy as np
from scipy.special import stdtrit

from curvimeter.analyses.spaces.measure.descent import ROUNDS, Fit, Rounds, Target, descend
from curvimeter.analyses.spaces.measure.layout import Layout
from curvimeter.analyses.spaces.measure.starts import eigen_start, filled
from curvimeter.analyses.spaces.records import CURVED, FLAT, Space

# √|K| times the longest distance. Beyond the first, float64 cannot tell near points apart.
_FURTHEST = {"hyperbolic": 24, "spherical": 1.5 * np.pi}
_TRIED = {"hyperbolic": (2, 5, 12), "spherical": (1, 2, 3)}  # the same, for the eigenvector start
_POINTS_TO_CHOOSE_BY, _SPLITS = 120, 6
_NO_CURVATURE = 1e-6


def bounds_of(space: Space, target: Target) -> tuple[float, float]:
    if space == FLAT:
        return 0, 0
    furthest = float((_FURTHEST[space] / target.longest) ** 2)
    return (-furthest, 0) if space == "hyperbolic" else (0, furthest)


def fit_spaces(
    target: Target, dimension: int, curved: Collection[Space] = CURVED
) -> dict[Space, Fit]:
    """Flat space and the `curved` ones. It is their limit, so neither ends worse than it."""
    distances = filled(target.distances, target.known)
    flat = descend(target, eigen_start(distances, dimension, 0), (0, 0))
    fits = {FLAT: flat}
    for space in curved:
        bounds, starts = bounds_of(space, target), [flat.layout]
        if curvature := _promising_curvature(distances, dimension, space):
            starts.append(eigen_start(distances, dimension, curvature))
        rough = [descend(target, start, bounds, ROUNDS[:1]) for start in starts]
        # One that is still curved goes on even if it is behind: a strong curvature comes slowly.
        best = min(rough, key=lambda fit: (not fit.layout.curvature, fit.distortion))
        if best.layout.curvature:
            best = descend(target, best.layout, bounds, ROUNDS[1:])
        fits[space] = _or_flat(best, flat)
    return fits


def refitted(target: Target, fits: dict[Space, Fit]) -> dict[Space, Fit]:
    """From fits to some of the target's pairs."""
    flat = descend(target, fits[FLAT].layout, (0, 0), _closely(fits[FLAT]))
    again = {FLAT: flat}
    for space in fits.keys() - {FLAT}:
        fit = fits[space]
        if fit.layout.curvature:
            fit = descend(target, fit.layout, bounds_of(space, target), _closely(fit))
        again[space] = _or_flat(fit, flat)
    return {space: again[space] for space in fits}


def curvature_interval(target: Target, space: Space, fit: Fit, seed: int) -> tuple[float, float]:
    """95%, from fits to complementary halves of the points. NaN if those are too few.

    Noise in the pairs gives a half four times the variance of the whole, and the choice of points
    gives it twice. The step from halves to quarters shows which it is. Each point's own coordinates
    also bias the curvature, twice as much in a half, so the interval reaches that much further.
    """
    (count, dimension), curvature = fit.layout.points.shape, fit.layout.curvature
    if space == FLAT:
        return 0, 0
    fewest = 2 * (dimension + 2)
    if count // 2 < fewest:
        return np.nan, np.nan
    stream = np.random.default_rng([seed, 3])
    orders = [stream.permutation(count) for _ in range(_SPLITS)]
    either_sign = bounds_of("hyperbolic", target)[0], bounds_of("spherical", target)[1]

    def in_parts(parts: int) -> np.ndarray:
        """`[splits, parts]`: the curvature of each."""
        subsets = [rows for order in orders for rows in np.array_split(order, parts)]
        fits = (
            descend(target.only(rows), fit.layout.only(rows), either_sign, _closely(fit))
            for rows in subsets
        )
        return np.reshape([each.layout.curvature for each in fits], (_SPLITS, parts))

    halves, growth = in_parts(2), 2.0
    of_a_half = halves.var(axis=1, ddof=1).mean()
    if count // 4 >= fewest and of_a_half:
        growth = np.clip(in_parts(4).var(axis=1, ddof=1).mean() / of_a_half, 2, 4)
    reach = stdtrit(_SPLITS, 0.975) * np.sqrt(of_a_half / growth)
    unbiased = 2 * curvature - halves.mean()
    ends = min(curvature, unbiased) - reach, max(curvature, unbiased) + reach
    low, high = np.clip(ends, *bounds_of(space, target))
    return float(low), float(high)


def _closely(fit: Fit) -> Rounds:
    """For a curvature that is reported. Data that nearly fits has a sharp one, worth more steps.

    In many dimensions the points make up for a wrong curvature, so it settles more slowly still.
    """
    dimension = max(fit.layout.points.shape[1], 2)
    return ((0.1, 4e-5 / dimension if fit.distortion < 0.02 else 2e-4),)


def _or_flat(curved: Fit, flat: Fit) -> Fit:
    has_curvature = abs(curved.layout.curvature) > _NO_CURVATURE
    return curved if has_curvature and curved.distortion < flat.distortion else flat


def _promising_curvature(distances: np.ndarray, dimension: int, space: Space) -> float:
    """The one whose eigenvectors keep a sample's distances best, or 0 if flat ones do."""
    step = 1 + len(distances) // max(_POINTS_TO_CHOOSE_BY, 6 * dimension)
    some, sign = distances[::step, ::step], -1 if space == "hyperbolic" else 1

    def misfit(curvature: float) -> float:
        layout: Layout = eigen_start(some, dimension, curvature)
        return float((np.abs(layout.distances() - some)[some > 0] / some[some > 0]).mean())

    tried = (sign * (reach / distances.max()) ** 2 for reach in _TRIED[space])
    return float(min([0, *tried], key=misfit))
