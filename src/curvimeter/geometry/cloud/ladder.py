"""Flat nulls for a cloud, each keeping more of it than the one before."""

import warnings
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.cluster.vq import kmeans2

from curvimeter.geometry.cloud.dimension import two_nn
from curvimeter.geometry.cloud.neighbours import nearest
from curvimeter.geometry.cloud.points import Distances, Vectors

Sampler = Callable[[np.random.Generator], np.ndarray]
CLUSTER_SIZES = 4, 8, 16, 32, 128, 512
_MAX_DIMENSION, _MATCHING_POINTS = 2048, 2000


def ladder(
    points: Vectors | Distances, dimension: float, seed: int
) -> tuple[dict[str, Sampler], dict[str, int]]:
    """The rungs, and the sizes that were fitted. Draws still need the data's normalisation."""
    coordinates, count = points.principal(), len(points)
    width = points.values.shape[1] if isinstance(points, Vectors) else coordinates.shape[1]

    def excess(sampler: Sampler) -> float:
        streams = np.random.default_rng([seed, 2]).spawn(-(-_MATCHING_POINTS // count))
        drawn = (Vectors.of(sampler(stream), points.on_sphere) for stream in streams)
        found = np.mean([two_nn(nearest(each, 2).distance) for each in drawn])
        return float(np.nan_to_num(np.log(found / dimension)))

    # TwoNN reads low in many dimensions, so it is the estimates that are matched.
    too_high = cache(lambda size: excess(isotropic_noise((count, size))))
    low = high = 1 + points.on_sphere
    while too_high(high) < 0 and high < _MAX_DIMENSION:
        low, high = high, 2 * high
    while high - low > max(1, low // 50):
        middle = (low + high) // 2
        low, high = (middle, high) if too_high(middle) < 0 else (low, middle)
    flat = min(low, high, key=lambda size: abs(too_high(size)))
    counts = sorted({max(2, count // size) for size in CLUSTER_SIZES})
    mixtures = {number: flat_clusters(coordinates, number, seed) for number in counts}
    clusters = min(counts, key=lambda number: abs(excess(mixtures[number])))
    rungs = {
        "isotropic": isotropic_noise((count, width)),
        "covariance": _along_axes(coordinates),
        "flat": isotropic_noise((count, flat)),
        "clusters": mixtures[clusters],
    }
    return rungs, {"isotropic": width, "flat": flat, "clusters": clusters}


def isotropic_noise(shape: tuple[int, ...]) -> Sampler:
    return lambda stream: stream.standard_normal(shape, np.float32)


def matched_noise(like: np.ndarray) -> Sampler:
    """Gaussian vectors with the mean, covariance and so effective dimension of `like`."""
    mean = like.mean(axis=0).astype(np.float32)
    variances, axes = np.linalg.eigh(np.cov(like, rowvar=False).reshape(len(mean), -1))
    colouring = (axes * np.sqrt(variances.clip(0))).T.astype(np.float32)
    return lambda stream: stream.standard_normal(like.shape, np.float32) @ colouring + mean


def _along_axes(coordinates: np.ndarray) -> Sampler:
    """Principal coordinates are uncorrelated, so their variances are their covariance."""
    mean, spread = (own.astype(np.float32) for own in (coordinates.mean(0), coordinates.std(0)))
    return lambda stream: stream.standard_normal(coordinates.shape, np.float32) * spread + mean


def flat_clusters(coordinates: np.ndarray, count: int, seed: int) -> Sampler:
    """k-means clusters, each a Gaussian of its own size and covariance, about a new centre.

    The centres are Gaussian too, with the covariance of the old ones, so they trace no manifold.
    """
    mean = coordinates.mean(axis=0)
    values = (coordinates - mean).astype(np.float32)
    with warnings.catch_warnings(action="ignore"):  # of empty clusters, which are dropped
        labels = kmeans2(values, count, minit="points", rng=seed)[1]
    members = [values[labels == label] for label in np.unique(labels)]
    centres = np.array(
        [own.mean(axis=0) * np.float32(len(own) / len(values)) ** 0.5 for own in members]
    )
    factors = [_factor(own - own.mean(axis=0)) for own in members]

    def draw(stream: np.random.Generator) -> np.ndarray:
        places = stream.standard_normal((len(centres),) * 2, np.float32) @ centres + mean.astype(
            np.float32
        )
        parts = zip(members, factors, places, strict=True)
        return np.concatenate(
            [
                stream.standard_normal((len(own), len(factor)), np.float32) @ factor + place
                for own, factor, place in parts
            ]
        )

    return draw


def _factor(centred: np.ndarray) -> np.ndarray:
    """F with FᵀF the covariance, and as few rows as may be."""
    short = np.asarray(np.linalg.qr(centred, "r")) if len(centred) > centred.shape[1] else centred
    return np.asarray(short / np.float32(max(len(centred) - 1, 1)) ** 0.5)
