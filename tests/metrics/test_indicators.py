import moocore
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from paretoid.metrics import energy, epsilon, r2, r2_weights


@pytest.mark.parametrize("objectives", [1, 2, 3, 8])
def test_each_follows_its_definition(objectives):
    points, reference = np.split(np.random.default_rng(0).random((900, objectives)), [700])
    losses = (points[:, None] - reference).max(axis=2)
    assert epsilon(points, reference) == pytest.approx(losses.min(axis=0).max())
    assert energy(points) == pytest.approx(2 * (pdist(points) ** -(objectives + 1.0)).sum())
    losses = ((points[:, None] + 1) * r2_weights(objectives)).max(axis=2)
    expected = pytest.approx(losses.min(axis=0).mean(), rel=1e-5 if objectives == 2 else 1e-12)
    assert r2(points, [-1] * objectives) == expected


def test_negated_objectives_agree_with_moocores_maximised_ones():
    points, reference = np.random.default_rng(0).random((2, 20, 2))
    signs, maximise = np.array([1, -1]), [False, True]
    theirs = moocore.epsilon_additive(points, reference, maximise=maximise)
    assert epsilon(points * signs, reference * signs) == theirs
    theirs = moocore.r2_exact(points, [0, 1], maximise=maximise)
    assert r2(points * signs, [0, -1]) == pytest.approx(theirs)


@pytest.mark.parametrize("objectives", [2, 3, 5, 15])
def test_weights_are_uniform_on_the_simplex(objectives):
    weights = r2_weights(objectives)
    assert weights.min() > 0
    assert weights.sum(axis=1) == pytest.approx(1)
    assert weights.mean(axis=0) == pytest.approx(1 / objectives, rel=0.03)
    greatest = sum(1 / n for n in range(1, objectives + 1)) / objectives
    assert r2([[1] * objectives], [0] * objectives) == pytest.approx(greatest, rel=0.01)


def test_edges():
    assert energy([[1, 2]]) == 0
    assert energy([[1, 2], [0, 0], [1, 2]]) == np.inf
    assert energy([[1e9], [1e9 + 2]]) == 0.5
    assert r2([[-1, 2], [1, 1]], [0, 0]) == r2([[0, 2], [1, 1]], [0, 0]) == pytest.approx(7 / 12)


@pytest.mark.parametrize(
    ("score", "other", "message"),
    [
        (epsilon, [[1]], "2 objectives and reference has 1"),
        (epsilon, [[1, np.nan]], "reference has NaN in row 0, column 1"),
        (r2, [0, 0, 0], "2 objectives and ideal has 3"),
    ],
)
def test_bad_input(score, other, message):
    with pytest.raises(ValueError, match=message):
        score([[1, 2]], other)
