"""The state of a swap search: who serves each row, and what each pick's removal would cost."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Bools, Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes, aligned
from paretoid.selection.search.auto.neighbourhoods import Neighbourhoods, costs, entries

# The lines of a block in `SwapState.rows`, `servers` and `seats`.
FIRST, SECOND = range(2)
NEAREST, NEXT = range(2)
START, STOP, END, IS_STALE = range(4)
_SPARE_SEATS = 8  # a block has room for twice its first visitors, and these


class SwapState(NamedTuple):
    """The picks, in k slots, with each client's two cheapest picks and what it would pay them.

    An extra slot, k, serves each client at its cap, which stands for all farther picks. A block's
    visitors are the slots whose pick lists that block, so only they can serve its clients.
    """

    near: Neighbourhoods
    caps: NDArray[np.float32]  # for each client
    picks: Ints  # the candidate in each slot
    losses: Floats  # by slot, Σ (second − first) over its clients; infinite if it is fixed
    rows: NDArray[np.float32]  # (blocks, 2, WIDTH): what those two are paid
    servers: NDArray[np.int32]  # (blocks, 2, WIDTH) slots
    seats: NDArray[np.int32]  # (blocks, 4): its visitors' start, stop and limit, and a flag
    visitors: NDArray[np.int32]  # the slot in each seat
    offers: NDArray[np.float32]  # (seats, WIDTH): what the block would pay that slot


def start(near: Neighbourhoods, picks: Ints, is_fixed: Bools, caps: Floats) -> SwapState:
    """Return the state of `picks`, which are candidates, given which slots may not change."""
    blocks, k = len(caps) // WIDTH, len(picks)
    visits = int((near.starts[1:][picks] - near.starts[picks]).sum())
    room = min(2 * visits + _SPARE_SEATS * blocks, (k + 1) * blocks)
    lines = aligned((4 * blocks + room, WIDTH), np.float32)
    state = SwapState(
        near,
        caps,
        picks.copy(),
        np.where(is_fixed, np.inf, 0),
        lines[: 2 * blocks].reshape(-1, 2, WIDTH),
        lines[2 * blocks : 4 * blocks].reshape(-1, 2, WIDTH).view(np.int32),
        np.zeros((blocks, 4), np.int32),
        np.empty(room + WIDTH, np.int32),
        lines[4 * blocks :],
    )
    _fill(state)
    return state


def with_room(state: SwapState) -> SwapState:
    """Return the state, laid out anew if some block has no seat left."""
    if np.count_nonzero(state.seats[:, STOP] == state.seats[:, END]):
        return start(state.near, state.picks, np.isinf(state.losses), state.caps)
    return state


def first_fixed(count: int, k: int) -> Bools:
    """Return `is_fixed` for the first `count` of k slots, and for the extra one."""
    is_fixed = np.zeros(k + 1, bool)
    is_fixed[:count] = is_fixed[k] = True
    return is_fixed


def cost(state: SwapState) -> float:
    """Return the total weighted distance, with each row's at most its cap."""
    return float(state.rows[:, FIRST].sum(dtype=np.float64))


@kernel
def _fill(state: SwapState) -> None:
    seats, k, room = state.seats, len(state.picks), 0
    for slot in range(k):
        for entry in entries(state.near, state.picks[slot]):
            block = state.near.listed[entry]
            seats[block, END] += 1
    for block in range(len(seats)):
        wanted = 2 * seats[block, END] + _SPARE_SEATS
        seats[block, START] = seats[block, STOP] = room
        room += wanted if wanted <= k else k + 1
        seats[block, END] = room
        lanes.store(state.rows, (block, FIRST, 0), lanes.splat(0, state.rows))
        lanes.store(state.rows, (block, SECOND, 0), lanes.splat(0, state.rows))
        lanes.store(state.servers, (block, NEAREST, 0), lanes.splat(k, state.servers))
    for slot in range(k):
        for entry in entries(state.near, state.picks[slot]):
            block = state.near.listed[entry]
            _seat(state, slot, block)
    for block in range(len(seats)):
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
    for entry in entries(near, candidate):
        block = near.listed[entry]
        gain, regained = _gains(state, candidate, block)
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
    for entry in entries(near, candidate):
        block = near.listed[entry]
        gain, regained = _gains(state, candidate, block)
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
def _gains(state: SwapState, candidate: int, block: int) -> tuple[Lanes, Lanes]:
    """Return what a block's rows gain by a candidate, and what more if their own pick leaves."""
    distance = costs(state.near, candidate, block)
    farther = lanes.maximum(lanes.load(state.rows, (block, FIRST, 0)), distance)
    second = lanes.maximum(lanes.load(state.rows, (block, SECOND, 0)), farther)
    return farther - distance, second - farther


@helper
def has_room(state: SwapState, candidate: int) -> bool:
    """Tell whether each block that a candidate lists has a seat for it."""
    room = True
    for entry in entries(state.near, candidate):
        block = state.near.listed[entry]
        room &= state.seats[block, STOP] < state.seats[block, END]
    return room


@helper
def swap(state: SwapState, slot: int, candidate: int) -> None:
    """Put in a slot a candidate that `has_room`."""
    near, seats, visitors, leaving = state.near, state.seats, state.visitors, state.picks[slot]
    for entry in entries(near, leaving):
        block = near.listed[entry]
        at, last = np.int64(seats[block, START]), np.uint32(seats[block, STOP] - 1)
        while not lanes.equal(lanes.load(visitors, at), slot):
            at += WIDTH
        at += lanes.lowest_bit(lanes.equal(lanes.load(visitors, at), slot))
        visitors[at], seats[block, STOP] = visitors[last], last
        lanes.store(state.offers, (at, 0), lanes.load(state.offers, (last, 0)))
        as_nearest = lanes.equal(lanes.load(state.servers, (block, NEAREST, 0)), slot)
        as_next = lanes.equal(lanes.load(state.servers, (block, NEXT, 0)), slot)
        seats[block, IS_STALE] = as_nearest | as_next
    state.picks[slot] = candidate
    for entry in entries(near, candidate):
        _seat(state, slot, near.listed[entry])
    # Blocks that lost a server start afresh, once; the others only weigh the newcomer.
    for turn in range(2):
        for entry in entries(near, leaving if turn else candidate):
            block = near.listed[entry]
            if not turn or seats[block, IS_STALE]:
                _serve(state, block, not seats[block, IS_STALE])
                seats[block, IS_STALE] = 0


@helper
def _seat(state: SwapState, slot: int, block: int) -> None:
    at = np.uint64(state.seats[block, STOP])
    state.visitors[at] = slot
    lanes.store(state.offers, (at, 0), costs(state.near, state.picks[slot], block))
    state.seats[block, STOP] += 1


@helper
def _serve(state: SwapState, block: int, newcomer_only: bool) -> None:
    """Find the two nearest visitors of a block's rows, and bring the losses up to date."""
    rows, servers = state.rows, state.servers
    first, second = lanes.load(rows, (block, FIRST, 0)), lanes.load(rows, (block, SECOND, 0))
    nearest, next_ = lanes.load(servers, (block, NEAREST, 0)), lanes.load(servers, (block, NEXT, 0))
    old_nearest, old_loss = nearest, second - first

    start, stop = state.seats[block, START], state.seats[block, STOP]
    if newcomer_only:
        start = stop - 1
    else:
        first = second = lanes.load(state.caps, block * WIDTH)
        nearest = next_ = lanes.splat(len(state.picks), servers)
    for at in range(np.uint64(start), np.uint64(stop)):
        slot = state.visitors[at]
        distance = lanes.load(state.offers, (at, 0))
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
