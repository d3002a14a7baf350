"""The two flows of `hop_kernel` for a small edge, with every flow in a table.

A set of sinks is one word, and each sink keeps the bitset of the columns that it holds mass from.
So a search steps from sink to sink, and visits no column. Mass that no sink holds yet belongs to
one more, the *spare*, which is numbered after them.
"""

from typing import Any, NamedTuple

import numpy as np

from curvimeter.geometry.compiling import inlined, unsigned
from curvimeter.geometry.graph.hub_view import (
    NONE,
    ONE,
    ZERO,
    Neighbourhood,
    Shape,
    add_adjacent,
    bit_of,
    lowest_column,
    set_near,
)
from curvimeter.geometry.graph.lanes import lowest_bit

MOST_SINKS, MOST_WORDS = 63, 64


class Table(NamedTuple):
    """A bitset of columns for sink s begins at `s * words`."""

    rows: np.ndarray  # by sink: the columns that it may draw from
    holds: np.ndarray  # by sink: those that it has drawn from
    amount: np.ndarray  # by sink, then by column; it counts only where `holds` has the bit
    seen: np.ndarray  # the columns that the last search reached
    near: np.ndarray  # a bitset to work in
    layers: np.ndarray  # by depth: that search's sinks
    path: np.ndarray  # by depth: a sink, and the column through which the next one gives to it


def new_table(words: int) -> Table:
    """For hubs whose bitsets have up to so many words."""
    sinks, words = MOST_SINKS + 1, min(words, MOST_WORDS)
    rows, holds = np.zeros((2, sinks * words), np.uint64)
    seen, near = np.zeros((2, words), np.uint64)
    amount = np.zeros(sinks * words * 64, np.int64)
    layers, path = np.zeros(sinks + 1, np.uint64), np.zeros((sinks, 2), np.int64)
    return Table(rows, holds, amount, seen, near, layers, path)


@inlined
def fits_table(table: Table, sinks: int, shape: Shape) -> bool:
    return sinks < len(table.path) and shape.words <= len(table.seen)


@inlined
def _cell(words: int, sink: int, column: int) -> Any:
    return unsigned(sink * words * 64 + column)


@inlined
def _move(table: Table, words: int, giver: int, taker: int, column: int, amount: int) -> None:
    """Pass some of a column's mass from one sink to another."""
    bit = bit_of(column)
    left = table.amount[_cell(words, giver, column)] - amount
    table.amount[_cell(words, giver, column)] = left
    table.holds[unsigned(giver * words + (column >> 6))] ^= ZERO if left else bit
    held = table.holds[unsigned(taker * words + (column >> 6))]
    before = table.amount[_cell(words, taker, column)] * ((held & bit) != ZERO)
    table.amount[_cell(words, taker, column)] = before + amount
    table.holds[unsigned(taker * words + (column >> 6))] = held | bit


@inlined
def _fill_greedily(table: Table, words: int, spare: int, sink: int, wanted: int) -> int:
    """Fill a sink from the spare's columns. Returns what it still wants.

    It holds none of them yet: a maximum flow leaves an unfilled sink none that has any to spare.
    """
    for word in range(words):
        free, held = (
            table.holds[unsigned(spare * words + word)],
            table.holds[unsigned(sink * words + word)],
        )
        bits = table.rows[unsigned(sink * words + word)] & free
        while bits and wanted:  # as `_move` would, but with both bitsets in registers
            column = lowest_column(word, bits)
            bit = bits & ~(bits - ONE)
            bits ^= bit
            supply = table.amount[_cell(words, spare, column)]
            amount = min(wanted, supply)
            wanted -= amount
            table.amount[_cell(words, spare, column)] = supply - amount
            table.amount[_cell(words, sink, column)] = amount
            free ^= bit if amount == supply else ZERO
            held |= bit
        table.holds[unsigned(spare * words + word)] = free
        table.holds[unsigned(sink * words + word)] = held
    return wanted


@inlined
def _search(table: Table, words: int, spare: int) -> int:
    """Lay the sinks out from those in the first layer. Returns the spare's depth, or NONE.

    A sink follows another if it holds mass that the other may draw. If the spare is not reached,
    the first layer is left with all sinks that were.
    """
    for word in range(words):
        table.seen[unsigned(word)] = ZERO
    layer = reached = table.layers[0]
    depth = 0
    while layer:
        while layer:
            row = lowest_bit(layer) * words
            layer &= layer - ONE
            for word in range(words):
                table.seen[unsigned(word)] |= table.rows[unsigned(row + word)]
        for sink in range(spare + 1):
            shared = ZERO
            for word in range(words):
                shared |= table.holds[unsigned(sink * words + word)] & table.seen[unsigned(word)]
            layer |= unsigned(shared != ZERO) << unsigned(sink)
        depth += 1
        if layer & bit_of(spare):
            return depth
        layer &= ~reached
        reached |= layer
        table.layers[unsigned(depth)] = layer
    table.layers[0] = reached
    return NONE


