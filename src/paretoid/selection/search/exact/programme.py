"""The cheapest chain of k picks from the start of a front to its end, in linear memory.

The programme does not count picks but charges a price for each. Under Monge costs the least cost
is convex in k, so some price makes k picks best, and a few passes find it.

References:
    Hirschberg and Larmore, "The Least Weight Subsequence Problem" (1987); Aggarwal, Schieber and
    Tokuyama, "Finding a Minimum-Weight k-Link Path in Graphs with the Concave Monge Property and
    Applications" (1994).
"""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import helper, kernel
from paretoid.selection.search.exact.links import EPSILON, IGD, Front, link, link_costs
from paretoid.workers import Workers

_CELLS_PER_NODE = 100  # numbers read for the few links that a node tries, if they are not summed


class _Chain(NamedTuple):
    """Nodes from the start to the end, which are the cheapest of their number at this price."""

    nodes: Ints
    cost: float
    price: float


class _Pass(NamedTuple):
    """The state of one pass. Its queue holds the nodes that may yet precede a later one."""

    totals: Floats  # for each node, the least cost of a chain up to it, with its picks' prices
    before: Ints  # the last but one node of that chain
    queue: Ints  # (nodes, 2): each, and the first node for which it is the best
    ends: Ints  # the first and last places in use of the queue


def cheapest_chain(front: Front, k: int, workers: Workers) -> Ints:
    """Return the positions of the best k points, or for epsilon as few as do equally well."""
    end = len(front.stops)
    least = np.append(0, np.unique(front.stops))
    search = _lowest_limit if front.kind == EPSILON else _at_the_right_price
    return search(front, least, np.arange(end + 1), k + 2, workers)[1:-1] - 1


