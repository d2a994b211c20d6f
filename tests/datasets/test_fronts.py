import moocore
import numpy as np
import pytest

from paretoid.datasets import FRONTS, even_front, front

RESIDUALS = {
    "dtlz1": lambda f: f.sum(axis=1) - 0.5,
    "dtlz2": lambda f: (f**2).sum(axis=1) - 1,
    "idtlz2": lambda f: ((1 - f) ** 2).sum(axis=1) - 1,
    "maf3": lambda f: np.sqrt(f[:, :-1]).sum(axis=1) + f[:, -1] - 1,
    "dtlz7": lambda f: (
        f.sum(axis=1) + (f * np.sin(3 * np.pi * f))[:, :-1].sum(axis=1) - 2 * f.shape[1]
    ),
}


@pytest.mark.parametrize("width", [2, 3, 8])
@pytest.mark.parametrize("name", RESIDUALS)
def test_points_satisfy_the_equation_of_their_front(name, width):
    assert np.abs(RESIDUALS[name](even_front(name, width, 500))).max() < 1e-5


@pytest.mark.parametrize(
    ("size", "width", "lattice", "grid"),
    [(100, 3, 91, 100), (156, 8, 156, 2187), (275, 10, 275, 512), (200_000, 5, 194_580, 234_256)],
)
def test_sizes(size, width, lattice, grid):
    assert even_front("dtlz1", width, size).shape == (lattice, width)
    assert even_front("dtlz7", width, size).shape == (grid, width)


def slow_wfg2_point(w):
    width, product = len(w), 1
    x = np.zeros(width - 1)
    for j in range(1, width - 1):
        t = product * w[j] / w[0]
        gamma = min(1, (t * t - t + np.sqrt(2 * t)) / (t * t + 1))
        x[width - 1 - j], product = 2 / np.pi * np.arccos(gamma), product * (1 - gamma)
    rho = (1 - np.sin(np.pi * x[1] / 2) if width > 2 else 1) * w[-1] / w[-2]
    a = np.linspace(0, 1, 10_001)
    error = np.abs(rho * (1 - np.cos(np.pi * a / 2)) - 1 + a * np.cos(5 * np.pi * a) ** 2)
    x[0] = a[np.argpartition(error, 9)[:10].min()]
    c, s = 1 - np.cos(np.pi * x / 2), 1 - np.sin(np.pi * x / 2)
    middle = [c[: width - m].prod() * s[width - m] for m in range(2, width)]
    h = [c.prod(), *middle, 1 - x[0] * np.cos(5 * np.pi * x[0]) ** 2]
    return 2 * np.arange(1, width + 1) * h


@pytest.mark.parametrize("width", [2, 3, 8])
def test_wfg2_agrees_with_its_definition(width):
    slow = np.array([slow_wfg2_point(w) for w in 2 * even_front("dtlz1", width, 1000)])
    found = even_front("wfg2", width, 1000)
    np.testing.assert_allclose(found, moocore.filter_dominated(slow), atol=1e-9)


@pytest.mark.parametrize("name", FRONTS)
def test_a_draw_is_distinct_and_non_dominated(name):
    points = front(name.upper(), 3, 300)
    assert points.shape == (300, 3)
    assert moocore.is_nondominated(points).all()


def test_a_draw_follows_its_seed():
    first, again, other = (front("dtlz1", 3, 9, random_state=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("name", "width"), [("dtlz2", 3), ("wfg2", 2)])
def test_more_rows_than_the_usual_pool(name, width):
    assert front(name, width, 200_001).shape == (200_001, width)


@pytest.mark.parametrize("name", FRONTS)
def test_many_objectives(name):
    points = even_front(name, 70, 200)
    assert points.shape[1] == 70
    assert 0 < len(points) <= 200
    assert np.isfinite(points).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("zdt1", 2, 9), "name"), (("dtlz1", 1, 9), "n_objectives"), (("dtlz1", 2, 0), "n_rows")],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        front(*arguments)
