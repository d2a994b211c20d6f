"""Weights under which every part of a front counts alike, however densely it was sampled."""

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import squared_distances, to_blocks
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.nearest import nearest
from paretoid.selection.search.problem import SubsetProblem

_CELLS_PER_PICK, _MIN_CELLS, _MAX_CELLS = 8, 32, 128
_FINENESS = 5  # cells need be no smaller than this part of what a pick covers
_BAND = 1.4  # cells of an even front differ by about this factor, which is left as it is
_NET_ROWS = 4096  # of more rows, the net is laid over a sample and the rows that it misses


def evened(problem: SubsetProblem) -> tuple[Floats, Ints]:
    """Cut the front into cells of like size. Return the new weights, and each point's cell."""
    points = problem.points
    if len(points) <= 2 * _NET_ROWS:
        _, cells, _ = _net(points, problem.k)
    else:
        some = points[problem.rng.integers(len(points), size=_NET_ROWS)]
        centres, _, reach = _net(some, problem.k)
        cells, squared = nearest(points, some[centres], problem.workers)
        if len(missed := np.flatnonzero(squared > 2 * reach)):
            _, merged, _ = _net(np.vstack([some[centres], points[missed]]), problem.k)
            cells = merged[cells]
            cells[missed] = merged[len(centres) :]
    masses = np.bincount(cells, problem.weights)
    usual = np.sort(masses)[(len(masses) + np.count_nonzero(masses == 0)) // 2]
    factors = masses.clip(usual / _BAND, usual * _BAND) / np.where(masses > 0, masses, 1)
    weights = problem.weights * factors[cells]
    if problem.tails:  # which are long but hardly count as front, so they keep their share of rows
        far = (points[:, problem.tails] > 1).any(axis=1)
        if not far.all():
            weights[far] = problem.weights[far] * weights[~far].sum() / problem.weights[~far].sum()
    return weights, cells


def _net(points: Floats, k: int) -> tuple[Ints, Ints, float]:
    """Return farthest-point centres, each row's nearest, and the greatest squared distance."""
    first = int(points[:, 0].argmax())
    blocks = to_blocks((points - points[first]).astype(np.float32))
    centres = np.full(min(max(_CELLS_PER_PICK * k, _MIN_CELLS), _MAX_CELLS), first)
    cells = np.zeros(len(blocks) * WIDTH, np.int32)
    squared = np.full(len(cells), np.inf, np.float32)
    centre = np.empty((1, points.shape[1]), np.float32)
    count, reach = _spread(blocks, k, centre, centres, cells, squared)
    return centres[:count], cells[: len(points)], reach


@kernel
def _spread(
    blocks: Floats,
    k: int,
    centre: Floats,
    centres: Ints,
    cells: Ints,
    squared: Floats,
) -> tuple[int, float]:
    row, reach, enough = centres[0], 0.0, 0.0
    for cell in range(len(centres)):
        centres[cell] = row
        for column in range(blocks.shape[1]):
            centre[0, column] = blocks[row // WIDTH, column, row % WIDTH]
        farthest, where = lanes.splat(0, squared), lanes.splat(0, cells)
        for block in range(len(blocks)):
            at = block * WIDTH
            new, old = squared_distances(centre, 0, blocks, block, False), lanes.load(squared, at)
            lanes.store(cells, at, lanes.where_less(new, old, cell, lanes.load(cells, at)))
            new = lanes.minimum(new, old)
            lanes.store(squared, at, new)
            where = lanes.where_less(farthest, new, at, where)
            farthest = lanes.maximum(farthest, new)
        reach = lanes.greatest(farthest)
        if cell == k - 1:
            enough = reach / (_FINENESS * _FINENESS)
        if reach <= enough:
            return cell + 1, reach
        lane = lanes.lowest_bit(lanes.equal(farthest, reach))
        row = lanes.lane(where, lane) + lane
    return len(centres), reach
