"""Selection for epsilon, R2 and energy."""

import moocore
import numpy as np
import pytest

import paretoid
from tests.selection.twins import front, least_loss, loss, select

each_indicator = pytest.mark.parametrize("indicator", ["epsilon", "r2", "energy"])
each_method = pytest.mark.parametrize("method", ["auto", "greedy"])


def plain_greedy(indicator, points, k, picks):
    if indicator == "energy" and not picks:
        picks = [np.linalg.norm(points - points.mean(axis=0), axis=1).argmax()]
    while len(picks) < k:
        rest = [row for row in range(len(points)) if row not in picks]
        picks = [*picks, min(rest, key=lambda row: loss(indicator, points, [*picks, row]))]
    return picks


@each_indicator
@pytest.mark.parametrize("objectives", [2, 3, 5])
@pytest.mark.parametrize("fixed", [[], [4]])
def test_auto_finds_what_exhaustive_search_does(indicator, objectives, fixed):
    for k, points in (3, front(14, objectives)), (4, 1 - front(12, objectives, 1)):
        picks = select(points, k, indicator=indicator, include=fixed)
        assert set(fixed) <= set(picks.indices)
        assert getattr(picks, indicator) == pytest.approx(loss(indicator, points, picks.indices))
        assert getattr(picks, indicator) == pytest.approx(least_loss(indicator, points, k, fixed))


@each_indicator
@pytest.mark.parametrize("objectives", [2, 3, 6])
@pytest.mark.parametrize("fixed", [[], [4, 9]])
def test_greedy_is_the_plain_loop(indicator, objectives, fixed):
    points = 1 - front(90, objectives)
    picks = select(points, 7, indicator=indicator, method="greedy", include=fixed)
    assert picks.indices.tolist() == plain_greedy(indicator, points, 7, fixed)


def test_greedy_serves_the_worst_row_where_no_pick_lowers_epsilon():
    points = np.vstack([np.full(3, 1 / 3), [0.3, 0.3, 0.4], [0.3, 0.4, 0.3], np.eye(3)])
    assert select(points, 4, indicator="epsilon", method="greedy").epsilon < 0.1


def test_greedy_epsilon_takes_the_first_of_tied_rows_in_any_block():
    grid = np.indices((25, 25), float).reshape(2, -1).T
    points = np.random.default_rng(0).permutation(np.c_[grid, -grid.sum(axis=1)])
    losses = (points[:, None] - points).max(axis=2)
    expected, paid = [], np.full(len(points), np.inf)
    while len(expected) < 150:
        left = np.minimum(losses, paid).max(axis=1)
        expected.append(left.argmin() if left.min() < paid.max() else paid.argmax())
        paid = np.minimum(paid, losses[expected[-1]])
    assert select(points, 150, indicator="epsilon", method="greedy").indices.tolist() == expected


@each_indicator
def test_auto_is_no_worse_than_greedy_with_many_picks(indicator):
    points = front(1500, 4)
    for k in 200, 700:
        picks, greedy = (
            select(points, k, indicator=indicator, method=m) for m in ("auto", "greedy")
        )
        assert len(set(picks.indices)) == k
        assert getattr(picks, indicator) <= getattr(greedy, indicator)


@each_indicator
@pytest.mark.parametrize("effort", ["fast", "normal"])
def test_auto_beats_greedy_alike_on_any_number_of_threads(indicator, effort):
    points = 1 - front(6000, 3)
    one, two = (select(points, 20, indicator=indicator, effort=effort, n_jobs=n) for n in (1, 2))
    assert one.indices.tolist() == two.indices.tolist()
    assert len(set(one.indices)) == 20
    greedy = select(points, 20, indicator=indicator, method="greedy")
    assert getattr(one, indicator) < getattr(greedy, indicator)


@each_indicator
@each_method
def test_k_distinct_picks_come_back_when_few_can_gain(indicator, method):
    rng = np.random.default_rng(0)
    line, grid = np.arange(40.0)[:, None], rng.integers(3, size=(200, 3))
    flat = np.c_[front(40, 2), np.ones(40)]
    speck = np.vstack([front(40, 3) * 1e-90, [1, 1, 1]])
    for points in line, line * [1, 1], line * [1, 1, 1], grid, flat, speck:
        for k in 1, 2, 20:
            picks = select(points, k, indicator=indicator, method=method, include=[7][: k - 1])
            assert len(np.unique(points[picks.indices], axis=0)) == k
            assert k == 1 or 7 in picks.indices


@each_indicator
@each_method
def test_magnitude_and_direction_change_no_pick(indicator, method):
    points, options = front(300, 3), {"indicator": indicator, "method": method}
    expected = select(points, 6, **options).indices.tolist()
    for factor in 2.0**-500, 2.0**500:
        assert select(points * factor, 6, **options).indices.tolist() == expected
    assert select(points * [1, -1, 1], 6, maximise=[1], **options).indices.tolist() == expected


@each_indicator
@each_method
def test_a_far_outlier_spoils_nothing(indicator, method):
    points = np.vstack([1 - front(11, 3), [1e15, 0, 0]])
    picks = select(points, 4, indicator=indicator, method=method)
    expected = loss(indicator, points, plain_greedy(indicator, points, 4, []))
    assert getattr(picks, indicator) <= expected * (1 + 1e-9)


def test_values_are_moocores_for_maximised_objectives():
    points, maximise = front(50, 2) * [3000, -20], [False, True]
    picks = select(points, 5, maximise=maximise)
    assert picks.epsilon == pytest.approx(
        moocore.epsilon_additive(picks.rows, points, maximise=maximise)
    )
    ideal = points[:, 0].min(), points[:, 1].max()
    assert picks.r2 == pytest.approx(moocore.r2_exact(picks.rows, ideal, maximise=maximise))
    assert picks.energy == pytest.approx(loss("energy", points, picks.indices))


@each_indicator
def test_groups_extremes_and_previous_picks(indicator):
    points, by = front(200, 3), np.arange(200) % 2
    picks = paretoid.select(points, 5, indicator=indicator, by=by, keep_extremes=True)
    assert picks.groups == [0] * 5 + [1] * 5
    assert set(points.argmin(axis=0)) <= set(picks.indices)
    own = [getattr(group, indicator) for group in picks.per_group.values()]
    combined = {"epsilon": max, "r2": np.mean, "energy": sum}[indicator]
    assert getattr(picks, indicator) == pytest.approx(combined(own))
    later = paretoid.select(points, 12, indicator=indicator, previous=picks.rows)
    assert set(picks.indices) < set(later.indices)


@each_indicator
def test_compare_ranks_auto_first(indicator):
    scores = paretoid.compare(1 - front(300, 3), 8, indicator=indicator, runs=2)
    assert scores["rank"].to_dict() == {"auto": 1, "greedy": 2}
