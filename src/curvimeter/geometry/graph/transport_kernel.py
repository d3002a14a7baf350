"""Exact transport for real costs and masses: a network simplex that suits lopsided problems.

Masses are integers, so that nothing is lost or left over. The larger side's points, the *items*,
go to the smaller side's, the *bins*. Most items are leaves of the basis tree, so only bins keep a
price, and only bins and split items are visited when prices change. The tree stays strongly
feasible (Cunningham 1976), which rules out cycling.

The prices prove the optimum. Where their rounding is too coarse for that, they are taken from the
costs exactly, and the solver goes on with what is left.
"""

from typing import NamedTuple

import numpy as np

from curvimeter.geometry.compiling import compiled, inlined, unsigned
from curvimeter.geometry.graph.lanes import WIDTH, differences_equal, least_difference, lowest_bit
from curvimeter.geometry.graph.masses import TOTAL

NONE = -1
PROOF = 1e-11  # the largest duality gap, as a share of the cost or of the edge's length
NOISE = 1e-13  # of a reduced cost, as a share of the largest price or of the edge's length
ROUNDS = 8
SAMPLE_A_BIN, THINNING = 16, 4  # the fewest items in a sample, and its share of the next
LOPSIDED = 16  # items a bin
GRADES = 16  # of the gain by which items take their turns


class Side(NamedTuple):
    """Every node's ball, which ends in the node itself. With no masses they are even."""

    starts: np.ndarray
    members: np.ndarray
    masses: np.ndarray


class Problem(NamedTuple):
    mass: np.ndarray  # [2, points]: of the near side and of the far one
    place: np.ndarray  # [2, points]: in its ball
    column: np.ndarray  # by graph node: its place in the near ball
    cost: np.ndarray  # by item, then by bin
    gain: np.ndarray  # by item
    turns: np.ndarray  # the items, from the last to choose; then a count for each grade


class Tree(NamedTuple):
    """Its nodes are the bins and then the items. A leaf item is in no list of children."""

    parent: np.ndarray
    flow: np.ndarray  # between a node and its parent
    child: np.ndarray
    after: np.ndarray
    before: np.ndarray
    mark: np.ndarray
    price: np.ndarray  # −∞ beyond the last bin


def workspace(nodes: int, points: int, cells: int) -> tuple[Problem, Tree]:
    """One thread's scratch arrays. Pages that stay untouched cost no memory."""
    mass, place = np.zeros((2, 2, points), np.int64)
    column = np.full(nodes, NONE, np.int32)
    turns = np.zeros(points + GRADES + 1, np.int64)
    problem = Problem(mass, place, column, np.zeros(cells + WIDTH), np.zeros(points), turns)
    parent, flow, child, after, before, mark = np.zeros((6, 2 * points), np.int64)
    return problem, Tree(parent, flow, child, after, before, mark, np.zeros(points + WIDTH))


@inlined
def _link(tree: Tree, node: int) -> None:
    """Put a node first in its parent's list of children."""
    parent = tree.parent[unsigned(node)]
    first = tree.child[unsigned(parent)]
    tree.after[unsigned(node)] = first
    tree.before[unsigned(node)] = NONE
    tree.child[unsigned(parent)] = node
    if first != NONE:
        tree.before[unsigned(first)] = node


@inlined
def _unlink(tree: Tree, node: int) -> None:
    """Take a node out of its parent's list of children."""
    after, before = tree.after[unsigned(node)], tree.before[unsigned(node)]
    if before == NONE:
        tree.child[unsigned(tree.parent[unsigned(node)])] = after
    else:
        tree.after[unsigned(before)] = after
    if after != NONE:
        tree.before[unsigned(after)] = before


@inlined
def _following(tree: Tree, node: int, top: int) -> int:
    """The next listed node under `top`, parents first."""
    if tree.child[unsigned(node)] != NONE:
        return int(tree.child[unsigned(node)])
    while node != top and tree.after[unsigned(node)] == NONE:
        node = tree.parent[unsigned(node)]
    return NONE if node == top else int(tree.after[unsigned(node)])


