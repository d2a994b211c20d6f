"""How far rows fall short of the best values, or of aspiration levels, in comparable units."""

from typing import NamedTuple, Self

import numpy as np

from paretoid.arrays import Floats
from paretoid.selection.candidates.objectives import Objectives
from paretoid.selection.options import PerObjective, ScaleOption

_END = 0.05  # the share of the rows at each end of an objective that may be outliers
_MIN_ROWS = 6  # among fewer, none is an outlier
_GROWTH = 2.5  # a gap may be this many times the widest before it, as a front steepens
_USUAL_GAP = 0.1  # of the inner rows' range: a gap that makes no outlier, however dense they are
_HOPELESS = 1e15  # a penalty value is cut down to this, so that sums stay finite
_FREE_GAIN = 0.02  # a gain is as good as free if it costs less than this share of itself


class Yardstick(NamedTuple):
    """The best value and the unit of each objective, once it is minimised and any log is taken."""

    objectives: Objectives
    ideal: Floats
    unit: Floats

    @classmethod
    def over(cls, values: Floats, aims: Objectives, scale: ScaleOption) -> Self:
        """Fit to the `values` of a front. It is linear, and by default it ignores outliers."""
        minimised = aims.minimised(values)
        low, high = minimised.min(axis=0), minimised.max(axis=0)
        if not isinstance(scale, str):
            return cls(aims, low, aims.numbers("scale", 1 if scale is None else scale))
        if scale == "auto" and len(values) >= _MIN_ROWS:
            low, high = np.transpose([_robust_range(np.sort(column)) for column in minimised.T])
        return cls(aims, low, np.where(high > low, high - low, 1))

    def shortfalls(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            shortfalls = (self.objectives.minimised(values) - self.ideal) / self.unit
        return shortfalls.clip(-_HOPELESS, _HOPELESS)

    def misses(self, values: Floats, near: PerObjective) -> Floats:
        """Return by how much each value misses its aspiration level, or NaN if it has none."""
        levels = self.objectives.levels("near", near, default=np.nan)
        return self.shortfalls(values) - self.shortfalls(levels)

    def remoteness(self, values: Floats, near: PerObjective) -> Floats:
        """Return how far each row is from aspiration levels; below 0 if it beats them all."""
        misses = self.misses(values, near)
        is_given = ~np.isnan(misses[0])
        # Beating a level is paid for in the objectives that have none, so then it is no merit.
        return achievement(misses if is_given.all() else np.abs(misses[:, is_given]))

    def compromise(self, values: Floats, weights: Floats, near: PerObjective | None) -> int:
        """Return the row with the best achievement, having first come closest to any levels."""
        shortfalls = self.shortfalls(values)
        gaps, missed = shortfalls * weights, np.zeros(len(values))
        if near is not None:
            misses = self.misses(values, near) * weights
            if (is_free := np.isnan(misses[0])).any():
                gaps, missed = gaps[:, is_free], misses[:, ~is_free].max(axis=1).clip(0)
            else:
                gaps, missed = misses, misses.max(axis=1) > 0
        scores = np.where(missed == missed.min(), achievement(gaps), np.inf)
        # Among equals, the least sum is a row that no other dominates.
        tied = np.flatnonzero(scores == scores.min())
        return int(tied[shortfalls[tied].sum(axis=1).argmin()])


def achievement(gaps: Floats) -> Floats:
    """Wierzbicki's augmented achievement function: each row's worst gap, plus a little of all."""
    return np.asarray(gaps.max(axis=1) + _FREE_GAIN * gaps.sum(axis=1))


def _robust_range(ordered: Floats) -> tuple[float, float]:
    """Return the ends of ascending values, with any unusual gap near an end closed up.

    The wider such a gap is, the less of it counts, so nothing jumps as an outlier moves away.
    """
    gaps, ends = np.diff(ordered), max(int(_END * len(ordered)), 1)
    inner = gaps[ends:-ends]
    if not inner.any():
        return ordered[0], ordered[-1]

    def length(outwards: Floats) -> float:
        usual, total = float(max(_GROWTH * inner.max(), _USUAL_GAP * inner.sum())), 0.0
        for gap in outwards.tolist():
            kept = gap if gap <= usual else usual * (usual / gap)
            usual, total = max(usual, _GROWTH * kept), total + kept
        return total

    return ordered[ends] - length(gaps[:ends][::-1]), ordered[-ends - 1] + length(gaps[-ends:])
