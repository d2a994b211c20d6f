"""Optimal picks along a front of two objectives."""

import numpy as np
import pytest

import paretoid
from paretoid.selection.search.exact import search
from tests.selection.twins import distances, front, least_loss, loss, select

REF = np.array([1.1, 1.2])
each_indicator = pytest.mark.parametrize(
    "indicator", ["igd", "igd+", "epsilon", "hypervolume", "r2"]
)


def staircase(rows, seed):
    """Return a front with gaps and clumps, in no order."""
    rng = np.random.default_rng(seed)
    steps = (rng.random((rows, 2)) ** 4).cumsum(axis=0)
    return rng.permutation(np.abs(steps / steps[-1] - [0, 1]))


def line(rows):
    """Return a front with many equally good answers."""
    return np.c_[np.arange(rows), np.arange(rows)[::-1]] / 2 ** rows.bit_length()


def best(indicator, points, k, ref=REF, **options):
    return select(points, k, indicator=indicator, effort="best", ref=ref, **options)


def assert_best(indicator, points, k, fixed=(), ref=REF):
    picks = best(indicator, points, k, ref, include=list(fixed))
    assert picks.optimal
    assert len(np.unique(picks.rows, axis=0)) == k
    assert set(fixed) <= set(picks.indices)
    expected = least_loss(indicator, points, k, fixed, ref)
    assert loss(indicator, points, picks.indices, ref) == pytest.approx(expected, rel=1e-12)


@each_indicator
@pytest.mark.parametrize("fixed", [(), (3,), (0, 6)])
def test_it_finds_what_exhaustive_search_does(indicator, fixed):
    for points in staircase(10, 0), staircase(10, 1), front(10, 2), line(10):
        for k in range(len(fixed) + 1, 10):
            assert_best(indicator, points, k, fixed)


@each_indicator
def test_repeats_and_ties_in_one_objective(indicator):
    points = staircase(10, 2).round(1)
    assert_best(indicator, np.vstack([points, points[[1] * 9 + [4] * 3]]), 3)


def plain_programme(indicator, points, k):
    """Return the least loss, by one table of links and a layer for each pick."""
    points, count = points[points[:, 0].argsort()], len(points)
    is_worst = indicator == "epsilon"
    costs = distances(points, points, plus=indicator == "igd+") / count
    costs = (points[:, None] - points).max(axis=2) if is_worst else costs
    costs = np.pad(np.pad(costs, ((0, 0), (1, 1))), ((1, 1), (0, 0)), constant_values=np.inf)
    links = np.full((count + 2, count + 2), np.inf)
    for i, j in zip(*np.triu_indices(count + 2, 1), strict=True):
        between = np.minimum(costs[i, i + 1 : j], costs[j, i + 1 : j])
        links[i, j] = between.max(initial=0) if is_worst else between.sum()
    totals = links[0]
    for _ in range(k):
        totals = (np.maximum if is_worst else np.add)(totals[:, None], links).min(axis=0)
    return totals[-1]


@pytest.mark.parametrize("indicator", ["igd", "igd+", "epsilon"])
def test_it_matches_the_plain_programme(indicator):
    for points in staircase(120, 3), line(120):
        for k in 2, 17, 50, 97:
            found = loss(indicator, points, best(indicator, points, k).indices)
            assert found == pytest.approx(plain_programme(indicator, points, k), rel=1e-12)


@pytest.mark.parametrize("indicator", ["epsilon", "hypervolume", "r2"])
def test_dominated_rows_are_passed_over_where_they_cannot_count(indicator):
    points = np.random.default_rng(1).random((11, 2))
    for k in 2, 8:
        assert_best(indicator, points, k)


@pytest.mark.parametrize("indicator", ["igd", "igd+"])
def test_dominated_rows_that_count_rule_out_the_claim(indicator):
    picks = best(indicator, np.random.default_rng(1).random((11, 2)), 2)
    assert not picks.optimal
    assert "optimal" not in picks.summary()


@each_indicator
def test_a_dominated_fixed_row_rules_out_the_claim(indicator):
    picks = best(indicator, np.vstack([front(10, 2), [0.9, 0.9]]), 3, include=[10])
    assert 10 in picks.indices
    assert not picks.optimal


def test_rows_beyond_the_reference_point():
    points, ref = front(12, 2, 1), np.array([0.9, 0.95])
    beyond = int(points[:, 0].argmax())
    for k, fixed in (2, ()), (3, (beyond,)), (11, ()):
        assert_best("hypervolume", points, k, fixed, ref)


@each_indicator
def test_it_is_best_on_the_scale_that_is_reported(indicator):
    points = np.vstack([staircase(22, 4) + 1, [1e6, 0.5]]) * [1, -1]
    attribute, sign = indicator.replace("+", "_plus"), -1 if indicator == "hypervolume" else 1
    for scale in {}, {"log": [0]}:
        options = {"indicator": indicator, "maximise": [1], **scale}
        picks = paretoid.select(points, 2, effort="best", **options)
        pairs = np.transpose(np.triu_indices(len(points), 1))
        rivals = (paretoid.select(points, 2, include=pair, **options) for pair in pairs)
        least = min(sign * getattr(rival, attribute) for rival in rivals)
        assert picks.optimal
        assert sign * getattr(picks, attribute) == pytest.approx(least)


def test_every_group_must_be_optimal():
    points = np.vstack([front(10, 2), np.random.default_rng(1).random((11, 2))])
    picks = best("igd", points, 2, by=["front"] * 10 + ["cloud"] * 11)
    assert not picks.optimal
    assert [group.optimal for group in picks.per_group.values()] == [True, False]


def test_what_claims_nothing(monkeypatch):
    points = front(50, 2)
    picks = paretoid.select(points, 5, indicator="igd", effort="best")
    assert "optimal: no other picks have a better IGD." in picks.summary()
    monkeypatch.setattr(search, "MAX_IGD_POINTS", 49)
    others = [
        picks.best(),
        paretoid.select(points, 5, indicator="igd", effort="best"),
        paretoid.select(points, 5, effort="best"),
        paretoid.select(points, 5, indicator="energy", effort="best"),
        paretoid.select(points, 5, indicator="hypervolume", method="greedy"),
        paretoid.select(points, max_error=0.1),
        paretoid.select(front(50, 3), 5, indicator="epsilon", effort="best"),
    ]
    assert not any(other.optimal for other in others)


@each_indicator
def test_it_is_the_default_where_it_is_quicker(indicator):
    assert paretoid.select(front(500, 2), 30, indicator=indicator).optimal
