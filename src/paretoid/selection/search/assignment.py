"""The picks of a pool, and which of them stands for each point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.nearest import nearest
from paretoid.selection.candidates.archive import Pool
from paretoid.workers import Workers


@dataclass(eq=False)
class Assignment:
    """Points go to their nearest pick unless there are `clusters`, and only once that is asked."""

    pool: Pool
    picks: Ints  # among the pool's points
    n_jobs: int | None = None
    plus: bool = False  # nearest by the distance of IGD+
    clusters: Ints | None = None
    is_optimal: bool = False  # no other picks that hold the fixed ones have a better indicator

    @property
    def labels(self) -> Ints:
        """For each point, a position in `picks`."""
        return self._nearest[0] if self.clusters is None else self.clusters

    @property
    def squared(self) -> Floats | None:
        """Each point's squared distance to that pick, if it is the nearest by plain distance."""
        return self._nearest[1] if self.clusters is None and not self.plus else None

    @cached_property
    def _nearest(self) -> tuple[Ints, Floats]:
        points = self.pool.points
        with Workers(self.n_jobs) as workers:
            labels, squared = nearest(points, points[self.picks], workers, plus=self.plus)
        labels[self.picks] = np.arange(len(self.picks))  # a pick stands for itself, even in a tie
        return labels, squared
