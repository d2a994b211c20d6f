"""For each swap candidate, a row that may be picked: its distances to the blocks it could serve.

A swap matters only to rows that are nearer to the incoming pick than to their second-nearest one:
about 2n/k of them. Storing just those distances keeps memory linear.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import Cloud, add_gap, pad, squared_distances, to_blocks
from paretoid.geometry.coverage import blocks_in_reach
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, aligned
from paretoid.workers import Workers

MAX_ENTRIES = 1_500_000  # about 100 MB
_PROBES = 64  # rows that show how many entries a row takes
_AT_ONCE = 4
_BLOCK_VISITS_PER_TASK = 250_000


class Neighbourhoods(NamedTuple):
    """Entries `starts[c]` to `starts[c + 1]` belong to candidate c; each is one block."""

    rows: Ints  # the candidates, ascending
    starts: Ints
    blocks: NDArray[np.uint32]
    distances: NDArray[np.float32]  # WIDTH for each entry, each times its row's weight


def neighbourhoods(
    cloud: Cloud, radii: Floats, picks: Ints, candidates: Ints, plus: bool, workers: Workers
) -> Neighbourhoods:
    """List, for the picks and the candidates, the blocks with a row within that row's radius.

    Candidates come in order of preference. The last are left out if there is no room for them.
    """
    squared = pad(radii * radii, radii.dtype)
    reach = pad(squared.reshape(-1, WIDTH).max(axis=1), squared.dtype)
    chunk = lanes.padded(_BLOCK_VISITS_PER_TASK // len(cloud.blocks) + 1)

    def find(rows: Ints) -> tuple[Ints, NDArray[np.uint32]]:
        whole = rows.take(np.arange(len(rows) + -len(rows) % _AT_ONCE), mode="clip")
        sizes = np.zeros(len(whole), np.int64)
        batch = np.empty((_AT_ONCE, len(cloud.blocks) + 1), np.uint32)
        found = np.empty(len(whole) * len(cloud.blocks), np.uint32)
        _find(cloud, plus, squared, reach, whole, sizes, batch, found)
        return sizes[: len(rows)], found[: sizes[: len(rows)].sum()].copy()

    if len(candidates) * len(cloud.blocks) > MAX_ENTRIES:
        typical = find(candidates[:_PROBES])[0].mean()
        candidates = candidates[: int(MAX_ENTRIES / max(typical, 1))]
    chosen = np.zeros(len(cloud.points), bool)
    chosen[candidates] = chosen[picks] = True
    rows = chosen.nonzero()[0]

    parts = workers.run(lambda start, stop: find(rows[start:stop]), total=len(rows), chunk=chunk)
    starts = np.concatenate([[0], *(sizes for sizes, _ in parts)]).cumsum()
    blocks = np.concatenate([found for _, found in parts])
    result = Neighbourhoods(rows, starts, blocks, aligned((len(blocks) * WIDTH,), np.float32))
    given = cloud.points, cloud.blocks, cloud.weights, plus, *result
    workers.run(_measure, *given, total=len(rows), chunk=4 * chunk)
    return result


def everywhere(points: Floats, weights: Floats, rows: Ints, plus: bool) -> Neighbourhoods:
    """List every block for each of `rows`: the whole distance matrix, for a few hundred rows."""
    blocks = to_blocks(points)
    listed = np.empty((len(rows), len(blocks)), np.uint32)
    listed[:] = np.arange(len(blocks))
    starts = np.arange(0, listed.size + 1, len(blocks))
    result = Neighbourhoods(rows, starts, listed.ravel(), np.empty(listed.size * WIDTH, np.float32))
    _measure(points, blocks, pad(weights, points.dtype), plus, *result, 0, len(rows))
    return result


def with_clients(near: Neighbourhoods, first_block: int, bills: Floats) -> Neighbourhoods:
    """Add whole blocks of other clients, with a row of `bills` for what they pay each candidate."""
    count = bills.shape[1] // WIDTH
    starts = near.starts + count * np.arange(len(near.starts))
    blocks, distances = np.empty(starts[-1], np.uint32), aligned((starts[-1] * WIDTH,), np.float32)
    result = Neighbourhoods(near.rows, starts, blocks, distances)
    _interleave(near, first_block, bills, result)
    return result


@kernel
def _interleave(
    near: Neighbourhoods, first_block: int, bills: Floats, result: Neighbourhoods
) -> None:
    for candidate in range(len(near.rows)):
        at = result.starts[candidate]
        for entry in range(near.starts[candidate], near.starts[candidate + 1]):
            result.blocks[at] = near.blocks[entry]
            lanes.store(result.distances, at * WIDTH, lanes.load(near.distances, entry * WIDTH))
            at += 1
        for block in range(bills.shape[1] // WIDTH):
            result.blocks[at] = first_block + block
            lanes.store(result.distances, at * WIDTH, lanes.load(bills, (candidate, block * WIDTH)))
            at += 1


@kernel
def _find(
    cloud: Cloud,
    plus: bool,
    squared_radii: Floats,
    reach: Floats,
    rows: Ints,
    sizes: Ints,
    batch: NDArray[np.uint32],
    found: NDArray[np.uint32],
) -> None:
    """List in `found` the blocks of each row in turn, and count them in `sizes`."""
    # Neighbouring rows reach much the same blocks, so four of them share each load.
    total = 0
    for start in range(0, len(rows), _AT_ONCE):
        a, b, c, d = rows[start], rows[start + 1], rows[start + 2], rows[start + 3]
        counts = sizes[start : start + _AT_ONCE]
        for group in range(len(cloud.low)):
            close = 0
            for at in range(start, start + _AT_ONCE):
                close |= blocks_in_reach(cloud, reach, rows[at], group, plus)
            while close:
                block = group * WIDTH + lanes.lowest_bit(close)
                close &= close - 1
                to_a = to_b = to_c = to_d = lanes.splat(0, reach)
                for column in range(cloud.blocks.shape[1]):
                    values = lanes.load(cloud.blocks, (block, column, 0))
                    to_a = add_gap(to_a, cloud.points[a, column], values, plus)
                    to_b = add_gap(to_b, cloud.points[b, column], values, plus)
                    to_c = add_gap(to_c, cloud.points[c, column], values, plus)
                    to_d = add_gap(to_d, cloud.points[d, column], values, plus)
                limits = lanes.load(squared_radii, block * WIDTH)
                _note(batch, counts, 0, block, lanes.less(to_a, limits))
                _note(batch, counts, 1, block, lanes.less(to_b, limits))
                _note(batch, counts, 2, block, lanes.less(to_c, limits))
                _note(batch, counts, 3, block, lanes.less(to_d, limits))
        for at in range(_AT_ONCE):
            for entry in range(counts[at]):
                found[total] = batch[at, entry]
                total += 1


@helper
def _note(batch: NDArray[np.uint32], counts: Ints, at: int, block: int, inside: int) -> None:
    """Append `block` to a list if any bit of `inside` is set, without a branch."""
    batch[at, np.uint64(counts[at])] = block
    counts[at] += inside != 0


@kernel
def _measure(
    points: Floats,
    blocks: Floats,
    weights: Floats,
    plus: bool,
    rows: Ints,
    starts: Ints,
    listed: NDArray[np.uint32],
    distances: NDArray[np.float32],
    start: int,
    stop: int,
) -> None:
    for candidate in range(start, stop):
        for entry in range(starts[candidate], starts[candidate + 1]):
            squared = squared_distances(points, rows[candidate], blocks, listed[entry], plus)
            weight = lanes.load(weights, listed[entry] * WIDTH)
            lanes.store(distances, entry * WIDTH, weight * lanes.sqrt(squared))
