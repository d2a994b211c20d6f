"""The default picks: even cover, little regret, and their order."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import paretoid
from paretoid.catalogue import METHODS
from tests.selection import twins
from tests.selection.twins import front, line


def corner(rows, objectives=2):
    """Arms that gain a thousandth for all of another objective, and last the row between them."""
    steps = np.linspace(0.01, 1, rows // objectives)[:, None]
    arms = [steps * np.where(arm, 1, -1e-3) for arm in np.eye(objectives)]
    return np.vstack([*arms, np.zeros(objectives)])


@pytest.mark.parametrize("objectives", [2, 3, 7])
@pytest.mark.parametrize("indicator", ["auto", "igd"])
def test_regret_is_that_of_the_definition(objectives, indicator):
    points = front(300, objectives) ** 2 * np.arange(1, objectives + 1) + 5
    picks = paretoid.select(points, 4, indicator=indicator, scale=None)
    assert picks.regret == pytest.approx(twins.regret(points, picks.indices), rel=0.05)


def test_regret_by_hand():
    # A weighted sum loses E|w − ½| = ¼ at the middle, and the worst case 3/8 − 5/24 = 1/6.
    assert paretoid.select([[0, 2], [1, 1], [2, 0]], 1, include=[1]).regret == pytest.approx(
        100 * (1 / 4 + 1 / 6) / 2, rel=1e-3
    )
    assert paretoid.select(front(9, 3), 9).regret == 0


def test_a_dominated_included_row_does_not_stretch_the_regrets_scale():
    points = np.vstack([line(11), [0.5, 40]])
    with_it = paretoid.select(points, 2, include=[5, 11])
    assert with_it.regret == paretoid.select(points, 1, include=[5]).regret


@pytest.mark.parametrize("seed", range(4))
def test_no_set_has_both_less_regret_and_less_igd(seed):
    points = front(11, 3, seed) ** 2
    picks = paretoid.select(points, 3, effort="best")
    for subset in combinations(range(11), 3):
        other = paretoid.select(points, 3, include=subset)
        assert other.regret > 0.9 * picks.regret or other.igd > 0.9 * picks.igd


@pytest.mark.parametrize(("rows", "k"), [(200, 5), (3000, 6), (3000, 40), (30_000, 8)])
def test_it_trades_a_little_igd_for_much_regret(rows, k):
    ours, plain = (paretoid.select(front(rows, 3), k, indicator=name) for name in ("auto", "igd"))
    assert ours.regret < plain.regret / 3
    assert ours.igd < 1.35 * plain.igd


@pytest.mark.parametrize("effort", ["fast", "normal", "best"])
@pytest.mark.parametrize(("rows", "objectives", "k"), [(60, 2, 4), (900, 3, 6), (40_000, 2, 30)])
def test_a_row_that_is_all_but_best_in_everything_is_picked(rows, objectives, k, effort):
    points = corner(rows, objectives)
    picks = paretoid.select(points, k, effort=effort)
    assert np.abs(picks.rows).max(axis=1).min() == 0


@pytest.mark.parametrize("crowd", [150, 3000, 200_000])
@pytest.mark.parametrize(("start", "width"), [(0.45, 0.1), (0.4, 0.6)])
def test_picks_spread_however_unevenly_the_front_was_sampled(crowd, start, width):
    x = np.append(np.linspace(0, 1, 35), start + width * np.random.default_rng(0).random(crowd))
    gaps = np.diff(paretoid.select(np.c_[x, 1 - x], 6).rows[:, 0], prepend=0, append=1)
    assert gaps.max() < 0.28
    assert gaps[1:-1].min() > 0.12


def test_a_far_tail_gets_few_picks():
    x, far = np.linspace(0.7, 1, 800), np.linspace(0.69, 0, 8)
    points = np.vstack([np.c_[x, 1 - x], np.c_[far, 1e6 * (0.7 - far) ** 2]])
    picks = [paretoid.select(points, 10, random_state=seed).indices for seed in range(9)]
    assert np.median((np.array(picks) >= 800).sum(axis=1)) == 2


@pytest.mark.parametrize(
    "options",
    [{"method": "greedy"}, {"pareto_filter": False}, {"k": None, "max_error": 0.3}],
    ids=str,
)
def test_elsewhere_auto_is_igd(options):
    options = {"k": 5} | options
    a, b = (paretoid.select(front(400, 3), indicator=name, **options) for name in ("auto", "igd"))
    assert a.indices.tolist() == b.indices.tolist()


def test_it_works_with_groups_fixed_picks_and_zoom():
    points = np.vstack([corner(100), 2 + corner(100)])
    picks = paretoid.select(points, 3, by=np.repeat([0, 1], 101), include=[7])
    assert {7, 100, 201} <= set(picks.indices)
    assert 100 in picks.zoom(picks.labels[100], 2).indices
    assert picks.regret == pytest.approx(np.mean([p.regret for p in picks.per_group.values()]))


@pytest.mark.parametrize("max_k", [5, 25])
def test_the_curve_falls_to_about_the_regret_of_select(max_k):
    curve = paretoid.indicator_curve(front(500, 3), max_k, indicator="auto")
    assert (np.diff(curve) <= 0).all()
    assert curve[-1] < 3 * paretoid.select(front(500, 3), max_k).regret < curve[0]


@pytest.mark.parametrize("method", [name for name in METHODS if not METHODS[name].nested])
def test_picks_run_along_the_front(method):
    points = front(200, 3)
    picks = paretoid.select(points, 7, method=method, maximise=True, by=np.arange(200) % 2)
    assert (np.diff(picks.rows[:, 0].reshape(2, 7)) < 0).all()
    assert picks.labels[picks.indices].tolist() == list(range(14))


@pytest.mark.parametrize("indicator", ["auto", "igd"])
@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_an_objective_that_is_constant_but_for_rounding_is_constant(indicator, kind):
    # Rounding alone would also keep the last row, which is dominated, on the front.
    points = np.c_[np.vstack([line(40), [0.7, 0.7]]), np.full(41, 0.7)].astype(kind)
    expected = paretoid.select(points, 2, indicator=indicator)
    points[::2, 2] = np.nextafter(kind(0.7), kind(0))
    points[:40:3, 2] = np.nextafter(kind(0.7), kind(1))
    picks = paretoid.select(points, 2, indicator=indicator)
    assert picks.labels.tolist() == expected.labels.tolist()
    assert picks.best().indices == expected.best().indices


def test_an_objective_that_is_zero_but_for_rounding_is_constant():
    x = line(40)[:, 0]
    slack = (x + 0.1) + (0.9 - x) - 1 + np.resize([0, 0.1 + 0.2 - 0.3], 40)
    expected = paretoid.select(np.c_[line(40), 0 * x], 2).labels.tolist()
    assert paretoid.select(np.c_[line(40), slack], 2).labels.tolist() == expected


@pytest.mark.parametrize("units", [[1, 1, 1.6e-19], [2.0**-55] * 3])
def test_steps_in_tiny_units_are_real(units):
    assert len(paretoid.select(np.array([[0, 1, 2], [1, 2, 1]]) * units, 2)) == 2


def test_small_steps_between_large_whole_numbers_are_real():
    assert len(paretoid.select([[2.0**52, 1], [2.0**52 + 1, 0]], 2)) == 2


def test_each_group_has_its_own_quality():
    table = pd.DataFrame({"who": list("aabb"), "u": [0, 1, 2, 3], "v": [1, 0, 3, 2]})
    picks = paretoid.select(table, 2, objectives=["u", "v"], by="who", ref=[4, 4])
    assert {name: own.hypervolume for name, own in picks.per_group.items()} == {"a": 15, "b": 3}
    assert "Quality of b: hypervolume 3 " in picks.summary()