def _at_the_right_price(front: Front, least: Ints, most: Ints, size: int, workers: Workers) -> Ints:
    """Narrow the prices between a chain of too few nodes and one of too many."""

    def cost(nodes: Ints) -> float:
        return float(link_costs(front, nodes[:-1], nodes[1:]).sum())

    # Without fixed picks the shortest chain has none. Any cost serves that keeps the curve convex.
    highest = cost(least) if len(least) > 2 else 4 * cost(most[[0, len(most) // 2, -1]]) or 1
    # No pick is worth more than that, and a far higher price would round the costs away.
    few, many = _Chain(least, highest, highest), _Chain(most, cost(most), 0)
    # On a smooth front, cost falls as 1/k and so the price as 1/k².
    even = np.append(np.linspace(1, len(most) - 2, size).astype(np.int64), most[-1])
    guess = (cost(np.append(0, even)) - many.cost) / size
    last = many
    while len(few.nodes) < size:
        is_guess = many.price < guess < few.price
        price = guess if is_guess else (few.cost - many.cost) / (len(many.nodes) - len(few.nodes))
        nodes = _cheapest_at(front, price, workers)
        if len(few.nodes) < len(nodes) < len(many.nodes):
            found = _Chain(nodes, cost(nodes), price)
            few, many = (found, many) if len(nodes) <= size else (few, found)
            guess, last = _next_price(last, found, size), found
        elif is_guess:
            guess = 0
        else:  # nothing lies below the chord, so both of its ends are best
            return _spliced(few.nodes, many.nodes, size)
    return few.nodes


def _next_price(earlier: _Chain, later: _Chain, size: int) -> float:
    """Guess the price of `size` nodes, if prices follow a power of the picks."""
    before, now, wanted = np.log([len(earlier.nodes) - 1, len(later.nodes) - 1, size - 1])
    with np.errstate(all="ignore"):
        power = np.log(later.price / earlier.price) / (now - before) if earlier.price > 0 else -2
        return float(later.price * np.exp(power * (wanted - now)))


def _spliced(few: Ints, many: Ints, size: int) -> Ints:
    """Cross over from one chain to the other where a link of `many` lies within one of `few`.

    The two chains that cross there cost no more than these two together, so both are best too.
    """
    lead = size - len(few)
    at = 1 + int(np.argmax(many[lead + 1 : size] <= few[1:]))
    return np.concatenate([many[: at + lead], few[at:]])


def _cheapest_at(front: Front, price: float, workers: Workers) -> Ints:
    """Return the chain with the least cost, if each pick adds `price` to that."""
    count = len(front.stops) + 1
    before, queue = np.zeros(count, np.int64), np.zeros((count, 2), np.int64)
    state = _Pass(np.zeros(count), before, queue, np.zeros(2, np.int64))
    cells = _CELLS_PER_NODE + (8 * count if front.kind == IGD else 0)
    workers.sliced(_advance, cells)(front, price, state, 1, count)
    nodes = [count - 1]
    while nodes[-1]:
        nodes.append(before.item(nodes[-1]))
    return np.array(nodes[::-1])


@kernel
def _advance(front: Front, price: float, state: _Pass, start: int, stop: int) -> None:
    """totals[j] = price + the least, over i < j, of totals[i] + link(i, j).

    Once a later i beats an earlier one for some j, it does for all that follow.
    """
    totals, before, queue, ends = state
    first, last = ends[0], ends[1]
    for node in range(start, stop):
        if first < last and queue[first + 1, 1] == node:
            first += 1
        best = before[node] = queue[first, 0]
        totals[node] = totals[best] + link(front, best, node) + price
        if node == front.stops[node - 1]:
            last = first - 1
        takeover = node + 1
        while first <= last:
            rival, since = queue[last, 0], max(queue[last, 1], node + 1)
            if not _beats(front, totals, node, rival, since):
                takeover = _takeover(front, totals, node, rival, since)
                break
            takeover, last = since, last - 1
        if last < first or takeover <= front.stops[node]:
            last += 1
            queue[last, 0], queue[last, 1] = node, takeover
    ends[0], ends[1] = first, last


@helper
def _beats(front: Front, totals: Floats, node: int, rival: int, j: int) -> bool:
    return bool(totals[node] + link(front, node, j) < totals[rival] + link(front, rival, j))


@helper
def _takeover(front: Front, totals: Floats, node: int, rival: int, lost: int) -> int:
    """Return the first j after `lost` for which a node beats its rival. It is mostly close."""
    won, step = front.stops[node] + 1, 1
    while won - lost > 1:
        j = min(lost + step, (lost + won) >> 1)
        if _beats(front, totals, node, rival, j):
            won = j
        else:
            lost, step = j, 2 * step
    return int(won)


def _lowest_limit(front: Front, least: Ints, most: Ints, size: int, workers: Workers) -> Ints:
    """Where the dearest link is the cost, a limit on it takes the place of the price."""
    nodes, best, low, high = most.copy(), least, 0.0, np.inf
    while low < high:
        workers.checkpoint()
        limit = min(low + (high - low) / 2, np.nextafter(high, 0))
        count, bound = _longest_links(front, limit, nodes[:size])
        if count:
            best, high = nodes[:count].copy(), bound
        else:
            low = bound
    return best


@kernel
def _longest_links(front: Front, limit: float, nodes: Ints) -> tuple[int, float]:
    """Go as far as the limit allows, again and again, and return the nodes' count and dearest link.

    If they do not reach the end, return 0 and the next limit at which any would go farther.
    """
    dearest, next_limit = 0.0, np.inf
    for at in range(1, len(nodes)):
        node = nodes[at - 1]
        reached, beyond, step = node + 1, front.stops[node] + 1, 1
        while beyond - reached > 1:
            j = min(reached + step, (reached + beyond) >> 1)
            cost = link(front, node, j)
            if cost <= limit:
                reached, step, dearest = j, 2 * step, max(dearest, cost)
            else:
                beyond, next_limit = j, min(next_limit, cost)
        nodes[at] = reached
        if reached == len(front.stops):
            return at + 1, dearest
    return 0, next_limit
