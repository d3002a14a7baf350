"""Shapes on which a fitted curvature means nothing, each known by its distances."""

import numpy as np

from curvimeter.geometry.cloud.hyperbolicity import four_point_delta, relative_delta
from curvimeter.geometry.cloud.patches import patch_products
from curvimeter.geometry.cloud.points import Points, gram

_SAMPLE, _TREE_PATCH = 256, 24
_ROUNDING = 1e-4  # as a share of a distance, which may have been stored with five digits
_HOLLOW = 0.16  # a solid body gives up to 0.1, with a sampling error of 0.02
_FAINT = 0.01  # of a patch's largest variance


def all_tie(points: Points, stream: np.random.Generator) -> bool:
    """Whether every point is equally far from every other, as one-hot vectors are."""
    chosen = stream.permutation(len(points))[:_SAMPLE]
    squared = points.squared(chosen, chosen)[np.triu_indices(len(chosen), 1)]
    return bool(np.ptp(squared) <= _ROUNDING * squared.max())


def span(points: Points, stream: np.random.Generator) -> int:
    """The dimension of the flat space that holds a sample of the points."""
    chosen = stream.permutation(len(points))[:_SAMPLE]
    variances = np.abs(np.linalg.eigvalsh(gram(points.squared(chosen, chosen))))
    return int((variances > _ROUNDING * variances.max()).sum())


def is_a_tree(points: Points, stream: np.random.Generator) -> bool:
    """Whether δ is 0 among near points too, since from afar tight clusters have that."""
    if relative_delta(points, stream) > _ROUNDING:
        return False
    for inner in patch_products(points, min(_TREE_PATCH, len(points)), stream):
        lengths = np.diag(inner)
        distances = np.sqrt((lengths[:, None] + lengths - 2 * inner).clip(0))
        if four_point_delta(distances) > _ROUNDING * distances.max():
            return False
    return True


def is_hollow(points: Points, stream: np.random.Generator) -> bool:
    """Whether the midpoints of pairs fall where no point is, as inside a shell.

    In a solid body of flat space, a midpoint is no further from its nearest point than a point is.
    """
    count = min(_SAMPLE, len(points) // 2)
    first, second = np.split(stream.permutation(len(points))[: 2 * count], 2)
    from_first, from_second = (points.squared(ends, slice(None)) for ends in (first, second))
    between = from_first[np.arange(count), second]
    from_midpoints = (from_first + from_second) / 2 - between[:, None] / 4  # by Apollonius
    usual = np.quantile(np.partition(np.r_[from_first, from_second], 1)[:, 1], 0.9)
    return bool((from_midpoints.min(axis=1) > usual).mean() > _HOLLOW)


def is_locally_euclidean(
    points: Points, dimension: int, size: int, stream: np.random.Generator
) -> bool:
    """Whether patches come nearer to Euclidean as they shrink, as those of any curved space do.

    What no Euclidean points can give shows as a negative variance. Its share falls with a patch's
    squared radius in a curved space, and stays the same under distances such as L1.
    """

    def negative_share(count: int) -> float:
        variances = np.linalg.eigvalsh(patch_products(points, count, stream))
        return float(np.median(-variances[:, 0] / variances[:, -1]))

    small = negative_share(size // 2)
    # Four times the points give 4 ** (2 / dimension) times the squared radius. Its root will do.
    return small < _FAINT or small * 4 ** (1 / dimension) < negative_share(2 * size)
