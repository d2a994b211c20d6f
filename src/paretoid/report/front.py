"""A selection's front as the page first shows it, and as it stays without a script."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.plots.palette import ARCHIVE, INK
from paretoid.report import figures
from paretoid.report.column import Column
from paretoid.report.figures import Layer, Marker, Parallel, Scatter


@dataclass
class FrontDrawing:
    """The rows that a page holds, of which the first are the picks, with these `colours`."""

    objectives: list[Column]
    labels: Ints
    colours: list[str]
    marks: list[dict[str, Any]]
    is_numbered: bool

    @cached_property
    def stretches(self) -> list[float]:
        """Where each pick's number stands on its line."""
        if not self.is_numbered or len(self.objectives) == 1:
            return []
        return figures.free_stretches(self._best_left(self._places[: len(self.colours)]))

    def scatter(self) -> Scatter:
        """Return the first two objectives. A single one gets a line of dots."""
        places, picks = self._in_plane(self._places[: figures.MOST_DOTS]), len(self.colours)
        tones = np.array([*self.colours, ARCHIVE])
        labels = self.labels[: len(places)]
        tones = tones[np.where((labels >= 0) & (labels < picks), labels, picks)]
        size, layers = figures.dot_size(len(places)), []
        for tone in dict.fromkeys(tones.tolist()):
            x, y = places[tones == tone].T
            layers.append(figures.dots(x, y, tone, size, 0.4))
        markers = [Marker(kind, *self._in_plane(own[None])[0]) for kind, own in self._marked()]
        if self.is_numbered:
            for number, ((x, y), tone) in enumerate(zip(places, self.colours, strict=False), 1):
                markers.append(Marker("disc", x, y, str(number), tone))
        else:
            layers.append(figures.dots(places[:picks, 0], places[:picks, 1], INK, 6))
        across, *up = self._axes[:2]
        return Scatter(across, up[0] if up else None, layers, markers).set_apart()

    def parallel(self) -> Parallel:
        """Return every objective, with a line for each row."""
        places = self._best_left(self._places)
        most = figures.MOST_SEGMENTS // len(self.objectives)
        opacity = round(float(np.clip(4 / np.sqrt(len(places[:most])), 0.16, 0.7)), 2)
        layers: list[Layer] = figures.lines(places[:most], ARCHIVE, 1, opacity)
        for row, tone in zip(places, self.colours, strict=False):
            layers += figures.lines(row[None], tone, 2.5 if self.is_numbered else 1)
        markers = [
            Marker(kind, *figures.on_line(self._best_left(own), axis))
            for kind, own in self._marked()
            for axis in range(len(own))
        ]
        for number, stretch in enumerate(self.stretches):
            place = figures.on_line(places[number], stretch)
            markers.append(Marker("disc", *place, str(number + 1), self.colours[number]))
        return Parallel(self._axes, layers, markers)

    @cached_property
    def _places(self) -> Floats:
        return np.column_stack([column.places for column in self.objectives])

    @cached_property
    def _axes(self) -> list[dict[str, Any]]:
        return [figures.axis_data(column.axis, column.hint) for column in self.objectives]

    def _marked(self) -> list[tuple[str, Floats]]:
        """Return each mark's kind and its place on every axis, unless it is beyond one."""
        found = []
        for mark in reversed(self.marks):
            if mark["row"] is not None:
                is_under_disc = self.is_numbered and mark["row"] < len(self.colours)
                found.append(
                    (mark["kind"] + " small" * (not is_under_disc), self._places[mark["row"]])
                )
                continue
            pairs = list(zip(self.objectives, mark["values"], strict=True))
            if all(column.axis.low <= value <= column.axis.high for column, value in pairs):
                found.append(
                    (f"{mark['kind']} small", np.array([c.axis.place(value) for c, value in pairs]))
                )
        return found

    def _in_plane(self, places: Floats) -> Floats:
        return np.column_stack([places, np.full(len(places), 0.5)])[:, :2]

    def _best_left(self, places: Floats) -> Floats:
        return np.where([column.axis.maximise for column in self.objectives], 1 - places, places)
