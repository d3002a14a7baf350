"""The graph as a *hub* sees it: its neighbours are *columns*, and sets of them are bitsets.

The bitsets are shared by all of one hub's edges. Only nodes whose neighbour list is longer than
half a bitset keep one, so memory is linear in the edges.
"""

from typing import Any, NamedTuple

import numpy as np

from curvimeter.geometry.compiling import inlined, unsigned
from curvimeter.geometry.graph.lanes import lowest_bit

NONE = -1
ZERO, ONE = np.uint64(0), np.uint64(1)


class Neighbourhood(NamedTuple):
    """Nodes are numbered by rising degree."""

    starts: np.ndarray
    neighbours: np.ndarray
    column: np.ndarray  # by node: its place among the hub's neighbours
    adjacent: np.ndarray  # by tabled node: columns one hop away
    near: np.ndarray  # by tabled node: columns within two hops, filled on demand
    near_hub: np.ndarray  # by node: the hub for which `near` was filled


class Shape(NamedTuple):
    """The sizes that hold for all of one hub's edges."""

    hub: int
    words: int
    first_tabled: int
    row_mask: int  # the row cache holds `row_mask + 1` rows, a power of two


@inlined
def bit_of(column: int) -> Any:
    return ONE << np.uint64(column & 63)


@inlined
def lowest_column(word: int, bits: Any) -> int:
    """The column of the lowest bit that is set in this word of a bitset."""
    return word * 64 + lowest_bit(bits)


@inlined
def enter_hub(view: Neighbourhood, hub: int, row_room: int) -> Shape:
    """Number the hub's neighbours as columns, and table the columns next to each large node."""
    begin, end = view.starts[hub], view.starts[hub + 1]
    words = (end - begin + 63) // 64
    low, high = 0, hub
    while low < high:
        middle = (low + high) // 2
        if 2 * (view.starts[middle + 1] - view.starts[middle]) >= words:
            high = middle
        else:
            low = middle + 1
    slots = 1
    while 2 * slots * words <= row_room:
        slots *= 2
    for column in range(end - begin):
        node = view.neighbours[unsigned(begin + column)]
        view.column[node] = column
        bit = bit_of(column)
        offset = (column >> 6) - low * words
        for arc in range(view.starts[node + 1] - 1, view.starts[node] - 1, -1):
            other = np.int64(view.neighbours[unsigned(arc)])
            if other < low:
                break
            view.adjacent[unsigned(other * words + offset)] |= bit
    return Shape(hub, words, low, slots - 1)


@inlined
def leave_hub(view: Neighbourhood, shape: Shape) -> None:
    """Undo `enter_hub`, by clearing the whole table or only what it wrote, whichever is less."""
    begin, end = view.starts[shape.hub], view.starts[shape.hub + 1]
    table = (len(view.column) - shape.first_tabled) * shape.words
    written = 0
    for arc in range(begin, end):
        node = view.neighbours[unsigned(arc)]
        view.column[node] = NONE
        written += view.starts[node + 1] - view.starts[node]
    if table < 8 * written:
        for word in range(table):
            view.adjacent[unsigned(word)] = ZERO
        return
    for column in range(end - begin):
        node = view.neighbours[unsigned(begin + column)]
        for arc in range(view.starts[node], view.starts[node + 1]):
            row = np.int64(view.neighbours[unsigned(arc)]) - shape.first_tabled
            if row >= 0:
                view.adjacent[unsigned(row * shape.words + (column >> 6))] = ZERO


@inlined
def add_adjacent(view: Neighbourhood, shape: Shape, node: int, out: np.ndarray, to: int) -> None:
    """Add the columns one hop from `node` to the bitset at `out[to:]`."""
    if node >= shape.first_tabled:
        row = (node - shape.first_tabled) * shape.words
        for word in range(shape.words):
            out[unsigned(to + word)] |= view.adjacent[unsigned(row + word)]
    else:
        for arc in range(view.starts[unsigned(node)], view.starts[unsigned(node + 1)]):
            column = view.column[view.neighbours[unsigned(arc)]]
            if column != NONE:
                out[unsigned(to + (column >> 6))] |= bit_of(column)


@inlined
def _set_two_hops(view: Neighbourhood, shape: Shape, node: int, out: np.ndarray, to: int) -> None:
    """Set the bitset at `out[to:]` to the columns one hop from any neighbour of `node`."""
    begin, end = view.starts[unsigned(node)], view.starts[unsigned(node + 1)]
    if shape.words == 1:  # the common case, in a register
        bits = ZERO
        for arc in range(begin, end):
            row = np.int64(view.neighbours[unsigned(arc)]) - shape.first_tabled
            bits |= view.adjacent[unsigned(row)]
        out[unsigned(to)] = bits
        return
    for word in range(shape.words):
        out[unsigned(to + word)] = ZERO
    for arc in range(begin, end):
        add_adjacent(view, shape, np.int64(view.neighbours[unsigned(arc)]), out, to)


@inlined
def set_near(view: Neighbourhood, shape: Shape, node: int, out: np.ndarray, to: int) -> None:
    """Set the bitset at `out[to:]` to the columns that a walk of two hops from `node` ends on."""
    if view.column[unsigned(node)] != NONE:  # through the hub, it reaches them all
        for word in range(shape.words):
            out[unsigned(to + word)] = ~ZERO
    elif node < shape.first_tabled:
        _set_two_hops(view, shape, node, out, to)
    else:
        row = (node - shape.first_tabled) * shape.words
        if view.near_hub[unsigned(node)] != shape.hub:
            view.near_hub[unsigned(node)] = shape.hub
            _set_two_hops(view, shape, node, view.near, row)
        for word in range(shape.words):
            out[unsigned(to + word)] = view.near[unsigned(row + word)]
