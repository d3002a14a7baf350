"""Exact Ollivier curvature in hops: two integer maximum flows an edge, on local bitsets.

Take an edge whose `hub` end has the larger degree. Once shared mass is cancelled, the hub's
neighbours (*columns*) supply mass and the other end's neighbours (*sinks*) demand it, at a cost
of 1, 2 or 3. The least total cost is 3·mass − F₁ − F₂: F₁ is the maximum flow over cost-1 pairs,
and F₂ is that flow grown over the pairs that its minimum cut leaves tight (the primal-dual
method, which here is the decomposition theorem of Kao, Lam, Sung and Ting).

Most edges are small enough for `table_flow`. Here is Dinic's method for the rest, with a list of
flows for each column.

With weights, each node also lists itself as a neighbour, and every listed node has its own mass.
"""

from typing import NamedTuple

import numpy as np

from curvimeter.geometry.compiling import compiled, inlined, unsigned
from curvimeter.geometry.graph.hub_view import (
    NONE,
    ONE,
    ZERO,
    Neighbourhood,
    Shape,
    add_adjacent,
    bit_of,
    enter_hub,
    leave_hub,
    lowest_column,
    set_near,
)
from curvimeter.geometry.graph.masses import TOTAL
from curvimeter.geometry.graph.table_flow import Table, fits_table, new_table, unmet_in_table

ROW_CACHE_WORDS = 2**21
FEW_NEIGHBOURS = 3


class Network(NamedTuple):
    """One edge's flow problem."""

    supply: np.ndarray  # by column
    first_flow: np.ndarray  # by column: head of its list of flows
    flows: np.ndarray  # by flow: next flow, sink, amount
    flows_used: np.ndarray
    sink_node: np.ndarray
    demand: np.ndarray
    in_cut: np.ndarray  # by sink: reached by the first flow's last search
    cut: np.ndarray  # bitset of the columns that it reached
    active: np.ndarray  # bitset of the columns that began with supply
    free: np.ndarray  # bitset of the columns that still have some
    rows: np.ndarray  # cache of the bitsets of columns that each sink may draw from
    row_sink: np.ndarray


class Search(NamedTuple):
    """Dinic's level graph and the path being followed through it."""

    level: np.ndarray
    queue: np.ndarray
    cursor: np.ndarray
    seen: np.ndarray
    fresh: np.ndarray
    layer_start: np.ndarray  # a layer is a run of (word index, bits) entries
    layer_word: np.ndarray
    layer_bits: np.ndarray
    path: np.ndarray  # by depth: sink, column, the flow that leads one level down


def workspace(
    starts: np.ndarray, neighbours: np.ndarray, flow_room: int
) -> tuple[Neighbourhood, Network, Search, Table]:
    """One thread's scratch arrays. Pages that stay untouched cost no memory."""
    nodes, degree = len(starts) - 1, int(starts[-1] - starts[-2]) + 2
    words = degree // 64 + 1
    table = min(2 * len(neighbours), nodes * words) + words

    def integers(*shape: int) -> np.ndarray:
        return np.zeros(shape, np.int64)

    def bits(size: int = words) -> np.ndarray:
        return np.zeros(size, np.uint64)

    def unset() -> np.ndarray:
        return np.full(nodes, NONE, np.int32)

    # fmt: off
    return (
        Neighbourhood(starts, neighbours, unset(), bits(table), bits(table), unset()),
        Network(
            supply=integers(degree), first_flow=np.zeros(degree, np.int32),
            flows=integers(flow_room * degree, 3), flows_used=integers(1),
            sink_node=integers(degree), demand=integers(degree), in_cut=np.zeros(degree, bool),
            cut=bits(), active=bits(), free=bits(),
            rows=bits(max(words, min(ROW_CACHE_WORDS, 2 * degree * words))),
            row_sink=integers(degree),
        ),
        Search(
            level=integers(degree), queue=integers(degree), cursor=integers(degree),
            seen=bits(), fresh=bits(), layer_start=integers(degree + 1),
            layer_word=integers(degree), layer_bits=bits(degree), path=integers(degree, 3),
        ),
        new_table(words),
    )
    # fmt: on


@inlined
def _row(view: Neighbourhood, net: Network, shape: Shape, sink: int, second: bool) -> int:
    """Where `net.rows` holds the columns that `sink` may draw from, in the first or second flow."""
    slot = sink & shape.row_mask
    row = slot * shape.words
    if net.row_sink[unsigned(slot)] == sink:
        return row
    net.row_sink[unsigned(slot)] = sink
    node = net.sink_node[unsigned(sink)]
    if second and net.in_cut[unsigned(sink)]:
        set_near(view, shape, node, net.rows, row)
        for word in range(shape.words):
            net.rows[unsigned(row + word)] &= ~net.cut[unsigned(word)]
    else:
        for word in range(shape.words):
            net.rows[unsigned(row + word)] = ZERO
    add_adjacent(view, shape, node, net.rows, row)
    if second and not net.in_cut[unsigned(sink)]:
        for word in range(shape.words):
            net.rows[unsigned(row + word)] &= ~net.cut[unsigned(word)]
    return row


