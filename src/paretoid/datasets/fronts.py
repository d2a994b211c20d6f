"""The true fronts of six test problems, for any number of objectives, all minimised.

They are the fronts of Chen, Ishibuchi and Shang, "Clustering-Based Subset Selection in
Evolutionary Multiobjective Optimization" (2021).
"""

from collections.abc import Callable
from itertools import count
from math import comb

import numpy as np

from paretoid.arrays import Floats
from paretoid.checks import Seed, generator, one_of, whole_number
from paretoid.geometry.dominance import distinct_front
from paretoid.workers import Workers

_POOL = 200_000  # the paper draws its candidates from this many points
_POOL_MAX_OBJECTIVES = 15  # beyond this, so many points are slow to make and to filter
_LARGEST_GRID = 2**20
_WFG2_POSITIONS = np.linspace(0, 1, 10_001)


def front(name: str, n_objectives: int, n_rows: int, *, random_state: Seed = 0) -> Floats:
    """Draw distinct points at random from a test problem's front, as the paper does.

    They come from 200,000 points of `even_front`, or from more when those are too few. Beyond 15
    objectives they come from about as many points as there are rows.

    Args:
        name: "dtlz1", "dtlz2", "idtlz2", "maf3", "dtlz7" or "wfg2", in either case.
        n_objectives: the number of columns, at least 2.
        n_rows: the number of rows.
        random_state: seeds the draw.

    Examples:
        >>> front("DTLZ2", 3, 500).shape
        (500, 3)
    """
    n_rows, rng = whole_number("n_rows", n_rows), generator(random_state)
    width = whole_number("n_objectives", n_objectives, least=2)
    size = max(_POOL if width <= _POOL_MAX_OBJECTIVES else 0, n_rows)
    while len(pool := even_front(name, width, size)) < n_rows:
        size *= 2
    return pool[rng.choice(len(pool), n_rows, replace=False)]


def even_front(name: str, n_objectives: int, n_points: int) -> Floats:
    """Return evenly spread points of a test problem's front, aiming at `n_points`.

    Five fronts map the largest simplex lattice that fits in `n_points`, and WFG2 then drops its
    dominated points. DTLZ7 maps the smallest grid that holds `n_points`, or a fixed sample of that
    grid where it has over a million points and twice as many as were asked for. With many
    objectives the sizes lie far apart: DTLZ7 with 10 has 512 points, or else 19,683. `front` gives
    an exact number.

    Examples:
        >>> even_front("DTLZ1", 2, 3).round(2).tolist()
        [[0.0, 0.5], [0.25, 0.25], [0.5, 0.0]]
    """
    shape = _SHAPES[one_of("name", name.lower() if isinstance(name, str) else name, FRONTS)]
    width = whole_number("n_objectives", n_objectives, least=2)
    return shape(whole_number("n_points", n_points), width)


def _lattice(size: int, width: int) -> Floats:
    """Return points that sum to 1, with an inner layer where the outer has no interior point."""
    outer = max(1, _most_steps(size, width))
    layers = [_compositions(outer, width)]
    if outer < width and (inner := _most_steps(size - len(layers[0]), width)):
        layers.append((_compositions(inner, width) + 1 / width) / 2)
    return np.maximum(np.vstack(layers), 1e-6)


def _most_steps(size: int, width: int) -> int:
    return next(steps for steps in count() if comb(steps + width, width - 1) > size)


def _compositions(steps: int, width: int) -> Floats:
    """Return every way to share `steps` equal parts of 1 among `width` coordinates."""
    parts, left = np.empty((1, 0), np.int32), np.array([steps])
    for _ in range(width - 1):
        parents = np.repeat(np.arange(len(left)), left + 1)
        taken = np.arange(len(parents)) - np.searchsorted(parents, parents)
        parts, left = np.column_stack([parts[parents], taken]), left[parents] - taken
    shares: Floats = np.column_stack([parts, left]) / steps
    return shares


