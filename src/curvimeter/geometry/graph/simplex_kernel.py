"""A network simplex that suits lopsided transport: from many *items* to fewer *bins*.

Masses are integers, so that nothing is lost or left over. Only bins keep a price. Each node of the
basis tree keeps the set of bins below it as bits, so a pivot changes their prices with a few vector
instructions. The tree stays strongly feasible (Cunningham 1976), which rules out cycling.
"""

from typing import NamedTuple

import numpy as np

from curvimeter.geometry.compiling import inlined, unsigned
from curvimeter.geometry.graph.lanes import (
    WIDTH,
    Lanes,
    aligned,
    at_most,
    least,
    lesser,
    load,
    lowest_bit,
    spread,
    store,
    where_below,
    where_set,
)
from curvimeter.geometry.graph.masses import TOTAL

NONE = -1
NOISE = 1e-13  # of a reduced cost, as a share of the largest price or of the edge's length
LOPSIDED = 16  # items a bin
GRADES = 16  # of the gain by which items take their turns


class Costs(NamedTuple):
    """An item's cost in each bin begins at `table[item * step]`."""

    table: np.ndarray
    step: int
    bins: int
    items: int


class Tree(NamedTuple):
    """Its nodes are the bins and then the items."""

    parent: np.ndarray
    flow: np.ndarray  # between a node and its parent
    below: np.ndarray  # by node, in words of 64 bits: the bins of its branch
    moved: np.ndarray  # the same, for the branch that a pivot moves
    price: np.ndarray  # −∞ beyond the last bin
    path: np.ndarray  # of nodes, for whoever needs one
    gain: np.ndarray  # by item
    turns: np.ndarray  # the items, from the last to choose; then a count for each grade


