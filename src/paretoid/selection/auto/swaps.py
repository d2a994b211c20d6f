"""The state of a swap search: who serves each row, and what each pick's removal would cost."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.selection.auto.neighbourhoods import Neighbourhoods

# The lines of `State.rows` and `State.servers`.
WEIGHT, CAP, FIRST, SECOND = range(4)
NEAREST, NEXT = range(2)


class State(NamedTuple):
    """Picks sit in k slots. Slot k serves each row at its cap, which stands for all farther picks.

    A block's visitors are the slots whose pick lists that block, so only they can serve its rows.
    """

    near: Neighbourhoods
    picks: Ints  # the contender in each slot
    losses: Floats  # by slot, Σ weight · (second − first) over its rows; infinite if it is fixed
    rows: NDArray[np.float32]  # (blocks, 4, WIDTH)
    servers: NDArray[np.int32]  # (blocks + 1, 2, WIDTH) slots; the last block is scratch
    spans: Ints  # (blocks, 2): where each block's visitors start and stop
    visitors: NDArray[np.int32]  # (room, 2): slot and entry
    marks: NDArray[np.bool_]  # scratch, one for each block
    changes: NDArray[np.float32]  # scratch, (2, WIDTH)


def start(near: Neighbourhoods, picks: Ints, fixed: int, weights: Floats, caps: Floats) -> State:
    """Return the state of `picks`, which are rows. The first `fixed` of them may not leave."""
    blocks = len(weights) // WIDTH
    rows = np.zeros((blocks, 4, WIDTH), np.float32)
    rows[:, WEIGHT], rows[:, CAP] = weights.reshape(-1, WIDTH), caps.reshape(-1, WIDTH)
    room = np.minimum(np.bincount(near.blocks, minlength=blocks), len(picks))
    ends = room.cumsum()
    losses = np.zeros(len(picks) + 1)
    losses[:fixed] = losses[-1] = np.inf
    state = State(
        near,
        near.rows.searchsorted(picks),
        losses,
        rows,
        np.zeros((blocks + 1, 2, WIDTH), np.int32),
        (ends - room).repeat(2).reshape(-1, 2),
        np.empty((ends[-1], 2), np.int32),
        np.zeros(blocks, bool),
        np.empty((2, WIDTH), np.float32),
    )
    _fill(state)
    return state


@kernel
def _fill(state: State) -> None:
    for slot in range(len(state.picks)):
        _enter(state, slot)
    for block in range(len(state.rows)):
        _serve(state, block, False)


@helper
def best_swap(state: State, contender: int, cheapest: int) -> tuple[int, float]:
    """Return the slot that a contender had best take, and the change in total cost.

    Three slots are tried: the two that serve the contender's own row, and the `cheapest` to lose.
    Taking slot s changes the cost by losses[s] − Σ weight · max(0, fallback − distance), where a
    row's fallback is its second distance if s serves it and its first otherwise.
    """
    near, rows = state.near, state.rows
    own, lane = near.rows[contender] // WIDTH, near.rows[contender] % WIDTH
    a, b = state.servers[own, NEAREST, lane], state.servers[own, NEXT, lane]
    gain_a = gain_b = gain_cheapest = lanes.splat(0, rows)
    for entry in range(near.starts[contender], near.starts[contender + 1]):
        block = near.blocks[np.uint64(entry)]
        distance = lanes.load(near.distances, entry * WIDTH)
        weight = lanes.load(rows, (block, WEIGHT, 0))
        kept = weight * lanes.maximum(lanes.load(rows, (block, FIRST, 0)) - distance, 0)
        lost = weight * lanes.maximum(lanes.load(rows, (block, SECOND, 0)) - distance, 0)
        server = lanes.load(state.servers, (block, NEAREST, 0))
        gain_a += lanes.where_equal(server, a, lost, kept)
        gain_b += lanes.where_equal(server, b, lost, kept)
        gain_cheapest += lanes.where_equal(server, cheapest, lost, kept)
    slot, change = cheapest, state.losses[cheapest] - lanes.total(gain_cheapest)
    change_a = state.losses[a] - lanes.total(gain_a)
    change_b = state.losses[b] - lanes.total(gain_b)
    if change_b < change:
        slot, change = b, change_b
    if change_a < change:
        slot, change = a, change_a
    return slot, change


@helper
def swap(state: State, slot: int, contender: int) -> None:
    """Put a contender in a slot."""
    near, spans, visitors = state.near, state.spans, state.visitors
    old = near.blocks[near.starts[state.picks[slot]] : near.starts[state.picks[slot] + 1]]
    new = near.blocks[near.starts[contender] : near.starts[contender + 1]]
    for entry in range(len(old)):
        block = old[entry]
        at, last = spans[block, 0], spans[block, 1] - 1
        while visitors[np.uint64(at), 0] != slot:
            at += 1
        visitors[at, 0], visitors[at, 1] = visitors[last, 0], visitors[last, 1]
        spans[block, 1], state.marks[block] = last, True
    state.picks[slot] = contender
    _enter(state, slot)
    # Blocks that lost a visitor start afresh, once; the others only weigh the newcomer.
    for entry in range(len(new) + len(old)):
        block = new[entry] if entry < len(new) else old[entry - len(new)]
        if entry < len(new) or state.marks[block]:
            _serve(state, block, not state.marks[block])
            state.marks[block] = False


@helper
def _enter(state: State, slot: int) -> None:
    near, contender = state.near, state.picks[slot]
    for entry in range(near.starts[contender], near.starts[contender + 1]):
        block = near.blocks[np.uint64(entry)]
        at = np.uint64(state.spans[block, 1])
        state.visitors[at, 0], state.visitors[at, 1] = slot, entry
        state.spans[block, 1] += 1


@helper
def _serve(state: State, block: int, newcomer_only: bool) -> None:
    """Find the two nearest visitors of a block's rows, and bring the losses up to date."""
    rows, servers, changes = state.rows, state.servers, state.changes
    first, second = lanes.load(rows, (block, FIRST, 0)), lanes.load(rows, (block, SECOND, 0))
    nearest, next_ = lanes.load(servers, (block, NEAREST, 0)), lanes.load(servers, (block, NEXT, 0))
    weight = lanes.load(rows, (block, WEIGHT, 0))
    old_nearest, old_loss = nearest, weight * (second - first)

    start, stop = state.spans[block, 0], state.spans[block, 1]
    if newcomer_only:
        start = stop - 1
    else:
        first = second = lanes.load(rows, (block, CAP, 0))
        nearest = next_ = lanes.splat(len(state.picks), servers)
    for at in range(np.uint64(start), np.uint64(stop)):
        slot = state.visitors[at, 0]
        distance = lanes.load(state.near.distances, state.visitors[at, 1] * WIDTH)
        next_ = lanes.where_less(distance, second, slot, next_)
        next_ = lanes.where_less(distance, first, nearest, next_)
        nearest = lanes.where_less(distance, first, slot, nearest)
        second = lanes.minimum(second, lanes.maximum(first, distance))
        first = lanes.minimum(first, distance)
    lanes.store(rows, (block, FIRST, 0), first)
    lanes.store(rows, (block, SECOND, 0), second)
    lanes.store(servers, (block, NEAREST, 0), nearest)
    lanes.store(servers, (block, NEXT, 0), next_)

    loss, scratch = weight * (second - first), len(rows)
    lanes.store(changes, (0, 0), old_loss)
    lanes.store(changes, (1, 0), loss)
    lanes.store(servers, (scratch, 0, 0), old_nearest)
    changed = lanes.ALL ^ (lanes.equal(loss, old_loss) & lanes.equal(nearest, old_nearest))
    while changed:
        lane = lanes.lowest_bit(changed)
        changed &= changed - 1
        state.losses[np.uint32(servers[scratch, 0, lane])] -= changes[0, lane]
        state.losses[np.uint32(servers[block, NEAREST, lane])] += changes[1, lane]
