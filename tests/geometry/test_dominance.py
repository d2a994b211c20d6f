import moocore
import numpy as np
import pytest

from paretoid.geometry.dominance import distinct_front
from paretoid.geometry.dominance_tree import tree_front
from paretoid.workers import Workers


def slow_front(points):
    no_worse = (points[:, None] <= points[None]).all(axis=2)
    equal = no_worse & no_worse.T
    beaten = (no_worse & ~equal) | np.triu(equal, 1)
    return np.flatnonzero(~beaten.any(axis=0))


def sphere(rng, count, width):
    points = np.abs(rng.normal(size=(count, width)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


KINDS = {
    "all on the front": sphere,
    "cloud": lambda rng, n, m: rng.random((n, m)),
    "ties": lambda rng, n, m: sphere(rng, n, m).round(1),
    "signed zeros": lambda rng, n, m: rng.integers(0, 2, (n, m)) * rng.choice([-1.0, 1], (n, m)),
    "repeats": lambda rng, n, m: sphere(rng, 9, m)[rng.integers(9, size=n)],
    "one row repeated": lambda rng, n, m: np.ones((n, m)),
    "constant columns": lambda rng, n, m: sphere(rng, n, m) * (np.arange(m) % 2),
    "last bits": lambda rng, n, m: 1e15 + (8 * sphere(rng, n, m)).round() / 8,
    "huge": lambda rng, n, m: rng.uniform(-1, 1, (n, m)) * 1.7e308,
    "subnormal": lambda rng, n, m: rng.integers(0, 9, (n, m)) * 5e-324,
}


@pytest.mark.parametrize("front", [distinct_front, tree_front])
@pytest.mark.parametrize("kind", KINDS)
def test_agrees_with_comparing_every_pair(front, kind):
    rng = np.random.default_rng(0)
    for width in 1, 2, 3, 5, 9:
        for count in 1, 2, 16, 17, 257, 600:
            points = KINDS[kind](rng, count, width)
            np.testing.assert_array_equal(front(points, Workers(1)), slow_front(points))


@pytest.mark.parametrize("threads", [1, 2])
def test_large_input_agrees_with_moocore(threads):
    rng = np.random.default_rng(1)
    points = np.asfortranarray(sphere(rng, 70_001, 4).round(2))
    with Workers(threads) as workers:
        found = distinct_front(points, workers)
    np.testing.assert_array_equal(found, np.flatnonzero(moocore.is_nondominated(points)))


def test_more_objectives_than_moocore_takes():
    points = np.random.default_rng(2).random((20, 300))
    points = np.vstack([points + 1, points, points])
    np.testing.assert_array_equal(distinct_front(points, Workers(1)), np.arange(20, 40))


@pytest.mark.parametrize("width", [2, 300])
def test_no_rows(width):
    assert distinct_front(np.empty((0, width)), Workers(1)).tolist() == []
