"""What each point would add to the hypervolume, kept current as picks come and go."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from paretoid.arrays import Floats
from paretoid.geometry.blocks import pad
from paretoid.geometry.lanes import WIDTH, padded
from paretoid.workers import Workers

_TRUSTED = 1e-8  # a gain this far below the amounts taken from it has lost half its digits
_WORK_PER_TASK = 4_000_000  # points times pieces


class Gains(ABC):
    """Each point's hypervolume contribution, if it were added to the picks.

    When a pick comes or goes, each gain changes by its point's share of the region that the pick
    alone dominates. A subclass cuts regions into pieces, a column each. Its kernel
    `share(pieces, sign, gains, start, stop)` adds sign × share to the gains of a range of blocks.
    """

    def __init__(self, count: int, share: Callable[..., None], workers: Workers) -> None:
        self.picks: list[int] = []
        self.values = pad(np.zeros(count), np.float64, -np.inf)  # -inf also marks the picks
        self._share, self._workers = share, workers
        self._peak = np.inf  # the largest gain since all were last measured afresh

    def add(self, point: int) -> None:
        """Make a point the last of the picks."""
        self._add_shares(self._claim(point), -1.0)
        self.picks.append(point)
        self.values[point] = -np.inf

    def remove(self, point: int) -> None:
        """Make a pick an ordinary point again."""
        self.picks.remove(point)
        self.values[point] = 0
        self._add_shares(self._release(point), 1.0)

    def best(self) -> int:
        """Return the point with the greatest gain. The values hold only after this call."""
        point = int(self.values.argmax())
        if self.values[point] < _TRUSTED * self._peak:
            self.values[self.values > -np.inf] = self._peak = 0
            self._add_shares(self._unclaimed(), 1.0)
            point = int(self.values.argmax())
        self._peak = max(self._peak, self.values[point])
        return point

    def _add_shares(self, pieces: Floats, sign: float) -> None:
        if count := pieces.shape[1]:
            # Whole lanes of pieces; one that is all zeros is empty.
            whole = np.zeros((len(pieces), padded(count)))
            whole[:, :count] = pieces
            total, chunk = len(self.values) // WIDTH, _WORK_PER_TASK // whole.size + 1
            self._workers.run(self._share, whole, sign, self.values, total=total, chunk=chunk)

    @abstractmethod
    def _claim(self, point: int) -> Floats:
        """Return the region that a new pick dominates and the others don't."""

    @abstractmethod
    def _release(self, point: int) -> Floats:
        """Return the same for a point that has just ceased to be a pick."""

    @abstractmethod
    def _unclaimed(self) -> Floats:
        """Return the region that no pick dominates."""