@inlined
def _find_taker(table: Table, words: int, giver: int, depth: int) -> bool:
    """Put in the path a sink of this depth that may draw what `giver` holds, if there is one."""
    sinks = table.layers[unsigned(depth)]
    while sinks:
        sink = lowest_bit(sinks)
        sinks &= sinks - ONE
        for word in range(words):
            held = table.holds[unsigned(giver * words + word)]
            bits = held & table.rows[unsigned(sink * words + word)]
            if bits:
                table.path[unsigned(depth), 0] = sink
                table.path[unsigned(depth), 1] = lowest_column(word, bits)
                return True
    return False


@inlined
def _fill_along_layers(table: Table, words: int, spare: int, last: int, demand: np.ndarray) -> None:
    """Pass mass from the spare, at the depth `last`, to the first layer, until no path is left."""
    path = table.path
    path[unsigned(last), 0] = spare
    depth = last
    while depth <= last and table.layers[0]:
        giver = path[unsigned(depth), 0]
        if not _find_taker(table, words, giver, depth - 1):
            table.layers[unsigned(depth)] &= ~bit_of(giver)
            depth += 1
        elif depth > 1:
            depth -= 1
        else:
            root = path[0, 0]
            amount = demand[unsigned(root)]
            for step in range(last):
                amount = min(amount, table.amount[_cell(words, path[step + 1, 0], path[step, 1])])
            for step in range(last):
                _move(table, words, path[step + 1, 0], path[step, 0], path[step, 1], amount)
            demand[unsigned(root)] -= amount
            table.layers[0] ^= ZERO if demand[unsigned(root)] else bit_of(root)
            depth = last


@inlined
def _maximise(table: Table, words: int, sinks: int, demand: np.ndarray) -> int:
    """Grow the flow as far as the rows allow. Returns the demand that is left."""
    table.layers[0] = ZERO
    for sink in range(sinks):
        demand[unsigned(sink)] = _fill_greedily(table, words, sinks, sink, demand[unsigned(sink)])
        table.layers[0] |= unsigned(demand[unsigned(sink)] != 0) << unsigned(sink)
    while True:
        depth = _search(table, words, sinks)
        if depth == NONE:
            break
        _fill_along_layers(table, words, sinks, depth, demand)
    unmet = 0
    for sink in range(sinks):
        unmet += demand[unsigned(sink)]
    return unmet


@inlined
def _both_flows(
    view: Neighbourhood, shape: Shape, table: Table, nodes: np.ndarray, demand: np.ndarray
) -> int:
    words, sinks = shape.words, len(nodes)
    for word in range(sinks * words):
        table.rows[unsigned(word)] = table.holds[unsigned(word)] = ZERO
    total = 0
    for second in (False, True):
        for sink in range(sinks):
            row = sink * words
            if not second:
                add_adjacent(view, shape, nodes[unsigned(sink)], table.rows, row)
            elif table.layers[0] & bit_of(sink):  # it is inside the first flow's minimum cut
                set_near(view, shape, nodes[unsigned(sink)], table.near, 0)
                for word in range(words):
                    table.rows[unsigned(row + word)] |= (
                        table.near[unsigned(word)] & ~table.seen[unsigned(word)]
                    )
            else:
                for word in range(words):
                    table.rows[unsigned(row + word)] &= ~table.seen[unsigned(word)]
        unmet = _maximise(table, words, sinks, demand)
        if not unmet:
            break
        total += unmet
    return total


@inlined
def unmet_in_table(
    view: Neighbourhood,
    shape: Shape,
    table: Table,
    supply: np.ndarray,
    active: np.ndarray,
    nodes: np.ndarray,
    demand: np.ndarray,
) -> int:
    """Demand of the sinks at `nodes` that is left after the first flow, plus that after the second.

    `active` is the bitset of the columns that have `supply`.
    """
    spare = len(nodes)
    for column in range(view.starts[shape.hub + 1] - view.starts[shape.hub]):
        table.amount[_cell(shape.words, spare, column)] = supply[unsigned(column)]
    for word in range(shape.words):
        table.holds[unsigned(spare * shape.words + word)] = active[unsigned(word)]
    if shape.words == 1:  # compiled apart, so that the loops over words vanish
        return _both_flows(view, Shape(shape.hub, 1, shape.first_tabled, 0), table, nodes, demand)
    return _both_flows(view, shape, table, nodes, demand)
