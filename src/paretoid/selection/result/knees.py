"""Knees: where a front bulges towards the ideal, more than it does on either side.

A point's sharpness at some radius is the sine of the least angle by which the rows about that far
away lie behind it, seen along the normal of their plane. It is 0 on a straight front, and at the
rim, where some objective can get no better. A knee is a clear peak of sharpness at any radius.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.dominance import distinct_front
from paretoid.selection.candidates.objectives import Objectives
from paretoid.selection.candidates.yardstick import Yardstick
from paretoid.workers import Workers

_RADII = 0.07 * 1.25 ** np.arange(12)  # as shares of the objectives' ranges
_THICKNESS = 1.15  # of a ring, beyond the radius at which it has a row on every side
# For each objective from the third to the fifth, a ring has this many rows, or this share of the
# landmarks. A plane would fit fewer by chance, and they would miss a ridge that runs through them.
_RING_ROWS, _RING_SHARE = 8, 0.06
_MIN_SHARPNESS, _MIN_DEPTH = 0.07, 0.015  # less is a gentle bend, or noise
_CLEAR = 1.5  # a peak is this many times as sharp as its ring
_PLATEAU = 0.93  # of a peak: rows this sharp are part of it
_EXACT = 1e-6
_OUTLIER = 1.5  # a shortfall beyond this is no part of the front's shape
_LANDMARKS, _SPACING = 400, 0.01  # the most rows that are measured, and how close they need be


class _Bend(NamedTuple):
    """How the front turns around a landmark, at one radius."""

    sharpness: float
    ring: Ints  # the landmarks that show it
    reach: float  # the distance to the farthest of them
    normal: Floats  # of their plane


def sharpest_knees(values: Floats, aims: Objectives, workers: Workers) -> Ints:
    """Return the positions of the knees, sharpest first. Time is linear in the rows."""
    front = distinct_front(values * aims.signs, workers)
    points = Yardstick.over(values[front], aims, "auto").shortfalls(values[front])
    is_usual = points.max(axis=1) < _OUTLIER
    front, points = front.compress(is_usual), points[is_usual]
    if len(points) < 3:
        return front[:0]
    points = points[:, np.ptp(points, axis=0) > 0]
    marks = points[_landmarks(points)]
    distances = np.linalg.norm(marks[:, None] - marks, axis=2)
    knees: dict[int, tuple[_Bend, float]] = {}  # by landmark, with the radius
    by_landmark = [_bends(marks - mark, away) for mark, away in zip(marks, distances, strict=True)]
    for radius, *bends in zip(_RADII, *by_landmark, strict=True):
        for peak in _peaks(bends, distances, radius):
            # A gentle knee shows best from afar, unless the view then takes in another.
            seen = [knee for knee in knees if distances[peak, knee] <= bends[peak].reach]
            before = max((knees[knee][0].sharpness for knee in seen), default=0)
            if len(seen) <= 1 and _PLATEAU * bends[peak].sharpness >= before:
                knees = {knee: knees[knee] for knee in knees if knee not in seen}
                knees[peak] = bends[peak], radius
    # With many objectives, a smooth bulge is as sharp all round its middle, and so has no peak.
    if not knees and bends[0].sharpness >= _CLEAR * _MIN_SHARPNESS:
        knees[0] = bends[0], _RADII[-1]

    def tip(knee: int) -> int:
        bend, radius = knees[knee]
        around = np.flatnonzero(np.linalg.norm(points - marks[knee], axis=1) < radius)
        return int(around[(points[around] * bend.normal).sum(axis=1).argmin()])

    ranked = sorted(knees, key=lambda knee: -knees[knee][0].sharpness)
    return front[list(dict.fromkeys(map(tip, ranked)))]


def _peaks(bends: list[_Bend], distances: Floats, radius: float) -> Iterator[int]:
    """Yield the middle of each clear peak of sharpness, the highest first."""
    sharp = np.array([bend.sharpness for bend in bends])
    for peak in np.argsort(-sharp, kind="stable"):
        if sharp[peak] < _MIN_SHARPNESS:
            return
        ring, inside = bends[peak].ring, distances[peak] < radius
        is_deep = sharp[peak] * distances[peak, ring].min() >= _MIN_DEPTH
        if is_deep and sharp[peak] >= max(sharp[inside].max(), _CLEAR * sharp[ring].max()):
            plateau = np.flatnonzero(inside & (sharp >= _PLATEAU * sharp[peak]))
            yield int(plateau[distances[np.ix_(plateau, plateau)].sum(axis=1).argmin()])


def _landmarks(points: Floats) -> Ints:
    """Return rows that are spread over the front, from the one that bulges most."""
    columns = np.ascontiguousarray(points.T, np.float32)
    marks, squared = [int(points.sum(axis=1).argmin())], np.full(len(points), np.inf, np.float32)
    while len(marks) < _LANDMARKS:
        np.minimum(squared, np.square(columns - columns[:, [marks[-1]]]).sum(axis=0), out=squared)
        if squared.max() < _SPACING**2:
            break
        marks.append(int(squared.argmax()))
    return np.array(marks)


def _bends(steps: Floats, distances: Floats) -> list[_Bend]:
    """Measure the bend at each radius, at the origin of `steps` to the other landmarks."""
    order = distances.argsort(kind="stable")
    steps, distances, (count, width) = steps[order], distances[order], steps.shape
    # From each landmark outwards, the first by which every objective has been better.
    is_better = np.vstack([steps < 0, np.ones(width, bool)])
    places = np.where(is_better, np.arange(count + 1)[:, None], count)
    starts = distances.searchsorted(_RADII)
    lasts = np.minimum.accumulate(places[::-1])[::-1][starts].max(axis=1)
    reaches = _THICKNESS * distances.take(lasts, mode="clip")
    least = max(_RING_ROWS, int(_RING_SHARE * count)) * min(width - 2, 3)
    stops = np.maximum(distances.searchsorted(reaches, "right"), starts + least).clip(max=count)
    directions = steps / np.where(distances > 0, distances, 1)[:, None]

    @cache
    def bend(start: int, stop: int) -> _Bend:
        sharpness, normal = _sharpness(directions[start:stop])
        return _Bend(sharpness, order[start:stop], distances[stop - 1], normal)

    rings = zip(starts.tolist(), stops.tolist(), lasts < count, strict=True)
    rim = _Bend(0, order[:0], 0, steps[0])
    return [bend(start, stop) if is_closed else rim for start, stop, is_closed in rings]


def _sharpness(directions: Floats) -> tuple[float, Floats]:
    """Return the sharpness that the directions to a ring show, and the normal of their plane."""
    from scipy.optimize import nnls

    normal = nnls(directions + 1, np.ones(len(directions)))[0]
    normal /= np.linalg.norm(normal)
    sharpness = np.einsum("ij,j", directions, normal).min()
    if _CLEAR * sharpness < _MIN_SHARPNESS:  # neither a peak, nor a rival to one
        return 0, normal
    # Away from the rim, some mix of the ring's rows is worse in every objective.
    mixes = np.hstack([directions.T, -np.eye(len(normal))])
    return 0 if nnls(mixes, np.ones(len(normal)))[1] > _EXACT else sharpness, normal
