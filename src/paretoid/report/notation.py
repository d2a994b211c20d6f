"""One way to write all the numbers of a column."""

from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import NamedTuple, Self

import numpy as np

from paretoid.arrays import Floats

_SPREAD_DIGITS, _SMALL_DIGITS = 4, 3  # that the usual differences get, and the small values
_SPARE = 2  # more decimals are shown if they are all that the column has, as with money
_MOST_MORE = 3  # decimals, to keep rows apart
_WILD = 1e16


class Notation(NamedTuple):
    """A number of decimals, after which there may be an exponent."""

    decimals: int = 0
    exponent: bool = False

    @classmethod
    def of(cls, values: Floats, leading: int = 0, *, spare: int = _SPARE) -> Self:
        """Return the shortest that shows how `values` differ, and keeps the leading ones apart."""
        apart = np.unique(values[:leading][np.isfinite(values[:leading])])
        values = values[np.isfinite(values)]
        if not values.any():
            return cls()
        least = cls._showing_spread(values)
        finer = [least._replace(decimals=least.decimals + more) for more in range(_MOST_MORE + 1)]
        result = next((n for n in finer if len(set(map(n.spell, apart))) == len(apart)), least)
        ordinary = values[np.abs(values) < _WILD]
        for own in range(0 if result.exponent else result.decimals + spare + 1):
            if (ordinary.round(own) == ordinary).all():
                return cls(own)
        return result

    @classmethod
    def _showing_spread(cls, values: Floats) -> Self:
        sizes = np.abs(values[values != 0])
        low, high = np.quantile(values, [0.1, 0.9], method="nearest")
        small, large = np.quantile(sizes, [0.05, 0.95], method="nearest")
        # Many values on one floor, such as 1e-6 for nothing, count as one.
        small = max(small, 10 ** np.quantile(np.unique(np.log10(sizes).round(2)), 0.25) / 2)
        half = high / 2 - low / 2 or values.max() / 2 - values.min() / 2 or large / 200
        for_spread = _SPREAD_DIGITS - _digits(2 * min(half, 1e307))
        decimals = max(for_spread, _SMALL_DIGITS - _digits(small), 0)
        if large >= _WILD or large < 1e-4 or (decimals > 5 and small < 1e-3 * large):
            return cls(int(np.clip(for_spread + _digits(large), 3, 14)) - 1, True)
        return cls(decimals)

    def spell(self, value: float) -> str:
        """Write a number as the page's script does. A wild one gets an exponent in any column."""
        if not np.isfinite(value):
            return "" if np.isnan(value) else f"{value}".replace("-", "−")
        exact = Decimal(float(value))
        with localcontext(rounding=ROUND_HALF_UP):  # a float would round a tie to the even digit
            if self.exponent or abs(value) >= _WILD:
                digits, power = f"{exact:z.{self.decimals if self.exponent else 3}e}".split("e")
                return f"{digits}e{int(power) if value else 0}".replace("-", "−")
            return f"{exact:z.{self.decimals}f}".replace("-", "−")


def _digits(size: float) -> int:
    """Return how many digits stand before the point: 0 for 0.5, and -1 for 0.05."""
    return int(np.floor(np.log10(max(size, 1e-320)))) + 1
