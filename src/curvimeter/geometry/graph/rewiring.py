"""Random graphs with given degrees."""

from dataclasses import replace

import numpy as np

from curvimeter.geometry.compiling import compiled, inlined, unsigned
from curvimeter.geometry.graph.lanes import prefetch
from curvimeter.geometry.graph.structure import Graph

SWAPS_AN_EDGE = 10
_EMPTY, _REMOVED = -1, -2
_AHEAD = 8  # steps, for which a large graph's memory is fetched in advance


def rewire(graph: Graph, generator: np.random.Generator) -> Graph:
    """A random simple graph with the same degree at every node. It is for a plain graph.

    `null_graphs.py` has the null of one with weights, lengths, directions or two sides.
    """
    assert graph.plain is graph
    return replace(graph, edges=swapped(graph.edges, generator))


def swapped(
    pairs: np.ndarray,
    generator: np.random.Generator,
    kind: np.ndarray | None = None,
    is_ordered: np.ndarray | None = None,
) -> np.ndarray:
    """The pairs after many double swaps, none of which joins two nodes twice, in either order.

    A pair swaps only with one of its `kind`, and where it `is_ordered`, only second ends move.
    A refused swap counts as a step, which keeps the result uniform.
    """
    edges = np.array(pairs, np.int64, order="C")
    table = np.empty(1 << (4 * len(edges)).bit_length(), np.int64)
    if kind is not None:
        by_kind = np.argsort(kind, kind="stable")
        first_of_kind = np.searchsorted(kind[by_kind], kind)
        end_of_kind = np.searchsorted(kind[by_kind], kind, "right")
    for _ in range(SWAPS_AN_EDGE):
        table.fill(_EMPTY)
        # Twice an edge's number, plus the end that moves.
        draws = generator.integers(2 * len(edges), size=(len(edges), 2))
        if kind is not None and np.ptp(kind):
            needing = draws[:, 0] >> 1
            partners = by_kind[generator.integers(first_of_kind[needing], end_of_kind[needing])]
            draws[:, 1] = 2 * partners + draws[:, 1] % 2
        if is_ordered is not None:
            draws[:, 1] |= is_ordered[draws[:, 1] >> 1]
        _swap(edges, draws, table)
    return edges


@inlined
def _key(u: int, v: int) -> int:
    """One integer for the pair, in either order."""
    return u << 32 | v if u < v else v << 32 | u


@inlined
def _home(table: np.ndarray, key: int) -> int:
    """The slot of the hash table at which the search for `key` begins."""
    mixed = np.int64((unsigned(key) * unsigned(0x9E3779B97F4A7C15)) >> unsigned(32))
    return int(mixed & (len(table) - 1))


@inlined
def _slot(table: np.ndarray, key: int) -> int:
    """Where the key is, or where it would go."""
    slot = _home(table, key)
    while table[slot] != key and table[slot] != _EMPTY:
        slot = (slot + 1) & (len(table) - 1)
    return int(slot)


@inlined
def _drawn(draws: np.ndarray, step: int) -> tuple[int, int, int]:
    """The two edges drawn for this step, and the end of the second that moves."""
    return draws[step, 0] >> 1, draws[step, 1] >> 1, draws[step, 1] & 1


@compiled
def _swap(edges: np.ndarray, draws: np.ndarray, table: np.ndarray) -> None:
    """For each draw, turn edges (a, b) and (c, d) into (a, d) and (c, b) if both are new.

    `table` comes empty, and serves as a hash set of the edges.
    """
    last = len(edges) - 1
    for edge in range(len(edges)):
        soon = min(edge + 2 * _AHEAD, last)
        prefetch(table, _home(table, _key(edges[soon, 0], edges[soon, 1])))
        key = _key(edges[edge, 0], edges[edge, 1])
        table[_slot(table, key)] = key
    for step in range(len(edges)):
        first, second, side = _drawn(draws, min(step + 2 * _AHEAD, last))
        prefetch(edges, 2 * first)
        prefetch(edges, 2 * second)
        first, second, side = _drawn(draws, min(step + _AHEAD, last))
        for u in edges[first, 0], edges[second, 1 - side]:
            for v in edges[first, 1], edges[second, side]:
                prefetch(table, _home(table, _key(u, v)))
        first, second, side = _drawn(draws, step)
        a, b = edges[first, 0], edges[first, 1]
        c, d = edges[second, 1 - side], edges[second, side]
        key_ad, key_cb = _key(a, d), _key(c, b)
        if a == d or c == b or first == second:
            continue
        if table[_slot(table, key_ad)] == key_ad or table[_slot(table, key_cb)] == key_cb:
            continue
        table[_slot(table, _key(a, b))] = _REMOVED
        table[_slot(table, _key(c, d))] = _REMOVED
        table[_slot(table, key_ad)] = key_ad
        table[_slot(table, key_cb)] = key_cb
        edges[first, 1], edges[second, side] = d, b
