"""Plots as plain markup, which fits any width, prints, and needs no script.

Places run from 0 to 1. Marks are SVG paths in a square that is stretched over the plot, and all
text is HTML, so that it is never stretched or clipped. The script draws again in the same frames.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from paretoid.arrays import Floats
from paretoid.plots.layout import Axis
from paretoid.plots.palette import INK

SIDE = 1_000  # of the square
MOST_DOTS, MOST_SEGMENTS = 6_000, 3_000
_LINES_IN_A_PATH = 20  # the lines of one path do not darken each other
_NARROW, _WIDE, _LETTER, _GAP = 205, 460, 7, 8  # pixels: of an axis, a letter, and between ticks
_OVERHANG, _DISC, _PLOT = 12, 20, (460, 320)  # pixels


class Layer(NamedTuple):
    path: str
    colour: str
    width: float
    opacity: float = 1


class Marker(NamedTuple):
    """A disc with a number, a "star", a "knee", an "earlier" pick or a "ring"."""

    kind: str
    x: float
    y: float
    text: str = ""
    colour: str = ""


class Scatter(NamedTuple):
    x: dict[str, Any]
    y: dict[str, Any] | None
    layers: list[Layer]
    markers: list[Marker]

    def set_apart(self) -> Self:
        """Move each disc that would hide another, or a small sign, aside, with a line back.

        This is for a page without its script, which does the same for the size that a plot has.
        """
        size = np.array([_PLOT[0], _PLOT[1] if self.y else _DISC * 2])
        turns = [(ring, 1 + np.pi * at / (3 * ring)) for ring in range(4) for at in range(6 * ring)]
        steps = np.array([(0, 0), *((r * np.cos(turn), r * np.sin(turn)) for r, turn in turns)])
        small = [marker for marker in self.markers if marker.kind.endswith("small")]
        taken, path = np.array([(np.inf, np.inf), *((sign.x, sign.y) for sign in small)]), ""
        discs, moved = [], dict[tuple[float, float], dict[str, Any]]()
        for disc in (marker for marker in self.markers if marker.kind == "disc"):
            spots = np.array([disc.x, disc.y]) + steps * (_DISC + 4) / size
            gaps = np.linalg.norm((spots[:, None] - taken) * size, axis=2).min(axis=1)
            best = int(((gaps >= _DISC) & ((spots >= 0) & (spots <= 1)).all(axis=1)).argmax())
            ends = SIDE * np.abs(spots[[0, best]] - [0, 1])
            path += "M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*ends.ravel()) * bool(best)
            taken, spot = np.vstack([taken, spots[best]]), dict(zip("xy", spots[best], strict=True))
            moved.setdefault((disc.x, disc.y), spot)
            discs.append(disc._replace(**spot))
        signs = [
            sign if sign in small else sign._replace(**moved.get((sign.x, sign.y), {}))
            for sign in self.markers
            if sign.kind != "disc"
        ]
        return self._replace(layers=[*self.layers, Layer(path, INK, 1)], markers=signs + discs)


class Parallel(NamedTuple):
    """An axis for each objective, one below the other, with its best value on the left."""

    axes: list[dict[str, Any]]
    layers: list[Layer]
    markers: list[Marker]


def axis_data(axis: Axis, hint: str) -> dict[str, Any]:
    """Return an axis with its ticks. Those that fit beside each other have a `rank` of 0 or 1."""
    values, labels = axis.ticks()
    places = np.asarray(axis.place(np.array(values))).round(4).tolist()
    ticks = [
        {"at": at, "label": label, "shift": _shift(at, label), "rank": 2}
        for at, label in zip(places, labels, strict=True)
    ]
    fitting = ticks
    for rank, width in (1, _WIDE), (0, _NARROW):
        for tick in (fitting := _fitting(fitting, width)):
            tick["rank"] = rank
    return axis._asdict() | {"origin": axis.best, "hint": hint, "ticks": ticks}


def _shift(at: float, label: str) -> float:
    """Return how much of a label lies left of its tick: half, unless it would overhang an end."""
    before, after = ((room * _NARROW + _OVERHANG) / (_LETTER * len(label)) for room in (at, 1 - at))
    return round(max(min(0.5, before), 1 - after), 2)


def _fitting(ticks: list[dict[str, Any]], width: int) -> list[dict[str, Any]]:
    """Return every tick, or every second or third, as their labels allow."""
    for stride in range(1, len(ticks)):
        some = ticks[::stride]
        sizes = np.array([_LETTER * (len(t["label"]) - t["label"].count(",") / 2) for t in some])
        starts = np.array([width * t["at"] for t in some]) - sizes * [t["shift"] for t in some]
        if (np.diff(starts) >= sizes[:-1] + _GAP).all():
            return some
    return ticks[len(ticks) // 2 :][:1]


def dots(x: Floats, y: Floats, colour: str, width: float, opacity: float = 1) -> Layer:
    """Return a round dot at each place."""
    places = np.column_stack([x, 1 - y])
    places = (places[np.isfinite(places).all(axis=1)] * SIDE).round().astype(int)
    path = "".join(f"M{across} {down}h.01" for across, down in np.unique(places, axis=0).tolist())
    return Layer(path, colour, width, opacity)


def dot_size(count: int) -> float:
    return round(float(np.clip(220 / np.sqrt(max(count, 1)), 3.5, 9)), 1)


def lines(places: Floats, colour: str, width: float, opacity: float = 1) -> list[Layer]:
    """Return a line down through the axes for each row of `places`."""
    downs = ((np.arange(places.shape[1]) + 0.5) / places.shape[1] * SIDE).round(1).tolist()
    paths = [
        "M" + " ".join(f"{across} {down}" for across, down in zip(row, downs, strict=True))
        for row in (places * SIDE).round().astype(int).tolist()
    ]
    starts = range(0, len(paths), _LINES_IN_A_PATH)
    return [
        Layer("".join(paths[at : at + _LINES_IN_A_PATH]), colour, width, opacity) for at in starts
    ]


def free_stretches(places: Floats) -> list[float]:
    """Return where each line's number has most room: 0.5 is halfway to the second axis."""
    stops = np.arange(places.shape[1] - 1)[:, None] + [0.42, 0.58, 0.74]
    taken, found = np.full((1, 2), -9.0), []
    for row in places:
        across = np.interp(stops.ravel(), np.arange(len(row)), row)
        spots = np.column_stack(
            [across * 10, stops.ravel() * max(2.7, 11 / len(row))]
        )  # in widths of a marker
        room = np.linalg.norm(spots[:, None] - taken, axis=2).min(axis=1).clip(max=1.5)
        found.append(float(stops.ravel()[best := room.argmax()]))
        taken = np.vstack([taken, spots[best]])
    return found


def on_line(row: Floats, stretch: float) -> tuple[float, float]:
    """Return the place of a point on a line, `stretch` axes down from the first."""
    return float(np.interp(stretch, np.arange(len(row)), row)), 1 - (stretch + 0.5) / len(row)
