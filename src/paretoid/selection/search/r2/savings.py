"""What each point would save the weight vectors, and the searches that follow from it."""

from functools import reduce

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry import lanes
from paretoid.geometry.blocks import to_cloud
from paretoid.geometry.jit import helper, kernel
from paretoid.geometry.lanes import WIDTH, Lanes
from paretoid.metrics.indicators import R2_WEIGHTS, least_losses, r2_weights, weighted_worst
from paretoid.selection.search.problem import SubsetProblem

_TRUSTED = 1e-8  # a saving this far below the amounts taken from it has lost half its digits
_WORK_PER_TASK = 30_000  # groups times the numbers of the weights that count
_NOTHING = np.zeros(R2_WEIGHTS)


class Savings:
    """For points in spatial order."""

    def __init__(self, problem: SubsetProblem) -> None:
        self.gaps = np.maximum(problem.points - problem.ref, 0)
        self._problem, self._cloud = problem, to_cloud(self.gaps, problem.weights)
        self._weights = r2_weights(self.gaps.shape[1])
        self._columns = self._weights.T.copy()

    def grown(self) -> Ints:
        """Return greedy's picks, the fixed ones first; fewer than k if no more would save."""
        picks = self._problem.fixed.tolist() or [self._first()]
        paid, peak = least_losses(self.gaps[picks]), np.inf
        savings: Floats = np.zeros(1)
        for _ in self._problem.workers.track(range(len(picks), self._problem.k), "greedy"):
            if savings[point := int(savings.argmax())] < _TRUSTED * peak:
                savings = self._below(paid)
                savings[picks] = -np.inf
                peak = savings[point := int(savings.argmax())]
            if peak <= 0:
                break
            picks.append(point)
            if len(picks) < self._problem.k:
                # This is `weighted_worst` for one row, in two calls whatever the objectives.
                losses = (self._columns * self.gaps[point, :, None]).max(axis=0)
                self._add(savings, -1.0, losses, paid)
                savings[point], paid = -np.inf, np.minimum(paid, losses)
        return np.array(picks)

    def cost(self, picks: Ints) -> float:
        """Return the sum of the weights' least losses."""
        return float(least_losses(self.gaps[picks]).sum())

    def repicked(self, picks: Ints) -> Ints:
        """Give the weights that each free pick serves the point that is best for them."""
        losses, result = weighted_worst(self.gaps[picks], self._weights), picks.copy()
        servers = losses.argmin(axis=0)
        losses[servers, np.arange(R2_WEIGHTS)] = np.inf
        second, start = losses.min(axis=0), np.zeros(len(self._cloud.weights))
        start[picks] = start[len(self.gaps) :] = -np.inf
        for slot in range(len(self._problem.fixed), len(picks)):
            start[picks[slot]] = 0
            savings = start.copy()
            self._add(savings, 1.0, _NOTHING, np.where(servers == slot, second, 0))
            result[slot] = savings.argmax()
            start[result[slot]] = -np.inf
        return result

    def _first(self) -> int:
        # The best point loses less than this under any weight, as each objective's mean weight is
        # about 1/M. Savings from the greatest loss would have no digits left beside a far outlier.
        cap = 4 * self.gaps.shape[1] * reduce(np.maximum, self.gaps.T).min()
        return int(self._below(np.full(R2_WEIGHTS, cap or np.finfo(float).tiny)).argmax())

    def _below(self, paid: Floats) -> Floats:
        """Return what each point would save weights that pay this much; −∞ in the padding."""
        savings = np.zeros(len(self._cloud.weights))
        savings[len(self.gaps) :] = -np.inf
        self._add(savings, 1.0, _NOTHING, paid)
        return savings

    def _add(self, savings: Floats, sign: float, low: Floats, high: Floats) -> None:
        """Add or take off how far each point lowers each weight's loss, from high down to low."""
        cloud, counted = self._cloud, (low < high).nonzero()[0]
        chunk = _WORK_PER_TASK // (len(counted) * len(self._columns) + 1) + 1
        given = cloud.blocks, cloud.low, self._columns, counted, low, high, sign, savings
        self._problem.workers.run(_add_savings, *given, total=len(cloud.low), chunk=chunk)


@kernel
def _add_savings(
    blocks: Floats,
    corners: Floats,
    columns: Floats,
    counted: Ints,
    low: Floats,
    high: Floats,
    sign: float,
    savings: Floats,
    start: int,
    stop: int,
) -> None:
    for group in range(start, stop):
        for at in range(len(counted)):
            weight = np.uint64(counted[at])
            # No row of a block loses less than its best corner.
            least = _losses(corners, group, columns, weight, low[weight])
            hopeful = lanes.less(least, high[weight])
            while hopeful:
                block = group * WIDTH + lanes.lowest_bit(hopeful)
                hopeful &= hopeful - 1
                if block < len(blocks):
                    saved = high[weight] - _losses(blocks, block, columns, weight, low[weight])
                    old = lanes.load(savings, block * WIDTH)
                    new = lanes.multiply_add(lanes.maximum(saved, 0), sign, old)
                    lanes.store(savings, block * WIDTH, new)


@helper
def _losses(blocks: Floats, block: int, columns: Floats, weight: np.uint64, floor: float) -> Lanes:
    """Return the losses of a block's rows under one weight vector, or the floor if that is more."""
    losses = lanes.splat(floor, blocks)
    for column in range(blocks.shape[1]):
        part = lanes.load(blocks, (block, column, 0)) * columns[column, weight]
        losses = lanes.maximum(part, losses)
    return losses
