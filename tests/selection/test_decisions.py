"""Feasibility, fixed picks, groups, and what a result can answer."""

import moocore
import numpy as np
import pandas as pd
import pytest

import paretoid
from tests.selection import twins
from tests.selection.twins import column, distances, front, select


@pytest.fixture
def runs():
    return pd.DataFrame(
        {
            "f1": [0.0, 1, 2, 3, 4],
            "f2": [0.0, 2, 1, 3, 2],
            "ok": [False, True, True, True, True],
            "g": [0.5, 1e-12, -1, 0, -3],
            "solver": ["a", "a", "a", "b", "b"],
        }
    )


@pytest.mark.parametrize(
    "option",
    [
        {"feasible": "ok"},
        {"feasible": [False, True, True, True, True]},
        {"constraints": "g"},
        {"where": "g <= 0.1"},
        {"where": ["f1>0", "solver == a"]},
    ],
)
def test_ineligible_rows_go_before_dominance(runs, option):
    picks = paretoid.select(runs, 2, objectives="f?", **option)
    assert picks.indices.tolist() == [1, 2]
    assert picks.labels.tolist() == [-1, 0, 1, -1, -1]
    assert sum(picks.dropped.values()) == 3


def test_a_constraint_column_is_no_default_objective():
    picks = paretoid.select(np.array([[0, 0, 1], [1, 2, -1], [2, 3, -9]]), 2, constraints=2)
    assert (picks.objectives, picks.indices.tolist()) == (["0", "1"], [1])


def test_the_tolerance_can_be_set(runs):
    picks = paretoid.select(runs, 2, objectives="f?", constraints="g", tolerance=0)
    assert picks.dropped["violating a constraint"] == 2


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"feasible": "g"}, "not numbers"),
        ({"feasible": [0, 1, 1, 1, 1]}, "not numbers"),
        ({"feasible": "solver"}, "row 0, column 'solver' holds 'a'"),
        ({"feasible": [True]}, "each of the 5 rows"),
        ({"constraints": "solver"}, "row 0, column 'solver' holds 'a'"),
        ({"where": "f1"}, "one comparison"),
        ({"where": "f1<3 and f2<3"}, "one comparison"),
        ({"where": np.ones(5, bool)}, "give a mask to feasible"),
        ({"constraints": "ok"}, "'ok' holds True and False"),
        ({"constraints": np.zeros(4)}, "has 4 rows"),
        ({"indicator": "hypervolume", "ref": [0, 0]}, "no candidate is better than ref"),
        ({"where": "f1<=cheap"}, "'cheap' .* is not a number"),
        ({"where": "f1>9"}, "none of the 5 rows is left.*5 outside f1>9"),
        ({"include": [5]}, "positions from 0 to 4"),
        ({"include": [0], "feasible": "ok"}, "row 0 is ruled out"),
        ({"include": [0, 1, 2]}, "fix 3 picks, more than k=2"),
    ],
)
def test_mistakes_are_named(runs, option, message):
    with pytest.raises(ValueError, match=message):
        paretoid.select(runs, 2, objectives="f?", **option)


def test_groups_are_filtered_apart_and_share_a_scale(runs):
    picks = paretoid.select(runs, 1, objectives="f?", feasible="ok", by="solver")
    assert picks.groups == ["a", "b"]
    assert picks.labels.tolist() == [-1, 0, 0, 1, 1]
    assert picks.radii == pytest.approx([np.hypot(1 / 3, 1 / 2)] * 2)
    assert picks.igd == pytest.approx(np.hypot(1 / 3, 1 / 2) / 2)


def test_rows_without_a_group_form_one():
    picks = select(column(0, 1, 2, 3), 1, by=[1, np.nan, 1, np.nan])
    assert picks.labels.tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("method", ["auto", "greedy", "greedy-removal", "kmedoids", "farthest"])
def test_fixed_picks_count_towards_k(method):
    points = front(500, 3)
    picks = paretoid.select(points, 9, method=method, include=[17], keep_extremes=True)
    assert len(set(picks.indices)) == 9
    assert {17, *points.argmin(axis=0)} <= set(picks.indices)


def test_the_other_picks_make_room_for_a_fixed_one():
    picks = select(column(*range(10)), 2, include=[0])
    assert twins.igd(column(*range(10)), picks.indices) == twins.best_igd(
        column(*range(10)), 2, fixed=[0]
    )


def test_an_included_row_is_picked_though_dominated_or_repeated():
    points = np.array([[0, 2], [1, 1], [2, 0], [3, 3], [1, 1]])
    assert paretoid.select(points, 9, include=[3, 4]).indices.tolist() == [0, 4, 2, 3]
    assert select(points, 2, include=[3, 4]).labels.tolist() == [0, 0, 0, 1, 0]
    with pytest.raises(ValueError, match="same objectives"):
        paretoid.select(points, 3, include=[1, 4])


