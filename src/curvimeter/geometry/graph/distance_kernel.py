"""Shortest paths from 16 sources at once, a source to each lane of a vector instruction.

A *row* holds the distances from one node to the ball of an edge's far end, and serves all that
end's edges near the node. One search from a node fills all its rows. Where the rows outnumber
their entries, as around a hub, searches run backwards from the balls, and each fills a column.
"""

from typing import NamedTuple

import numpy as np

from curvimeter.geometry.compiling import compiled, inlined, unsigned
from curvimeter.geometry.graph.lanes import (
    WIDTH,
    aligned,
    below,
    least,
    lesser,
    load,
    spread,
    store,
    where_below,
)

LANES = 2 * WIDTH
WAITING, REACHED, DEFERRED = 0, 1, 2


class Arcs(NamedTuple):
    """Each node's neighbours on one side and then itself, with the length of the edge to each."""

    starts: np.ndarray
    members: np.ndarray
    lengths: np.ndarray


class Plan(NamedTuple):
    """The rows of a batch of edges. Those of one far end are together."""

    of_edge: np.ndarray  # for each point of each edge's near ball: where its row begins
    source: np.ndarray  # by row
    far: np.ndarray
    offset: np.ndarray
    next_row: np.ndarray  # of the same source
    first_row: np.ndarray  # by node
    radius: np.ndarray  # by node: no distance in its rows exceeds it


class Search(NamedTuple):
    best: np.ndarray  # by node, then by lane: the shortest way so far. Then the lanes' radii.
    flags: np.ndarray  # `[WAITING, REACHED or DEFERRED, node]`
    words: np.ndarray  # the same memory, eight nodes at a time
    lane: np.ndarray  # by node, if it is a source
    wanted: np.ndarray  # `[2, LANES]`: places in a ball, and their lanes
    cursor: np.ndarray  # `[2, LANES]`: the row that a lane has got to, and the place in it


