"""Ollivier curvature with lengths in plain NumPy, for a graph too small to repay compiling.

It runs the revised simplex method on many edges at once. Masses and costs are integers, so no
pivot is decided by rounding.
"""

import numpy as np

from curvimeter.geometry.graph.masses import TOTAL, Balls, balls
from curvimeter.geometry.graph.structure import Graph
from curvimeter.threads import blocks

MOST_STEPS = 10**9  # about two seconds
EDGES_AT_ONCE, PIVOTS_A_POINT = 256, 20
PROOF = 1e-12  # the most that rounding the costs may move κ
WIDEST_RANGE = 1e12  # of the lengths: two rounds of integer costs resolve that much
_BARRED = 2**62  # the cost of a point that has no mass


def is_small(graph: Graph, times: int) -> bool:
    """Whether measuring every edge that many `times` is quicker here than compiling is."""
    pivoting = ((graph.degrees[graph.edges].sum(axis=1) + 10.0) ** 3).sum()
    searching = graph.nodes**3
    return bool(times * (pivoting + searching) <= MOST_STEPS)


def small_curvature(graph: Graph, edges: np.ndarray, alpha: float) -> np.ndarray | None:
    """The curvature of each of `edges`, or None if it takes the compiled solver."""
    lengths = np.ones(len(graph.edges)) if graph.lengths is None else graph.lengths
    if lengths.max() > WIDEST_RANGE * min(lengths.min(), 1):
        return None
    rank = graph.adjacency.rank
    distances = _all_distances(graph, lengths)
    far = balls(graph, alpha)
    near = balls(graph, alpha, inward=True) if graph.directed else far
    ends = rank[edges] if graph.directed else np.sort(rank[edges], axis=1)
    by_size = np.argsort(ends.max(axis=1), kind="stable")  # so that little is padding
    kappa = np.empty(len(edges))
    for block in blocks(len(edges), EDGES_AT_ONCE):
        starts, stops = ends[by_size[block]].T
        sources, supply = _padded(near, starts, np.diff(far.starts)[stops] - 1, alpha)
        targets, demand = _padded(far, stops, np.diff(near.starts)[starts] - 1, alpha)
        costs = distances[sources[:, :, None], targets[:, None, :]]
        costs /= distances[starts, stops][:, None, None]
        plans = _cheapest_plans(supply, demand, costs)
        if plans is None:
            return None
        kappa[by_size[block]] = 1 - (plans * costs).sum(axis=(1, 2)) / supply.sum(axis=1)
    return kappa


def _all_distances(graph: Graph, lengths: np.ndarray) -> np.ndarray:
    """By Floyd and Warshall, which here takes less time than importing SciPy's."""
    distances = np.full((graph.nodes, graph.nodes), np.inf)
    np.fill_diagonal(distances, 0)
    distances[tuple(graph.adjacency.rank[graph.edges].T)] = lengths
    if not graph.directed:
        distances = np.minimum(distances, distances.T)
    for node in range(graph.nodes):
        np.minimum(distances, distances[:, node, None] + distances[node], out=distances)
    return distances


def _padded(
    side: Balls, nodes: np.ndarray, other_degrees: np.ndarray, alpha: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's ball as a row, from the node itself, and the masses, with 0 for padding."""
    degrees = np.diff(side.starts)[nodes] - 1
    columns = np.arange(degrees.max() + 1)
    is_member = columns <= degrees[:, None]
    places = side.starts[nodes + 1, None] - 1 - columns * is_member
    if len(side.masses):
        return side.members[places], side.masses[places] * is_member
    # Even masses are multiples of both ends' degrees, and so exact.
    shares = degrees.clip(1) * other_degrees.clip(1)
    moving = int((1 - alpha) * TOTAL) // shares * shares
    masses = (moving // degrees.clip(1))[:, None] * is_member
    masses[:, 0] = TOTAL - moving * (degrees > 0)
    return side.members[places], masses


def _cheapest_plans(
    supply: np.ndarray, demand: np.ndarray, costs: np.ndarray, may_refine: bool = True
) -> np.ndarray | None:
    """The mass that moves between each pair of points, `[problems, sources, targets]`."""
    points = supply.shape[1] + demand.shape[1]
    # A price is a sum of up to `points` costs, and must stay far below `_BARRED`.
    ceiling = 2 ** (60 - points.bit_length())
    unit = np.ldexp(1 / ceiling, np.frexp(costs.max(axis=(1, 2)))[1])
    scaled = costs / unit[:, None, None]  # by a power of two, and so exactly
    is_open = (supply > 0)[:, :, None] & (demand > 0)[:, None, :]
    # Less a constant, every cost is negative, so that the cheapest plan moves all the mass.
    whole_costs = np.where(is_open, scaled.astype(np.int64) - ceiling, _BARRED)
    solved = _simplex(np.hstack([supply, demand]), whole_costs)
    if solved is None:
        return None
    plans, reduced = solved
    coarse = unit > PROOF
    if may_refine and coarse.any():
        # What rounding dropped adds up to less than `points` along any cycle.
        remaining = reduced[coarse].clip(max=points) + scaled[coarse] % 1
        finer = _cheapest_plans(supply[coarse], demand[coarse], remaining, may_refine=False)
        if finer is None:
            return None
        plans[coarse] = finer
    return plans


def _simplex(masses: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The cheapest plans and their reduced costs, or None if the pivots go in circles.

    At first no mass moves, and the basis holds what is left at each point.
    """
    problems, sources, targets = costs.shape
    points, each = sources + targets, np.arange(problems)
    amounts = masses.copy()
    cells = np.full((problems, points), sources * targets)  # the last cell is for unmoved mass
    inverse = np.tile(np.eye(points, dtype=np.int8), (problems, 1, 1))  # of the basis, transposed
    prices = np.zeros((problems, points), np.int64)
    for _ in range(PIVOTS_A_POINT * points):
        reduced = costs - prices[:, :sources, None]
        reduced -= prices[:, None, sources:]
        entering = reduced.reshape(problems, -1).argmin(axis=1)
        source, target = np.divmod(entering, targets)
        change = reduced[each, source, target]
        busy = np.flatnonzero(change < 0)
        if not len(busy):
            plans = np.zeros((problems, sources * targets + 1), np.int64)
            np.put_along_axis(plans, cells, amounts, axis=1)
            return plans[:, :-1].reshape(costs.shape), reduced
        cycle = inverse[busy, source[busy]] + inverse[busy, sources + target[busy]]
        leaving = np.where(cycle > 0, amounts[busy], _BARRED).argmin(axis=1)
        moved, row = amounts[busy, leaving], inverse[busy, :, leaving]
        cycle[np.arange(len(busy)), leaving] = 0  # the entering cell takes over that place
        amounts[busy] -= moved[:, None] * cycle
        inverse[busy] -= row[:, :, None] * cycle[:, None, :]
        prices[busy] += change[busy, None] * row
        cells[busy, leaving] = entering[busy]
    return None