def test_extremes_follow_directions_and_avoid_dominated_ties():
    points = np.array([[0, 0], [0, 1], [1, 2], [2, 3], [5, 9], [6, 9]])
    picks = select(points, 2, maximise=[1], keep_extremes=True)
    assert picks.indices.tolist() == [1, 4]


def test_hypervolume_is_in_the_inputs_units_and_signs():
    points = np.array([[1, 3], [2, 2], [3, 1]])
    assert paretoid.select(points, 3, ref=[4, 4]).hypervolume == 6
    flipped = paretoid.select(points * [10, -1], 3, maximise=[1], ref=[40, -4])
    assert (flipped.hypervolume, flipped.hypervolume_exact) == (60, True)
    default = paretoid.select(points, 3, indicator="hypervolume")
    assert default.ref == pytest.approx([3.2, 3.2])
    assert default.hypervolume > moocore.hypervolume(points[1:], ref=default.ref)
    assert "(exact)" in default.summary()


def test_igd_plus_favours_the_knee():
    x = np.linspace(0, 1, 101)
    points = np.vstack([np.c_[x, 1 - x], [0.15, 0.45]])
    assert paretoid.select(points, 1, indicator="igd+").indices.tolist() == [101]
    assert paretoid.select(points, 1, indicator="igd").indices.tolist() != [101]


def test_counts_radii_and_ranges_describe_each_picks_rows():
    points = np.vstack([front(400, 3), [2, 2, 2]]) * [1, 1, -1]
    picks = paretoid.select(points, 6, maximise=[2], scale=None)
    for at, row in enumerate(picks.indices):
        members = points[picks.labels == at]
        assert picks.counts[at] == len(members)
        assert picks.radii[at] == pytest.approx(distances(points[[row]], members).max())
        np.testing.assert_array_equal(picks.ranges[at].T, [members.min(0), members.max(0)])
    nearest = distances(picks.rows, points[:-1]).argmin(axis=0)
    assert picks.labels.tolist() == [*nearest, -1]


def test_best_is_the_weighted_compromise_among_all_candidates():
    x = np.linspace(0, 1, 101)
    picks = paretoid.select(pd.DataFrame({"a": 500 * x, "b": x}), 2, objectives="all", maximise="b")
    assert picks.best().indices.tolist() == [50]
    assert picks.best([3, 1]).indices.tolist() == [25]
    assert picks.best({"b": 1, "a": 0}).rows["b"].tolist() == [1]
    with pytest.raises(ValueError, match="at least 0"):
        picks.best([1, -1])


def test_zoom_selects_among_one_picks_rows():
    points = column(*range(27))
    closer = select(points, 3).zoom(1, 3)
    assert closer.indices.tolist() == [10, 13, 16]
    assert np.flatnonzero(closer.labels >= 0).tolist() == list(range(9, 18))
    assert closer.zoom(2, 5).indices.tolist() == [15, 16, 17]
    assert closer.zoom(2, 5).dropped == {"outside the zoom": 24}
    with pytest.raises(ValueError, match="among the 3 picks"):
        closer.zoom(3, 1)


@pytest.mark.parametrize(("width", "error"), [(2, 0.03), (3, 0.15), (6, 0.45), (3, 0), (3, 9)])
def test_max_error_covers_every_candidate_with_few_picks(width, error):
    points = front(1500, width)
    picks = select(points, None, max_error=error)
    matrix = distances(picks.rows, points)
    assert matrix.min(axis=0).max() <= error
    alone = (matrix <= error) & ((matrix <= error).sum(axis=0) == 1)
    assert alone.any(axis=1).all()  # no pick could be left out
    assert select(points, len(picks), method="farthest").radii.max() > error or error in (0, 9)


def test_max_error_is_optimal_on_a_line_and_keeps_fixed_picks():
    assert select(column(*range(15)), None, max_error=2).indices.tolist() == [2, 7, 12]
    assert select(column(*range(13)), None, max_error=2, include=[0]).indices.tolist() == [0, 5, 10]


@pytest.mark.parametrize("indicator", ["igd", "igd+", "hypervolume"])
def test_the_curve_is_greedys_indicator_for_each_k(indicator):
    points, name = front(150, 3) * 7, indicator.replace("+", "_plus")
    curve = paretoid.indicator_curve(points, 8, indicator=indicator)
    singly = (paretoid.select(points, k, method="greedy", indicator=indicator) for k in range(1, 9))
    assert curve == pytest.approx([getattr(picks, name) for picks in singly])


