"""How far one column sets each cluster apart from the others, and how to say so.

For numbers and categories alike, the strength is Youden's index: the share of a cluster's rows
that lie in a range or have a value, less that share of the other rows, for the best such choice.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints

RANGES = 32  # the quantiles at which a column of numbers may be cut
MOSTLY, NEARLY_ALL = 0.6, 0.95
LESS_TELLING = 0.75  # the worth of being middling or empty, beside being high, low or of a kind
FEWEST_MIDDLING = 10  # rows; fewer are bunched somewhere in every column


class Trait(NamedTuple):
    strength: float  # from 0 to 1
    phrase: str
    kind: str = "other"  # or "high", "low" or "empty"


class Column(NamedTuple):
    """A column's cells in a few bins, of which the last holds the empty ones.

    Attributes:
        levels: A category's value in each other bin. Numbers have None, and ascending bins.
        words: What to call the low and the high end of numbers.
        has_zero: Whether the first bin holds just the zeros of an amount.
    """

    name: str
    bins: Ints
    width: int  # how many bins there are
    levels: list[str] | None = None
    words: tuple[str, str] = ("low", "high")
    has_zero: bool = False


def category(name: str, codes: Floats, levels: list[str]) -> Column:
    """Bin the codes of `levels`, with NaN for an empty cell."""
    return Column(name, np.nan_to_num(codes, nan=len(levels)).astype(int), len(levels) + 1, levels)


def number(name: str, values: Floats) -> Column:
    """Bin numbers by their quantiles. Two values are a flag, and read better as a category."""
    filled = np.sort(values[~np.isnan(values)])
    cuts = np.unique(
        filled[np.linspace(0, len(filled) - 1, min(RANGES + 1, len(filled)), dtype=int)]
    )
    bins = np.searchsorted(cuts, values)  # NaN sorts last
    if len(cuts) <= 2 and np.isin(filled, cuts).all():
        return Column(name, bins, len(cuts) + 1, [f"{cut:.15g}" for cut in cuts])
    return Column(name, bins, len(cuts) + 1, has_zero=cuts[0] == 0)


def traits(column: Column, counts: Floats) -> list[Trait]:
    """Return each cluster's strongest trait, given its number of rows in each bin."""
    others, sizes = counts.sum(axis=0) - counts, counts.sum(axis=1)
    shares = counts / np.maximum(sizes, 1e-300)[:, None]
    rest = others.sum(axis=1, keepdims=True)
    gaps = np.where(rest > 0, shares - others / np.maximum(rest, 1e-300), 0) * (sizes > 0)[:, None]
    if column.levels is None:
        found = _of_numbers(column, shares[:, :-1], gaps[:, :-1], sizes)
    elif column.levels:
        found = list(map(partial(_of_levels, column), shares[:, :-1], gaps[:, :-1]))
    else:
        found = [Trait(0, "")] * len(sizes)
    emptiness = LESS_TELLING * gaps[:, -1]
    for c in np.flatnonzero(emptiness > [trait.strength for trait in found]):
        found[c] = Trait(emptiness[c], f"{column.name} {_how_often(shares[c, -1])} empty", "empty")
    return found


def _of_numbers(column: Column, shares: Floats, gaps: Floats, sizes: Floats) -> list[Trait]:
    # Compare the filled cells, and count the result for as many pairs of rows as both are filled.
    others = shares - gaps
    below = np.cumsum(shares * others.sum(1)[:, None] - others * shares.sum(1)[:, None], axis=1)
    lows, highs = np.maximum(below.max(axis=1), 0), np.maximum(-below.min(axis=1), 0)
    between = (below.argmin(axis=1) < below.argmax(axis=1)) & (sizes >= FEWEST_MIDDLING)

    def trait(low: float, high: float, is_between: bool, lowest: float) -> Trait:
        if is_between and 2 * low > high and 2 * high > low:
            return Trait(LESS_TELLING * (low + high), f"middling {column.name}")
        if high > low:
            return Trait(high, f"{column.words[1]} {column.name}", "high")
        if column.has_zero and lowest >= MOSTLY:
            return Trait(low, "mostly " * (lowest < NEARLY_ALL) + f"no {column.name}", "low")
        return Trait(low, f"{column.words[0]} {column.name}", "low")

    return list(map(trait, lows.tolist(), highs.tolist(), between.tolist(), shares[:, 0].tolist()))


def _of_levels(column: Column, shares: Floats, gaps: Floats) -> Trait:
    assert column.levels is not None
    most, least = gaps.argmax(), gaps.argmin()
    if len(gaps) > 2 and -gaps[least] > 1.25 * gaps[most] and shares[least] < 0.2:
        word = "rarely" if shares[least] else "never"
        return Trait(
            min(-gaps[least], gaps.clip(min=0).sum()),
            f"{column.name} {word} {column.levels[least]}",
        )
    return Trait(
        max(gaps[most], 0), f"{column.name} {_how_often(shares[most])} {column.levels[most]}"
    )


def _how_often(share: float) -> str:
    return "is" if share >= NEARLY_ALL else "mostly" if share >= MOSTLY else "often"
