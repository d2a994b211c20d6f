"""What of a result is drawn, and where: shared by the pictures and the web reports."""

import re
from typing import Any, NamedTuple, Self

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.views import ClusteringView, SelectionView, title

MOST_NUMBERED = 30  # beyond this many picks, numbers and colours tell nothing apart
_PLAINER = 0.03  # axes that mean something are worth this much less clarity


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
    def is_narrow(self) -> bool:
        """Whether its values share so many digits that only whole ticks tell them apart."""
        return 1_000 * (self.high - self.low) < max(abs(self.low), abs(self.high))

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
            return np.log(np.maximum(values, np.finfo(float).tiny))  # Matplotlib may ask for 0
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
        values = [float(f"{value:.15g}") for value in values]
        if not (self.bend or self.log) and len(values) > 1:  # steps of 0.1 may sum to 1e-17
            places = 2 - int(np.floor(np.log10(values[1] - values[0])))
            values = [round(value, places) for value in values]
        are_round = all(value == float(f"{value:.4g}") for value in values)
        return values, [_spell(value, is_round=are_round) for value in values]


def direction(maximise: bool) -> str:
    return "higher is better →" if maximise else "← lower is better"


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
    names = list(dict.fromkeys(view.groups))
    return np.array([names.index(group) for group in view.groups], int), names


def cluster_planes(view: ClusteringView) -> list[tuple[Floats, list[str]]]:
    """Return the ways to place the rows in a plane, with their axes' names, the clearest first."""
    labels = view.front.labels[view.rows]
    planes = [] if view.is_wide else [plane(view.points, list(map(title, view.features)), labels)]
    if view.layout is not None:
        planes.append((view.layout, ["neighbour layout 1", "neighbour layout 2"]))
    if len(planes) == 2 and (
        len(view.features) == 1
        or _clarity(planes[1][0], labels) > _clarity(planes[0][0], labels) + _PLAINER
    ):
        planes.reverse()
    return planes


def example_rows(view: ClusteringView, places: Floats) -> Ints:
    """Return the drawn row that bears each cluster's number: its exemplar, if that is complete.

    One with empty cells is drawn at the medians, which may well be inside another cluster.
    """
    exemplars = view.rows.searchsorted(view.front.exemplars)
    has_gaps = np.asarray(np.isnan(view.points).any(axis=1))
    labels = np.where(has_gaps, -1, view.front.labels[view.rows])
    central = central_rows(labels, len(exemplars), places)
    return np.where(has_gaps[exemplars] & (central >= 0), central, exemplars)


def central_rows(labels: Ints, k: int, places: Floats) -> Ints:
    """Return each cluster's row that is drawn nearest to its middle, or -1 if it has none."""
    rows = np.flatnonzero(labels >= 0)
    labels, places = labels[rows], places[rows] / np.maximum(np.ptp(places, axis=0), 1e-300)
    sizes = np.maximum(np.bincount(labels, minlength=k), 1)
    middles = np.column_stack([np.bincount(labels, axis, k) / sizes for axis in places.T])
    order = np.argsort(((places - middles[labels]) ** 2).sum(axis=1), kind="stable")
    found, firsts = np.unique(labels[order], return_index=True)
    central = np.full(k, -1)
    central[found] = rows[order[firsts]]
    return central


def _clarity(places: Floats, labels: Ints) -> float:
    """Return how well a picture keeps clusters apart and each in one piece, from 0 to 1.

    It is how often a row's ten nearest rows, and its nearest centre, are of its own cluster.
    """
    from scipy.spatial import KDTree

    stride = len(places) // 3_000 + 1
    places, labels = places[::stride], np.unique_inverse(labels[::stride])[1]
    places = places / np.maximum(np.ptp(places, axis=0), 1e-300)
    near = KDTree(places).query(places, range(1, min(11, len(places)) + 1))[1]
    centres = np.column_stack([np.bincount(labels, x) / np.bincount(labels) for x in places.T])
    is_home = KDTree(centres).query(places)[1] == labels
    return float((labels[near] == labels[:, None]).mean() + is_home.mean()) / 2


def plane(points: Floats, names: list[str], labels: Ints) -> tuple[Floats, list[str]]:
    """Return two coordinates for each row, and their names.

    More than two features are standardised and shown by their principal components. A few wild
    values are moved to the edge, or they would leave the rest one dot. An empty cell is drawn at
    its column's median.
    """
    if not names:
        return np.column_stack([np.arange(len(labels)), labels]), ["row", "cluster"]
    if (empty := np.isnan(points)).any():
        medians = np.nanmedian(np.where(empty.all(axis=0), 0, points), axis=0)
        points = np.where(empty, medians, points)
        names = [
            name + ", median where empty" * bool(empty[:, j].any()) for j, name in enumerate(names)
        ]
    low, high = tame_range(points)
    wild = np.count_nonzero((points < low) | (points > high), axis=0)
    points = points.clip(low, high)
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


def tame_range(values: Floats) -> tuple[Floats, Floats]:
    """Return each column's range, but for a few wild values that would leave the rest one dot."""
    ordered, few = np.sort(values, axis=0), max(len(values) // 50, len(values) >= 8)
    least, low, high, greatest = ordered[[0, few, -1 - few, -1]]
    is_wild = (high > low) & (greatest / 20 - least / 20 > high - low)
    margin = np.where(is_wild, (high - low) / 2, np.inf)
    return np.maximum(least, low - margin), np.minimum(greatest, high + margin)


def _spell(value: float, *, is_round: bool) -> str:
    if is_round and 1e6 <= abs(value) < 1e12:
        text = f"{value / 1e6:.10g}M" if abs(value) < 1e9 else f"{value / 1e9:.10g}G"
    else:
        text = f"{value + 0:,.15g}".replace("e-0", "e-").replace("e+", "e")
    return text.replace("-", "−")
