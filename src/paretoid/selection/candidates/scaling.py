"""The map from the input's units to the space in which distances are measured."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Bools, Floats, Ints
from paretoid.checks import one_of
from paretoid.geometry.columns import shifted
from paretoid.geometry.magnitude import power_of_two
from paretoid.selection.candidates.objectives import Objectives, logged
from paretoid.selection.options import ScaleOption
from paretoid.workers import Workers

ROUNDING = 2.0**-47  # of a value: what a sum of some hundred terms may be off by
_LAST_BIT = 2.0**-60  # of a number of about 0.005, so that larger ones are its multiples
_BULK = 0.95  # the quantile at which an objective's tail begins
_FAR = 20  # a tail is far if it makes the range this many times the bulk's
_TAIL_ROOM = 0.25  # what a compressed tail may add to the bulk's range of 1
_MIN_ROWS_FOR_TAIL = 10
_STRIDE = 8  # a far tail is ruled out on one row in this many, which is mostly enough
_PLAIN_SIZE = 2.0**8  # ranges this near to 1 need no rescaling, which saves a copy
_WIDEST = 2.0**480  # a distance smaller than the largest by more has a square of 0


class Scale(NamedTuple):
    """points = (values − origin) / unit, after any logarithms and before any tail is compressed.

    All objectives are then minimised.
    """

    name: str
    origin: Floats
    unit: Floats  # negative for a maximised objective
    tails: tuple[int, ...] = ()  # the objectives that are compressed beyond 1
    factor: float = 1.0  # a distance between points, times this, is one in the user's scale
    kept_tails: tuple[int, ...] = ()  # far tails that had to stay linear
    logs: tuple[int, ...] = ()

    def is_identity(self) -> bool:
        """Tell whether the values are the points already."""
        is_linear = not (self.tails or self.logs)
        return is_linear and set(self.unit.tolist()) == {1} and not self.origin.any()

    def apply(
        self, values: Floats, rows: Ints, workers: Workers, dtype: type = np.float64
    ) -> Floats:
        """Return `values[rows]` as points."""
        if self.logs:
            values, rows = logged(values[rows], self.logs), np.arange(len(rows))
        points = shifted(values, rows, self.origin, self.unit, dtype, workers)
        for column in self.tails:
            # Rising, bounded, and with slope 1 where it starts: dominance is kept.
            excess = np.maximum(points[:, column] - 1, 0)
            np.minimum(points[:, column], 1, out=points[:, column])
            points[:, column] += _TAIL_ROOM * (1 - _TAIL_ROOM / (_TAIL_ROOM + excess))
        return points


def fit_scale(
    scale: ScaleOption,
    values: Floats,
    low: Floats,
    high: Floats,
    objectives: Objectives,
    *,
    linear: bool,
) -> Scale:
    """Return the map that `scale` asks for, fitted to the candidates' `values` and range."""
    signs, logs = objectives.signs, objectives.logs
    values, low, high = logged(values, logs), logged(low, logs), logged(high, logs)
    if isinstance(scale, str):
        one_of("scale", scale, ("auto", "range"))
        if (high / 2 - low / 2 > np.finfo(float).max / 2).any():
            raise ValueError("an objective's range is too wide for float64; use scale=None")
        best, span = objectives.ideal(low, high), high - low
        span[span == 0] = 1
        bulks = _bulks(values, best, span) if scale == "auto" else {}
        name = "each objective's range"
        if linear and bulks:
            return Scale(name, best, signs * span, kept_tails=tuple(bulks), logs=logs)
        span[list(bulks)] = list(bulks.values())
        return Scale(name, best, signs * span, tuple(bulks), logs=logs)

    units: Floats | float = 1.0
    if scale is not None:
        units = objectives.numbers("scale", scale)
        if units.min() <= 0:
            raise ValueError(f"scale needs positive units, got {scale!r}")
        low, high = low / units, high / units
    factor = power_of_two(low, high)
    if 1 / _PLAIN_SIZE < factor < _PLAIN_SIZE:
        factor = 1.0
    elif factor > _WIDEST and 0 < _typical_spread(values / units) < factor / _WIDEST:
        raise ValueError(
            "a few values dwarf the rest beyond what float64 can measure; "
            "use scale='auto', or rule them out with where"
        )
    name = "the input's units" if scale is None else "the given units"
    return Scale(name, np.zeros(len(signs)), signs * (units * factor), factor=factor, logs=logs)


def unit_scale(low: Floats, high: Floats, objectives: Objectives) -> Scale:
    """Return plain min-max, under which a constant objective is 0 throughout."""
    logs, signs = objectives.logs, objectives.signs
    ends = zip(
        logged(low, logs).tolist(), logged(high, logs).tolist(), objectives.maximise, strict=True
    )
    origin, span = np.array([(b if is_up else a, b - a or np.inf) for a, b, is_up in ends]).T.copy()
    return Scale("", origin, signs * span, logs=logs)


def nearly_equal(a: Floats, b: Floats, rounding: float = ROUNDING) -> Bools:
    """Tell which values differ by no more than rounding. Whole numbers are taken to be exact."""
    size = np.maximum(np.abs(a), np.abs(b))
    are_exact = (a == np.rint(a)) & (b == np.rint(b)) & (size <= 2**53)
    return np.asarray(np.abs(a / 2 - b / 2) <= np.where(are_exact, 0, rounding / 2 * size))


def are_cancelled(low: Floats, high: Floats) -> Bools:
    """Tell which objectives, with these ranges, are 0 but for rounding, as 0.1 + 0.2 - 0.3 is.

    Such a difference has only a few bits, unlike a measurement in tiny units. Data that is all
    tiny has merely been scaled.
    """
    size = np.maximum(np.abs(low), np.abs(high))
    has_few_bits = (low % _LAST_BIT == 0) & (high % _LAST_BIT == 0)
    return np.asarray((size <= ROUNDING) & has_few_bits & (size.max() > ROUNDING**0.5))


def _typical_spread(values: Floats) -> float:
    return float(np.ptp(np.quantile(values, [0.25, 0.75], axis=0, method="lower"), axis=0).max())


def _bulks(values: Floats, best: Floats, span: Floats) -> dict[int, float]:
    """Return the width of the bulk for each objective that has a far tail."""
    if len(values) < _MIN_ROWS_FOR_TAIL:
        return {}
    # Once more than a tail's share of the rows is seen far out, the quantile need not be found.
    tail = (1 - _BULK) * len(values) + 1
    far_out = np.count_nonzero(np.abs(values[::_STRIDE] - best) > span / _FAR, axis=0)
    bulks = {}
    for column in np.flatnonzero(far_out <= tail).tolist():
        width = float(np.quantile(np.abs(values[:, column] - best[column]), _BULK, method="lower"))
        if 0 < width < span[column] / _FAR:
            bulks[column] = width
    return bulks