@inlined
def _cheapest(cost: np.ndarray, row: int, price: np.ndarray, bins: int, least: float) -> int:
    """The first bin whose cost less its price equals `least`."""
    for start in range(0, bins, WIDTH):
        bits = differences_equal(cost, row, price, start, least)
        if bits:
            return start + lowest_bit(bits)
    return NONE


@inlined
def _first_prices(cost: np.ndarray, price: np.ndarray, bins: int, items: int) -> None:
    """Price each bin at its mean cost in a lopsided problem, or else its cost to the last item."""
    first_item = 0 if items > LOPSIDED * bins else items - 1
    rows = range(first_item, items, 1 + items // 32)
    for bin_ in range(bins + WIDTH):
        price[bin_] = 0.0 if bin_ < bins else -np.inf
    for item in rows:
        for bin_ in range(bins):
            price[unsigned(bin_)] += cost[unsigned(item * bins + bin_)] / len(rows)


@inlined
def _set_turns(
    work: Problem, cost: np.ndarray, step: int, price: np.ndarray, bins: int, items: int
) -> None:
    """Let the items that gain most over the last bin choose first, which spares most pivots.

    The last bin and the last item are the edge's ends, with their idle masses. In a lopsided
    problem that item takes what the others leave, and otherwise it chooses before them.
    """
    turns = work.turns
    last = items - 1
    largest = 1e-300
    for item in range(last):
        usual = cost[unsigned(item * step + bins - 1)] - price[unsigned(bins - 1)]
        work.gain[unsigned(item)] = usual - least_difference(cost, item * step, price, bins)
        largest = max(largest, work.gain[unsigned(item)])
    last_waits = items > LOPSIDED * bins
    grades_a_gain = (GRADES - 0.5) / largest
    for grade in range(GRADES + 1):  # a counting sort
        turns[unsigned(items + grade)] = 0
    turns[unsigned(0 if last_waits else last)] = last
    turns[unsigned(items)] = 1 if last_waits else 0  # where the lowest grade begins
    for item in range(last):
        turns[unsigned(items + 1 + int(work.gain[unsigned(item)] * grades_a_gain))] += 1
    for grade in range(GRADES):
        turns[unsigned(items + grade + 1)] += turns[unsigned(items + grade)]
    for item in range(last):
        counter = unsigned(items + int(work.gain[unsigned(item)] * grades_a_gain))
        turns[unsigned(turns[counter])] = item
        turns[counter] += 1


@inlined
def _first_tree(
    cost: np.ndarray, step: int, tree: Tree, turns: np.ndarray, bins: int, items: int
) -> int:
    """Each item in its turn takes the cheapest bins that have room. Returns the root.

    `tree.flow` comes with every node's mass. An item's costs begin every `step`.
    """
    room = tree.flow
    unfilled = bins
    root = np.int64(0)
    for node in range(bins + items):
        tree.child[unsigned(node)] = NONE
        tree.mark[unsigned(node)] = 0
    for turn in range(items - 1, -1, -1):
        item = turns[unsigned(turn)]
        node = bins + item
        left = tree.flow[unsigned(node)]
        while True:
            least = least_difference(cost, item * step, tree.price, bins)
            root = _cheapest(cost, item * step, tree.price, bins, least)
            if left < room[unsigned(root)] or unfilled == 1:
                break
            left -= room[unsigned(root)]
            unfilled -= 1
            tree.parent[unsigned(root)] = node
            tree.price[unsigned(root)] = -np.inf
            _link(tree, root)
        room[unsigned(root)] -= left
        tree.parent[unsigned(node)] = root
        tree.flow[unsigned(node)] = left
        if tree.child[unsigned(node)] != NONE:
            _link(tree, node)
    tree.parent[unsigned(root)] = NONE
    return int(root)


@inlined
def _pivot(tree: Tree, bins: int, item: int, entering: int, gain: float, stamp: int) -> float:
    """Send the most that can go from `item` to the bin `entering`. Returns the largest price."""
    parent, flow = tree.parent, tree.flow
    node = item
    while node != NONE:
        tree.mark[unsigned(node)] = stamp
        node = parent[unsigned(node)]
    apex = entering  # where the two ways up meet
    while tree.mark[unsigned(apex)] != stamp:
        apex = parent[unsigned(apex)]
    # Flow falls above the items on the item's way up, and above the bins on the bin's.
    amount, leaving = np.int64(2 * TOTAL), item
    for start in (item, entering):
        node = start
        while node != apex:
            falls = (node < bins) == (start < bins)
            # On the bin's way the bound is 1 higher, so that a tie goes to the later arc.
            if falls and flow[unsigned(node)] < amount + (start < bins):
                amount, leaving = flow[unsigned(node)], node
            node = parent[unsigned(node)]
    for start in (item, entering):
        node = start
        while amount and node != apex:
            falls = (node < bins) == (start < bins)
            flow[unsigned(node)] += -amount if falls else amount
            node = parent[unsigned(node)]
    top, above = (entering, item) if leaving < bins else (item, entering)
    shift = -gain if leaving < bins else gain
    node = top
    while above != leaving:  # hang the cut branch from the new arc
        former, carried = parent[unsigned(node)], flow[unsigned(node)]
        if node < bins or tree.child[unsigned(node)] != NONE:
            _unlink(tree, node)
            if node < bins and tree.child[unsigned(former)] == NONE:
                _unlink(tree, former)
        parent[unsigned(node)] = above
        flow[unsigned(node)] = amount
        if node < bins and tree.child[unsigned(above)] == NONE:
            _link(tree, above)
        if node < bins or tree.child[unsigned(node)] != NONE:
            _link(tree, node)
        above, node, amount = node, former, carried
    node = top
    largest = 0.0
    while node != NONE:
        if node < bins:
            tree.price[unsigned(node)] += shift
            largest = max(largest, abs(tree.price[unsigned(node)]))
        node = _following(tree, node, top)
    return largest


@inlined
def _improve(
    cost: np.ndarray,
    step: int,
    tree: Tree,
    bins: int,
    items: int,
    root: int,
    scale: float,
    pivots: int,
) -> float:
    """Pivot until no item gains by a move. Returns the gain that could be missed, or ∞."""
    price = tree.price
    node = _following(tree, root, root)
    price[root] = 0.0
    while node != NONE:
        if node < bins:
            split = tree.parent[unsigned(node)]
            row = (split - bins) * step
            home = tree.parent[unsigned(split)]
            extra_cost = cost[unsigned(row + node)] - cost[unsigned(row + home)]
            price[unsigned(node)] = price[unsigned(home)] + extra_cost
            scale = max(scale, abs(price[unsigned(node)]))
        node = _following(tree, node, root)
    item = 0
    quiet = 0  # items seen since the last pivot
    stamp = tree.mark[root]
    gain, chosen, lowest = 0.0, 0, 0.0  # of the best move among those
    block = 8 + items // (3 * bins)  # items from which the best pivot is chosen
    while quiet < items:
        home = tree.parent[unsigned(bins + item)]
        now = cost[unsigned(item * step + home)] - price[unsigned(home)]
        least = least_difference(cost, item * step, price, bins)
        if now - least > max(gain, NOISE * (scale + abs(now))):
            gain, chosen, lowest = now - least, item, least
        item = item + 1 if item + 1 < items else 0
        quiet += 1
        if gain and (quiet >= block or quiet == items):
            stamp += 1
            pivots -= 1
            if pivots < 0:
                return np.inf
            entering = _cheapest(cost, chosen * step, price, bins, lowest)
            scale = max(scale, _pivot(tree, bins, bins + chosen, entering, gain, stamp))
            gain = 0.0
            quiet = 0
    return 2 * NOISE * scale


@inlined
def _reduce(cost: np.ndarray, price: np.ndarray, bins: int, items: int) -> None:
    """Take from the costs the prices, by Knuth's exact sum, and each item's least cost."""
    for item in range(items):
        least = least_difference(cost, item * bins, price, bins)
        for bin_ in range(bins):
            original = cost[item * bins + bin_]
            rounded = original - price[bin_]
            part = rounded - original
            lost = (original - (rounded - part)) - (price[bin_] + part)
            cost[item * bins + bin_] = (rounded - least) + lost


@inlined
def _set_masses(work: Problem, side: int, balls: Side, node: int, others: int, alpha: float) -> int:
    """Copy the masses of a node's ball into one side of the problem, and return their total.

    Even masses are multiples of both ends' degrees, and so exact.
    """
    begin = balls.starts[node]
    degree = balls.starts[node + 1] - begin - 1
    if len(balls.masses):
        for place in range(degree + 1):
            work.mass[side, unsigned(place)] = balls.masses[unsigned(begin + place)]
        return TOTAL
    unit = np.int64((1 - alpha) * TOTAL) // (max(degree, 1) * max(others, 1)) * max(others, 1)
    moving = unit * max(degree, 1)
    idle = np.int64(alpha / (1 - alpha) * moving) if moving else TOTAL
    for place in range(degree):
        work.mass[side, unsigned(place)] = unit
    work.mass[side, degree] = idle if degree else idle + moving
    return int(idle + moving)


@inlined
def _keep_positive(work: Problem, side: int, size: int) -> int:
    """Move one side's points that have mass to the front, and return their number."""
    kept = 0
    for place in range(size):
        work.mass[side, unsigned(kept)] = work.mass[side, unsigned(place)]
        work.place[side, unsigned(kept)] = place
        kept += work.mass[side, unsigned(place)] > 0  # with no branch
    return kept


@inlined
def _load(work: Problem, tree: Tree, side: int, bins: int, items: int, stride: int) -> int:
    """Put in the tree every `stride`-th item, and bins shrunk to fit. Returns the items' number.

    The last item may hold a node's whole idle mass, so it shrinks as the bins do.
    """
    count = (items - 1) // stride + 1
    wanted = work.mass[1 - side]
    sampled = 0
    for item in range(count - 1):
        tree.flow[unsigned(bins + item)] = wanted[unsigned((items - 1) % stride + item * stride)]
        sampled += tree.flow[unsigned(bins + item)]
    total = 0
    for bin_ in range(bins):
        total += work.mass[side, bin_]
    share = sampled / max(total - wanted[items - 1], 1)
    for bin_ in range(bins):
        full = work.mass[side, bin_]
        tree.flow[bin_] = full if stride == 1 else np.int64(full * share * (1 - 1e-9))
    tree.flow[bins + count - 1] = (
        wanted[items - 1] if stride == 1 else np.int64(wanted[items - 1] * share) + 1
    )
    return count


@inlined
def _transport(
    work: Problem,
    tree: Tree,
    rows: np.ndarray,
    distances: np.ndarray,
    near: int,
    far: int,
    length: float,
    patience: int,
) -> float:
    """The least total of mass times distance, or NaN if it is not proved."""
    side, bins, items = (0, near, far) if near <= far else (1, far, near)
    near_step, far_step = (bins, 1) if side else (1, bins)
    for begin in range(0, far, 64):  # in strips, since it is transposed
        for source in range(near):
            row = rows[unsigned(work.place[0, unsigned(source)])]
            for target in range(begin, min(begin + 64, far)):
                distance = distances[unsigned(row + work.place[1, unsigned(target)])]
                work.cost[unsigned(source * near_step + target * far_step)] = distance
    _first_prices(work.cost, tree.price, bins, items)
    stride = 1
    while items >= stride * THINNING * SAMPLE_A_BIN * bins:
        stride *= THINNING
    while stride:  # ever larger samples of the items bring the prices close, and few then move
        cost = work.cost[(items - 1) % stride * bins :]
        count = _load(work, tree, side, bins, items, stride)
        _set_turns(work, cost, stride * bins, tree.price, bins, count)
        root = _first_tree(cost, stride * bins, tree, work.turns, bins, count)
        missed = _improve(
            cost, stride * bins, tree, bins, count, root, length, patience * (bins + count)
        )
        stride //= THINNING
    for _ in range(ROUNDS):
        gap = TOTAL * missed
        total = 0.0
        for node in range(bins + items):
            above = tree.parent[unsigned(node)]
            if above == NONE:
                continue
            home, item = (node, above - bins) if node < bins else (above, node - bins)
            source, target = (item, home) if side else (home, item)
            row = rows[unsigned(work.place[0, unsigned(source)])]
            distance = distances[unsigned(row + work.place[1, unsigned(target)])]
            total += tree.flow[unsigned(node)] * distance
            if node < bins:  # a split item must cost the same in each of its bins
                first = tree.parent[unsigned(above)]
                apart = work.cost[item * bins + home] - work.cost[item * bins + first]
                gap += tree.flow[node] * abs(apart - (tree.price[home] - tree.price[first]))
        if gap <= PROOF * max(total, length * TOTAL):
            return total
        _reduce(work.cost, tree.price, bins, items)
        missed = _improve(
            work.cost, bins, tree, bins, items, root, length, patience * (bins + items)
        )
    return np.nan


@compiled
def solve_edges(
    work: Problem,
    tree: Tree,
    near_balls: Side,
    far_balls: Side,
    ends: np.ndarray,
    row_starts: np.ndarray,
    rows: np.ndarray,
    distances: np.ndarray,
    alpha: float,
    patience: int,
    kappa: np.ndarray,
) -> None:
    """Fill `kappa` for edges `[near, far]`. Each point of a near ball has a row of `distances`.

    `patience` is the pivots a point in one round. An edge whose optimum is not proved gets NaN.
    """
    for edge in range(len(ends)):
        near, far = ends[edge, 0], ends[edge, 1]
        first_row = row_starts[edge]
        near_begin, far_begin = near_balls.starts[near], far_balls.starts[far]
        near_size = near_balls.starts[near + 1] - near_begin
        far_size = far_balls.starts[far + 1] - far_begin
        mass = _set_masses(work, 0, near_balls, near, far_size - 1, alpha)
        _set_masses(work, 1, far_balls, far, near_size - 1, alpha)
        for place in range(near_size):
            work.column[near_balls.members[unsigned(near_begin + place)]] = place
        for place in range(far_size):  # what both sides hold at one node need not move
            near_place = work.column[far_balls.members[unsigned(far_begin + place)]]
            if near_place != NONE:
                shared = min(work.mass[0, near_place], work.mass[1, place])
                work.mass[0, near_place] -= shared
                work.mass[1, place] -= shared
        for place in range(near_size):
            work.column[near_balls.members[unsigned(near_begin + place)]] = NONE
        length = distances[rows[first_row + near_size - 1] + far_size - 1]
        giving, taking = _keep_positive(work, 0, near_size), _keep_positive(work, 1, far_size)
        total = 0.0
        if giving == 1:
            row = rows[first_row + work.place[0, 0]]
            for place in range(taking):
                distance = distances[unsigned(row + work.place[1, unsigned(place)])]
                total += work.mass[1, unsigned(place)] * distance
        elif giving:
            total = _transport(
                work, tree, rows[first_row:], distances, giving, taking, length, patience
            )
        kappa[edge] = 1 - total / mass / length
