"""The kinds of data, behind one protocol for a batch of rows."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.points import distinct_rows


class Rows(Protocol):
    """A batch of rows, as the sample and the predictors handle it."""

    @property
    def features(self) -> Floats:
        """What a `Scaling` turns into coordinates, with a row for each row."""

    def __getitem__(self, rows: Ints | slice) -> Self: ...

    def distinct(self) -> tuple[Ints, Ints]:
        """Return the first position of each distinct row, and which of those each row equals.

        The order of the distinct rows must not depend on the order of the input.
        """


@dataclass(frozen=True)
class Dense:
    """Rows of numbers."""

    features: Floats

    def __getitem__(self, rows: Ints | slice) -> "Dense":
        return Dense(self.features[rows])

    def distinct(self) -> tuple[Ints, Ints]:
        return distinct_rows(self.features)


@dataclass(frozen=True)
class Precomputed:
    """Rows with named matrices of their distances to the training rows, and any features."""

    features: Floats
    matrices: dict[str, Floats]

    def __getitem__(self, rows: Ints | slice) -> "Precomputed":
        return Precomputed(self.features[rows], {n: m[rows] for n, m in self.matrices.items()})

    def distinct(self) -> tuple[Ints, Ints]:
        X = np.hstack([self.features, *self.matrices.values()])
        first, inverse = distinct_rows(X)
        if self.features.size:
            return first, inverse
        # A matrix's columns move with its rows, so order them by their maximum and their sum.
        totals = (X.sum(axis=1) / (X.max() or 1)).astype(np.float32)
        order = np.lexsort((totals[first], X.max(axis=1)[first]))
        return first[order], order.argsort()[inverse]
