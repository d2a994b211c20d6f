"""Which coordinates each proposer sees: for narrow data, tables, wide rows and sparse rows."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np
import scipy
from scipy.sparse import csr_array

from paretoid.arrays import Bools, Floats, Ints
from paretoid.clustering.data.encoder import fit_encoder
from paretoid.clustering.data.scaling import Scaling, principal_axes, scalings
from paretoid.clustering.data.sparse_scaling import latent_axes

NARROW = 3  # in so few dimensions a sample shows every gap, and the criteria can be trusted
MOST_AXES = 48  # more columns are replaced by this many principal axes
EMBEDDING_AXES = 256  # for the neighbours of unit vectors, whose minor axes are not noise
GAUSSIAN_AXES = 16, 32  # a Gaussian has d² parameters, so it sees as many as the rows support
MOST_CATEGORIES = 24  # more are not independent within clusters, and their axes are near Gaussian
WIDEST_TABLE = 200  # columns; beyond them, no column is looked at by itself
RIDGE = 0.01  # of the mean variance, so that a nearly exact relation does not rule a mixture
_FITTED_CELLS = 4_000_000  # the most from which wide rows' scales and axes are estimated

# Infer each column's kind; take numbers as they are; or know that they share one unit.
Preparation: TypeAlias = Literal["infer", "as given", "one unit"]


class Scale(Protocol):
    def __call__(self, X: Any, /) -> Any:
        """Return the coordinates of each row of features."""


class Coordinates(NamedTuple):
    """The scalings of one data set. Several may be the same object.

    Attributes:
        given, standardised: For k-means.
        joint: Those of all the columns in which near neighbours are worth trusting.
        measured: The same without categories, whose values would all look like gaps.
        mixture, least, owners: What `Gaussians` takes.
        columns: Each column by itself, as far as possible, or None if there are categories.
        kinds: What was done with each column, in words, if they were looked at one by one.
    """

    given: Scale
    standardised: Scale
    joint: Sequence[Scale]
    measured: Sequence[Scale]
    mixture: Scale
    least: Floats | None
    owners: Ints
    columns: Scale | None
    kinds: list[str]
    form: Literal["narrow", "table", "wide"]


def dense_coordinates(
    cells: Floats, categorical: Bools, weights: Floats, count: float, how: Preparation
) -> Coordinates:
    """Fit coordinates to distinct rows that stand for `count` observations."""
    if cells.shape[1] > MOST_AXES and not categorical.any() and (wide := _wide(cells, how)):
        return wide
    cells = cells.astype(np.float64, copy=False)
    encoder = fit_encoder(cells, categorical, weights, count, infer=how == "infer")
    X, numbers, owners = encoder(cells), len(encoder.numbers), encoder.owners
    # Indicators keep their unit, and are centred by a map that leaves an empty cell at 0.
    siblings = owners[:, None] == owners
    totals = weights @ X[:, numbers:]
    centring = np.eye(len(owners)) - siblings * (totals / (totals @ siblings))
    everything = scipy.linalg.block_diag(np.eye(numbers), centring) if len(owners) else None
    given = standardised = Scaling(*np.empty((3, 0)))
    credible = [standardised]
    if numbers:
        given, standardised, credible = scalings(X[:, :numbers])
    if how == "one unit":
        standardised, credible = given, [given]
    elif encoder.knees.any() or len(owners):
        given, credible = standardised if how == "infer" else given, [standardised]

    def complete(scaling: Scaling, axes: Floats | None, most: int = MOST_AXES) -> Scaling:
        ones = np.ones(len(owners))
        parts = np.r_[scaling.sizes, ones], np.r_[scaling.centre, 0 * ones]
        whole = Scaling(*parts, np.r_[scaling.spreads, ones], axes)
        return _reduced(whole, X, most)._replace(encoder=encoder)

    both = {id(scaling): complete(scaling, everything) for scaling in (given, standardised)}
    joint = measured = [both[id(scaling)] for scaling in credible]
    only_numbers = np.eye(X.shape[1])[:, :numbers] if len(owners) else None
    if numbers and len(owners):
        measured = [complete(standardised, only_numbers)]
    is_narrow = numbers <= NARROW and not len(owners)

    if len(set(owners)) > MOST_CATEGORIES:
        only_numbers, owners_modelled = everything, owners[:0]
    else:
        owners_modelled = owners
    mixture = complete(standardised, only_numbers, _gaussian_axes(len(X)))
    least = None if is_narrow else _least_covariance(mixture, cells, weights)
    if len(owners_modelled):
        axes = np.c_[mixture.axes, np.eye(X.shape[1])[:, numbers:]]
        mixture = mixture._replace(axes=axes)
    columns = None if len(owners) else complete(standardised, None, X.shape[1])
    return Coordinates(
        given=both[id(given)],
        standardised=both[id(standardised)],
        joint=joint,
        measured=measured,
        mixture=mixture,
        least=least,
        owners=owners_modelled,
        columns=columns,
        kinds=encoder.kinds,
        form="narrow" if is_narrow else "table",
    )


def sparse_coordinates(X: csr_array) -> Coordinates:
    """Neighbours are found among the rows themselves, and centres on their latent axes."""
    latent = latent_axes(X, GAUSSIAN_AXES[1])
    return _wide_coordinates(latent, latent, latent.unit_rows, latent, latent, latent(X))


def _wide(cells: Floats, how: Preparation) -> Coordinates | None:
    """Return principal axes, or None for columns in units of their own, which make a table."""
    X = cells[:: -(-cells.size // _FITTED_CELLS)].astype(np.float64)
    X = X if len(X) > 1 else cells[:2].astype(np.float64)
    if (empty := np.isnan(X)).any():
        np.copyto(X, np.nansum(X, axis=0) / np.maximum((~empty).sum(axis=0), 1), where=empty)
    given, standardised, credible = scalings(X)
    with np.errstate(over="ignore"):
        is_unit = np.allclose(np.einsum("ij,ij->i", X, X), 1, atol=0.02)
    shares_unit = is_unit or how == "one unit" or credible[0] is given
    if not shares_unit and cells.shape[1] <= WIDEST_TABLE:
        return None
    main = given if shares_unit else standardised
    axes = principal_axes(main(X), EMBEDDING_AXES if is_unit else MOST_AXES)
    fine, coarse, mixture = (
        main._replace(axes=axes[:, :most].copy())
        for most in (None, MOST_AXES, _gaussian_axes(len(cells)))
    )
    both = coarse, coarse
    if how == "as given" and given is not standardised:
        both = _reduced(given, X, MOST_AXES), _reduced(standardised, X, MOST_AXES)
    return _wide_coordinates(*both, fine, main, mixture, mixture(X))


def _wide_coordinates(
    given: Scale, standardised: Scale, fine: Scale, columns: Scale, mixture: Scale, points: Floats
) -> Coordinates:
    least = (RIDGE * points.var(axis=0).mean() + 1e-8) * np.eye(points.shape[1])
    none = np.empty(0, np.int64)
    return Coordinates(
        given, standardised, [fine], [fine], mixture, least, none, columns, [], "wide"
    )


def _gaussian_axes(rows: int) -> int:
    return min(max(math.isqrt(rows // 3), GAUSSIAN_AXES[0]), GAUSSIAN_AXES[1])


def _reduced(scaling: Scaling, X: Floats, most: int) -> Scaling:
    """Follow `scaling` by a projection on principal axes, if it gives more than `most` columns."""
    if (len(scaling.sizes) if scaling.axes is None else scaling.axes.shape[1]) <= most:
        return scaling
    axes = principal_axes(scaling(X), most)
    return scaling._replace(axes=axes if scaling.axes is None else scaling.axes @ axes)


def _least_covariance(scaling: Scaling, cells: Floats, weights: Floats) -> Floats:
    """Return a covariance that keeps a Gaussian from collapsing on a value that many rows share.

    A value held by a share p of the rows is taken to fill that share of a uniform column's width,
    which leaves a share p³ of the column's variance within it.
    """
    columns = scaling._replace(axes=None)(cells).T
    shares = weights / weights.sum()
    floors = [
        column.var() * (RIDGE + (np.bincount(np.unique_inverse(column)[1], shares) ** 3).sum())
        for column in columns
    ]
    axes = np.eye(len(columns)) if scaling.axes is None else scaling.axes
    least: Floats = axes.T * floors @ axes + 1e-8 * np.eye(axes.shape[1])
    return least
