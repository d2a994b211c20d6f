"""What of a result is drawn, and where: shared by the pictures and the web reports."""

import re
from typing import Any, NamedTuple, Self

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.views import SelectionView

MOST_NUMBERED = 30  # beyond this many picks, numbers and colours tell nothing apart


class Axis(NamedTuple):
    """An objective's axis. It is linear or logarithmic, unless a far tail would flatten it."""

    name: str
    maximise: bool
    low: float
    high: float
    bend: float | None  # how far from the best value compression sets in
    log: bool = False

    @classmethod
    def over(cls, name: str, values: Floats, *, maximise: bool = False, log: bool = False) -> Self:
        """Return the axis that spans `values`."""
        low, high = float(values.min()), float(values.max())
        if low == high:
            low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
        bulk = float(np.percentile(high - values if maximise else values - low, 95))
        label = f"objective {name}" if re.fullmatch(r"\d{1,3}", name) else name
        bend = bulk / 2 if 0 < 20 * bulk < high - low and not log else None
        return cls(label, maximise, low, high, bend, log)

    @property
    def best(self) -> float:
        return self.high if self.maximise else self.low

    @property
    def hint(self) -> str:
        return (
            direction(self.maximise)
            + ", tail compressed" * bool(self.bend)
            + ", log scale" * self.log
        )

    def forward(self, values: Any) -> Any:
        """Compress twice, so that even a tail of many orders leaves the rest its room."""
        if self.log:
            return np.log(values)
        return np.arcsinh(np.arcsinh((values - self.best) / self.bend)) if self.bend else values

    def inverse(self, places: Any) -> Any:
        if not self.bend:
            return np.exp(places) if self.log else places
        return np.sinh(np.sinh(np.clip(places, -7, 7))) * self.bend + self.best

    def place(self, values: Any) -> Any:
        """Map values to 0 at the low end and 1 at the high end."""
        low, high = self.forward(self.low), self.forward(self.high)
        return (self.forward(values) - low) / (high - low)

    def ticks(self) -> tuple[list[float], list[str]]:
        """Return round values along the axis, and their labels."""
        from matplotlib.ticker import LogLocator, MaxNLocator

        if self.bend:
            even = self.inverse(np.linspace(self.forward(self.low), self.forward(self.high), 11))
            steps = np.floor(np.log10(np.abs(even[1::2] - self.best)))
            values = [round(v, -int(step)) for v, step in zip(even[1::2], steps, strict=True)]
        elif self.log and self.high > 10 * self.low:
            subs = (1, 2, 5) if self.high < 1000 * self.low else (1,)
            values = list(LogLocator(subs=subs, numticks=9).tick_values(self.low, self.high))
        else:
            values = list(MaxNLocator(7, steps=[1, 2, 2.5, 5, 10]).tick_values(self.low, self.high))
        values = sorted({float(value) for value in values if self.low <= value <= self.high})
        return values, [_spell(value) for value in values]


def direction(maximise: bool) -> str:
    return "higher is better →" if maximise else "← lower is better"


def sampled(rows: Ints, most: int, labels: Ints | None = None) -> Ints:
    """Return about `most` of `rows` at random, in order. Every label keeps a few of its rows."""
    if len(rows) <= most:
        return rows
    chance = np.full(len(rows), most / len(rows))
    if labels is not None:
        sizes = np.bincount(labels[rows])
        few = min(20, most / 4 / len(sizes))
        chance = np.maximum(chance, few / sizes[labels[rows]])
    return rows[np.random.default_rng(0).random(len(rows)) < chance]


def objective_axes(view: SelectionView) -> list[Axis]:
    """Return an axis for each objective, spanning the candidates."""
    candidates = view.labels >= 0
    if view.best is not None:
        candidates[view.best] = True
    return [
        Axis.over(name, view.values[candidates, j], maximise=view.maximise[j], log=j in view.logs)
        for j, name in enumerate(view.objectives)
    ]


def pick_tints(view: SelectionView) -> tuple[Ints, list[str]]:
    """Return each pick's place in the palette, and the groups' names if the colours show groups."""
    if view.groups is None:
        return np.arange(len(view.picks)) * (len(view.picks) <= MOST_NUMBERED), []
    names = list(dict.fromkeys(map(str, view.groups)))
    return np.array([names.index(str(group)) for group in view.groups], int), names


def plane(points: Floats, names: list[str], labels: Ints) -> tuple[Floats, list[str]]:
    """Return two coordinates for each row, and their names.

    More than two features are standardised and shown by their principal components. A few wild
    values are moved to the edge, or they would leave the rest one dot.
    """
    low, high = np.quantile(points, [0.02, 0.98], axis=0, method="nearest")
    wild = (high > low) & (np.ptp(points, axis=0) / 20 > high - low)
    points = np.where(wild, points.clip(1.5 * low - high / 2, 1.5 * high - low / 2), points)
    names = [
        name + ", far values drawn in" * bool(far) for name, far in zip(names, wild, strict=True)
    ]
    if len(names) == 1:
        return np.column_stack([points, labels]), [*names, "cluster"]
    if len(names) == 2:
        return points, names
    centred = points - points.mean(axis=0)
    centred /= np.where(centred.any(axis=0), np.abs(centred).max(axis=0), 1)
    centred /= np.where(centred.any(axis=0), centred.std(axis=0), 1)
    _, lengths, directions = np.linalg.svd(centred[:: len(centred) // 1000 + 1], False)
    shares = np.append(lengths**2 / (np.sum(lengths**2) or 1), 0)
    titles = [f"component {j + 1} ({shares[j]:.0%} of the variance)" for j in (0, 1)]
    return centred @ directions[[0, min(1, len(directions) - 1)]].T, titles


def certainty(memberships: Floats) -> Floats:
    """Return the lead of each row's largest membership over its second: 0 for a tie, up to 1."""
    ordered = np.sort(np.pad(memberships, ((0, 0), (1, 0))), axis=1)
    lead: Floats = (ordered[:, -1] - ordered[:, -2]).clip(0, 1)
    return lead


def _spell(value: float) -> str:
    if 1e6 <= abs(value) < 1e12:
        text = f"{value / 1e6:.10g}M" if abs(value) < 1e9 else f"{value / 1e9:.10g}G"
    else:
        text = f"{value + 0:,.12g}".replace("e-0", "e-").replace("e+", "e")
    return text.replace("-", "−")
