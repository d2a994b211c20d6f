"""Coordinates for data whose columns may or may not share a unit."""

from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from paretoid.arrays import Bools, Floats, Ints
from paretoid.geometry.magnitude import ROUNDING

WIDE = 16  # with more columns, coordinates are principal axes, widest first
MOST_AXES = 48
ALIKE = 1.5  # spreads within this ratio make standardising pointless
DOMINANT = 10  # a spread this many times the median one shows that units differ

_FAR = 1e3  # beyond this many spreads, coordinates grow as logarithms, so squares stay sound


class Scaling(NamedTuple):
    """A shift, a scale for each column and, for wide data, a projection."""

    sizes: Floats  # powers of two, so that nothing after dividing by them overflows
    centre: Floats
    spreads: Floats
    axes: Floats | None

    def __call__(self, X: Floats) -> Floats:
        """Return each row's coordinates, whatever else is in the batch."""
        with np.errstate(over="ignore"):
            offsets = (X / self.sizes - self.centre).clip(-1e300, 1e300)
            points: Floats = offsets / self.spreads
        if (far := np.abs(points) > _FAR).any():
            excess = np.log(np.minimum(np.abs(points[far]), 1e300) / _FAR)
            points[far] = np.copysign(_FAR * (1 + excess), points[far])
        # One product for each row: a single large one would round by the row's place in it.
        return points if self.axes is None else (points[:, None] @ self.axes)[:, 0]


class Scalings(NamedTuple):
    """The columns as given and standardised: one object twice, if the two hardly differ."""

    given: Scaling
    standardised: Scaling
    credible: list[Scaling]  # those of the two in which near neighbours are worth trusting


def scalings(X: Floats) -> Scalings:
    """Fit both scalings to rows of which at least two differ."""
    sizes = np.ldexp(0.5, np.frexp(np.abs(X).max(axis=0))[1])
    columns = np.divide(X.T, sizes[:, None], order="C")
    ordered = np.sort(columns, axis=1)
    centre, spreads = ordered[:, len(X) // 2], _spreads(ordered)
    varying = spreads > ROUNDING * np.abs(centre)
    varying = varying if varying.any() else spreads > 0
    in_units = np.where(varying, spreads * (sizes / sizes[varying].max()).clip(max=1), 0)
    widths = np.sort(in_units[varying])

    def scaling(divisors: Floats) -> Scaling:
        plain = Scaling(sizes, centre, np.where(varying, divisors, np.inf), None)
        return plain._replace(axes=_axes(plain(X), varying))

    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        divisors = spreads * (widths[-1] / in_units)
    given = scaling(divisors)
    if widths[-1] <= ALIKE * widths[0]:
        return Scalings(given, given, [given])
    standardised = scaling(spreads)
    if widths[-1] > DOMINANT * widths[(len(widths) - 1) // 2]:
        return Scalings(given, standardised, [standardised])
    return Scalings(given, standardised, [given, standardised])


def resolution(points: Floats) -> tuple[Floats, Ints]:
    """Return each column's least step between values, or 0, and its number of distinct values."""
    steps = np.diff(np.sort(points.T, axis=1), axis=1)
    rises = (steps > 0).sum(axis=1)
    return np.where(rises, steps.min(axis=1, where=steps > 0, initial=np.inf), 0), rises + 1


def _spreads(ordered: Floats) -> Floats:
    """Return the standard deviation of each sorted column, with its outer 1% drawn in."""
    tail = (ordered.shape[1] + 80) // 100
    low, high = ordered[:, [tail]], ordered[:, [-1 - tail]]
    drawn_in = np.where(low < high, ordered.clip(low, high), ordered)
    spans = drawn_in[:, -1] - drawn_in[:, 0]  # the unit, so that no square vanishes
    spreads: Floats = ((drawn_in - low) / np.where(spans, spans, 1)[:, None]).std(axis=1) * spans
    return spreads


def _axes(points: Floats, varying: Bools) -> Floats | None:
    """Return the projection that leaves out constant columns and, of many, the minor axes."""
    count = int(varying.sum())
    if count <= WIDE:
        return None if varying.all() else np.eye(len(varying))[:, varying]
    centred = points - points.mean(axis=0)
    kept = min(count, MOST_AXES, len(points) - 1)
    return np.ascontiguousarray(randomized_svd(centred, kept, n_iter=3, random_state=0)[2].T)
