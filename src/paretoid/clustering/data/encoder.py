"""Turn a table's cells into complete numbers and one-hot indicators."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Bools, Floats, Ints
from paretoid.clustering.data.imputer import Imputer, fit_imputer
from paretoid.clustering.data.relevance import quantiles, unrelated
from paretoid.clustering.structure.gaussians import Gaussians
from paretoid.geometry.magnitude import ROUNDING

FEWEST_ROWS = 30  # with fewer, a column's kind cannot be told from its values
MOST_STEPS = 20  # a count or a rating has at most this many values, in equal steps
SKEW = 2.0  # an amount reaches this many times as far above its median as below it
TAIL = 0.2  # and its last percentiles reach this much further again, as a bounded scale's do not
LONE_CATEGORY = "category, unrelated to the other columns"  # kept, where nothing else is left


class TableEncoder(NamedTuple):
    """Gives rows a column for each of `numbers`, and then one for each level of a category.

    Attributes:
        numbers: The columns that are read as numbers.
        knees: An amount x becomes asinh(x / knee), a logarithm that takes 0 and debts too. Other
            numbers have 0 here.
        owners, levels: For each indicator, its column and the value that it indicates.
        kinds: What was done with each column, in words.
    """

    numbers: Ints
    knees: Floats
    owners: Ints
    levels: Floats
    imputer: Imputer | None
    kinds: list[str]

    def __call__(self, cells: Floats) -> Floats:
        """Encode rows. Where a category is empty or unknown, all its indicators are 0."""
        X = cells.take(self.numbers, axis=1).astype(np.float64, copy=False)
        for j in np.flatnonzero(self.knees):
            with np.errstate(over="ignore"):
                X[:, j] = np.arcsinh((X[:, j] / self.knees[j]).clip(-1e300, 1e300))
        if len(self.owners):
            X = np.hstack([X, cells.take(self.owners, axis=1) == self.levels])
        if self.imputer is not None:
            self.imputer.fill(X)
        return X


def fit_encoder(
    cells: Floats, categorical: Bools, weights: Floats, count: float, *, infer: bool
) -> TableEncoder:
    """Fit to rows that stand for `count` observations. With `infer`, numbers are told apart."""
    infer &= count >= FEWEST_ROWS
    filled = ~np.isnan(cells)
    values = [np.unique(column[rows]) for column, rows in zip(cells.T, filled.T, strict=True)]
    alone = not any(len(v) and v[-1] / 2 - v[0] / 2 > ROUNDING * abs(v[0]) for v in values)
    kinds = np.array(
        [
            _kind(v, is_category, infer, alone)
            for v, is_category in zip(values, categorical, strict=True)
        ],
        dtype=object,
    )
    if (kinds == "left out: constant").sum() == filled.any(axis=0).sum():  # gaps alone differ
        raise ValueError("no column of X has two different values")
    if infer:
        kinds[_mostly_empty(kinds, weights @ filled)] = "left out: mostly empty"
    used = np.flatnonzero([not kind.startswith("left out") for kind in kinds])
    discrete = np.isin(kinds, ["category", "flag"])
    suspects = discrete.copy()
    for j in np.flatnonzero(kinds == "count"):
        suspects[j] = _is_unimodal(cells[filled[:, j], j], weights[filled[:, j]], count)
    if infer and suspects.any():
        idle = used[unrelated(cells[:, used], discrete[used], weights, count) & suspects[used]]
        if len(idle) < len(used):
            kinds[idle] = [
                f"left out: a {kind} unrelated to the other columns" for kind in kinds[idle]
            ]
            used = np.setdiff1d(used, idle)
        else:
            kinds[kinds == "flag"] = "number"
            kinds[kinds == "category"] = LONE_CATEGORY
            discrete = kinds == LONE_CATEGORY

    numbers, categories = used[~discrete[used]], used[discrete[used]]
    knees = np.zeros(len(numbers))
    for at, j in enumerate(numbers):
        if infer and kinds[j] == "number" and len(values[j]) >= 8:
            knees[at] = _knee(cells[filled[:, j], j], weights[filled[:, j]])
    kinds[numbers[knees > 0]] = "skewed amount, by its logarithm"
    owners = np.repeat(categories, [len(values[j]) for j in categories])
    levels = np.concatenate([[], *(values[j] for j in categories)])
    encoder = TableEncoder(numbers, knees, owners, levels, None, kinds.tolist())
    return encoder._replace(imputer=fit_imputer(encoder(cells), len(numbers)))


def _kind(values: Floats, is_category: bool, infer: bool, alone: bool) -> str:
    """Name the kind of a column that has these distinct values. It may vary `alone`."""
    if not len(values):
        return "left out: empty"
    if values[-1] / 2 - values[0] / 2 <= ROUNDING * abs(values[0]) and (
        len(values) < 2 or not alone
    ):
        return "left out: constant"
    if is_category:
        return "category"
    if not infer or len(values) > MOST_STEPS:
        return "number"
    if len(values) == 2:
        return "flag"
    with np.errstate(all="ignore"):
        steps = (values - values[0]) / np.diff(values).min()
    is_even = steps[-1] < 2 * len(values) and np.allclose(steps, steps.round(), atol=0.01)
    return "count" if is_even else "number"


def _mostly_empty(kinds: np.ndarray, filled: Floats) -> Bools:
    """Mark the numbers with under half as many `filled` cells as the fullest column has.

    Filling them would copy a few values into many rows, and each value would look like a cluster.
    If such columns hold most of the table's cells, they are its substance, and none is marked.
    """
    filled = np.where([kind.startswith("left out") for kind in kinds], 0, filled)
    scant = np.isin(kinds, ["number", "count"]) & (2 * filled < filled.max())
    marked: Bools = scant & (filled[scant].sum() < filled[~scant].sum())
    return marked


def _is_unimodal(values: Floats, weights: Floats, count: float) -> bool:
    """Tell whether no value of a count is less than half as common as some on both sides of it."""
    steps = np.rint((values - values.min()) / np.diff(np.unique(values)).min()).astype(int)
    totals = np.bincount(steps, weights) * count / weights.sum()
    peaks = np.minimum(np.maximum.accumulate(totals), np.maximum.accumulate(totals[::-1])[::-1])
    return bool((2 * totals + 10 >= peaks).all())


def _knee(values: Floats, weights: Floats) -> float:
    """Return the knee of a skewed amount, or 0 for any other column.

    A large cluster beside small ones is skewed too. So the logarithm must also make a mixture of
    equally wide Gaussians likelier, which it does if the spread grows with the level.
    """
    low, median, high, top = quantiles(values, weights, [0.05, 0.5, 0.95, 0.99])
    if low < 0 or high - median <= SKEW * (median - low) or top - high < TAIL * (high - median):
        return 0
    positive = values > 0
    knee = float(quantiles(values[positive], weights[positive], [0.25])[0] / 2)
    typical = quantiles(values[positive], weights[positive], np.linspace(0.01, 0.99, 99)) / knee
    if not typical[0] < typical[-1] < 1e100:
        return 0
    jacobian = -np.log(np.hypot(1, typical)).mean()
    return knee if _likelihood(np.arcsinh(typical)) + jacobian > _likelihood(typical) else 0


def _likelihood(ordered: Floats) -> float:
    """Return the mean log-likelihood of sorted values under three Gaussians of one width."""
    gaussians = Gaussians(ordered[:, None], np.ones(len(ordered)), np.arange(len(ordered)))
    thirds = np.minimum(3 * (ordered - ordered[0]) / np.ptp(ordered), 2).astype(np.int64)
    start = gaussians.moments(np.unique(thirds, return_inverse=True)[1])
    return gaussians.fit(start, shared=True, rounds=4).likelihood
