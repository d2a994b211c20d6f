"""What a result answers: the compromise, knees, exchanges and alternatives."""

import numpy as np
import pandas as pd
import pytest

import paretoid
from tests.selection.twins import front, line


def best(points, weights=1, near=None, **options):
    return paretoid.select(points, 1, **options).best(weights, near=near).rows[0].tolist()


@pytest.mark.parametrize("seed", range(5))
def test_no_bound_that_the_compromise_meets_moves_it(seed):
    points = np.c_[front(150, 3, seed), np.random.default_rng(seed).random(150)]
    options = {"objectives": [0, 1, 2], "weights": [1, 2, 3]}
    found = best(points, **options)
    for column, value in enumerate(found):
        for bound in f"{column}<={value + 0.02}", f"{column}>={value}":
            assert best(points, where=bound, **options) == found


def test_a_bound_that_it_misses_moves_it_no_further_than_need_be():
    assert best(20 * line(21), where="0<=4") == [4, 16]


def test_failed_runs_that_a_bound_rules_out_do_not_set_the_scale():
    points = np.vstack([line(21) * [1, 900], [-1, -1], [np.nan, np.nan]])
    assert best(points, feasible=np.arange(23) < 22, where="0>=0") == [0.5, 450]


@pytest.mark.parametrize("gain", [0.002, 0.05, 3])
def test_an_outlier_moves_the_compromise_little_and_never_by_a_jump(gain):
    heights = 1 + np.geomspace(0.01, 1e9, 150)
    found = np.array([best(np.vstack([line(201), [-gain, y]]))[0] for y in heights])
    assert np.abs(found - 0.5).max() < 0.04
    assert np.abs(np.diff(found)).max() < 0.011


def test_a_steepening_end_is_no_outlier():
    x = np.linspace(0.1, 10, 199)
    assert best(np.c_[x, 1 / x]) == pytest.approx([1, 1])


def test_an_almost_free_gain_is_taken_and_a_dear_one_is_not():
    ends = [[0, 9, 9], [9, 0, 9], [9, 9, 0], [4, 3.9, 3.9]]
    assert best(np.array([*ends, [4.02, 1, 1]])) == [4.02, 1, 1]
    assert best(np.array([*ends, [5, 1, 1]])) == [4, 3.9, 3.9]


def test_weights_that_are_left_out_are_one():
    assert best(front(99, 3), {1: 4}) == best(front(99, 3), [1, 4, 1])
    with pytest.raises(ValueError, match="'cots' is not among the objectives"):
        best(front(9, 3), {"cots": 4})


@pytest.mark.parametrize(
    ("near", "expected"),
    [([10, 70], [20, 80]), ([40, 100], [20, 80]), ({0: 30.5}, [30, 70]), ({1: -5}, [100, 0])],
)
def test_the_compromise_near_aspiration_levels(near, expected):
    assert best(100 * line(101), near=near) == pytest.approx(expected)
    picks = paretoid.select(100 * line(101), 3, near=near)
    assert picks.best().rows[0] == pytest.approx(expected)
    assert picks.counts.sum() == 11
    assert np.abs(picks.rows - expected).max() < 10.1


def test_near_keeps_at_least_k_and_any_included_row():
    picks = paretoid.select(line(21), 6, near={0: 0.5}, include=[20])
    assert (len(picks), picks.indices[-1], picks.counts.sum()) == (6, 20, 7)
    assert picks.dropped == {"not near the aspiration": 14}
    assert len(paretoid.select(np.tile(line(9), (5, 1)), 4, near=0.5, pareto_filter=False)) == 4


def polyline(rows, *corners):
    x = np.linspace(0, 1, rows)
    return np.c_[x, np.interp(x, *np.transpose([(0, 1), *corners, (1, 0)]))]


def knees(points, n=9, **options):
    return paretoid.select(points, 1, **options).knees(n).rows.round(2).tolist()


@pytest.mark.parametrize("rows", [21, 2001])
def test_knees_are_the_convex_corners_sharpest_first(rows):
    points = polyline(rows, (0.1, 0.7), (0.45, 0.55), (0.6, 0.1))
    assert knees(points) == [[0.1, 0.7], [0.6, 0.1]]
    assert knees(points, 1) == [[0.6, 0.1]]
    assert knees(points * [-1000, 1], maximise=[0]) == [[-600, 0.1], [-100, 0.7]][::-1]
    assert knees(points[:, [0, 0, 1]], 1) == [[0.6, 0.6, 0.1]]


def test_the_sharpest_knee_of_a_pyramid_is_its_apex():
    plane = front(900, 3) ** 2
    assert knees(plane - 0.6 * plane.min(axis=1)[:, None], 1) == [
        pytest.approx([0.13] * 3, abs=0.03)
    ]


