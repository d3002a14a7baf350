"""Keep each point's nearest neighbours, as tiles of inner products are offered."""

from typing import NamedTuple

import numpy as np

from curvimeter.geometry.compiling import compiled, inlined, unsigned
from curvimeter.geometry.graph.lanes import WIDTH, at_most, load, lowest_bit, spread


class Lists(NamedTuple):
    points: np.ndarray  # `[points, k]`, from the nearest. Ties go to the lower index.
    squared: np.ndarray
    worst: np.ndarray  # by point: no neighbour's squared distance exceeds it
    apart: np.ndarray  # the squared distances in one row of a tile, and then NaN
    minima: np.ndarray  # of 2k groups of those


def new_lists(count: int, k: int, tile: int) -> Lists:
    return Lists(
        points=np.full((count, k), count, np.int32),
        squared=np.full((count, k), np.inf),
        worst=np.full(count + WIDTH, np.inf),
        apart=np.empty(tile + WIDTH),
        minima=np.empty(2 * k),
    )


@inlined
def _insert(lists: Lists, point: int, other: int, candidate: float) -> None:
    points, squared = lists.points[unsigned(point)], lists.squared[unsigned(point)]
    last = len(points) - 1
    place = last + 1
    while place and (
        candidate < squared[unsigned(place - 1)]
        or (candidate == squared[unsigned(place - 1)] and other < points[unsigned(place - 1)])
    ):
        place -= 1
        if place < last:
            squared[unsigned(place + 1)] = squared[unsigned(place)]
            points[unsigned(place + 1)] = points[unsigned(place)]
    if place <= last:
        squared[unsigned(place)], points[unsigned(place)] = candidate, other
        lists.worst[unsigned(point)] = min(lists.worst[unsigned(point)], squared[unsigned(last)])


@inlined
def _bound(lists: Lists, width: int) -> float:
    """The median of the groups' minima. At least k of the row lie within it, and few more."""
    minima, groups = lists.minima, len(lists.minima)
    for group in range(groups):
        minima[unsigned(group)] = np.inf
    for start in range(0, width - groups + 1, groups):
        for group in range(groups):
            value, known = lists.apart[unsigned(start + group)], minima[unsigned(group)]
            minima[unsigned(group)] = value if value < known else known
    bound = np.inf
    for value in minima:
        within = 0
        for group in range(groups):
            within += minima[unsigned(group)] <= value
        bound = min(bound, value if 2 * within >= groups else np.inf)
    return bound


@compiled
def offer_tile(products: np.ndarray, norms: np.ndarray, top: int, left: int, lists: Lists) -> None:
    """Insert each pair of a tile into both points' lists, if it is near enough."""
    apart, width = lists.apart, products.shape[1]
    for column in range(width, width + WIDTH):
        apart[column] = np.nan  # which no comparison lets through
    for row in range(top, top + len(products)):
        norm = norms[row]
        for column in range(width):
            product = products[unsigned(row - top), unsigned(column)]
            apart[unsigned(column)] = norm + norms[unsigned(left + column)] - 2.0 * product
        if top == left:  # such a tile has each pair twice, so a row serves its own point alone
            apart[row - top] = np.nan
            lists.worst[row] = min(lists.worst[row], _bound(lists, width))
        for start in range(0, width, WIDTH):
            candidates = load(apart, start)
            for_row = at_most(candidates, spread(lists.worst[unsigned(row)]))
            for_columns = 0 if top == left else at_most(candidates, load(lists.worst, left + start))
            while for_row:
                column = start + lowest_bit(for_row)
                for_row &= for_row - 1
                _insert(lists, row, left + column, apart[unsigned(column)])
            while for_columns:
                column = start + lowest_bit(for_columns)
                for_columns &= for_columns - 1
                _insert(lists, left + column, row, apart[unsigned(column)])
