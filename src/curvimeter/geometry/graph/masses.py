"""Each node's ball, and how its mass lies there, in integers that add up exactly."""

from typing import NamedTuple

import numpy as np

from curvimeter.geometry.graph.structure import Graph

TOTAL = 2**60  # the kernels are compiled with it
# GraphRicciCurvature spreads mass evenly where its exponentials add up to less.
_FAINT = 1e-7


class Balls(NamedTuple):
    """Nodes are numbered by rising degree."""

    starts: np.ndarray
    members: np.ndarray
    lengths: np.ndarray
    masses: np.ndarray  # empty where all neighbours get the same


def balls(graph: Graph, alpha: float, inward: bool = False, self_last: bool = True) -> Balls:
    """List each node's neighbours in order, and the node itself, with their lengths and masses.

    `inward` follows a directed graph's edges back.
    """
    tails, heads = graph.adjacency.rank[graph.edges].T
    if inward:
        tails, heads = heads, tails
    if not graph.directed:
        tails, heads = np.r_[tails, heads], np.r_[heads, tails]
    nodes = np.arange(graph.nodes)
    owner, member = np.r_[tails, nodes], np.r_[heads, nodes]
    order = np.argsort(owner << 32 | np.where((owner == member) & self_last, graph.nodes, member))
    owner, member = owner[order], member[order]
    starts = np.r_[0, np.bincount(owner).cumsum()]
    is_self = owner == member

    def by_member(values: np.ndarray | None) -> np.ndarray:
        """Each member gets the value of its edge, 1 by default, and the node itself gets 0."""
        by_edge = np.ones(len(graph.edges)) if values is None else values
        by_arc = [by_edge] if graph.directed else [by_edge, by_edge]
        return np.asarray(np.concatenate([*by_arc, np.zeros(graph.nodes)])[order])

    def ball_sums(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.add.reduceat(values, starts[:-1]))

    def ball_maxima(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.maximum.reduceat(values, starts[:-1]))

    lengths = by_member(graph.lengths)
    masses = np.zeros(0, np.int64)
    if graph.weights is not None or graph.exponential:
        shares = by_member(graph.weights)
        if graph.exponential:
            falling = np.exp(-(lengths.clip(max=1e9) ** 2)) * ~is_self
            shares *= np.where(ball_sums(falling)[owner] > _FAINT, falling, 1)
        largest = ball_maxima(shares)
        shares /= largest.clip(1e-320)[owner]  # so that no sum overflows
        moving = np.where(largest > 0, TOTAL - int(alpha * TOTAL), 0)
        masses = (shares * (moving / ball_sums(shares).clip(1))[owner]).astype(np.int64)
        # The heaviest member, whose share is now 1, takes what rounding has left over.
        is_heaviest = shares == np.where(largest > 0, 1, 0)[owner]
        heaviest = ball_maxima(np.where(is_heaviest, np.arange(len(owner)), 0))
        masses[heaviest] += moving - ball_sums(masses)
        masses[is_self] = TOTAL - moving
    return Balls(starts, member.astype(np.uint32), lengths, masses)
