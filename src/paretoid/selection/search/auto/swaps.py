"""The state of a swap search: who serves each row, and what each pick's removal would cost."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes, aligned
from paretoid.selection.search.auto.neighbourhoods import Neighbourhoods

# The lines of `SwapState.rows` and `SwapState.servers`.
FIRST, SECOND, CAP = range(3)
NEAREST, NEXT = range(2)


class SwapState(NamedTuple):
    """The picks, in k slots, with each row's two nearest picks and the distances to them.

    An extra slot, k, serves each row at its cap, which stands for all farther picks. A block's
    visitors are the slots whose pick lists that block, so only they can serve its rows. Every
    distance is multiplied by its row's weight already.
    """

    near: Neighbourhoods
    picks: Ints  # the candidate in each slot
    losses: Floats  # by slot, Σ (second − first) over its rows; infinite if it is fixed
    rows: NDArray[np.float32]  # (blocks, 3, WIDTH)
    servers: NDArray[np.int32]  # (blocks, 2, WIDTH) slots
    spans: Ints  # (blocks, 2): where each block's visitors start and stop
    visitors: NDArray[np.int32]  # (room, 2): slot and entry
    seats: NDArray[np.uint32]  # for each entry of a pick, its place among the visitors
    marks: NDArray[np.bool_]  # scratch, one for each block


def start(near: Neighbourhoods, picks: Ints, fixed: int, caps: Floats) -> SwapState:
    """Return the state of `picks`, which are rows. The first `fixed` of them may not leave."""
    blocks = len(caps) // WIDTH
    losses = np.zeros(len(picks) + 1)
    losses[:fixed] = losses[-1] = np.inf
    state = SwapState(
        near,
        near.rows.searchsorted(picks),
        losses,
        aligned((blocks, 3, WIDTH), np.float32),
        aligned((blocks, 2, WIDTH), np.int32),
        np.zeros((blocks, 2), np.int64),
        np.empty((min(len(near.blocks), blocks * len(picks)), 2), np.int32),
        np.empty(len(near.blocks), np.uint32),
        np.zeros(blocks, bool),
    )
    _fill(state, caps.astype(np.float32, copy=False))
    return state


def cost(state: SwapState) -> float:
    """Return the total weighted distance, with each row's at most its cap."""
    return float(state.rows[:, FIRST].sum(dtype=np.float64))


@kernel
def _fill(state: SwapState, caps: Floats) -> None:
    spans, k, room = state.spans, len(state.picks), 0
    for entry in range(len(state.near.blocks)):
        spans[state.near.blocks[entry], 1] += 1
    for block in range(len(spans)):
        listings = spans[block, 1]
        spans[block, 0] = spans[block, 1] = room
        room += listings if listings < k else k
        for line in range(3):
            lanes.store(state.rows, (block, line, 0), lanes.load(caps, block * WIDTH))
        lanes.store(state.servers, (block, NEAREST, 0), lanes.splat(k, state.servers))
    for slot in range(k):
        _enter(state, slot)
    for block in range(len(spans)):
        # With the types that `swap` passes, this compiles once.
        _serve(state, np.uint32(block), np.bool_(False))  # type: ignore[arg-type]


@helper
def best_swap(state: SwapState, candidate: int, cheapest: int) -> tuple[int, float]:
    """Return the slot that a candidate should take, and the change in total cost.

    Three slots are tried: the two that serve the candidate's own row, and the `cheapest` to lose.
    Taking slot s costs losses[s], less the gain on every row that comes nearer to a pick, less the
    part of that loss which s's own rows win back. For the cheapest slot, which is mostly far away,
    that part is left out.
    """
    near, rows = state.near, state.rows
    own, lane = near.rows[candidate] // WIDTH, near.rows[candidate] % WIDTH
    a, b = state.servers[own, NEAREST, lane], state.servers[own, NEXT, lane]
    gains = regained_a = regained_b = lanes.splat(0, rows)
    for entry in range(near.starts[candidate], near.starts[candidate + 1]):
        block = near.blocks[np.uint64(entry)]
        gain, regained = _gains(state, entry, block)
        server = lanes.load(state.servers, (block, NEAREST, 0))
        gains += gain
        regained_a += lanes.where_equal(server, a, regained, 0)
        regained_b += lanes.where_equal(server, b, regained, 0)
    slot, change = cheapest, state.losses[cheapest]
    change_a = state.losses[a] - lanes.total(regained_a)
    change_b = state.losses[b] - lanes.total(regained_b)
    if change_b < change:
        slot, change = b, change_b
    if change_a < change:
        slot, change = a, change_a
    return slot, change - lanes.total(gains)


@helper
def best_of_all(
    state: SwapState, candidate: int, cheapest: int, scratch: Floats
) -> tuple[int, float]:
    """Like `best_swap`, but try every slot whose rows could win anything back.

    That takes longer, but under IGD+ the picks that serve a row need not be near it. `scratch`
    holds for each slot the last offer that touched it and its loss then, and a count of offers.
    """
    near, rows = state.near, state.rows
    offer = scratch[-1, 0] = scratch[-1, 0] + 1
    gains, best, change = lanes.splat(0, rows), cheapest, state.losses[cheapest]
    for entry in range(near.starts[candidate], near.starts[candidate + 1]):
        block = near.blocks[np.uint64(entry)]
        gain, regained = _gains(state, entry, block)
        gains += gain
        server, left = lanes.load(state.servers, (block, NEAREST, 0)), lanes.less(0, regained)
        while left:
            slot = lanes.lane(server, lanes.lowest_bit(left))
            left &= ~lanes.equal(server, slot)
            if scratch[slot, 0] != offer:
                scratch[slot, 0], scratch[slot, 1] = offer, state.losses[slot]
            scratch[slot, 1] -= lanes.total(lanes.where_equal(server, slot, regained, 0))
            if scratch[slot, 1] < change:
                best, change = slot, scratch[slot, 1]
    return best, change - lanes.total(gains)


