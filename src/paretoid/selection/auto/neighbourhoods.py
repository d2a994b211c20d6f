"""For each row that may be picked, its distances to the few blocks that it could serve.

A swap matters only to rows that are nearer to the incoming pick than to their second-nearest one:
about 2n/k of them. Storing just those distances keeps memory linear.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import Cloud, pad, squared_distances, to_blocks
from paretoid.geometry.coverage import blocks_in_reach
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH, aligned
from paretoid.workers import Workers

MAX_ENTRIES = 1_500_000  # about 100 MB
_PROBES = 64
_BLOCK_VISITS_PER_TASK = 250_000


class Neighbourhoods(NamedTuple):
    """Entries `starts[c]` to `starts[c + 1]` belong to contender c; each is one block."""

    rows: Ints  # the contenders, ascending
    starts: Ints
    blocks: NDArray[np.uint32]
    distances: NDArray[np.float32]  # WIDTH for each entry, each times its row's weight


def neighbourhoods(
    cloud: Cloud, radii: Floats, picks: Ints, contenders: Ints, plus: bool, workers: Workers
) -> Neighbourhoods:
    """List, for the picks and the contenders, the blocks with a row within that row's radius.

    Contenders come in order of preference. The last are left out if there is no room for them.
    """
    squared = pad(radii * radii, radii.dtype)
    reach = pad(squared.reshape(-1, WIDTH).max(axis=1), squared.dtype)
    chunk = lanes.padded(_BLOCK_VISITS_PER_TASK // len(cloud.blocks) + 1)

    def find(rows: Ints) -> tuple[Ints, NDArray[np.uint32]]:
        sizes = np.zeros(len(rows), np.int64)
        found = np.empty((len(rows) + WIDTH, len(cloud.blocks) + 1), np.uint32)
        total = _find(
            cloud, plus, squared, reach, rows, sizes, found[:WIDTH], found[WIDTH:].ravel()
        )
        return sizes, found[WIDTH:].ravel()[:total].copy()

    if len(contenders) * len(cloud.blocks) > MAX_ENTRIES:
        typical = find(contenders[:_PROBES])[0].mean()
        contenders = contenders[: int(MAX_ENTRIES / max(typical, 1))]
    chosen = np.zeros(len(cloud.points), bool)
    chosen[contenders] = chosen[picks] = True
    rows = chosen.nonzero()[0]

    parts = workers.run(lambda start, stop: find(rows[start:stop]), total=len(rows), chunk=chunk)
    starts = np.concatenate([[0], *(sizes for sizes, _ in parts)]).cumsum()
    blocks = np.concatenate([found for _, found in parts])
    result = Neighbourhoods(rows, starts, blocks, aligned((len(blocks) * WIDTH,), np.float32))
    workers.run(
        _measure,
        cloud.points,
        cloud.blocks,
        cloud.weights,
        plus,
        *result,
        total=len(rows),
        chunk=4 * chunk,
    )
    return result


def everywhere(points: Floats, weights: Floats, plus: bool) -> Neighbourhoods:
    """List every block for every row: the whole distance matrix, for a few hundred rows."""
    blocks, rows = to_blocks(points), np.arange(len(points))
    listed = np.empty((len(points), len(blocks)), np.uint32)
    listed[:] = rows[: len(blocks)]
    starts = np.arange(0, listed.size + 1, len(blocks))
    result = Neighbourhoods(rows, starts, listed.ravel(), np.empty(listed.size * WIDTH, np.float32))
    _measure(points, blocks, pad(weights, points.dtype), plus, *result, 0, len(rows))
    return result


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
) -> int:
    # Sixteen rows take their turns at each group of blocks while it is in the fastest cache.
    total = 0
    for start in range(0, len(rows), WIDTH):
        batch_rows, batch_sizes = rows[start : start + WIDTH], sizes[start : start + WIDTH]
        for group in range(len(cloud.low)):
            for at in range(len(batch_rows)):
                row, size = batch_rows[at], np.uint64(batch_sizes[at])
                close = blocks_in_reach(cloud, reach, row, group, plus)
                while close:
                    block = group * WIDTH + lanes.lowest_bit(close)
                    close &= close - 1
                    distance = squared_distances(cloud.points, row, cloud.blocks, block, plus)
                    inside = lanes.less(distance, lanes.load(squared_radii, block * WIDTH))
                    batch[at, size] = block
                    size += np.uint64(inside != 0)
                batch_sizes[at] = size
        for at in range(len(batch_rows)):
            for entry in range(batch_sizes[at]):
                found[total] = batch[at, entry]
                total += 1
    return total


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
    for contender in range(start, stop):
        for entry in range(starts[contender], starts[contender + 1]):
            squared = squared_distances(points, rows[contender], blocks, listed[entry], plus)
            weight = lanes.load(weights, listed[entry] * WIDTH)
            lanes.store(distances, entry * WIDTH, weight * lanes.sqrt(squared))
