"""Does a curved space gain more on the data than on rewired graphs, or on flat noise?

Noise gains too: points in many flat dimensions are all about equally far apart, as a star's are.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import cut_tree, ward
from scipy.spatial.distance import squareform
from sklearn.metrics import silhouette_score

from curvimeter.analyses.spaces.measure.descent import Target
from curvimeter.analyses.spaces.measure.fitting import fit_spaces
from curvimeter.analyses.spaces.measure.subjects import Subject, graph_distances
from curvimeter.analyses.spaces.records import CURVED, FLAT
from curvimeter.geometry.cloud.hyperbolicity import relative_delta
from curvimeter.geometry.cloud.points import Distances, Vectors
from curvimeter.geometry.graph.null_graphs import NullGraphs
from curvimeter.geometry.graph.pieces import pieces
from curvimeter.stats.nulls import Statistics, Stream

Draw = Callable[[Stream], np.ndarray | None]  # the distances of one replicate, if there is one
_NEGLIGIBLE = 1e-3  # a distortion. Where flat space has less, a gain is a share of this.
_TRIES = 100
_SMALL_CLUSTER, _SMALLEST_CLUSTER = 16, 3  # points, on average


def gains(distances: np.ndarray, dimensions: Sequence[int]) -> Statistics:
    """By curved space, the share of flat space's distortion that it saves, over the dimensions.

    It is NaN unless every fit converged. With it come `delta`, and each space's distortions.
    """
    target = Target.of(distances)
    fits = [fit_spaces(target, dimension) for dimension in dimensions]
    distortions = {
        space: np.array([fit[space].distortion if fit[space].converged else np.nan for fit in fits])
        for space in (FLAT, *CURVED)
    }
    flat = distortions[FLAT]
    return {
        **{
            space: np.mean((flat - distortions[space]) / flat.clip(_NEGLIGIBLE)) for space in CURVED
        },
        **{f"{space}_distortions": values for space, values in distortions.items()},
        "delta": relative_delta(Distances(distances), np.random.default_rng(0)),
    }


def nulls_of(subject: Subject, places: np.ndarray, distances: np.ndarray) -> dict[str, Draw]:
    """By name. `distances` are those among the `places`."""
    if subject.graph:
        return {"rewired": partial(_rewired, NullGraphs.of(subject.graph), places)}
    points = Distances(distances).principal()
    return {
        "covariance": lambda stream: _distances(_mixed(points, stream)),
        "radii": partial(_with_the_same_radii, points),
        "clusters": partial(_in_like_clusters, points, _groupings(points)),
    }


def _rewired(null: NullGraphs, nodes: np.ndarray, stream: Stream) -> np.ndarray | None:
    for _ in range(_TRIES):
        graph = null.draw(stream)
        if not pieces(graph.nodes, graph.edges).any():
            return graph_distances(graph, nodes)
    return None


def _mixed(points: np.ndarray, stream: Stream) -> np.ndarray:
    """A random rotation among the points, and not of their space. It keeps their covariance.

    Gaussian points are then exactly as likely as before, however wide they are. New ones with the
    sample's covariance would not be, since a sample's covariance is more uneven than its source's.
    """
    centre, count = points.mean(axis=0), len(points)
    if count < 3:
        return points
    _, spread, axes = np.linalg.svd(points - centre, full_matrices=False)
    rank = min(len(spread), count - 1)
    noise = stream.standard_normal((count, rank))
    rotated, triangle = np.linalg.qr(noise - noise.mean(axis=0))
    return np.asarray(rotated * np.sign(triangle.diagonal()) * spread[:rank] @ axes[:rank] + centre)


def _with_the_same_radii(points: np.ndarray, stream: Stream) -> np.ndarray:
    """Some points far out and others near the centre look like a tree's leaves and root."""
    radii = np.linalg.norm(points, axis=1, keepdims=True)
    directions = _mixed(points / radii.clip(1e-9 * radii.max()), stream)
    return _distances(directions * radii / np.linalg.norm(directions, axis=1, keepdims=True))


def _groupings(points: np.ndarray) -> list[np.ndarray]:
    """Ward's clusters, as many as stand apart best: of any size, and of a small one.

    The null is too weak if it merges real clusters, and also if it splits them. Silhouettes can
    favour a few large clusters where real ones overlap, so it draws from both groupings.
    """
    distances = _distances(points)
    counts = np.arange(2, len(points) // _SMALLEST_CLUSTER + 1)
    cuts = cut_tree(ward(squareform(distances, checks=False)), counts).T
    scores = np.array([silhouette_score(distances, cut, metric="precomputed") for cut in cuts])
    are_small = counts >= len(points) // _SMALL_CLUSTER
    return [cuts[scores.argmax()], cuts[are_small][scores[are_small].argmax()]]


def _in_like_clusters(
    points: np.ndarray, groupings: list[np.ndarray], stream: Stream
) -> np.ndarray:
    """Points are mixed within each cluster, and so are the centres, which undoes any hierarchy."""
    cluster = groupings[stream.integers(len(groupings))]
    members = [cluster == number for number in np.unique(cluster)]
    centres = np.array([points[is_member].mean(axis=0) for is_member in members])
    drawn = np.empty_like(points)
    for is_member, shift in zip(members, _mixed(centres, stream) - centres, strict=True):
        drawn[is_member] = _mixed(points[is_member], stream) + shift
    return _distances(drawn)


def _distances(points: np.ndarray) -> np.ndarray:
    squared = Vectors.of(points).squared(slice(None), slice(None))
    np.fill_diagonal(squared, 0)
    return np.asarray(np.sqrt((squared + squared.T) / 2))