def new_tree(points: int, cells: int) -> Tree:
    parent, flow, moved, path, turns = np.zeros((5, 2 * points + GRADES), np.int64)
    below = np.zeros(2 * points + cells // 32, np.int64)
    return Tree(
        parent, flow, below, moved, aligned(points + WIDTH, 0), path, np.zeros(points), turns
    )


@inlined
def _words(bins: int) -> int:
    return (bins + 63) >> 6


@inlined
def _priced(costs: Costs, price: np.ndarray, item: int) -> Lanes:
    """Lanes whose least is the item's least cost less price."""
    lowest = load(costs.table, item * costs.step) - load(price, 0)
    for start in range(WIDTH, costs.bins, WIDTH):
        lowest = lesser(load(costs.table, item * costs.step + start) - load(price, start), lowest)
    return lowest


@inlined
def _price_in(costs: Costs, price: np.ndarray, item: int, bin_: int) -> float:
    return float(costs.table[unsigned(item * costs.step + bin_)] - price[unsigned(bin_)])


@inlined
def _cheapest(costs: Costs, price: np.ndarray, item: int) -> int:
    """The first bin in which the item's cost less the price is least."""
    limit = spread(least(_priced(costs, price, item)))
    for first in range(0, costs.bins, 64):
        bits = 0
        for start in range(first, min(first + 64, costs.bins), WIDTH):
            priced = load(costs.table, item * costs.step + start) - load(price, start)
            bits |= at_most(priced, limit) << start - first
        if bits:
            return first + lowest_bit(bits)
    return NONE


@inlined
def guess_prices(costs: Costs, price: np.ndarray) -> None:
    """Price each bin at its mean cost in a lopsided problem, or else its cost to the last item."""
    first_item = 0 if costs.items > LOPSIDED * costs.bins else costs.items - 1
    sampled = range(first_item, costs.items, 1 + costs.items // 32)
    for bin_ in range(costs.bins + WIDTH):
        price[bin_] = 0.0 if bin_ < costs.bins else -np.inf
    for item in sampled:
        for bin_ in range(costs.bins):
            price[unsigned(bin_)] += costs.table[unsigned(item * costs.step + bin_)] / len(sampled)


@inlined
def _set_turns(costs: Costs, tree: Tree) -> None:
    """Let the items that gain most over the last bin choose first, which spares most pivots.

    The last bin and the last item are the edge's ends, with their idle masses. In a lopsided
    problem that item takes what the others leave, and otherwise it chooses before them.
    """
    turns, items = tree.turns, costs.items
    last = items - 1
    largest = 1e-300
    for item in range(last):
        usual = _price_in(costs, tree.price, item, costs.bins - 1)
        tree.gain[unsigned(item)] = usual - least(_priced(costs, tree.price, item))
        largest = max(largest, tree.gain[unsigned(item)])
    last_waits = items > LOPSIDED * costs.bins
    grades_a_gain = (GRADES - 0.5) / largest
    for grade in range(GRADES + 1):  # a counting sort
        turns[unsigned(items + grade)] = 0
    turns[unsigned(0 if last_waits else last)] = last
    turns[unsigned(items)] = 1 if last_waits else 0  # where the lowest grade begins
    for item in range(last):
        turns[unsigned(items + 1 + int(tree.gain[unsigned(item)] * grades_a_gain))] += 1
    for grade in range(GRADES):
        turns[unsigned(items + grade + 1)] += turns[unsigned(items + grade)]
    for item in range(last):
        counter = unsigned(items + int(tree.gain[unsigned(item)] * grades_a_gain))
        turns[unsigned(turns[counter])] = item
        turns[counter] += 1


@inlined
def _hang(tree: Tree, words: int, node: int, parent: int) -> None:
    tree.parent[unsigned(node)] = parent
    for word in range(words):
        tree.below[unsigned(parent * words + word)] |= tree.below[unsigned(node * words + word)]


@inlined
def first_tree(costs: Costs, tree: Tree) -> None:
    """Each item in its turn takes the cheapest bins that have room.

    `tree.flow` comes with every node's mass.
    """
    _set_turns(costs, tree)
    bins, words, room = costs.bins, _words(costs.bins), tree.flow
    for word in range((bins + costs.items) * words):
        tree.below[unsigned(word)] = 0
    for bin_ in range(bins):
        tree.below[unsigned(bin_ * words + (bin_ >> 6))] = 1 << (bin_ & 63)
    unfilled, chosen = bins, 0
    for turn in range(costs.items - 1, -1, -1):
        item = tree.turns[unsigned(turn)]
        node = bins + item
        left = tree.flow[unsigned(node)]
        chosen = _cheapest(costs, tree.price, item)
        tree.parent[unsigned(node)] = chosen
        while left >= room[unsigned(chosen)] and unfilled > 1:
            left -= room[unsigned(chosen)]
            unfilled -= 1
            tree.price[unsigned(chosen)] = -np.inf
            _hang(tree, words, chosen, node)
            chosen = _cheapest(costs, tree.price, item)
        if chosen != tree.parent[unsigned(node)]:
            _hang(tree, words, node, chosen)
        room[unsigned(chosen)] -= left
        tree.flow[unsigned(node)] = left
    tree.parent[unsigned(chosen)] = NONE


@inlined
def _set_prices(costs: Costs, tree: Tree) -> float:
    """Price the bins so that each split item costs the same in all of its. Returns the largest."""
    price, largest = tree.price, 0.0
    for bin_ in range(costs.bins):
        price[unsigned(bin_)] = 0.0 if tree.parent[unsigned(bin_)] == NONE else np.inf
    for first in range(costs.bins):
        bin_, depth = first, 0
        while price[unsigned(bin_)] == np.inf:  # climb to one that has its price
            tree.path[unsigned(depth)] = bin_
            bin_ = tree.parent[unsigned(tree.parent[unsigned(bin_)])]
            depth += 1
        for place in range(depth - 1, -1, -1):
            above, bin_ = bin_, tree.path[unsigned(place)]
            row = (tree.parent[unsigned(bin_)] - costs.bins) * costs.step
            extra = costs.table[unsigned(row + bin_)] - costs.table[unsigned(row + above)]
            price[unsigned(bin_)] = price[unsigned(above)] + extra
            largest = max(largest, abs(price[unsigned(bin_)]))
    return largest


@inlined
def _shift_prices(tree: Tree, bins: int, shift: float) -> float:
    """Add to the prices of the bins that moved. Returns the largest of them."""
    zero = lowest = spread(0.0)
    for start in range(0, bins, WIDTH):
        bits, price = tree.moved[unsigned(start >> 6)] >> (start & 63), load(tree.price, start)
        shifted = price + spread(shift)
        store(tree.price, start, where_set(bits, shifted, price))
        lowest = lesser(where_set(bits, lesser(shifted, zero - shifted), zero), lowest)
    return float(-least(lowest))


@inlined
def _pivot(tree: Tree, bins: int, words: int, item: int, entering: int, gain: float) -> float:
    """Send the most that can go from `item` to the bin `entering`. Returns the largest price."""
    parent, flow, below, path = tree.parent, tree.flow, tree.below, tree.path
    # The new arc closes a cycle. Flow falls above the items on the item's way up to the apex, and
    # above the bins on the bin's way, where a tie goes to the later arc.
    amount, leaving, count, node = np.int64(2 * TOTAL), 0, 0, item
    while not below[unsigned(node * words + (entering >> 6))] >> (entering & 63) & 1:
        is_least = (node >= bins) & (flow[unsigned(node)] < amount)
        amount, leaving = (flow[unsigned(node)], count) if is_least else (amount, leaving)
        path[unsigned(count)], node = node, parent[unsigned(node)]
        count += 1
    apex, turn, node = node, count, entering
    while node != apex:
        is_least = (node < bins) & (flow[unsigned(node)] <= amount)
        amount, leaving = (flow[unsigned(node)], count) if is_least else (amount, leaving)
        path[unsigned(count)], node = node, parent[unsigned(node)]
        count += 1
    cut = path[unsigned(leaving)]
    for word in range(words):
        tree.moved[unsigned(word)] = below[unsigned(cut * words + word)]
    # The cut branch leaves the nodes above it and joins those on the other way. Within it, the
    # way to the new arc turns round, so each node there keeps what was not below it.
    for place in range(count):
        node = path[unsigned(place)]
        flow[unsigned(node)] += -amount if (node < bins) == (place >= turn) else amount
        for word in range(words):
            below[unsigned(node * words + word)] ^= tree.moved[unsigned(word)]
    first, above = (turn, item) if leaving >= turn else (0, entering)
    for place in range(leaving, first, -1):
        node, lower = path[unsigned(place)], path[unsigned(place - 1)]
        parent[unsigned(node)], flow[unsigned(node)] = lower, flow[unsigned(lower)]
        for word in range(words):
            below[unsigned(node * words + word)] = below[unsigned(lower * words + word)]
    top = path[unsigned(first)]
    parent[unsigned(top)], flow[unsigned(top)] = above, amount
    for word in range(words):
        below[unsigned(top * words + word)] = tree.moved[unsigned(word)]
    return _shift_prices(tree, bins, -gain if leaving >= turn else gain)


@inlined
def _most_to_gain(costs: Costs, tree: Tree, first: int, end: int, noise: float) -> int:
    """The item of `first:end` that gains most by a move, or NONE if none gains more than noise."""
    losses, items = spread(-noise), spread(NONE)
    for item in range(first, end):  # with no branch, which would often be mispredicted
        now = _price_in(costs, tree.price, item, tree.parent[unsigned(costs.bins + item)])
        loss = _priced(costs, tree.price, item) - spread(now - NOISE * abs(now))
        items = where_below(loss, losses, spread(item), items)
        losses = lesser(loss, losses)
    return int(least(where_below(spread(least(losses)), losses, spread(np.inf), items)))


@inlined
def improve(costs: Costs, tree: Tree, length: float, patience: int) -> float:
    """Pivot until no item gains by a move. Returns the gain that could be missed, or ∞.

    `patience` is the pivots allowed for each bin and item.
    """
    bins, items = costs.bins, costs.items
    scale = max(length, _set_prices(costs, tree))
    block = 5 + 2 * items // (5 * bins)  # items from which the best pivot is chosen
    pivots = patience * (bins + items)
    first = quiet = 0  # `quiet` counts the items seen since the last pivot
    while quiet < items:
        end = min(first + block, items)
        item = _most_to_gain(costs, tree, first, end, NOISE * scale)
        quiet += end - first
        first = end if end < items else 0
        if item != NONE:
            pivots -= 1
            if pivots < 0:
                return np.inf
            entering = _cheapest(costs, tree.price, item)
            now = _price_in(costs, tree.price, item, tree.parent[unsigned(bins + item)])
            gain = now - _price_in(costs, tree.price, item, entering)
            if bins <= 64:  # compiled apart, so that the loops over words vanish
                largest = _pivot(tree, bins, 1, bins + item, entering, gain)
            else:
                largest = _pivot(tree, bins, _words(bins), bins + item, entering, gain)
            scale, quiet = max(scale, largest), 0
    return 2 * NOISE * scale


@inlined
def reduce_costs(costs: Costs, price: np.ndarray) -> None:
    """Take from the costs the prices, by Knuth's exact sum, and each item's least cost."""
    for item in range(costs.items):
        lowest = least(_priced(costs, price, item))
        for bin_ in range(costs.bins):
            original = costs.table[item * costs.step + bin_]
            rounded = original - price[bin_]
            part = rounded - original
            lost = (original - (rounded - part)) - (price[bin_] + part)
            costs.table[item * costs.step + bin_] = (rounded - lowest) + lost
