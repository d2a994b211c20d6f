"""For each swap candidate, a row that may be picked: the blocks of rows that it could serve.

A swap matters only to rows that are nearer to the incoming pick than to their second-nearest one:
about 2n/k of them. Listing just their blocks keeps memory linear. Distances are computed when they
are needed, which is quicker than fetching them from memory.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import pad, squared_distances, to_blocks
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.selection.search.auto.reach import Reach, reached
from paretoid.workers import Workers, even_chunk

MAX_ENTRIES = 6_000_000  # about 25 MB, and a tenth of a second for a sweep
_PROBES = 64  # rows that show how many entries a row takes
_PAIRS_PER_TASK = 1_000_000  # of a swap candidate and a block
_NARROW, _NARROW_PAIRS = 3, 8_000_000  # so few objectives and pairs do not repay a thread
_NO_BILLS = np.empty((0, 0), np.float32)
_NO_ROWS = _NO_BILLS, np.empty((0, 0, WIDTH), np.float32), np.empty(0, np.float32)


class Neighbourhoods(NamedTuple):
    """The blocks of clients that candidate c could serve are `listed[starts[c] : starts[c + 1]]`.

    The first clients are rows, which pay their weight times their distance. Any others have bills.
    """

    rows: Ints  # the candidates, ascending
    starts: Ints
    listed: NDArray[np.uint32]
    plus: bool
    points: Floats  # as in a `Cloud`
    blocks: Floats
    weights: Floats
    bills: NDArray[np.float32] = _NO_BILLS  # a row for each candidate, in whole blocks


@helper
def entries(near: Neighbourhoods, candidate: int) -> range:
    """Return where a candidate's blocks are listed."""
    return range(np.uint64(near.starts[candidate]), np.uint64(near.starts[candidate + 1]))


@helper
def costs(near: Neighbourhoods, candidate: int, block: int) -> Lanes:
    """Return what the clients of a block would pay a candidate."""
    if block >= len(near.blocks):
        return lanes.load(near.bills, (candidate, (block - len(near.blocks)) * WIDTH))
    row: Any = np.uint64(near.rows[np.uint64(candidate)])
    squared = squared_distances(near.points, row, near.blocks, block, near.plus)
    return lanes.single(lanes.load(near.weights, block * WIDTH) * lanes.sqrt(squared))


def neighbourhoods(reach: Reach, sure: Ints, candidates: Ints, workers: Workers) -> Neighbourhoods:
    """List the blocks that the `sure` rows reach, and the candidates as far as there is room."""
    cloud = reach.cloud
    if len(candidates) * len(cloud.blocks) > MAX_ENTRIES:
        typical = reached(reach, candidates[:: len(candidates) // _PROBES + 1])[0].mean()
        if (room := int(MAX_ENTRIES / max(typical, 1))) < len(candidates):
            candidates = candidates[np.arange(room) * len(candidates) // max(room, 1)]
    chosen = np.zeros(len(cloud.points), bool)
    chosen[candidates] = chosen[sure] = True
    rows = chosen.nonzero()[0]

    if cloud.points.shape[1] <= _NARROW and len(rows) * len(cloud.blocks) <= _NARROW_PAIRS:
        workers = Workers(1)
    chunk = even_chunk(len(rows), _PAIRS_PER_TASK // len(cloud.blocks) + 1, WIDTH)
    parts = workers.run(lambda a, b: reached(reach, rows[a:b]), total=len(rows), chunk=chunk)
    starts = np.concatenate([[0], *(sizes for sizes, _ in parts)]).cumsum()
    listed = np.concatenate([found for _, found in parts])
    return Neighbourhoods(rows, starts, listed, reach.plus, *cloud[:3])


def everywhere(rows: Ints, bills: Floats, plus: bool) -> Neighbourhoods:
    """List every block for each of a few hundred `rows`, where all the clients have bills."""
    count = bills.shape[1] // WIDTH
    listed = np.empty((len(rows), count), np.uint32)
    listed[:] = np.arange(count)
    starts = np.arange(0, listed.size + 1, count)
    return Neighbourhoods(rows, starts, listed.ravel(), plus, *_NO_ROWS, bills)


def with_clients(near: Neighbourhoods, bills: Floats) -> Neighbourhoods:
    """Add whole blocks of other clients, with a row of `bills` for what they pay each candidate."""
    count = bills.shape[1] // WIDTH
    added = np.tile(len(near.blocks) + np.arange(count), len(near.rows))
    listed = np.insert(near.listed, near.starts[1:].repeat(count), added)
    starts = near.starts + count * np.arange(len(near.starts))
    return near._replace(starts=starts, listed=listed, bills=bills)


def distance_matrix(points: Floats, weights: Floats, rows: Ints, plus: bool) -> Floats:
    """Return the bills of all the points, for each of `rows`."""
    blocks = to_blocks(points)
    bills = np.empty((len(rows), len(blocks) * WIDTH), np.float32)
    _measure(points, blocks, pad(weights, points.dtype), plus, rows, bills)
    return bills


@kernel
def _measure(
    points: Floats, blocks: Floats, weights: Floats, plus: bool, rows: Ints, bills: Floats
) -> None:
    for at in range(len(rows)):
        for block in range(len(blocks)):
            distances = lanes.sqrt(squared_distances(points, rows[at], blocks, block, plus))
            lanes.store(bills, (at, block * WIDTH), lanes.load(weights, block * WIDTH) * distances)
