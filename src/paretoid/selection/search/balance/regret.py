"""Regret: what a reader loses by choosing among the picks, and not among all the candidates.

A preference is a weight vector w from the simplex, with the loss w·z or max(w·z), where the
shortfalls z run from 0 to 1 in each objective.
"""

from functools import lru_cache

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import to_blocks
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.geometry.spatial_order import spatial_order
from paretoid.selection.candidates.archive import Archive
from paretoid.workers import CELLS_PER_CALL, Workers

MEASURED = 8192  # preferences, which give the regret to about a hundredth of itself
_RUN = 32  # neighbouring rows that one bound can rule out


def measure(archive: Archive, picks: list[Ints], workers: Workers) -> float:
    """Return the regret in per cent. Each group counts in proportion to its candidates."""
    return float(curve(archive, picks, max(map(len, picks)), workers)[-1])


def curve(archive: Archive, orders: list[Ints], max_k: int, workers: Workers) -> Floats:
    """Return the regret of the first 1 to `max_k` picks of each pool."""
    weights, curves = preferences(archive.values.shape[1], MEASURED), np.zeros((len(orders), max_k))
    for pool, order, regret in zip(archive.pools, orders, curves, strict=True):
        shortfalls = archive.shortfalls(pool, workers)
        least, _ = best_of_all(shortfalls, weights, workers)
        so_far = np.full_like(least, np.inf)
        for at, pick in enumerate(order):
            so_far = np.minimum(so_far, regrets(shortfalls[[pick]], weights, least, 100))
            regret[at] = so_far.mean(dtype=float)
        regret[len(order) :] = regret[len(order) - 1]
    sizes = [pool.reference_size for pool in archive.pools]
    return np.asarray(np.average(curves, axis=0, weights=sizes))


@lru_cache(maxsize=16)
def preferences(objectives: int, count: int) -> Floats:
    """Return weights in blocks, the same on every call. Odd blocks are for the worst case.

    Each half is a Latin hypercube, mapped to the simplex by breaking a stick.
    """
    rng, half = np.random.default_rng(0), count // 2
    weights = np.ones((2, half, objectives))
    for j in range(objectives - 1):
        uniform = (rng.permuted(np.tile(np.arange(half), (2, 1)), axis=1) + 0.5) / half
        weights[..., j + 1] = weights[..., j] * uniform ** (1 / (objectives - 1 - j))
        weights[..., j] -= weights[..., j + 1]
    in_turn = weights.reshape(2, -1, WIDTH, objectives).swapaxes(0, 1)
    return to_blocks(in_turn.reshape(count, objectives).astype(np.float32))


def regrets(shortfalls: Floats, weights: Floats, least: Floats, unit: float) -> Floats:
    """Return each row's loss under each preference, less the `least`, times `unit`."""
    result = np.empty((len(shortfalls), len(weights) * WIDTH), np.float32)
    _fill_regrets(shortfalls, weights, least, float(unit), result)
    return result


def best_of_all(shortfalls: Floats, weights: Floats, workers: Workers) -> tuple[Floats, Ints]:
    """Like `best_rows`, but sort the rows first, so that most of a large front is skipped."""
    order = spatial_order(shortfalls.astype(float), workers)
    least, rows = best_rows(shortfalls[order], weights, workers)
    return least, order[rows]


def best_rows(shortfalls: Floats, weights: Floats, workers: Workers) -> tuple[Floats, Ints]:
    """Return each preference's least loss, and the row that has it."""
    least = np.full(len(weights) * WIDTH, np.inf, np.float32)
    rows, turns = np.zeros(len(least), np.int32), _scattered(-(-len(shortfalls) // _RUN))

    def visit(start: int, stop: int) -> None:
        corner = np.empty((1, shortfalls.shape[1]), np.float32)
        _find_best(shortfalls, weights, turns, corner, least, rows, start, stop)

    workers.run(visit, total=len(weights), chunk=max(CELLS_PER_CALL // shortfalls.size, 8))
    return least, rows


@lru_cache(maxsize=16)
def _scattered(count: int) -> Ints:
    """An order in which a good row for every preference comes early."""
    return np.random.default_rng(0).permutation(count)


@helper
def _loss(shortfalls: Floats, row: int, weights: Floats, block: int) -> Lanes:
    loss = lanes.load(weights, (block, 0, 0)) * shortfalls[row, 0]
    for column in range(1, shortfalls.shape[1]):
        part = lanes.load(weights, (block, column, 0)) * shortfalls[row, column]
        loss = lanes.maximum(loss, part) if block % 2 else loss + part
    return loss


@kernel
def _fill_regrets(
    shortfalls: Floats, weights: Floats, least: Floats, unit: float, result: Floats
) -> None:
    for row in range(len(shortfalls)):
        for block in range(len(weights)):
            excess = _loss(shortfalls, row, weights, block) - lanes.load(least, block * WIDTH)
            lanes.store(result, (row, block * WIDTH), lanes.maximum(excess, 0) * unit)


@kernel
def _find_best(
    shortfalls: Floats,
    weights: Floats,
    turns: Ints,
    corner: Floats,
    leasts: Floats,
    rows: Ints,
    start: int,
    stop: int,
) -> None:
    for turn in turns:
        run = shortfalls[turn * _RUN : (turn + 1) * _RUN]
        for column in range(run.shape[1]):
            low = run[0, column]
            for row in range(len(run)):
                low = min(low, run[row, column])
            corner[0, column] = low
        for block in range(start, stop):
            least, best = lanes.load(leasts, block * WIDTH), lanes.load(rows, block * WIDTH)
            # A loss rises with every shortfall, so no row of a run has less than its best corner.
            if lanes.less(_loss(corner, 0, weights, block), least):
                for row in range(len(run)):
                    loss = _loss(run, row, weights, block)
                    best = lanes.where_less(loss, least, turn * _RUN + row, best)
                    least = lanes.minimum(loss, least)
                lanes.store(leasts, block * WIDTH, least)
                lanes.store(rows, block * WIDTH, best)
