"""Shortest paths from 16 sources at once, a source to each lane of a vector instruction.

A *row* holds the distances from one node to the ball of an edge's far end, and serves all that
end's edges near the node. One search from a node fills all its rows.
"""

from typing import NamedTuple

import numpy as np

from curvimeter.geometry.compiling import compiled, inlined, unsigned
from curvimeter.geometry.graph.lanes import SOURCES as LANES
from curvimeter.geometry.graph.lanes import pull


class Arcs(NamedTuple):
    """Each node's neighbours on one side and then itself, with the length of the edge to each."""

    starts: np.ndarray
    members: np.ndarray
    lengths: np.ndarray


class Plan(NamedTuple):
    """The rows of a batch of edges."""

    of_edge: np.ndarray  # for each point of each edge's near ball: where its row begins
    far: np.ndarray  # by row
    offset: np.ndarray
    next_row: np.ndarray  # of the same source
    first_row: np.ndarray  # by node
    radius: np.ndarray  # by node: no distance in its rows exceeds it


@compiled
def plan_rows(
    near: Arcs, far: Arcs, ends: np.ndarray, reach: np.ndarray, room: int, plan: Plan
) -> int:
    """Fill `plan` for as many edges, sorted by far end, as fit in `room`. Returns their number.

    `reach` bounds the way from each edge's near end to any point of its far ball.
    """
    rows = used = listed = 0
    for edge in range(len(ends)):
        begin, end = near.starts[ends[edge, 0]], near.starts[ends[edge, 0] + 1]
        hub = ends[edge, 1]
        size = far.starts[hub + 1] - far.starts[hub]
        if edge and (used + (end - begin) * size > room or listed + end - begin > len(plan.far)):
            return edge
        for arc in range(begin, end):
            source = near.members[arc]
            row = plan.first_row[source]
            if row < 0 or plan.far[row] != hub:
                plan.next_row[rows] = row
                plan.far[rows] = hub
                plan.offset[rows] = used
                plan.first_row[source] = row = rows
                rows += 1
                used += size
            plan.of_edge[listed] = plan.offset[row]
            listed += 1
            # The excess allows for rounding.
            bound = (near.lengths[arc] + reach[edge]) * (1 + 1e-9)
            plan.radius[source] = max(plan.radius[source], bound)
    return len(ends)


@inlined
def _wake(arcs: Arcs, node: int, flags: np.ndarray) -> None:
    """Mark the node's neighbours as waiting."""
    for arc in range(arcs.starts[unsigned(node)], arcs.starts[unsigned(node + 1)] - 1):
        flags[0, arcs.members[unsigned(arc)]] = 1


@inlined
def _sweep(
    inward: Arcs, outward: Arcs, best: np.ndarray, flags: np.ndarray, words: np.ndarray
) -> bool:
    """Update every waiting node, from the largest degree. False if none came nearer."""
    busy = False
    radii = len(best) // LANES - 1
    for word in range(words.shape[1] - 1, -1, -1):
        if not words[0, unsigned(word)]:  # none of these eight nodes waits
            continue
        for node in range(8 * word + 7, 8 * word - 1, -1):
            if flags[0, unsigned(node)]:
                flags[0, unsigned(node)] = 0
                begin, end = inward.starts[unsigned(node)], inward.starts[unsigned(node + 1)] - 1
                if pull(best, node, inward.members, inward.lengths, begin, end, radii):
                    busy = True
                    flags[1, unsigned(node)] = 1
                    _wake(outward, node, flags)
    return busy


@inlined
def _copy_rows(
    arcs: Arcs, plan: Plan, source: int, best: np.ndarray, lane: int, distances: np.ndarray
) -> None:
    """Copy the distances in one lane of `best` into all the rows of its source."""
    row = plan.first_row[source]
    while row >= 0:
        start, offset = arcs.starts[plan.far[row]], plan.offset[row]
        for place in range(arcs.starts[plan.far[row] + 1] - start):
            member = np.int64(arcs.members[unsigned(start + place)])
            distances[unsigned(offset + place)] = best[unsigned(member * LANES + lane)]
        row = plan.next_row[row]


@compiled
def fill_rows(
    inward: Arcs,
    outward: Arcs,
    plan: Plan,
    sources: np.ndarray,
    distances: np.ndarray,
    best: np.ndarray,
    flags: np.ndarray,
    words: np.ndarray,
) -> None:
    """Fill the sources' rows of `distances`, by Bellman-Ford sweeps within each source's radius.

    `best` has the lanes of each node, all infinite, and then the radii. `flags` has a byte for each
    node that waits, and one for each that was reached. `words` is the same, eight at a time.
    """
    for begin in range(0, len(sources), LANES):
        lanes = min(LANES, len(sources) - begin)
        for lane in range(lanes):
            source = sources[begin + lane]
            best[source * LANES + lane] = 0.0
            best[lane - LANES] = plan.radius[source]
            flags[1, source] = 1
            _wake(outward, source, flags)
        while _sweep(inward, outward, best, flags, words):
            pass
        for lane in range(lanes):
            _copy_rows(outward, plan, sources[begin + lane], best, lane, distances)
        for word in range(words.shape[1]):
            if words[1, word]:
                words[1, word] = 0
                for cell in range(8 * word * LANES, 8 * (word + 1) * LANES):
                    best[unsigned(cell)] = np.inf
