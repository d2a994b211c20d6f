"""The trade-off between distances that a fit found."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import moocore
import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.checks import whole_number
from paretoid.clustering.base.memberships import labels_of


@dataclass(frozen=True, eq=False)
class Front:
    """Mutually non-dominated clusterings of the training rows.

    Attributes:
        objectives: A row for each solution and a column for each distance; smaller is better.
        distances: The name of each column.
    """

    objectives: Floats
    distances: tuple[str, ...]
    decode: Callable[[int, str | None], Floats] = field(repr=False)  # must pickle
    label: Callable[[int, str | None], Ints] | None = field(default=None, repr=False)  # if quicker
    decode_rows: Callable[[int, Ints], Floats] | None = field(default=None, repr=False)  # likewise

    def __len__(self) -> int:
        return len(self.objectives)

    def memberships(self, i: int, distance: str | None = None) -> Floats:
        """Return the (rows, clusters) memberships of solution `i`, under `distance` if given."""
        return self.decode(self._position(i), distance)

    def memberships_in_parts(self, i: int, rows: Ints, size: int) -> Iterator[Floats]:
        """Yield the memberships that solution `i` gives to some `rows`, `size` rows at a time."""
        parts = np.split(rows, range(size, len(rows), size))
        if self.decode_rows is None:
            return map(self.memberships(i).__getitem__, parts)
        return map(partial(self.decode_rows, self._position(i)), parts)

    def partition(self, i: int, distance: str | None = None) -> Ints:
        """Return the labels of solution `i`, under `distance` if given."""
        if self.label is None:
            return labels_of(self.memberships(i, distance))
        return self.label(self._position(i), distance)

    def _position(self, i: int) -> int:
        position = whole_number("i", i, least=-len(self))
        if position >= len(self):
            raise ValueError(f"the front has solutions 0 to {len(self) - 1}, got i={i}")
        return position % len(self)


def non_dominated(objectives: Floats) -> Ints:
    """Return the positions of the first front, without repeats, sorted by the objectives."""
    order = np.lexsort(objectives.T[::-1])
    return order.compress(moocore.is_nondominated(np.minimum(objectives[order], 1e300)))
