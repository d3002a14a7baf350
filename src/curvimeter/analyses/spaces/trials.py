"""Data that must be called curved beyond chance, and flat or random data that must not.

Each has 100 points, and is fitted in 2 and 5 dimensions.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
from scipy.spatial.distance import pdist, squareform

from curvimeter.analyses.spaces.measure.given import subject_in_memory
from curvimeter.analyses.spaces.measure.layout import Layout
from curvimeter.analyses.spaces.measure.nulls import gains, nulls_of
from curvimeter.analyses.spaces.measure.spaces import is_treelike, replicate
from curvimeter.analyses.spaces.records import CURVED
from curvimeter.analyses.spaces.section.choosing import passes
from curvimeter.stats.nulls import MIN_REPLICATES, Stream
from curvimeter.stats.trials import Trial, seed_from

CLAIMS = {"hyperbolic": "Hyperbolic beyond chance", "spherical": "Spherical beyond chance"}
POINTS, DIMENSIONS = 100, (2, 5)


def _claims(data: Callable[[Stream], Any], stream: Stream) -> list[str]:
    """By the report's rule. It stops at the first draw of a null that a gain does not pass."""
    seed = seed_from(stream)
    subject = subject_in_memory(data(stream), None, None, seed)
    places, distances = subject.sampled(POINTS, seed)
    observed = gains(distances, DIMENSIONS)
    standing = [space for space in CURVED if passes(float(observed[space]), 0)]  # type: ignore[arg-type]
    if is_treelike(subject, distances, seed):
        return [CLAIMS[space] for space in standing if space == "hyperbolic"]
    draws = list(nulls_of(subject, places, distances).values()) * MIN_REPLICATES
    while standing and draws:
        drawn: Any = replicate(draws.pop(), DIMENSIONS, stream)
        standing = [space for space in standing if drawn and passes(observed[space], drawn[space])]  # type: ignore[arg-type]
    return [CLAIMS[space] for space in standing]


def _noisy(distances: np.ndarray, stream: Stream) -> np.ndarray:
    condensed = squareform(distances, checks=False)
    return np.asarray(squareform(condensed * stream.normal(1, 0.01, len(condensed))))


def _planted(curvature: float, spread: float, stream: Stream) -> np.ndarray:
    return _noisy(Layout(stream.normal(0, spread, (POINTS, 2)), curvature).distances(), stream)


def _tree(stream: Stream) -> nx.Graph:
    return nx.Graph((node, int(stream.integers(node))) for node in range(1, POINTS))


def _grid(stream: Stream) -> nx.Graph:
    return nx.grid_2d_graph(*stream.integers(6, 16, 2))


def _random_graph(stream: Stream) -> nx.Graph:
    degrees = 2 * stream.pareto(2.5, POINTS).clip(max=6) + 2
    return nx.expected_degree_graph(degrees, seed=seed_from(stream), selfloops=False)


def _noise(stream: Stream) -> np.ndarray:
    return stream.normal(size=(POINTS, stream.choice([3, 10, 30, 100, 1000])))


def _heavy_tails(stream: Stream) -> np.ndarray:
    return stream.normal(size=(POINTS, 50)) * stream.lognormal(0, 0.5, (POINTS, 1))


def _clusters(stream: Stream) -> np.ndarray:
    centres = stream.normal(0, stream.uniform(0.5, 4), (stream.integers(3, 20), 30))
    return centres[stream.integers(len(centres), size=POINTS)] + stream.normal(size=(POINTS, 30))


def _noisy_square(stream: Stream) -> np.ndarray:
    return _noisy(squareform(pdist(stream.random((POINTS, 2)))), stream)


def _found(case: str, data: Callable[[Stream], Any], space: str, runs: int | None = 20) -> Trial:
    return Trial(
        case, partial(_claims, data), [CLAIMS[space]], fewer_runs=runs, quick_runs=0 if runs else 2
    )


def _impostor(case: str, data: Callable[[Stream], Any], *spaces: str) -> Trial:
    claims = [CLAIMS[space] for space in spaces or CLAIMS]
    return Trial(case, partial(_claims, data), impostor_of=claims, quick_runs=1)


TRIALS = [
    _found("A random tree", _tree, "hyperbolic", runs=None),
    _found(
        "Distances in a hyperbolic plane, with 1% noise", partial(_planted, -1, 1.2), "hyperbolic"
    ),
    _found("Distances on a sphere, with 1% noise", partial(_planted, 1, 0.8), "spherical"),
    _impostor("A grid", _grid, "hyperbolic"),
    _impostor("A random graph with uneven degrees", _random_graph),
    _impostor("Gaussian noise of 3 to 1,000 dimensions", _noise),
    _impostor("Noise of 50 dimensions and uneven lengths", _heavy_tails),
    _impostor("From 3 to 19 flat clusters", _clusters),
    _impostor("Distances in a square, with 1% noise", _noisy_square),
]
