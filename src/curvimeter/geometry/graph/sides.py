"""The two sides of a graph whose edges all, or nearly all, run between them."""

import numpy as np
from scipy.sparse import coo_array

from curvimeter.geometry.graph.pieces import cycles, pieces
from curvimeter.geometry.graph.structure import Graph

# Edges within a side, as a share of the independent cycles. Random graphs need over twice that.
MOST_STRAYS = 0.05
_ROUNDS = 100


def sides(graph: Graph) -> np.ndarray | None:
    """Whether each node is on the second side, or None if the graph has no two sides.

    In each piece of the graph, the first node of the first edge is on the first side.
    """
    exact = _exact_sides(graph.nodes, graph.edges)
    if exact is not None:
        return exact
    guess = _best_guess(graph.plain)
    strays = np.equal(*guess[graph.plain.edges.T]).sum()
    if strays > MOST_STRAYS * cycles(graph):
        return None
    return _exact_sides(graph.nodes, graph.edges[np.not_equal(*guess[graph.edges.T])])


def _exact_sides(nodes: int, edges: np.ndarray) -> np.ndarray | None:
    first, second = edges.T
    # With two copies of each node, a path from one copy to the other is a cycle of odd length.
    across = np.r_[np.c_[first, second + nodes], np.c_[first + nodes, second]]
    piece = pieces(2 * nodes, across)
    if (piece[:nodes] == piece[nodes:]).any():
        return None
    _, leading = np.unique(np.minimum(piece[first], piece[first + nodes]), return_index=True)
    return ~np.isin(piece[:nodes], piece[first[leading]])


def _best_guess(graph: Graph) -> np.ndarray:
    """Sides, as ±1, from letting each node move away from its neighbours."""
    joined = coo_array((np.ones(len(graph.edges)), graph.edges.T), (graph.nodes, graph.nodes))
    joined = (joined + joined.T).tocsr()
    stream, degrees = np.random.default_rng(0), graph.degrees.clip(1)
    place = stream.normal(size=graph.nodes)
    for _ in range(_ROUNDS):
        place = (place - joined @ place / degrees) / 2
    side = np.where(place > 0, 1.0, -1.0)
    for _ in range(_ROUNDS // 4):
        # Half at a time, or two neighbours could change places for ever.
        is_misplaced = side * (joined @ side) > 0
        side[is_misplaced & (stream.random(graph.nodes) < 0.5)] *= -1
    return side
