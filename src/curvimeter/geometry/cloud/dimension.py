"""Intrinsic dimension, from ratios of the distances to neighbours."""

from typing import TypedDict

import numpy as np
from scipy.optimize import brentq

KEPT_SHARE = 0.9
_TIE, _TIED_SHARE = 1e-4, 0.1  # a difference that rounding explains; and how many make a grid


class Scale(TypedDict):
    neighbour: int  # the further of the two whose distances are compared
    distance: float  # their mean
    dimension: float
    error: float


def has_ties(distance: np.ndarray) -> bool:
    """Whether points often have two nearest neighbours, as on a grid. Ratios then say nothing."""
    return bool((distance[:, 1] <= distance[:, 0] * (1 + _TIE)).mean() > _TIED_SHARE)


def intrinsic_dimension(distance: np.ndarray) -> float:
    return by_growth(distance)[0] if has_ties(distance) else two_nn(distance)


def by_growth(distance: np.ndarray) -> tuple[float, float]:
    """The slope of log count on log radius, and its standard error. Tied neighbours count half."""
    slopes = []
    for radii in distance[:: 1 + len(distance) // 2000]:
        starts = np.flatnonzero(np.r_[True, radii[1:] > radii[:-1] * (1 + _TIE)])
        if len(starts) > 2:  # the last shell may be cut short
            counts = 1 + (starts[:-1] + starts[1:]) / 2
            slopes.append(np.polyfit(np.log(radii[starts[:-1]]), np.log(counts), 1)[0])
    if 2 * len(slopes) < min(len(distance), 1000):
        return np.nan, np.nan
    return float(np.mean(slopes)), float(np.std(slopes) / len(slopes) ** 0.5)


def two_nn(distance: np.ndarray) -> float:
    """Facco et al. 2017: the slope of −log(1 − F(μ)) on log μ, without the largest tenth."""
    count = len(distance)
    ratios = np.sort(np.log(distance[:, 1] / distance[:, 0]))[: int(count * KEPT_SHARE)]
    survival = -np.log1p(-np.arange(1, len(ratios) + 1) / count)
    return float(ratios @ survival / (ratios @ ratios)) if ratios.max() > 1e-6 else np.nan


def across_scales(distance: np.ndarray) -> list[Scale]:
    """GRIDE (Denti et al. 2022): maximum likelihood from neighbours n and 2n, for n = 1, 2, 4..."""
    return [_gride(distance, 2**power) for power in range(distance.shape[1].bit_length() - 1)]


def _gride(distance: np.ndarray, inner: int) -> Scale:
    pair = distance[:, [inner - 1, 2 * inner - 1]]
    ratios = np.log(pair[:, 1] / pair[:, 0]).clip(1e-12)

    def slope(d: float) -> float:
        ties = (inner - 1) * (ratios / -np.expm1(-d * ratios)).sum()
        return float(len(ratios) / d + ties - (2 * inner - 1) * ratios.sum())

    low, high = 1e-3, 1e5
    dimension = brentq(slope, low, high, rtol=1e-10) if slope(low) > 0 > slope(high) else np.nan
    bends = (ratios / np.expm1(-dimension * ratios)) ** 2 * np.exp(-dimension * ratios)
    information = len(ratios) / dimension**2 + (inner - 1) * bends.sum()
    return {
        "neighbour": 2 * inner,
        "distance": pair.mean(),
        "dimension": dimension,
        "error": information**-0.5,
    }