def new_search(nodes: int) -> Search:
    words = np.zeros((3, nodes // 8 + 1), np.uint64)
    flags = words.view(np.uint8)
    best = aligned((flags.shape[1] + 1) * LANES, np.inf)
    wanted, cursor = np.zeros((2, 2, LANES), np.int64)
    return Search(best, flags, words, np.full(nodes, -1, np.int8), wanted, cursor)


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
        new_rows = 0
        for arc in range(begin, end):
            row = plan.first_row[near.members[arc]]
            new_rows += row < 0 or plan.far[row] != hub
        if edge and (used + new_rows * size > room or listed + end - begin > len(plan.far)):
            return edge
        for arc in range(begin, end):
            source = near.members[arc]
            row = plan.first_row[source]
            if row < 0 or plan.far[row] != hub:
                plan.next_row[rows] = row
                plan.source[rows] = source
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
def _push(arcs: Arcs, search: Search, node: int) -> None:
    """Shorten the neighbours' ways through `node`, within the radii. Those that change wait."""
    best, radii = search.best, len(search.best) - LANES
    ways = load(best, node * LANES), load(best, node * LANES + WIDTH)
    limits = load(best, radii), load(best, radii + WIDTH)
    for arc in range(arcs.starts[unsigned(node)], arcs.starts[unsigned(node + 1)] - 1):
        other, length = np.int64(arcs.members[unsigned(arc)]), spread(arcs.lengths[unsigned(arc)])
        changed = 0
        for half in range(2):
            known = load(best, other * LANES + half * WIDTH)
            way, limit = ways[half] + length, lesser(known, limits[half])
            store(best, other * LANES + half * WIDTH, where_below(way, limit, way, known))
            changed |= below(way, limit)
        search.flags[WAITING, unsigned(other)] |= changed


@inlined
def _sweep(arcs: Arcs, search: Search, horizon: float) -> bool:
    """Push from the waiting nodes, from the largest degree. False if none was waiting.

    One that every lane has beyond the `horizon` is deferred, since its ways may yet shorten.
    """
    busy = False
    for word in range(search.words.shape[1] - 1, -1, -1):
        while search.words[WAITING, unsigned(word)]:  # any of these eight nodes
            busy = True
            for node in range(8 * word + 7, 8 * word - 1, -1):
                if search.flags[WAITING, unsigned(node)]:
                    search.flags[WAITING, unsigned(node)] = 0
                    search.flags[REACHED, unsigned(node)] = 1
                    ways = load(search.best, node * LANES), load(search.best, node * LANES + WIDTH)
                    is_beyond = least(lesser(ways[0], ways[1])) > horizon
                    search.flags[DEFERRED, unsigned(node)] = is_beyond
                    if not is_beyond:
                        _push(arcs, search, node)
    return busy


@inlined
def _settle(arcs: Arcs, search: Search, horizon: float) -> None:
    """Make every way up to the `horizon` the shortest."""
    for word in range(search.words.shape[1]):
        search.words[WAITING, unsigned(word)] |= search.words[DEFERRED, unsigned(word)]
    while _sweep(arcs, search, horizon):
        pass


@inlined
def _copy_rows(
    far: Arcs, plan: Plan, search: Search, lane: int, horizon: float, distances: np.ndarray
) -> bool:
    """Go on filling a lane's rows, up to a way beyond the horizon. True once all are full."""
    row, first = search.cursor[0, lane], search.cursor[1, lane]
    while row >= 0:
        start, offset = far.starts[plan.far[row]], plan.offset[row]
        for place in range(first, far.starts[plan.far[row] + 1] - start):
            member = np.int64(far.members[unsigned(start + place)])
            distance = search.best[unsigned(member * LANES + lane)]
            if distance > horizon:
                search.cursor[0, lane], search.cursor[1, lane] = row, place
                return False
            distances[unsigned(offset + place)] = distance
        row, first = plan.next_row[row], 0
    search.cursor[0, lane] = row
    return True


@inlined
def _fill_rows(
    far: Arcs, plan: Plan, search: Search, lanes: int, stages: int, distances: np.ndarray
) -> None:
    """Widen the horizon in stages, so that a lane can stop as soon as its rows are full."""
    radii = len(search.best) - LANES
    widest = 0.0
    for lane in range(lanes):
        widest = max(widest, search.best[radii + lane])
    for stage in range(1, stages + 1):
        horizon = widest * stage / stages if stage < stages else np.inf
        _settle(far, search, horizon)
        is_done = True
        for lane in range(lanes):
            if _copy_rows(far, plan, search, lane, horizon, distances):
                search.best[radii + lane] = 0
            else:
                is_done = False
        if is_done:
            return


@inlined
def _copy_columns(far: Arcs, plan: Plan, search: Search, distances: np.ndarray) -> None:
    hub, count = -1, 0
    for row in range(len(plan.far)):
        if plan.far[row] != hub:
            hub, count = plan.far[row], 0
            for place in range(far.starts[hub + 1] - far.starts[hub]):
                lane = search.lane[far.members[unsigned(far.starts[hub] + place)]]
                if lane >= 0:
                    search.wanted[0, count], search.wanted[1, count] = place, lane
                    count += 1
        for column in range(count):
            place, lane = search.wanted[0, column], search.wanted[1, column]
            distance = search.best[unsigned(plan.source[row] * LANES + lane)]
            distances[unsigned(plan.offset[row] + place)] = distance


@compiled
def fill_distances(
    near: Arcs,
    far: Arcs,
    plan: Plan,
    search: Search,
    sources: np.ndarray,
    backwards: bool,
    stages: int,
    distances: np.ndarray,
) -> int:
    """Fill the sources' rows, or columns, by Bellman-Ford sweeps within each source's radius.

    Returns how many nodes the searches reached.
    """
    reached = 0
    for begin in range(0, len(sources), LANES):
        together = sources[begin : begin + LANES]
        for lane in range(len(together)):
            source = together[lane]
            search.lane[source] = lane
            search.best[source * LANES + lane] = 0.0
            search.best[lane - LANES] = plan.radius[source]
            search.flags[WAITING, source] = 1
            search.cursor[0, lane], search.cursor[1, lane] = plan.first_row[source], 0
        if backwards:
            _settle(near, search, np.inf)
            _copy_columns(far, plan, search, distances)
        else:
            _fill_rows(far, plan, search, len(together), stages, distances)
        for source in together:
            search.lane[source] = -1
        for word in range(search.words.shape[1]):
            if search.words[REACHED, word]:
                for node in range(8 * word, 8 * word + 8):
                    reached += search.flags[REACHED, node]
                search.words[REACHED, word] = search.words[DEFERRED, word] = 0
                for start in range(8 * word * LANES, 8 * (word + 1) * LANES, WIDTH):
                    store(search.best, start, spread(np.inf))
    return reached


@compiled
def _settle_all(arcs: Arcs, search: Search) -> None:
    _settle(arcs, search, np.inf)


def distances_from(arcs: Arcs, sources: np.ndarray) -> np.ndarray:
    """`[sources, nodes]`: the shortest ways from up to `LANES` sources. No way gives ∞."""
    nodes = len(arcs.starts) - 1
    search = new_search(nodes)
    best = search.best.reshape(-1, LANES)
    best[sources, np.arange(len(sources))] = 0
    search.flags[WAITING, sources] = 1
    _settle_all(arcs, search)
    return best[:nodes, : len(sources)].T.copy()
