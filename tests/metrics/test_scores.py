from itertools import combinations

import numpy as np
import pytest

from paretoid.metrics import coverage, distribution, minkowski_score, pairwise_f_measure


def test_worked_partition_scores():
    assert pairwise_f_measure(list("aaabbb"), [0, 0, 1, 1, 2, 2]) == pytest.approx(4 / 9)
    assert minkowski_score(list("aaabbb"), [0, 0, 1, 1, 2, 2]) == pytest.approx(0.9128709)


@pytest.mark.parametrize("classes", [4, 50])
def test_partition_scores_count_every_pair(classes):
    true, pred = np.random.default_rng(0).integers(-1, classes, (2, 60))
    same = np.array([[x[i] == x[j] for i, j in combinations(range(60), 2)] for x in (true, pred)])
    assert pairwise_f_measure(true, pred) == pytest.approx(2 * same.all(0).sum() / same.sum())
    assert minkowski_score(true, pred) ** 2 == pytest.approx(
        (same[0] != same[1]).sum() / same[0].sum()
    )


def test_worked_front_scores():
    a, b = [(1, 3), (2, 2)], [(2, 3), (2, 2), (3, 1)]
    assert (coverage(a, b), coverage(b, a), coverage(a, a)) == (1 / 3, 0, 0)
    assert distribution([(4, 0), (0, 4), (1, 2)]) == 1
    assert distribution(a) == distribution(a[:1]) == 0


@pytest.mark.parametrize(
    ("score", "a", "b", "message"),
    [
        (minkowski_score, [0, 1, 2], [0, 0, 1], "two rows of one class"),
        (minkowski_score, [0, 0], [0, 0, 1], r"\(2,\) and \(3,\)"),
        (pairwise_f_measure, ["a", None], [0, 0], "none missing"),
        (pairwise_f_measure, [0, 0], [0, np.nan], "labels_pred"),
        (coverage, [[1, 2]], [[1]], "2 objectives and b has 1"),
        (coverage, [[1, 2]], [[1, np.nan]], "row 0, column 1"),
    ],
)
def test_bad_input(score, a, b, message):
    with pytest.raises(ValueError, match=message):
        score(a, b)