@inlined
def _new_flow(net: Network, column: int, sink: int, amount: int) -> None:
    flow = net.flows_used[0]
    net.flows_used[0] += 1
    net.flows[unsigned(flow), 0] = net.first_flow[unsigned(column)]
    net.flows[unsigned(flow), 1] = sink
    net.flows[unsigned(flow), 2] = amount
    net.first_flow[unsigned(column)] = flow


@inlined
def _add_flow(net: Network, column: int, sink: int, amount: int) -> None:
    """Send `amount` more from a column to a sink, in an entry of its list if one will do."""
    flow = net.first_flow[unsigned(column)]
    while flow != NONE:
        if net.flows[unsigned(flow), 1] == sink or net.flows[unsigned(flow), 2] == 0:
            net.flows[unsigned(flow), 1] = sink
            net.flows[unsigned(flow), 2] += amount
            return
        flow = net.flows[unsigned(flow), 0]
    _new_flow(net, column, sink, amount)


@inlined
def _draw(net: Network, column: int, amount: int) -> None:
    """Take `amount` from a column's supply."""
    net.supply[unsigned(column)] -= amount
    if net.supply[unsigned(column)] == 0:
        net.free[unsigned(column >> 6)] &= ~bit_of(column)


@inlined
def _fill_greedily(net: Network, shape: Shape, sink: int, row: int) -> int:
    """Fill a sink from the columns of `row` that have supply. Returns the amount moved."""
    wanted = left = net.demand[unsigned(sink)]
    for word in range(shape.words):
        bits = net.rows[unsigned(row + word)] & net.free[unsigned(word)]
        while bits and left:
            column = lowest_column(word, bits)
            bits &= bits - ONE
            amount = min(left, net.supply[unsigned(column)])
            left -= amount
            _draw(net, column, amount)
            _new_flow(net, column, sink, amount)
    net.demand[unsigned(sink)] = left
    return int(wanted - left)


@inlined
def _fill_through_a_few(view: Neighbourhood, net: Network, shape: Shape, sink: int) -> int:
    """Fill a sink through its largest neighbours alone. Returns the amount moved.

    In the second flow they mostly reach enough, which spares building the sink's row.
    """
    node = net.sink_node[unsigned(sink)]
    row = (sink & shape.row_mask) * shape.words
    begin, end = view.starts[unsigned(node)], view.starts[unsigned(node + 1)]
    if end - begin <= 2 * FEW_NEIGHBOURS or view.column[unsigned(node)] != NONE:
        return 0
    net.row_sink[unsigned(sink & shape.row_mask)] = NONE
    for word in range(shape.words):
        net.rows[unsigned(row + word)] = ZERO
    for arc in range(end - FEW_NEIGHBOURS, end):
        add_adjacent(view, shape, np.int64(view.neighbours[unsigned(arc)]), net.rows, row)
    for word in range(shape.words):
        net.rows[unsigned(row + word)] &= ~net.cut[unsigned(word)]
    return _fill_greedily(net, shape, sink, row)


@inlined
def _build_levels(
    view: Neighbourhood, net: Network, search: Search, shape: Shape, sinks: int, second: bool
) -> bool:
    """Search breadth first from the unfilled sinks. True if it meets a column with supply."""
    head = tail = entries = depth = 0
    for sink in range(sinks):
        search.level[unsigned(sink)] = NONE
        if net.demand[unsigned(sink)]:
            search.level[unsigned(sink)] = 0
            search.queue[unsigned(tail)] = sink
            tail += 1
    for word in range(shape.words):
        search.seen[unsigned(word)] = ~net.active[unsigned(word)]
    while head < tail:
        for word in range(shape.words):
            search.fresh[unsigned(word)] = ZERO
        for place in range(head, tail):
            sink = search.queue[unsigned(place)]
            search.cursor[unsigned(sink)] = entries
            row = _row(view, net, shape, sink, second)
            for word in range(shape.words):
                search.fresh[unsigned(word)] |= net.rows[unsigned(row + word)]
        head = tail
        supplied = ZERO
        for word in range(shape.words):
            supplied |= search.fresh[unsigned(word)] & net.free[unsigned(word)]
        for word in range(shape.words):
            wanted = net.free[word] if supplied else ~search.seen[word]
            bits = search.fresh[unsigned(word)] & wanted
            if bits:
                search.seen[unsigned(word)] |= bits
                search.layer_word[unsigned(entries)] = word
                search.layer_bits[unsigned(entries)] = bits
                entries += 1
            while bits and not supplied and tail < sinks:
                flow = net.first_flow[unsigned(lowest_column(word, bits))]
                bits &= bits - ONE
                while flow != NONE:
                    sink = net.flows[unsigned(flow), 1]
                    if search.level[unsigned(sink)] == NONE and net.flows[unsigned(flow), 2]:
                        search.level[unsigned(sink)] = depth + 1
                        search.queue[unsigned(tail)] = sink
                        tail += 1
                    flow = net.flows[unsigned(flow), 0]
        depth += 1
        search.layer_start[unsigned(depth)] = entries
        if supplied:
            return True
    return False