def test_a_smooth_bulge_has_one_knee():
    assert knees(1 - front(600, 2)) == [pytest.approx([0.29, 0.29], abs=0.04)]
    assert knees(1 - front(200, 3)) == [pytest.approx([0.42] * 3, abs=0.12)]


def test_a_smooth_bulge_in_five_objectives_has_one_knee():
    plane = np.random.default_rng(0).dirichlet(np.ones(5), 2000)
    bulge = 1 - plane / np.linalg.norm(plane, axis=1)[:, None]
    assert knees(bulge) == [pytest.approx([1 - 5**-0.5] * 5, abs=0.1)]


@pytest.mark.parametrize(
    "points",
    [
        line(2),
        line(90),
        line(400) + np.random.default_rng(0).normal(0, 0.003, (400, 2)),
        np.vstack([line(90), [-0.001, 50]]),
        front(200, 2),
        front(150, 3),
        front(150, 4) ** 2,
    ],
    ids=["two rows", "straight", "noisy", "an outlier", "concave", "sphere", "plane"],
)
def test_fronts_without_a_knee(points):
    none = paretoid.select(points, 2).knees(3)
    assert (len(none), len(none.rows), none.labels.max()) == (0, 0, -1)
    assert "no knee" in none.summary()


def test_knees_of_each_group():
    points = np.vstack([polyline(21, (0.2, 0.3)), line(21), polyline(21, (0.4, 0.1))])
    found = paretoid.select(points, 2, by=np.repeat(list("abc"), 21)).knees(2)
    assert (found.groups, found.indices.tolist()) == (["a", "c"], [4, 50])


def test_versus_gives_differences_per_cent_and_rates():
    table = pd.DataFrame({"cost": [20, 50], "range": [400, 700], "noise": [0, 0]})
    found = paretoid.select(table, 2, objectives="all", maximise="range", log="cost").versus(0, 1)
    assert found.loc["cost"].tolist() == [20, 50, 30, 150, "loss", 0.1]
    assert found.loc["range"].tolist() == [400, 700, 300, 75, "gain", 1]
    assert (found.verdict["noise"], found.columns[-1]) == ("same", "per_range")


@pytest.fixture
def frames():
    rows = [
        ("carbon", 2.0, 0, 100),
        ("carbon", 3.0, 50, 50),
        ("carbon", 3.1, 50.5, 50),
        ("steel", 3.0, 50, 50),
        ("carbon", 7.0, 52, 53),
        ("bamboo", 9.0, 50, 60),
        ("lead", 9.0, 51, 51),
        ("carbon", 1.0, 100, 0),
    ]
    table = pd.DataFrame(rows, columns=["material", "wall", "cost", "mass"])
    return paretoid.select(table, 3, objectives=["cost", "mass"], where="material!=lead")


def test_alternatives_do_nearly_as_well_and_differ_most(frames):
    assert frames.alternatives(1, 9).index.tolist() == [3, 4, 2]
    assert frames.alternatives(1, 1, variables="wall").index.tolist() == [4]
    assert frames.alternatives(1, 9, variables=["material"]).index.tolist() == [3]
    assert frames.alternatives(1, 1, within=0.1).index.tolist() == [5]
    assert frames.alternatives(0, 2).empty


@pytest.mark.parametrize(
    "others",
    [
        {"id": [1, 2, 3, 4], "wall": [2, 3, 2, 2]},
        {"params_wall": [2, 3, 2, 2], "time": [0, 1, 9, 5]},
    ],
)
def test_a_repeat_of_the_same_design_is_no_alternative(others):
    table = pd.DataFrame({"cost": 1, "mass": 1, **others})
    picks = paretoid.select(table, 1, objectives=["cost", "mass"])
    assert picks.alternatives(0).index.tolist() == [1]


def test_questions_name_their_mistakes(frames):
    for question, message in [
        (lambda: frames.versus(0, 3), "j must be a position among the 3 picks"),
        (lambda: frames.knees(0), "n must be a whole number"),
        (lambda: frames.alternatives(0, within=-1), "within must be"),
        (lambda: frames.alternatives(0, variables="colour"), "no column 'colour'"),
        (lambda: paretoid.select(line(5), 2).alternatives(0), "need variables"),
        (lambda: frames.best(near={}), "near needs a finite number"),
    ]:
        with pytest.raises(ValueError, match=message):
            question()


def test_a_report_names_groups_that_a_column_and_an_array_make(tmp_path):
    frame = pd.DataFrame({"f": [1, 2, 3, 4], "g": [4, 3, 2, 1], "way": list("aabb")})
    picks = paretoid.select(frame, 1, objectives=["f", "g"], by=["way", np.array([7, 8, 7, 7])])
    picks.to_html(page := tmp_path / "picks.html")
    assert "with the same by as before" in page.read_text()
    assert "a, 8" in page.read_text()
