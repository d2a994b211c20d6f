"""What every set is measured against: a reference front, and the scale and points that it gives."""

from collections.abc import Callable
from functools import partial

import moocore
import numpy as np

from paretoid import metrics
from paretoid.arrays import Floats
from paretoid.geometry.columns import column_range
from paretoid.geometry.nearest import nearest
from paretoid.selection.candidates.archive import reference_point
from paretoid.selection.candidates.objectives import Objectives
from paretoid.selection.candidates.scaling import Scale, fit_scale, nearly_equal
from paretoid.selection.options import ScaleOption
from paretoid.selection.search.hypervolume.measuring import volume
from paretoid.workers import Workers

_MOOCORE_PAIRS = 50_000  # of rows; from about here on, `nearest` finds IGD sooner


class Standard:
    """Measures sets of distinct rows, which like the front and `ref` are in the input's units."""

    def __init__(
        self,
        front: Floats,
        sets: Floats | None,
        aims: Objectives,
        scale: ScaleOption,
        ref: Floats | None,
        workers: Workers,
    ) -> None:
        """Where the front is constant, the range is that of the rows `sets`, if they are given."""
        self._workers = workers
        low, high = column_range(front, workers)
        self.is_flat = nearly_equal(low, high)  # the objectives without a range
        if self.is_flat.any():
            front, high = np.where(self.is_flat, low, front), np.where(self.is_flat, low, high)
            if sets is not None:
                least, most = column_range(sets, workers)
                is_widened = self.is_flat & ~nearly_equal(least, most)
                low, high = np.where(is_widened, least, low), np.where(is_widened, most, high)
                self.is_flat &= ~is_widened
        fitted = partial(fit_scale, scale, front, low, high, aims)
        self.scale = fitted(linear=False)
        self._linear = fitted(linear=True) if self.scale.tails else self.scale
        usual = reference_point(low, high, aims)
        if isinstance(scale, str) and self.is_flat.any():  # such an objective multiplies by 1
            room = np.where(self.is_flat, self._points(usual[None], self._linear)[0], 1)
            self._linear = self._linear._replace(unit=self._linear.unit * room)
        self.ref = usual if ref is None else ref
        self.ideal = aims.ideal(low, high)
        self._front = self._points(front, self.scale)
        self._ideal = self._points(self.ideal[None], self.scale)[0]
        self._ref = self._points(self.ref[None], self._linear)[0]

    def measure(self, values: Floats, indicators: list[str], *, exactly: bool) -> list[float]:
        """Return each of the `indicators` for one set, perhaps with an estimated hypervolume."""
        points, factor = self._points(values, self.scale), self.scale.factor
        measures: dict[str, Callable[[], float]] = {
            "igd": lambda: self._mean_distance(points, plus=False) * factor,
            "igd+": lambda: self._mean_distance(points, plus=True) * factor,
            "hypervolume": lambda: self._volume(values, points, exactly),
            "epsilon": lambda: metrics.epsilon(points, self._front) * factor,
            "r2": lambda: metrics.r2(points, self._ideal) * factor,
            "energy": lambda: metrics.energy(points * factor),
        }
        return [measures[name]() for name in indicators]

    def _mean_distance(self, points: Floats, *, plus: bool) -> float:
        if len(points) * len(self._front) < _MOOCORE_PAIRS:
            return float((moocore.igd_plus if plus else moocore.igd)(points, self._front))
        _, squared = nearest(self._front, points, self._workers, plus=plus)
        return float(np.sqrt(squared).mean())

    def _volume(self, values: Floats, points: Floats, exactly: bool) -> float:
        points = points if self._linear is self.scale else self._points(values, self._linear)
        factor = self._linear.factor
        return volume(points * factor, self._ref * factor, exactly=exactly)

    def _points(self, values: Floats, scale: Scale) -> Floats:
        return scale.apply(values, np.arange(len(values)), self._workers)
