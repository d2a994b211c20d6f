"""A fit's rows as distinct, weighted points of moderate magnitude."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.blocks import Cloud, to_cloud
from paretoid.geometry.magnitude import ROUNDING, rescaled
from paretoid.geometry.points import distinct_rows

_WILD = 2.0**60  # times the typical magnitude
_FAR = 1e100  # beyond this from the data, a new row is equally far from all of it


@dataclass(frozen=True, eq=False)
class Placement:
    """Gives new rows the coordinates of the points."""

    origin: Floats
    spread: Floats | float
    unit: float
    wild: float  # the magnitude beyond which values grow only as their logarithms

    def __call__(self, X: Floats) -> Floats:
        with np.errstate(over="ignore"):
            points = (
                _tamed(np.subtract(X, self.origin, order="C"), self.wild) / self.spread / self.unit
            )
        return np.clip(points, -_FAR, _FAR, out=points)

    def inverse(self, points: Floats) -> Floats:
        """Return points in the input's units."""
        X = points * self.unit * self.spread
        far = np.abs(X) > self.wild
        X[far] = np.copysign(np.exp(np.abs(X[far]) / self.wild - 1 + math.log(self.wild)), X[far])
        return X + self.origin


class WeightedPoints:
    """The distinct rows of X, in an order that does not depend on theirs.

    A method that works on these pays nothing for repeats, and gives them all one label.
    """

    def __init__(self, X: Floats, *, standardise: bool = False) -> None:
        self.row_of, self.point_of = distinct_rows(X)  # each point's first row; each row's point
        self.weights: Floats = np.bincount(self.point_of).astype(np.float64)
        distinct = X.take(self.row_of, axis=0)
        # A constant column becomes 0, so that rounding in a mean of it cannot outweigh the others.
        suspects = np.flatnonzero(distinct[0] == distinct[-1])
        constant = suspects[(distinct[:, suspects] == distinct[0, suspects]).all(axis=0)]
        origin = np.zeros(X.shape[1])
        origin[constant], distinct[:, constant] = distinct[0, constant], 0
        # Beside one wild cell, the squares of all other distances would vanish.
        sizes = np.abs(distinct[:: len(distinct) // 1000 + 1]).max(axis=1)
        wild = _WILD * float(np.median(sizes[sizes > 0])) if sizes.any() else math.inf
        distinct = _tamed(distinct, wild)
        spread = _deviations(distinct, self.weights) if standardise else 1.0
        self.points, self.unit = rescaled(distinct / spread if standardise else distinct)
        self.placement = Placement(origin, spread, self.unit, wild)

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def cloud(self) -> Cloud:
        return to_cloud(self.points, self.weights)

    def sample(self, size: int, rng: np.random.Generator) -> Ints:
        """Return `size` points in order, drawn by weight, or all of them if there are no more."""
        if len(self) <= size:
            return np.arange(len(self))
        keys = rng.exponential(size=len(self)) / self.weights
        return np.sort(np.argpartition(keys, size)[:size])


def _tamed(X: Floats, wild: float) -> Floats:
    """Compress the values beyond `wild`, in place."""
    if max(X.max(), -X.min()) > wild:
        far = np.abs(X) > wild
        X[far] = np.copysign(wild * (1 + np.log(np.abs(X[far])) - math.log(wild)), X[far])
    return X


def _deviations(points: Floats, weights: Floats) -> Floats:
    """Return each column's standard deviation, or its size if it varies by rounding alone."""
    units = np.ldexp(0.5, np.frexp(np.abs(points).max(axis=0))[1])
    offsets = points / units - points[0] / units
    offsets -= np.average(offsets, axis=0, weights=weights)
    deviations = np.sqrt(np.average(offsets**2, axis=0, weights=weights))
    spread: Floats = np.where(deviations > ROUNDING, deviations, 1) * np.where(
        points.any(axis=0), units, 1
    )
    return spread
