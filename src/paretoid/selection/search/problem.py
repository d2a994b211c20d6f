"""What every selection method is given."""

from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import Cloud, to_cloud
from paretoid.geometry.columns import shifted
from paretoid.geometry.spatial_order import spatial_order
from paretoid.selection.candidates.archive import Archive, Pool
from paretoid.selection.options import Options
from paretoid.workers import Workers

# float32 has seven digits; below this share of the coordinates' size, distances keep too few.
_FLOAT32_RESOLUTION = 1e-4
_ORIGIN_ROWS = 32  # the median of this many is near enough to the middle, despite outliers
_UNUSED = np.empty(0)


class SubsetProblem(NamedTuple):
    """Pick k of more than k distinct, scaled, minimised points."""

    points: Floats
    weights: Floats  # how many rows each point stands for
    k: int
    fixed: Ints  # fewer than k points that must be picked
    rng: Generator
    workers: Workers
    options: Options = Options()
    ref: Floats = _UNUSED  # among the points: the hypervolume's reference point, or R2's ideal
    radius: float = 0  # `max_error` among the points
    shortfalls: Floats = _UNUSED  # the points from 0 to 1 in each objective, if regret counts
    tails: tuple[int, ...] = ()  # the objectives that are compressed beyond 1

    @classmethod
    def of(
        cls, archive: Archive, pool: Pool, options: Options, rng: Generator, workers: Workers
    ) -> Self:
        """Return the problem that the options pose in a pool, with its included points fixed."""
        k, radius = options.k or len(pool.points), (options.max_error or 0) / archive.scale.factor
        ref = archive.scaled_ref() if options.goal.takes_ref else _UNUSED
        ref = archive.scaled_ideal(workers) if options.goal.name == "r2" else ref
        shortfalls = archive.shortfalls(pool, workers) if options.goal.name == "auto" else _UNUSED
        given = pool.points, pool.weights, k, pool.included, rng, workers, options
        return cls(*given, ref, radius, shortfalls, archive.scale.tails)

    @property
    def plus(self) -> bool:
        """Whether distances are those of IGD+."""
        return self.options.goal.plus

    def sorted(self) -> tuple[Self, Ints]:
        """Return the problem with its points in spatial order, and their old positions."""
        order = spatial_order(self.points, self.workers)
        return self.restricted(order), order

    def restricted(self, rows: Ints, weights: Floats | None = None) -> Self:
        """Return the problem on `rows`, which include the fixed ones, with any new weights."""
        fixed, weights = self.fixed, self.weights[rows] if weights is None else weights
        if len(fixed):
            sorter = np.argsort(rows)
            fixed = sorter[np.searchsorted(rows, fixed, sorter=sorter)]
        shortfalls = self.shortfalls.take(rows, axis=0) if len(self.shortfalls) else _UNUSED
        points = self.points.take(rows, axis=0)
        return self._replace(points=points, weights=weights, fixed=fixed, shortfalls=shortfalls)

    def centred(self, dtype: type) -> tuple[Cloud, Floats]:
        """Return the points less a typical one, which keeps the most digits, and that origin."""
        points = self.points
        some = np.sort(points[:: len(points) // _ORIGIN_ROWS + 1], axis=0)
        origin, unit = some[len(some) // 2], np.ones(points.shape[1])
        moved = shifted(points, np.arange(len(points)), origin, unit, dtype, self.workers)
        return to_cloud(moved, self.weights), origin


def float32_suffices(cloud: Cloud, cost: float) -> bool:
    """Say whether float32, twice as fast, is fine enough for a total distance of `cost`."""
    size = float((np.abs(cloud.points).T * cloud.weights[: len(cloud.points)]).sum())
    return cost > _FLOAT32_RESOLUTION * size
