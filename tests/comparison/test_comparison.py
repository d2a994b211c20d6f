import numpy as np
import pytest

import paretoid
from paretoid import comparison
from paretoid.catalogue import INDICATORS
from paretoid.significance import rank_sum


def test_rank_sum_marks():
    low, high = [1, 2, 3, 4], [5, 6, 7, 8]
    assert rank_sum(low, high, 0.05) == (pytest.approx(2 / 70), "+")  # 2 of the 70 splits
    assert rank_sum(high, low, 0.05)[1] == "-"
    assert rank_sum(low, high, 0.01)[1] == "="
    assert rank_sum([0.1 + 0.2] * 11, [0.3] * 11, 0.05) == (1, "=")


def test_scores_are_those_of_select():
    points = paretoid.datasets.front("DTLZ1", 3, 200)
    scores = paretoid.compare(points, 8, methods=["farthest", "auto"], runs=6, scale=None)
    expected = paretoid.select(points, 8, method="farthest", scale=None).igd
    assert scores.igd["farthest"] == pytest.approx(expected)
    assert scores.igd_std["farthest"] == 0
    assert (scores["rank"].tolist(), scores.mark.tolist()) == ([2, 1], ["=", "+"])
    assert (scores.seconds > 0).all()


def test_a_method_that_refuses_is_left_out_with_its_reason():
    points = paretoid.datasets.front("DTLZ1", 3, 50)
    with pytest.warns(UserWarning, match="left out ward: .*cannot honour"):
        scores = comparison.compare(points, 5, methods=["auto", "ward"], runs=1, include=[0])
    assert list(scores.index) == ["auto"]


@pytest.mark.parametrize("options", [{"runs": 0}, {"alpha": 5}, {"methods": []}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        paretoid.compare(np.eye(3), 2, **options)


@pytest.mark.parametrize(("indicator", "sign"), [("igd+", 1), ("hypervolume", -1)])
def test_methods_are_ranked_by_the_indicator_asked_for(indicator, sign):
    points = paretoid.datasets.front("DTLZ2", 3, 200)
    scores = paretoid.compare(points, 8, indicator=indicator, runs=4)
    assert list(scores.index) == list(INDICATORS[indicator].methods)
    greedy = paretoid.select(points, 8, method="greedy", indicator=indicator)
    value = getattr(greedy, INDICATORS[indicator].attribute)
    assert scores.loc["greedy", [indicator, "igd"]].tolist() == pytest.approx([value, greedy.igd])
    assert scores["rank"].tolist() == (sign * scores[indicator]).rank().tolist()
    assert (scores["rank"]["auto"], scores.mark["greedy"]) == (1, "-")


def test_auto_ranks_by_regret():
    points = paretoid.datasets.front("DTLZ2", 3, 200)
    scores = paretoid.compare(points, 6, methods=["auto", "kmeans"], indicator="auto", runs=4)
    assert scores["auto"]["auto"] < scores["auto"]["kmeans"] / 3
    assert scores["mark"]["kmeans"] == "-"
