"""Tables, columns, directions, scales and bad input."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import paretoid
from paretoid.selection import CellError
from tests.selection.twins import column, front, select


@pytest.fixture
def designs():
    return pd.DataFrame(
        {
            "name": list("abcde"),
            "Cost": [1, 2, 3, 3, 4],
            "range": [10.0, 20, 30, 25, 5],
            "values_0": [1.0, 2, 3, 4, 5],
            "values_1": [5.0, 4, 3, 2, 1],
        },
        index=[50, 40, 30, 20, 10],
    )


def test_a_frame_comes_back_as_whole_rows_with_their_signs(designs):
    picks = paretoid.select(designs, 5, objectives=["cost", "range"], maximise=["range"])
    pd.testing.assert_frame_equal(picks.rows, designs.iloc[:3])
    assert picks.labels.tolist() == [0, 1, 2, -1, -1]
    assert picks.dropped == {"dominated or repeated": 2}
    assert "Cost (minimise), range (maximise)" in picks.summary()
    assert "only 3 distinct candidates" in picks.summary()


@pytest.mark.parametrize("objectives", ["values_*", [3, 4], [-2, "values_1"], ("VALUES_?",)])
def test_ways_to_name_objectives(designs, objectives):
    assert paretoid.select(designs, 2, objectives=objectives).objectives == ["values_0", "values_1"]


def test_a_name_is_matched_before_it_is_read_as_a_pattern():
    table = pd.DataFrame({"mass [kg]": [1, 2], "mass k": [2, 1]})
    assert paretoid.select(table, 1, objectives="mass [kg]").objectives == ["mass [kg]"]


@pytest.mark.parametrize("maximise", [[False, True], np.array([False, True]), [1], 1])
def test_ways_to_give_directions(maximise):
    picks = paretoid.select([[1, 1], [2, 5]], 2, maximise=maximise)
    assert picks.rows == [[1, 1], [2, 5]]


def test_arrow_tables_and_structured_arrays_have_named_columns(designs):
    for table in pa.Table.from_pandas(designs, preserve_index=False), designs.to_records(False):
        with pytest.raises(ValueError, match="the columns are name, Cost, range"):
            paretoid.select(table, 2)
        picks = paretoid.select(table, 1, objectives="Cost")
        assert type(picks.rows) is type(table)
        assert np.asarray(picks.rows["name"]).tolist() == ["a"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "say which columns.*name, Cost, range, values_0, values_1"),
        ({"objectives": ["price"]}, "no column 'price'; the columns are name"),
        ({"objectives": [5]}, "no column 5"),
        ({"objectives": []}, "no column is an objective"),
        ({"objectives": "all"}, "row 0, column 'name' holds 'a'"),
        ({"objectives": "values_*", "maximise": "range"}, "'range' is not among the objectives"),
        ({"objectives": "values_*", "maximise": [True]}, "1 flags for 2 objectives"),
        ({"objectives": "values_*", "scale": "log"}, "scale must be one of auto, range"),
        ({"objectives": "values_*", "scale": [1, 2, 3]}, "scale needs a finite number for each"),
        ({"objectives": "values_*", "scale": [1, 0]}, "positive units"),
        ({"objectives": "values_*", "ref": [1, np.nan]}, "ref needs a finite number"),
        ({"objectives": "values_*", "pareto_filter": "no"}, "pareto_filter must be True or False"),
        ({"objectives": "values_*", "n_jobs": 0}, "n_jobs must be"),
        ({"objectives": "values_*", "random_state": -1}, "random_state must be"),
    ],
)
def test_mistakes_are_named(designs, options, message):
    with pytest.raises(ValueError, match=message):
        paretoid.select(designs, 2, **options)


@pytest.mark.parametrize("k", [0, -1, 1.5, True, "3"])
def test_bad_k(k):
    with pytest.raises(ValueError, match=f"k must be a whole number of at least 1, got {k!r}"):
        select(column(0, 1, 2), k)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.empty((0, 2)), "empty"),
        ([[1, 2], [3]], "differ in length"),
        (np.zeros((2, 2, 2)), r"shape \(2, 2, 2\)"),
        ("front.csv", "got a str"),
        ([[1 + 2j], [2]], "holds"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(ValueError, match=message):
        select(data, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "pam"}, "method must be one of auto, kmeans"),
        ({"method": "ward", "indicator": "igd+"}, "cannot honour indicator='igd.'; use auto"),
        ({"method": "kmedoids", "indicator": "hypervolume"}, "cannot honour indicator"),
        ({"method": "greedy", "effort": "best"}, "cannot honour effort"),
        ({"representative": "centroid"}, "cannot honour representative"),
        ({"method": "kmeans", "keep_extremes": True}, "cannot honour include or keep_extremes"),
        ({"max_error": 0.1}, "either k"),
    ],
)
def test_an_option_is_never_ignored(options, message):
    with pytest.raises(ValueError, match=message):
        select(front(9, 2), 3, **options)


@pytest.mark.parametrize(
    ("cell", "word"), [(np.nan, "NaN"), (np.inf, "inf"), (-np.inf, "-inf"), (None, "NaN")]
)
def test_a_missing_value_is_named_unless_its_row_is_infeasible(cell, word):
    data = [[0, 2], [1, cell], [2, 0]]
    with pytest.raises(CellError, match=f"row 1, column 1 is {word}"):
        paretoid.select(data, 2)
    assert paretoid.select(data, 2, feasible=[True, False, True]).indices.tolist() == [0, 2]


def test_a_missing_value_is_found_in_a_large_array():
    points = front(200_000, 2)
    points[150_000, 1] = np.nan
    with pytest.raises(CellError, match="row 150000, column 1"):
        select(points, 3)


def test_nullable_and_masked_cells_count_as_missing():
    nullable = pd.DataFrame({"a": pd.array([1, None], dtype="Int64")})
    for data in nullable, np.ma.masked_equal([[1], [9]], 9):
        with pytest.raises(CellError, match=r"row 1, .* NaN"):
            paretoid.select(data, 1, objectives="all")


def test_layout_and_dtype_change_nothing():
    points = np.random.default_rng(0).integers(0, 60_000, (400, 3)).astype(np.uint16)
    floats = points.astype(float)
    frozen = floats.copy()
    frozen.flags.writeable = False
    expected = paretoid.select(floats, 6, maximise=True).indices
    forms = points, np.asfortranarray(floats), floats.repeat(2, axis=0)[::2], frozen
    for data in *forms, floats.astype(">f4"), floats.tolist(), pd.DataFrame(floats):
        np.testing.assert_array_equal(paretoid.select(data, 6, maximise=True).indices, expected)
    np.testing.assert_array_equal(floats, points)


def test_large_offsets_keep_small_distances():
    picks = select(column(1e9, 1e9 + 1, 1e9 + 3), 1)
    assert (picks.indices.tolist(), picks.igd, picks.radii.tolist()) == ([1], 1, [2])


def test_constant_and_single_objectives():
    line = np.linspace(0, 1, 9)
    assert paretoid.select(np.c_[line, 1 - line, np.ones(9)], 3).indices.tolist() == [0, 4, 8]
    assert paretoid.select([3.0, 1, 2], 2).indices.tolist() == [1]
    assert select(np.ones((5, 2)), 3).indices.tolist() == [0]


def test_units_can_be_given():
    points = front(300, 2)
    expected = select(points, 6)
    for scale in [1024, 0.5], {0: 1024, 1: 0.5}:
        picks = select(points * [1024, 0.5], 6, scale=scale)
        assert (picks.indices.tolist(), picks.igd) == (expected.indices.tolist(), expected.igd)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_far_tail_neither_flattens_its_objective_nor_draws_the_picks(sign):
    x = np.linspace(0, 1, 990)
    tail = np.c_[-np.arange(1, 11) * 1e-9, np.logspace(2, 8, 10)]
    points = np.vstack([np.c_[x, (1 - x) ** 8], tail]) * [1e-4, sign]
    picks = paretoid.select(points, 10, maximise=[False, sign < 0])
    assert np.count_nonzero(picks.indices >= 990) <= 2
    assert np.count_nonzero(picks.indices < 250) >= 4  # only the second objective varies much here
    assert "Compressed the far tail of column 1" in picks.summary()
    assert "tail" not in paretoid.select(points, 10, scale="range").summary()


def test_a_series_or_mapping_goes_by_its_labels():
    table = pd.DataFrame(front(50, 2), columns=["cost", "mass"])
    picks = paretoid.select(table, 3, objectives="all", ref=pd.Series({"mass": 10, "cost": 2}))
    assert picks.ref.tolist() == [2, 10]
    assert picks.best(pd.Series({"mass": 1, "cost": 0})).indices == table["mass"].argmin()
    flags = {"mass": True, "cost": False}
    for maximise in flags, pd.Series(flags):
        assert paretoid.select(table, 1, objectives="all", maximise=maximise).maximise == [
            False,
            True,
        ]
    with pytest.raises(ValueError, match="not a mapping"):
        paretoid.select(table, 1, objectives={"cost": "min", "mass": "max"})
    with pytest.raises(ValueError, match="True or False"):
        paretoid.select(table, 1, objectives="all", maximise={"cost": "min", "mass": "max"})


@pytest.mark.parametrize("maximise", [[1, 0], [1, -1], [0, 1]])
def test_numbers_that_may_be_flags_are_refused(maximise):
    with pytest.raises(ValueError, match="flags or positions"):
        paretoid.select(front(9, 2), 2, maximise=maximise)


def test_numbers_that_name_columns_are_no_positions():
    table = pd.DataFrame(front(9, 3), columns=[1, 2, 3])
    picks = paretoid.select(table, 2, objectives=[1, 3], maximise=[1])
    assert (picks.objectives, picks.maximise) == (["1", "3"], [True, False])


def test_columns_of_a_multiindex():
    names = pd.MultiIndex.from_tuples([("f", "a"), ("f", "b"), ("size", "")])
    table = pd.DataFrame([[0, 0, 1], [1, 2, 5], [2, 3, 5]], columns=names)
    for objectives in "f", [("f", "a"), ("f", "b")]:
        picks = paretoid.select(
            table, 3, objectives=objectives, maximise=("f", "b"), where="size>1"
        )
        assert picks.indices.tolist() == [1, 2]


@pytest.mark.parametrize("scale", ["auto", None])
def test_a_result_does_not_change_with_the_callers_array(scale):
    points = front(60, 2)
    expected, picks = (paretoid.select(data, 3, scale=scale) for data in (points.copy(), points))
    points[:] = 0
    assert (picks.hypervolume, picks.igd_plus) == (expected.hypervolume, expected.igd_plus)
    assert picks.best().indices == expected.best().indices


@pytest.mark.parametrize("rows", [15, 300])
@pytest.mark.parametrize("penalty", [1e30, np.finfo(float).max])
def test_one_penalty_row_leaves_the_compromise_alone(rows, penalty):
    x = np.linspace(0, 1, rows)
    points = np.vstack([np.c_[x, 1 - x], [-1e-3, penalty]])
    assert paretoid.select(points, 3).best().rows[0] == pytest.approx([0.51, 0.49], abs=0.015)
    assert "A far tail flattens column 1" in paretoid.select(points, max_error=0.1).summary()


def test_raw_units_that_float64_cannot_span_are_refused():
    with pytest.raises(ValueError, match="dwarf the rest"):
        select(np.vstack([front(50, 2), [-1, 1e300]]), 5)