@helper
def _gains(state: SwapState, entry: int, block: int) -> tuple[Lanes, Lanes]:
    """Return what a block's rows gain by a candidate, and what more if their own pick leaves."""
    distance = lanes.load(state.near.distances, entry * WIDTH)
    farther = lanes.maximum(lanes.load(state.rows, (block, FIRST, 0)), distance)
    second = lanes.maximum(lanes.load(state.rows, (block, SECOND, 0)), farther)
    return farther - distance, second - farther


@helper
def prefetch(state: SwapState, candidate: int) -> None:
    """Fetch what `best_swap` will read for a candidate, which would otherwise wait on memory."""
    near = state.near
    lanes.prefetch(near.blocks, near.starts[candidate])
    for entry in range(near.starts[candidate], near.starts[candidate + 1]):
        lanes.prefetch(near.distances, entry * WIDTH)


@helper
def swap(state: SwapState, slot: int, candidate: int) -> None:
    """Put a candidate in a slot."""
    near, spans, visitors = state.near, state.spans, state.visitors
    first = near.starts[state.picks[slot]]
    old = near.blocks[first : near.starts[state.picks[slot] + 1]]
    new = near.blocks[near.starts[candidate] : near.starts[candidate + 1]]
    for entry in range(len(old)):
        block = old[entry]
        at, last = state.seats[first + entry], spans[block, 1] - 1
        visitors[at, 0], visitors[at, 1] = visitors[last, 0], visitors[last, 1]
        state.seats[visitors[at, 1]] = at
        spans[block, 1] = last
        as_nearest = lanes.equal(lanes.load(state.servers, (block, NEAREST, 0)), slot)
        as_next = lanes.equal(lanes.load(state.servers, (block, NEXT, 0)), slot)
        state.marks[block] = as_nearest | as_next
    state.picks[slot] = candidate
    _enter(state, slot)
    # Blocks that lost a server start afresh, once; the others only weigh the newcomer.
    for entry in range(len(new) + len(old)):
        block = new[entry] if entry < len(new) else old[entry - len(new)]
        if entry < len(new) or state.marks[block]:
            _serve(state, block, not state.marks[block])
            state.marks[block] = False


@helper
def _enter(state: SwapState, slot: int) -> None:
    near, candidate = state.near, state.picks[slot]
    for entry in range(near.starts[candidate], near.starts[candidate + 1]):
        block = near.blocks[np.uint64(entry)]
        at = np.uint64(state.spans[block, 1])
        state.visitors[at, 0], state.visitors[at, 1] = slot, entry
        state.seats[entry] = at
        state.spans[block, 1] += 1


@helper
def _serve(state: SwapState, block: int, newcomer_only: bool) -> None:
    """Find the two nearest visitors of a block's rows, and bring the losses up to date."""
    rows, servers = state.rows, state.servers
    first, second = lanes.load(rows, (block, FIRST, 0)), lanes.load(rows, (block, SECOND, 0))
    nearest, next_ = lanes.load(servers, (block, NEAREST, 0)), lanes.load(servers, (block, NEXT, 0))
    old_nearest, old_loss = nearest, second - first

    start, stop = state.spans[block, 0], state.spans[block, 1]
    if newcomer_only:
        start = stop - 1
    else:
        first = second = lanes.load(rows, (block, CAP, 0))
        nearest = next_ = lanes.splat(len(state.picks), servers)
    for at in range(np.uint64(start), np.uint64(stop)):
        slot = state.visitors[at, 0]
        distance = lanes.load(state.near.distances, state.visitors[at, 1] * WIDTH)
        if not lanes.less(distance, second):
            continue
        next_ = lanes.where_less(distance, second, slot, next_)
        next_ = lanes.where_less(distance, first, nearest, next_)
        nearest = lanes.where_less(distance, first, slot, nearest)
        second = lanes.minimum(second, lanes.maximum(first, distance))
        first = lanes.minimum(first, distance)
    lanes.store(rows, (block, FIRST, 0), first)
    lanes.store(rows, (block, SECOND, 0), second)
    lanes.store(servers, (block, NEAREST, 0), nearest)
    lanes.store(servers, (block, NEXT, 0), next_)

    loss = second - first
    changed = lanes.ALL ^ (lanes.equal(loss, old_loss) & lanes.equal(nearest, old_nearest))
    gaining = losing = changed
    while gaining | losing:
        lane = lanes.lowest_bit(gaining if gaining else losing)
        slot = lanes.lane(nearest if gaining else old_nearest, lane)
        change = lanes.where_equal(nearest, slot, loss, 0)
        change -= lanes.where_equal(old_nearest, slot, old_loss, 0)
        state.losses[np.uint32(slot)] += lanes.total(change)
        gaining &= ~lanes.equal(nearest, slot)
        losing &= ~lanes.equal(old_nearest, slot)
