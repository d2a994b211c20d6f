"""Labelled points in the plane, in the spirit of the clustering paper's six private sets."""

from collections.abc import Callable
from functools import partial

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.checks import Seed, generator, one_of, whole_number


def shape(name: str, n_rows: int = 600, *, random_state: Seed = 0) -> tuple[Floats, Ints]:
    """Return shuffled points with two features, and their classes, which are equally large.

    Args:
        name: "separated1" (3 round blobs far apart), "separated2" (5 of unequal spread),
            "connected1" (3 blobs that touch), "connected2" (5 that touch), "circle" (3 concentric
            rings) or "rect" (2 long rectangles beside 2 squares), in either case.
        n_rows: the number of rows.
        random_state: seeds the draw.

    Examples:
        >>> X, classes = shape("circle", 90)
        >>> X.shape, np.bincount(classes).tolist()
        ((90, 2), [30, 30, 30])
    """
    draw = _SHAPES[one_of("name", name.lower() if isinstance(name, str) else name, SHAPES)]
    rng = generator(random_state)
    return draw(rng.permutation(whole_number("n_rows", n_rows)), rng)


def _blobs(
    deviations: list[float], spacing: float, rows: Ints, rng: np.random.Generator
) -> tuple[Floats, Ints]:
    """Gaussians at the corners of a regular polygon whose sides are `spacing` long."""
    k = len(deviations)
    classes = rows % k
    centres = _on_circle(classes / k) * spacing / (2 * np.sin(np.pi / k))
    noise = rng.standard_normal(centres.shape) * np.take(deviations, classes)[:, None]
    return centres + noise, classes


def _rings(rows: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
    classes = rows % 3
    turns = (rows + 3 * rng.random(len(rows))) / len(rows)  # jittered, so that no ring breaks
    radii = 1 + 2 * classes + rng.uniform(-0.25, 0.25, len(rows))
    return _on_circle(turns) * radii[:, None], classes


def _rectangles(rows: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
    classes = rows % 4
    corners = np.array([[0, 0], [0, 2.2], [1, 4.4], [6, 4.4]])
    sides = np.array([[10, 1], [10, 1], [3, 3], [3, 3]])
    return corners[classes] + sides[classes] * rng.random((len(rows), 2)), classes


def _on_circle(turns: Floats) -> Floats:
    return np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])


_SHAPES: dict[str, Callable[[Ints, np.random.Generator], tuple[Floats, Ints]]] = {
    "separated1": partial(_blobs, [1, 1, 1], 12),
    "separated2": partial(_blobs, [0.6, 1.2, 0.8, 1.4, 1], 10),
    "connected1": partial(_blobs, [1, 1, 1], 4.5),
    "connected2": partial(_blobs, [1, 1, 1, 1, 1], 4.5),
    "circle": _rings,
    "rect": _rectangles,
}
SHAPES = tuple(_SHAPES)
