"""`score` beside moocore, and beside a selection's own figures."""

import inspect

import moocore
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import paretoid
from paretoid import metrics
from paretoid.selection import CellError
from paretoid.selection.options import Options

NAMES = ["igd", "igd+", "hypervolume", "epsilon", "r2", "energy"]


def sphere(rows, width, seed=0):
    points = np.abs(np.random.default_rng(seed).normal(size=(rows, width)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def study(width=2, rows=30):
    """Two algorithms of three runs, with dominated rows."""
    rng = np.random.default_rng(1)
    points = sphere(6 * rows, width) * rng.uniform(1, 1.3, (6 * rows, 1))
    table = pd.DataFrame(points * np.arange(1, width + 1) ** 3).add_prefix("f")
    algorithm, run = np.repeat(["b", "a"], 3 * rows), np.tile(np.repeat([2, 0, 1], rows), 2)
    return table.assign(algorithm=algorithm, run=run)


def scored(table, k=None, **options):
    return paretoid.score(table, k, **{"objectives": "f?", "by": ["algorithm", "run"]} | options)


def by_moocore(points, front, ref, maximise=False):
    signs = np.where(maximise, -1, 1)
    ideal = (front * signs).min(axis=0)
    if points.shape[1] == 2:
        r2 = moocore.r2_exact(points, ideal * signs, maximise=maximise)
    else:
        r2 = metrics.r2(points * signs, ideal)
    return [
        moocore.igd(points, front, maximise=maximise),
        moocore.igd_plus(points, front, maximise=maximise),
        moocore.hypervolume(points, ref, maximise=maximise),
        moocore.epsilon_additive(points, front, maximise=maximise),
        r2,
        2 * (pdist(points) ** -(points.shape[1] + 1.0)).sum(),
    ]


@pytest.mark.parametrize("is_given", [False, True])
@pytest.mark.parametrize(
    "maximise", [[0, 0], [0, 1], [1, 1], [1, 0, 0], [0, 1, 0, 1, 0], [0, 0, 1, 0, 0, 0, 0, 1]]
)
def test_moocore_agrees_on_the_raw_data(maximise, is_given):
    width, maximise = len(maximise), list(map(bool, maximise))
    table, signs = study(width), np.where(maximise, -1, 1)
    table.iloc[:, :width] *= signs
    front = moocore.filter_dominated(table.iloc[:, :width].to_numpy(), maximise=maximise)
    if is_given:  # so many rows that the nearest are found by the kernel
        front = np.vstack([sphere(7000, width, 5), np.eye(width)])
        front *= signs * np.arange(1, width + 1) ** 3
    ref = 1.4 * signs * np.arange(1, width + 1) ** 3
    options = {"maximise": maximise, "ref": ref, "reference": front if is_given else None}
    scores = scored(table, scale=None, **options)
    assert list(scores) == NAMES
    assert scores.index.names == ["algorithm", "run"]
    assert scores.index.tolist() == [(name, run) for name in "ba" for run in (2, 0, 1)]
    for name, own in table.groupby(["algorithm", "run"]):
        expected = by_moocore(own.iloc[:, :width].to_numpy(), front, ref, maximise)
        assert scores.loc[name].tolist() == pytest.approx(expected, rel=1e-9)


def test_the_scale_is_the_range_of_the_reference_front():
    table = study(3)
    values = table.iloc[:, :3].to_numpy()
    front = moocore.filter_dominated(values)
    low, span = front.min(axis=0), np.ptp(front, axis=0)
    expected = by_moocore((values[:30] - low) / span, (front - low) / span, [1.1] * 3)
    scores = scored(table)
    assert scores.iloc[0].tolist() == pytest.approx(expected)
    assert scores.attrs["ref"] == pytest.approx(low + 1.1 * span)
    alone = scored(table[:30], reference=front)  # so other sets change nothing
    assert alone.iloc[0].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("factor", [2.0**-500, 2.0**500])
def test_units_do_not_matter(factor):
    table = study()
    changed = table.assign(f0=table.f0 * factor, f1=table.f1 * factor)
    pd.testing.assert_frame_equal(scored(changed), scored(table))
    lengths = {"scale": None, "indicators": ["igd", "igd+", "epsilon", "r2"]}
    assert np.allclose(scored(changed, **lengths) / factor, scored(table, **lengths))


def test_logarithms_and_given_units():
    table = study()
    logs = table.assign(f1=np.log(table.f1) / 4)
    assert np.allclose(
        scored(table, log="f1", scale=[1, 4], ref=[2, np.exp(4)]),
        scored(logs, scale=None, ref=[2, 1]),
    )


@pytest.mark.parametrize("scale", ["auto", "range", None])
def test_picks_score_as_they_say_even_with_a_far_tail(scale):
    front = np.vstack([sphere(200, 3), [1e4, 0, 0]])
    picks = paretoid.select(front, 8, scale=scale)
    own = [picks.igd, picks.igd_plus, picks.hypervolume, picks.epsilon, picks.r2, picks.energy]
    own[2] /= np.ptp(front, axis=0).prod() if scale else 1
    assert paretoid.score(front, 8, scale=scale).iloc[0].tolist() == pytest.approx(own)
    given = paretoid.score(picks.rows, reference=front, scale=scale)
    assert given.iloc[0].tolist() == pytest.approx(own)


@pytest.mark.parametrize("how", [{}, {"method": "greedy"}, {"indicator": "hypervolume", "ref": 9}])
def test_k_scores_the_picks_of_select_against_the_front_of_all_rows(how):
    table = study()
    picks = paretoid.select(table, 4, objectives="f?", by=["algorithm", "run"], **how)
    front = moocore.filter_dominated(table[["f0", "f1"]].to_numpy())
    expected = scored(picks.rows, reference=front, ref=how.get("ref"))
    pd.testing.assert_frame_equal(scored(table, 4, **how), expected)


def test_a_set_is_measured_as_it_is_unless_filtered_and_repeats_count_once():
    rows, options = [[0, 0], [1, 1], [1, 1]], {"reference": [[1, 1]], "scale": None}
    as_given = paretoid.score(rows, **options).iloc[0]
    assert as_given[["igd", "energy"]].tolist() == pytest.approx([0, 2 / 2**1.5])
    filtered = paretoid.score(rows, pareto_filter=True, **options).iloc[0]
    assert filtered[["igd", "epsilon", "energy"]].tolist() == pytest.approx([2**0.5, -1, 0])


def test_a_run_without_a_feasible_row_is_the_worst_and_not_forgotten():
    table = study()
    table["g"] = np.where((table.algorithm == "b") & (table.run == 0), 1.0, 0.0)
    table.loc[table.g > 0, "f0"] = np.nan
    scores = scored(table, constraints="g")
    assert scores.loc["b", 0].tolist() == [np.inf, np.inf, 0, np.inf, np.inf, np.inf]
    pd.testing.assert_frame_equal(scores.drop(("b", 0)), scored(table[table.g == 0]))
    summary = paretoid.summarise(scores)
    assert summary[["runs", "igd", "igd_rank"]].loc["b"].tolist() == [3, np.inf, 2]


def test_where_takes_groups_out_of_the_study_only_by_other_columns():
    table = study()
    table.loc[:29, "f0"] += 10
    scores = scored(table, where=["run!=1", "f0<5"])
    assert scores.index.tolist() == [("b", 2), ("b", 0), ("a", 2), ("a", 0)]
    assert np.isinf(scores["igd"]).tolist() == [True, False, False, False]


def test_a_set_beyond_the_reference_point_has_no_volume():
    rows = [[0, 1], [1, 0], [0.4, 0.4], [5, 7], [6, 6], [7, 5]]
    scores = paretoid.score(rows, 2, by=list("aaabbb"), indicator="hypervolume")
    assert scores["hypervolume"].tolist() == pytest.approx([0.53, 0])


def test_hypervolume_is_estimated_for_all_sets_if_one_is_too_large():
    points, by = sphere(510, 10), [0] * 500 + [1] * 10
    scores = paretoid.score(points, by=by, indicators="hypervolume", scale=None, ref=1.1)
    assert not scores.attrs["hypervolume_exact"]
    assert scores.hypervolume[1] == pytest.approx(moocore.hypervolume(points[500:], 1.1), rel=0.01)
    assert scores.hypervolume[1] < scores.hypervolume[0] < 1.1**10


@pytest.mark.parametrize("rows", [[[3], [5]], [[3, 7], [5, 7]]])
def test_one_objective_or_a_constant_one(rows):
    scores = paretoid.score(rows, by=["a", "b"])
    assert scores["igd"].tolist() == [0, 1]
    assert scores["hypervolume"].tolist() == pytest.approx([1.1, 0.1])
    assert np.isfinite(scores).all(axis=None)


@pytest.mark.parametrize("unit", [1e-4, 1e6, -1e6])
def test_units_do_not_count_where_the_joint_front_is_constant(unit):
    rows = np.array([[0, 2, 5], [2, 0, 5], [0, 2, 6], [2, 0, 7]]) * [1, 1, unit]
    scores = paretoid.score(rows, by=list("aabb"), maximise=[False, False, unit < 0])
    assert scores["igd"].tolist() == pytest.approx([0, 0.75])
    assert scores["hypervolume"].tolist() == pytest.approx([0.21 * 1.1, 0.11 * 0.6 + 0.01])


@pytest.mark.parametrize("constant", [0, 3000, -1e-9])
def test_a_constant_objective_changes_neither_distances_nor_the_hypervolume(constant):
    table = study()
    more = scored(table.assign(f2=constant))
    pd.testing.assert_frame_equal(more[NAMES[:4]], scored(table)[NAMES[:4]])


def test_a_reference_that_is_constant_but_for_rounding_is_constant():
    reference = [[0, 1, 0.3], [1, 0, 0.1 + 0.2]]
    scores = paretoid.score([[0, 1, 0.3], [1, 0, 0.3]], reference=reference)
    assert scores.loc[0, ["igd", "hypervolume"]].tolist() == pytest.approx([0, 0.21])
    with pytest.warns(UserWarning, match="no range in 2, so distances there are in the input's"):
        scores = paretoid.score([[0, 1, 0.5], [1, 0, 0.5]], reference=reference)
    assert scores.loc[0, "igd"] == pytest.approx(0.2)


def test_the_columns_of_the_reference_are_found_by_name_or_by_position():
    table = study()
    front = table[:40]
    expected = scored(table, reference=front[["f0", "f1"]].to_numpy())
    for form in front[["run", "f1", "f0"]], front.rename(columns=str.upper), front.to_numpy():
        pd.testing.assert_frame_equal(scored(table, reference=form), expected)
    plain = table[["f1", "f0"]].to_numpy()
    by = [table.algorithm, table.run]
    swapped = paretoid.score(plain, by=by, objectives=[1, 0], reference=plain[:40])
    pd.testing.assert_frame_equal(swapped, expected)


def test_two_rows_may_be_grouped_by_two_columns():
    table = study().iloc[[0, -1]]
    assert scored(table).index.tolist() == [("b", 2), ("a", 1)]


def test_rows_without_a_name_are_a_group():
    scores = paretoid.score([[0, 1], [1, 0], [2, 2]], by=["a", None, None], scale=None)
    assert scores["epsilon"].tolist() == [1, 1]


def test_threads_change_nothing():
    table = study(3, 300)
    pd.testing.assert_frame_equal(
        scored(table, 5, n_jobs=1), scored(table, 5, n_jobs=2), check_exact=True
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference": np.ones((2, 3))}, r"reference has 3 columns for 2 objectives \(f0, f1\)"),
        ({"reference": pd.DataFrame({"f0": [1], "g": [1]})}, "no column for the objective 'f1'"),
        ({"reference": []}, "reference: the data is empty"),
        ({"reference": "front.txt"}, "reference: the data must be an array"),
        ({"reference": [[1, 0]], "log": "f1"}, "reference: row 0, column 1 is 0, where log"),
        ({"indicators": ["igd", "gd"]}, "each of indicators must be one of igd, igd\\+"),
        ({"indicators": []}, "each of indicators"),
        ({"indicator": "igd"}, "needs k; to choose the columns, use indicators"),
        ({"k": 0}, "k must be a whole number"),
        ({"ref": [1, 2, 3]}, "ref needs a finite number for each objective"),
        ({"by": ["algorithm", "seed"]}, "by: there is no column 'seed'"),
        ({"pareto_filter": "no"}, "pareto_filter must be True or False"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        scored(study(), **options)


def test_a_bad_cell_of_the_reference_is_not_blamed_on_the_data():
    with pytest.raises(CellError, match=r"^reference: row 1, column 0 is NaN"):
        scored(study(), reference=[[0, 1], [np.nan, 0]])


def test_the_options_of_select_keep_their_defaults():
    ours = inspect.signature(paretoid.score).parameters
    shared = ours.keys() & set(Options._fields) - {"pareto_filter"}
    assert len(shared) > 15
    assert all(ours[name].default == Options._field_defaults[name] for name in shared)


@pytest.mark.parametrize("options", [{"ref": 1.1}, {"reference": [[-10, -20], [-20, -10]]}])
def test_no_volume_at_all_hints_at_units_and_signs(options):
    with pytest.warns(UserWarning, match="every hypervolume is 0.*input's units and signs"):
        scores = paretoid.score([[10, 20], [20, 10]], **options)
    assert scores["hypervolume"].tolist() == [0]


def test_an_archive_is_asked_for_its_values():
    with pytest.raises(ValueError, match=r"archive\.values"):
        paretoid.score(paretoid.ParetoArchive())


@pytest.mark.parametrize("name", ["k", "ref"])
def test_a_front_in_the_wrong_place_is_pointed_to_reference(name):
    with pytest.raises(ValueError, match=f"^{name} is .*; give a reference front as reference=$"):
        paretoid.score(sphere(5, 2), **{name: sphere(9, 2)})


def test_problems_that_would_share_a_front_get_a_warning():
    table = study().rename(columns={"algorithm": "Problem"})
    with pytest.warns(UserWarning, match="all 2 values of 'Problem' are measured against one"):
        paretoid.score(table, objectives="f*", by=["Problem", "run"])
