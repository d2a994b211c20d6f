"""Linear coordinates for columns that may or may not share a unit."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats
from paretoid.clustering.data.encoder import TableEncoder
from paretoid.geometry.magnitude import ROUNDING

ALIKE = 1.5  # spreads within this ratio make standardising pointless
DOMINANT = 10  # a spread this many times the median one shows that units differ

_FAR = 1e3  # beyond this many spreads, coordinates grow as logarithms, so squares stay sound
_BLOCK = 96  # rows in one product, a multiple of the rows that any BLAS kernel takes at once
_EXACT_UP_TO = 512  # columns; beyond them, principal axes are found by a randomised method


class Scaling(NamedTuple):
    """An encoder for tables, a shift, a scale for each column, and a projection."""

    sizes: Floats  # powers of two, so that nothing after dividing by them overflows
    centre: Floats
    spreads: Floats
    axes: Floats | None = None
    encoder: TableEncoder | None = None

    def __call__(self, X: Floats) -> Floats:
        """Return each row's coordinates, whatever else is in the batch. NaN is at the centre."""
        with np.errstate(over="ignore"):
            cells = X if self.encoder is None else self.encoder(X)
            points: Floats = np.divide(cells, self.sizes, order="C")
            points -= self.centre
            np.clip(points, -1e300, 1e300, out=points)
            points /= self.spreads
        if not (points.min() >= -_FAR and points.max() <= _FAR):
            points[np.isnan(points)] = 0
            far = np.abs(points) > _FAR
            excess = np.log(np.minimum(np.abs(points[far]), 1e300) / _FAR)
            points[far] = np.copysign(_FAR * (1 + excess), points[far])
        return points if self.axes is None else _project(points, self.axes)


class Scalings(NamedTuple):
    """The columns as given and standardised: one object twice, if the two hardly differ."""

    given: Scaling
    standardised: Scaling
    credible: list[Scaling]  # those of the two in which near neighbours are worth trusting


def scalings(X: Floats) -> Scalings:
    """Fit both scalings to complete rows of which at least two differ."""
    sizes = np.ldexp(0.5, np.frexp(np.abs(X).max(axis=0))[1])
    columns = np.divide(X.T, sizes[:, None], order="C")
    ordered = np.sort(columns, axis=1)
    centre, spreads = ordered[:, len(X) // 2], _spreads(ordered)
    varying = spreads > ROUNDING * np.abs(centre)
    varying = varying if varying.any() else spreads > 0
    in_units = np.where(varying, spreads * (sizes / sizes[varying].max()).clip(max=1), 0)
    widths = np.sort(in_units[varying])

    def scaling(divisors: Floats) -> Scaling:
        return Scaling(sizes, centre, np.where(varying, divisors, np.inf))

    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        divisors = spreads * (widths[-1] / in_units)
    given = scaling(divisors)
    if widths[-1] <= ALIKE * widths[0]:
        return Scalings(given, given, [given])
    standardised = scaling(spreads)
    if widths[-1] > DOMINANT * widths[(len(widths) - 1) // 2]:
        return Scalings(given, standardised, [standardised])
    return Scalings(given, standardised, [given, standardised])


def principal_axes(points: Floats, count: int) -> Floats:
    """Return up to `count` principal axes as columns, widest first."""
    centred = points - points.mean(axis=0)
    count = min(count, points.shape[1], max(len(points) - 1, 1))
    if points.shape[1] <= _EXACT_UP_TO:
        return np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count].copy()
    from sklearn.utils.extmath import randomized_svd

    found = randomized_svd(centred.astype(np.float32), count, n_iter=3, random_state=0)[2]
    return np.ascontiguousarray(found.T, np.float64)


def _spreads(ordered: Floats) -> Floats:
    """Return the standard deviation of each sorted column, with its outer 1% drawn in."""
    tail = (ordered.shape[1] + 80) // 100
    low, high = ordered[:, [tail]], ordered[:, [-1 - tail]]
    drawn_in = np.where(low < high, ordered.clip(low, high), ordered)
    spans = drawn_in[:, -1] - drawn_in[:, 0]  # the unit, so that no square vanishes
    spreads: Floats = ((drawn_in - low) / np.where(spans, spans, 1)[:, None]).std(axis=1) * spans
    return spreads


def _project(points: Floats, axes: Floats) -> Floats:
    """Multiply in blocks of one size, since a product rounds by its shape."""
    blocks = np.zeros((len(points) + -len(points) % _BLOCK, points.shape[1]))
    blocks[: len(points)] = points
    products = blocks.reshape(-1, _BLOCK, points.shape[1]) @ axes
    return products.reshape(len(blocks), axes.shape[1])[: len(points)]