def _grid(size: int, width: int) -> Floats:
    side = next(side for side in count(1) if side**width >= size)
    if side**width <= max(_LARGEST_GRID, 2 * size):
        cells = np.arange(side**width)[:, None] // side ** np.arange(width) % side
    else:
        rng = np.random.default_rng(0)
        cells = np.unique(rng.integers(side, size=(size, width), dtype=np.int32), axis=0)
    return np.linspace(0, 1, side)[cells]


def _dtlz2(size: int, width: int) -> Floats:
    weights = _lattice(size, width)
    lengths: Floats = np.linalg.norm(weights, axis=1, keepdims=True)
    return weights / lengths


def _maf3(size: int, width: int) -> Floats:
    points = _lattice(size, width)
    points[:, -1] **= 2
    points /= points.sum(axis=1, keepdims=True)
    points[:, :-1] **= 2
    return points


def _dtlz7(size: int, width: int) -> Floats:
    first_end, second_start, second_end = 0.251412, 0.631627, 0.859401
    gap = second_start - first_end
    free = _grid(size, width - 1) * (second_end - gap)
    free[free > first_end] += gap
    last = 2 * width - (free * (1 + np.sin(3 * np.pi * free))).sum(axis=1)
    return np.column_stack([free, last])


def _wfg2(size: int, width: int) -> Floats:
    """Choose the positions that put each point roughly along its lattice direction."""
    weights = _lattice(size, width)
    points = np.ones_like(weights)
    product, sine = np.ones(len(weights)), np.ones(len(weights))
    for m in range(1, width - 1):
        ratio = product * weights[:, m] / weights[:, 0]
        cosine = np.minimum((ratio**2 - ratio + np.sqrt(2 * ratio)) / (ratio**2 + 1), 1)
        product, sine = product * (1 - cosine), 1 - np.sqrt(1 - cosine**2)
        points[:, :m] *= (1 - cosine)[:, None]
        points[:, m] = sine
    if width == 2 and size > len(_WFG2_POSITIONS):  # the whole front is the profile
        position = weights[:, 0]
    else:
        position = _wfg2_position(sine * weights[:, -1] / weights[:, -2])
    convex, disconnected = _wfg2_profile(position)
    points[:, :-1] *= convex[:, None]
    points[:, -1] = disconnected
    with Workers() as workers:
        return points[distinct_front(points, workers)] * 2 * np.arange(1, width + 1)


def _wfg2_profile(position: Floats) -> tuple[Floats, Floats]:
    return 1 - np.cos(np.pi * position / 2), 1 - position * np.cos(5 * np.pi * position) ** 2


def _wfg2_position(slopes: Floats) -> Floats:
    """Meet the profile along each slope, at the first of its ten closest grid positions."""
    convex, disconnected = _wfg2_profile(_WFG2_POSITIONS)
    chosen = np.empty(len(slopes), np.int64)
    for rows in np.array_split(np.argsort(slopes), len(slopes) // 256 + 1):
        # A miss grows with the slope, so the run's two ends bound it: most positions drop out.
        low, high = slopes[rows[[0, -1]], None] * convex - disconnected
        tenth = np.partition(np.maximum(-low, high), 9)[9]
        near = np.flatnonzero(np.maximum(low, -high) <= tenth)
        misses = np.abs(slopes[rows, None] * convex[near] - disconnected[near])
        chosen[rows] = near[np.argpartition(misses, 9)[:, :10].min(axis=1)]
    return _WFG2_POSITIONS[chosen]


_SHAPES: dict[str, Callable[[int, int], Floats]] = {
    "dtlz1": lambda size, width: _lattice(size, width) / 2,
    "dtlz2": _dtlz2,
    "idtlz2": lambda size, width: 1 - _dtlz2(size, width),
    "maf3": _maf3,
    "dtlz7": _dtlz7,
    "wfg2": _wfg2,
}
FRONTS = tuple(_SHAPES)