@inlined
def _push_along_path(net: Network, search: Search, depth: int) -> int:
    """Move as much as `search.path` can carry, and return that amount."""
    root, last = search.path[0, 0], search.path[unsigned(depth), 1]
    amount = min(net.demand[unsigned(root)], net.supply[unsigned(last)])
    for step in range(depth):
        amount = min(amount, net.flows[unsigned(search.path[step, 2]), 2])
    net.demand[unsigned(root)] -= amount
    _draw(net, last, amount)
    for step in range(depth + 1):
        if step < depth:
            net.flows[unsigned(search.path[step, 2]), 2] -= amount
        _add_flow(net, search.path[step, 1], search.path[step, 0], amount)
    return int(amount)


@inlined
def _fill_along_levels(
    view: Neighbourhood, net: Network, search: Search, shape: Shape, root: int, second: bool
) -> int:
    """Push one sink's part of a blocking flow. Returns the amount, or NONE if out of room."""
    moved = depth = 0
    search.path[0, 0] = root
    while depth >= 0 and net.demand[unsigned(root)]:
        sink = search.path[unsigned(depth), 0]
        row = _row(view, net, shape, sink, second)
        entry = search.cursor[unsigned(sink)]
        bits = ZERO
        while entry < search.layer_start[unsigned(depth + 1)]:
            word = search.layer_word[entry]
            bits = search.layer_bits[unsigned(entry)] & net.rows[unsigned(row + word)]
            if bits:
                break
            entry += 1
        search.cursor[unsigned(sink)] = entry
        if not bits:
            search.level[unsigned(sink)] = NONE
            depth -= 1
            continue
        column = lowest_column(search.layer_word[unsigned(entry)], bits)
        search.path[unsigned(depth), 1] = column
        if net.supply[unsigned(column)]:
            # Keep room for this path and for a later greedy pass, which never checks.
            if net.flows_used[0] + 3 * len(net.supply) > len(net.flows):
                return NONE
            moved += _push_along_path(net, search, depth)
            depth = 0
            continue
        flow = net.first_flow[unsigned(column)]
        while flow != NONE:  # seek a flow to a sink on the next level
            carried = net.flows[unsigned(flow), 2]
            if carried and search.level[unsigned(net.flows[unsigned(flow), 1])] == depth + 1:
                break
            flow = net.flows[unsigned(flow), 0]
        if flow == NONE:
            search.layer_bits[unsigned(entry)] &= ~bit_of(column)
        else:
            search.path[unsigned(depth), 2] = flow
            depth += 1
            search.path[unsigned(depth), 0] = net.flows[unsigned(flow), 1]
    return moved


@inlined
def _unmet_demand(
    view: Neighbourhood, net: Network, search: Search, shape: Shape, sinks: int, unmet: int
) -> int:
    """Demand left after the first flow plus that left after the second; NONE if out of room."""
    total = 0
    for second in (False, True):
        for slot in range(min(sinks, shape.row_mask + 1)):
            net.row_sink[unsigned(slot)] = NONE
        for sink in range(sinks):
            if second and shape.words > 1 and net.demand[unsigned(sink)]:
                unmet -= _fill_through_a_few(view, net, shape, sink)
            if net.demand[unsigned(sink)]:
                unmet -= _fill_greedily(net, shape, sink, _row(view, net, shape, sink, second))
        while unmet and _build_levels(view, net, search, shape, sinks, second):
            for root in range(sinks):
                if search.level[unsigned(root)] == 0:
                    moved = _fill_along_levels(view, net, search, shape, root, second)
                    if moved == NONE:
                        return NONE
                    unmet -= moved
        if not unmet:
            break
        total += unmet
        for sink in range(sinks):
            net.in_cut[unsigned(sink)] = search.level[unsigned(sink)] != NONE
        for word in range(shape.words):
            net.cut[unsigned(word)] = search.seen[unsigned(word)]
    return total