def test_the_curve_on_few_and_on_many_rows():
    assert paretoid.indicator_curve([[0, 1], [1, 0]], 3) == pytest.approx([0.5**0.5, 0, 0])
    points = front(30_000, 3)
    curve = paretoid.indicator_curve(points, 20)
    assert (np.diff(curve) < 0).all()
    assert 1 < curve[-1] / paretoid.select(points, 20, indicator="igd").igd < 1.12


def test_a_series_for_each_row_goes_by_its_labels(runs):
    backwards = runs[::-1]
    picks = paretoid.select(backwards, 9, objectives="f?", feasible=runs["ok"], by=runs["solver"])
    assert picks.rows.index.tolist() == [3, 4, 1, 2]
    assert picks.groups == picks.rows["solver"].tolist()
    picks = paretoid.select(backwards, 9, objectives="f?", constraints=runs["g"])
    assert picks.rows.index.tolist() == [1, 2]
    with pytest.raises(ValueError, match="different row labels"):
        paretoid.select(runs.rename(index=str), 1, objectives="f?", feasible=runs["ok"])


def test_constraints_may_be_an_array(runs):
    amounts = np.c_[runs["g"], -runs["f1"]]
    assert paretoid.select(runs, 2, objectives="f?", constraints=amounts).indices.tolist() == [1, 2]


def test_groups_may_span_columns_and_keep_their_type(runs):
    runs["day"] = pd.to_datetime(["2024-03-01"] * 2 + ["2024-03-02"] * 3).as_unit("ns")
    picks = paretoid.select(runs, 1, objectives="f?", by=["solver", "day"])
    assert [(name, day.day) for name, day in picks.groups] == [("a", 1), ("a", 2), ("b", 2)]


@pytest.mark.parametrize(
    ("cells", "bound", "kept"),
    [
        (pd.array([True, False, None], "boolean"), "x==true", [0]),
        (pd.array([True, False, None], "boolean"), "x!=False", [0, 2]),
        (np.float32([0.1, 0.2, 0.3]), "x<=0.2", [0, 1]),
        (pd.to_datetime(["2024-02-01", "2024-03-01", "2024-04-01"]), "x>=2024-03-01", [1, 2]),
        (["7", "8", "a"], "x==7", [0]),
    ],
)
def test_a_bound_is_read_in_its_columns_terms(cells, bound, kept):
    table = pd.DataFrame({"f": [1, 2, 3], "x": cells})
    assert select(table, 3, objectives="f", where=bound).indices.tolist() == kept


def test_a_dominated_included_row_moves_neither_scale_nor_reference():
    picks = paretoid.select([[0, 1], [1, 0], [0.5, 15]], 2, include=[2])
    assert picks.ref == pytest.approx([1.1, 1.1])


@pytest.mark.parametrize("by", [None, ["a"] * 7])
def test_a_dominated_included_row_is_no_part_of_the_reference_set(by):
    front = np.array([[0, 9], [1, 4], [2, 2], [5, 1], [9, 0]], float)
    points = np.vstack([front, [6, 7], [2, 2]])  # one dominated and one repeated
    picks = paretoid.select(points, 3, include=[5, 6], scale=None, by=by)
    for some in picks, picks.best(), picks.knees(), *picks.per_group.values():
        assert some.igd == pytest.approx(moocore.igd(some.rows, front))
        assert some.igd_plus == pytest.approx(moocore.igd_plus(some.rows, front))
        assert some.epsilon == pytest.approx(moocore.epsilon_additive(some.rows, front))


def test_a_dominated_included_row_gives_its_group_no_more_weight():
    points = np.array([[0, 4], [1, 1], [4, 0], [0, 6], [6, 0], [7, 7]], float)
    picks = paretoid.select(points, 2, include=[0, 1, 3, 5], by=list("aaabbb"), scale=None)
    for name in "igd", "r2", "regret":
        a, b = (getattr(own, name) for own in picks.per_group.values())
        assert getattr(picks, name) == pytest.approx((3 * a + 2 * b) / 5)
    best = picks.best()
    assert best.igd == pytest.approx(moocore.igd(best.rows, points[:5]))


def test_a_zoom_leaves_out_a_dominated_included_row_unless_it_is_alone():
    points = [[0, 9], [1, 8], [9, 0], [2, 9], [30, 30]]
    assert paretoid.select(points, 2, include=[2, 3]).zoom(0, 5).indices.tolist() == [0, 1]
    assert paretoid.select(points, 2, include=[2, 4]).zoom(1, 5).indices.tolist() == [4]


def test_best_follows_its_weights_in_any_units():
    picks = paretoid.select([[0, 1e7], [0.5, 5e6], [1, 0]], 3, scale=None)
    assert [picks.best(weights).indices[0] for weights in ([1, 0], [1, 1e-7])] == [0, 1]
