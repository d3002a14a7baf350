"""Exact transport for real costs: set each edge's problem up, solve it, and prove the optimum.

The larger side's points, the *items*, go to the smaller side's, the *bins*. Their prices give the
proof. Where rounding is too coarse for that, the prices are taken from the costs exactly, and the
simplex goes on with what is left.
"""

from typing import NamedTuple

import numpy as np

from curvimeter.geometry.compiling import compiled, inlined, unsigned
from curvimeter.geometry.graph.lanes import WIDTH, aligned
from curvimeter.geometry.graph.masses import TOTAL
from curvimeter.geometry.graph.simplex_kernel import (
    NONE,
    Costs,
    Tree,
    first_tree,
    guess_prices,
    improve,
    new_tree,
    reduce_costs,
)

PROOF = 1e-11  # the largest duality gap, as a share of the cost or of the edge's length
ROUNDS = 8
SAMPLE_A_BIN, THINNING = 16, 4  # the fewest items in a sample, and its share of the next


class Side(NamedTuple):
    """Every node's ball, which ends in the node itself. With no masses they are even."""

    starts: np.ndarray
    members: np.ndarray
    masses: np.ndarray


class Problem(NamedTuple):
    mass: np.ndarray  # [2, points]: of the near side and of the far one
    place: np.ndarray  # [2, points]: in its ball
    column: np.ndarray  # by graph node: its place in the near ball
    cost: np.ndarray  # by item, then by bin, padded to whole lanes


def workspace(nodes: int, points: int, cells: int) -> tuple[Problem, Tree]:
    """One thread's scratch arrays. Pages that stay untouched cost no memory."""
    mass, place = np.zeros((2, 2, points), np.int64)
    column = np.full(nodes, NONE, np.int32)
    cost = aligned(cells + WIDTH * points, 0)
    return Problem(mass, place, column, cost), new_tree(points, cells)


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
    step = (bins + WIDTH - 1) // WIDTH * WIDTH
    near_step, far_step = (step, 1) if side else (1, step)
    for begin in range(0, far, 64):  # in strips, since it is transposed
        for source in range(near):
            row = rows[unsigned(work.place[0, unsigned(source)])]
            for target in range(begin, min(begin + 64, far)):
                distance = distances[unsigned(row + work.place[1, unsigned(target)])]
                work.cost[unsigned(source * near_step + target * far_step)] = distance
    costs = Costs(work.cost, step, bins, items)
    guess_prices(costs, tree.price)
    stride = 1
    while items >= stride * THINNING * SAMPLE_A_BIN * bins:
        stride *= THINNING
    while stride:  # ever larger samples of the items bring the prices close, and few then move
        count = _load(work, tree, side, bins, items, stride)
        sample = Costs(work.cost[(items - 1) % stride * step :], stride * step, bins, count)
        first_tree(sample, tree)
        missed = improve(sample, tree, length, patience)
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
                apart = work.cost[item * step + home] - work.cost[item * step + first]
                gap += tree.flow[node] * abs(apart - (tree.price[home] - tree.price[first]))
        if gap <= PROOF * max(total, length * TOTAL):
            return total
        reduce_costs(costs, tree.price)
        missed = improve(costs, tree, length, patience)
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