@inlined
def _set_up_edge(
    view: Neighbourhood, net: Network, shape: Shape, other: int, give: int, take: int, idle: int
) -> tuple[int, int, int]:
    """Set up an edge where each column gives `give` and each sink takes `take`, less any shared.

    The hub is left out: it is one hop from every column, so any leftover mass serves it.
    Returns the number of sinks, their total demand and the number of triangles.
    """
    columns = view.starts[shape.hub + 1] - view.starts[shape.hub]
    for column in range(columns):
        net.supply[unsigned(column)] = give
        net.first_flow[unsigned(column)] = NONE
    for word in range(shape.words):
        net.free[unsigned(word)] = ~ZERO
    net.free[shape.words - 1] >>= np.uint64(-columns & 63)
    net.flows_used[0] = 0
    _draw(net, view.column[other], idle)
    sinks = demand = triangles = 0
    for arc in range(view.starts[other], view.starts[other + 1]):
        node = view.neighbours[unsigned(arc)]
        wanted = take
        if view.column[node] != NONE:
            triangles += 1
            wanted -= give
            _draw(net, view.column[node], give)
        if wanted and node != shape.hub:
            net.sink_node[unsigned(sinks)] = node
            net.demand[unsigned(sinks)] = wanted
            sinks += 1
            demand += wanted
    for word in range(shape.words):
        net.active[unsigned(word)] = net.free[unsigned(word)]
    return sinks, demand, triangles


@inlined
def _set_up_masses(
    view: Neighbourhood, net: Network, shape: Shape, other: int, masses: np.ndarray
) -> tuple[int, int]:
    """Set up an edge whose nodes have their own masses. Returns the sinks and their demand.

    The edge's two ends are a column or a sink like any other.
    """
    begin = view.starts[shape.hub]
    for word in range(shape.words):
        net.free[unsigned(word)] = ZERO
    for column in range(view.starts[shape.hub + 1] - begin):
        net.supply[unsigned(column)] = masses[unsigned(begin + column)]
        net.first_flow[unsigned(column)] = NONE
        has_supply = unsigned(masses[unsigned(begin + column)] > 0)  # with no branch
        net.free[unsigned(column >> 6)] |= has_supply << unsigned(column & 63)
    net.flows_used[0] = 0
    sinks = demand = 0
    for arc in range(view.starts[other], view.starts[other + 1]):
        node = view.neighbours[unsigned(arc)]
        wanted = masses[unsigned(arc)]
        if view.column[node] != NONE:
            shared = min(wanted, net.supply[view.column[node]])
            wanted -= shared
            _draw(net, view.column[node], shared)
        if wanted:
            net.sink_node[unsigned(sinks)] = node
            net.demand[unsigned(sinks)] = wanted
            sinks += 1
            demand += wanted
    for word in range(shape.words):
        net.active[unsigned(word)] = net.free[unsigned(word)]
    return sinks, demand


@compiled
def solve_edges(
    view: Neighbourhood,
    net: Network,
    search: Search,
    table: Table,
    hubs: np.ndarray,
    others: np.ndarray,
    masses: np.ndarray,
    alpha: float,
    kappa: np.ndarray,
    triangles: np.ndarray,
) -> bool:
    """Fill `kappa` and `triangles` for edges sorted by hub. False if `net.flows` is too small.

    `masses` is empty, or has one for each listed neighbour. Triangles are then not counted.
    """
    shape = enter_hub(view, hubs[0], len(net.rows))
    for edge in range(len(hubs)):
        hub, other = hubs[edge], others[edge]
        if hub != shape.hub:
            leave_hub(view, shape)
            shape = enter_hub(view, hub, len(net.rows))
        large = view.starts[hub + 1] - view.starts[hub]
        small = view.starts[other + 1] - view.starts[other]
        # From α = 1/(large + 1) up, κ is proportional to 1 − α (Bourne et al.), so that point
        # serves. Below it, masses are scaled to 60 bits, finer than α itself is held.
        linear = alpha * (large + 1) >= 1
        unit = 1 if linear else (1 << 60) // (large * (small + 1))
        give, take = small * unit, large * unit
        idle = give if linear else min(give, np.int64(alpha / (1 - alpha) * large * give))
        if len(masses):
            sinks, demand = _set_up_masses(view, net, shape, other, masses)
        else:
            sinks, demand, triangles[edge] = _set_up_edge(view, net, shape, other, give, take, idle)
        if fits_table(table, sinks, shape):
            problem = net.supply, net.active, net.sink_node[:sinks], net.demand
            unmet = unmet_in_table(view, shape, table, *problem)
        else:
            unmet = _unmet_demand(view, net, search, shape, sinks, demand)
        if unmet == NONE:
            return False
        if len(masses):
            kappa[edge] = 1 - (demand + unmet) / TOTAL
            continue
        cost = take - idle + demand + unmet
        mass = large * give + idle
        kappa[edge] = (mass - cost) / (large * give) * (1 - alpha)
    leave_hub(view, shape)
    return True
