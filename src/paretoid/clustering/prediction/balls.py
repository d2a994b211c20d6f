"""Balls within which every row provably gets one label, so that most rows need no search.

They change no result, and only save time.
"""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.structure.neighbours import Index
from paretoid.geometry import lanes
from paretoid.geometry.blocks import squared_distances, to_blocks
from paretoid.geometry.distances import cdist
from paretoid.geometry.jit import kernel
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.nearest import nearest_in_order
from paretoid.workers import Workers

WORTH_BALLS = 4096  # rows in a batch; fewer are searched for sooner than the balls are found
_CANDIDATES = 1024
_MOST_BALLS = 256
_TIE = 1e-9
_ROUNDING = 1e-3  # of a centre's distance from the origin: what a search in float32 may be off by


class Balls(NamedTuple):
    centres: Floats
    squared_radii: Floats
    owners: Floats  # each ball's label

    def labels(self, points: Floats) -> Ints:
        """Return the label of a ball that holds each point, or -1 if none does."""
        blocks = to_blocks(points)
        found = np.empty(len(blocks) * WIDTH)
        _find(blocks, self.centres, self.squared_radii, self.owners, found)
        return found[: len(points)].astype(np.int64)


def candidates(count: int) -> Ints:
    """Return which of so many points are tried as centres."""
    return np.arange(0, count, -(-count // _CANDIDATES))


def balls_of_neighbours(index: Index, labels: Ints, voters: int) -> Balls:
    """Return balls in which a row's nearest `voters` among the indexed points share one label."""
    points, workers = np.ascontiguousarray(index.points, np.float64), Workers(1)
    chosen = candidates(len(points))
    centres, owners, foreign = points[chosen], labels[chosen], np.full(len(chosen), np.inf)
    for label in np.unique(owners) if labels.any() else ():
        own, others = owners == label, points[labels != label]
        foreign[own] = np.sqrt(nearest_in_order(centres[own], others, workers).first)
    # At t from a centre, its voters are within t + reach, and other clusters beyond foreign - t.
    reach = index(centres, voters, workers)[1][:, -1]
    return covering(centres, (foreign - reach) / 2, owners)


class ManhattanShortcut:
    """Labels rows by their nearest point in Manhattan distance, or -1 where two nearly tie."""

    def __init__(self, points: Floats, labels: Ints, unit: float) -> None:
        from scipy.spatial import KDTree

        self._origin, self._unit, self._labels = points[0].astype(np.float64), unit, labels
        placed, chosen = self._placed(points), candidates(len(points))
        self._tree = KDTree(placed)
        others = labels[chosen, None] != labels
        foreign = cdist(placed[chosen], placed, "cityblock").min(1, where=others, initial=np.inf)
        # A Euclidean ball lies within the Manhattan ball of √d times its radius.
        radii = foreign / 2 / np.sqrt(points.shape[1])
        self._balls = covering(placed[chosen], radii, labels[chosen])

    def __call__(self, X: Floats) -> Ints:
        labels = self._balls.labels(placed := self._placed(X))
        unsure = labels < 0
        distances, near = map(np.asarray, self._tree.query(placed[unsure], 2, p=1))
        is_clear = distances[:, 1] > distances[:, 0] * (1 + _TIE) + _TIE
        labels[unsure] = np.where(is_clear, self._labels[near[:, 0]], -1)
        return labels

    def _placed(self, X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            placed: Floats = (np.subtract(X, self._origin, order="C") / self._unit).clip(
                -1e99, 1e99
            )
        return placed


def covering(centres: Floats, radii: Floats, labels: Ints) -> Balls:
    """Keep the balls that hold the most centres, greedily, and shrink them against rounding."""
    squares = np.einsum("ij,ij->i", centres, centres)
    squared_radii = (0.99 * radii - _ROUNDING * np.sqrt(squares)).clip(min=0) ** 2
    holds = squares[:, None] + squares - 2 * centres @ centres.T < squared_radii[:, None]
    holds &= squared_radii[:, None] > 0
    kept: list[int] = []
    is_held = np.zeros(len(centres), bool)
    gains = holds.sum(axis=1)
    while len(kept) < _MOST_BALLS and gains[best := int(gains.argmax())] > 1:
        kept.append(best)
        gains -= holds[:, holds[best] & ~is_held].sum(axis=1)
        is_held |= holds[best]
    return Balls(centres[kept], squared_radii[kept], labels[kept].astype(np.float64))


@kernel
def _find(
    blocks: Floats, centres: Floats, squared_radii: Floats, owners: Floats, found: Floats
) -> None:
    for block in range(len(blocks)):
        label = lanes.splat(-1.0, blocks)
        for ball in range(len(centres)):
            squared = squared_distances(centres, ball, blocks, block, False)
            label = lanes.where_less(squared, squared_radii[ball], owners[ball], label)
            if ball % 8 == 7 and not lanes.less(label, 0.0):
                break
        lanes.store(found, block * WIDTH, label)
