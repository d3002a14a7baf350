"""Clouds of 2,000 points whose curvature is known, and others that only look curved or flat."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import cast

import numpy as np
from scipy.spatial.distance import cdist

from curvimeter.analyses.vectors.measure.verdict import AgainstTheLadder
from curvimeter.analyses.vectors.records import Resolution
from curvimeter.analyses.vectors.section.words import slight_sign
from curvimeter.analyses.vectors.trials import clouds
from curvimeter.geometry.cloud.given import given_points, metric_of
from curvimeter.stats.nulls import Stream
from curvimeter.stats.trials import Trial, seed_from

POSITIVE, NEGATIVE, FLAT, TREE = "Positive", "Negative", "Flat", "A tree"
SLIGHT, CURVED = "Slightly positive", "Curved, even slightly"
_CLAIMS = {"positive": [POSITIVE, CURVED], "negative": [NEGATIVE, CURVED], "tree": [TREE]}
_PLANTED_RUNS = 30  # each also judges 78 flat nulls
Draw = Callable[[Stream], np.ndarray]


def _claims(draw: Draw, stream: Stream) -> list[str]:
    table = draw(stream)
    points = given_points(table, metric_of(table), stream).points
    judged = AgainstTheLadder(points, seed_from(stream)).verdict(threads=1)
    if judged.verdict != "flat":
        return _CLAIMS.get(judged.verdict, [])
    sign = slight_sign(cast(Resolution, asdict(judged)))
    return {1: [SLIGHT, CURVED], 0: [FLAT], -1: [CURVED]}[sign]


def _turned(draw: Draw, noise: float = 0) -> Draw:
    return lambda stream: clouds.turned(draw(stream), stream, noise=noise)


def _thick_sphere(stream: Stream) -> np.ndarray:
    return np.asarray(clouds.sphere(stream) + stream.normal(0, 0.2, (2000, 3)))


def _city_blocks(stream: Stream) -> np.ndarray:
    disc = np.sqrt(stream.random((2000, 1))) * clouds.sphere(stream, 1)
    return np.asarray(cdist(disc, disc, "cityblock"))


def _three_tight_clusters(stream: Stream) -> np.ndarray:
    return np.asarray(np.eye(3).repeat(100, axis=0) + stream.normal(0, 1e-4, (300, 3)))


def _one_hot(stream: Stream) -> np.ndarray:
    return np.eye(100)[stream.integers(100, size=1000)]


def _planted(case: str, draw: Draw, claim: str) -> Trial:
    return Trial(case, partial(_claims, draw), [claim], fewer_runs=_PLANTED_RUNS, quick_runs=1)


def _impostor(case: str, draw: Draw, claims: Sequence[str]) -> Trial:
    return Trial(case, partial(_claims, draw), impostor_of=claims, quick_runs=2)


TRIALS = [
    _planted("A sphere, turned into 50 dimensions", _turned(clouds.sphere), POSITIVE),
    _planted("The distances of a hyperbolic disc", clouds.hyperbolic_distances, NEGATIVE),
    _planted("A square, turned into 50 dimensions", _turned(clouds.cube), FLAT),
    _planted("A spherical cap of 25°", clouds.cap, SLIGHT),
    _planted("The distances in a random tree", clouds.tree_distances, TREE),
    _impostor("A flat torus", clouds.torus, [CURVED]),
    _impostor("A rolled sheet, with slight noise", _turned(clouds.roll, 0.002), [CURVED]),
    _impostor("Flat clusters in 5 dimensions", partial(clouds.clusters, dimension=5), [CURVED]),
    _impostor("L1 distances in a flat disc", _city_blocks, [CURVED]),
    _impostor(
        "Gaussian noise in 100 dimensions", partial(clouds.gaussian, dimension=100), [CURVED, TREE]
    ),
    _impostor("A doughnut, which has both signs", clouds.doughnut, [POSITIVE, FLAT]),
    _impostor("A sphere in three columns, with noise of 0.2", _thick_sphere, [FLAT]),
    _impostor("Three tight clusters", _three_tight_clusters, [TREE, CURVED]),
    _impostor("One-hot vectors", _one_hot, [TREE, CURVED, FLAT]),
]
