"""The live archive, against filtering everything again."""

import gc
import pickle
import weakref
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor

import moocore
import numpy as np
import pandas as pd
import pytest

import paretoid
from paretoid import ParetoArchive
from tests.geometry.test_dominance import KINDS, sphere


def improving(rng, count, width):
    return sphere(rng, count, width) * np.linspace(2, 1, count)[:, None]


@pytest.mark.parametrize("make", [*KINDS.values(), improving], ids=[*KINDS, "improving"])
@pytest.mark.parametrize("width", [1, 2, 3, 6])
def test_it_always_holds_the_front_so_far(make, width):
    rng = np.random.default_rng(0)
    values, upwards = make(rng, 4500, width), np.arange(width) == 1
    given = np.where(upwards, -values, values)
    archive, start = ParetoArchive(upwards.tolist()), 0
    for stop in 1, 2, 17, 300, 301, 1000, 3300, 3400, 4500:
        archive.add(given[start:stop], np.arange(start, stop))
        kept, start = np.flatnonzero(moocore.is_nondominated(values[:stop])), stop
        assert len(archive) == len(kept)
        assert archive.rows.tolist() == kept.tolist()
        np.testing.assert_array_equal(archive.values, given[kept])


def test_it_selects_as_select_does_from_its_values():
    values, archive = sphere(np.random.default_rng(0), 600, 3), ParetoArchive([False, True, False])
    for batch in np.split(values, 20):
        archive.add(batch)
    picks = archive.select(7, indicator="igd+")
    expected = paretoid.select(archive.values, 7, indicator="igd+", maximise=[False, True, False])
    assert picks.indices.tolist() == expected.indices.tolist()
    np.testing.assert_array_equal(picks.rows, expected.rows)
    assert picks.objectives == ["f1", "f2", "f3"]


class Solution:
    pass


def test_objects_come_back_from_every_question_and_are_freed_once_beaten():
    line, archive = np.linspace([0, 1], [1, 0], 600) ** 3, ParetoArchive()
    solutions = [Solution() for _ in line]
    archive.add(line, solutions)
    picks = archive.select(5)
    for answer in picks, picks.best({"f1": 2}), picks.zoom(1, 2), picks.knees():
        assert answer.rows == [solutions[at] for at in answer.indices] != []
    assert "f1" in picks.to_html()
    assert "f1" in picks._repr_html_()

    first = weakref.ref(solutions[0])
    del solutions, picks, answer
    archive.add((-1, -1), Solution())
    gc.collect()
    assert (len(archive), first()) == (1, None)


def test_a_loop_may_reuse_its_buffers():
    archive, values, genes, variables = ParetoArchive(), np.zeros(2), [0], np.zeros(3)
    for step in range(3):
        values[:], genes[0], variables[:] = (step, -step), step, step
        archive.add(values, {"genes": genes, "variables": variables})
    assert [(row["genes"], row["variables"][0]) for row in archive.rows] == [
        ([step], step) for step in range(3)
    ]
    archive.select(3).rows[0]["genes"].clear()
    archive.values[:] = 9
    assert (archive.rows[0]["genes"], archive.values[0].tolist()) == ([0], [0, 0])


def test_a_selection_does_not_change_with_the_archive():
    archive = ParetoArchive()
    archive.add([[0, 2], [1, 1], [2, 0]], ["a", "b", "c"])
    earlier = archive.select(3)
    archive.add([[0.5, 0.5], [3, -1]], ["d", "e"])
    assert earlier.zoom(1, 1).rows == ["b"]
    assert archive.select(3, previous=earlier).rows == ["a", "d", "c"]


def test_frames_keep_their_names_index_and_columns():
    frame = pd.DataFrame({"cost": [1, 2, 3], "range": [5, 9, 8], "kind": list("xyz")}, [7, 8, 9])
    archive = ParetoArchive(maximise="range")
    archive.add(frame[["cost", "range"]][:2], frame[:2])
    archive.add(frame[["range", "cost"]][2:], frame[2:])
    archive.add(pd.Series({"range": 20, "cost": 4}), pd.Series([4, 20, "w"], frame.columns, name=3))
    assert archive.rows.index.tolist() == [7, 8, 3]
    pd.testing.assert_frame_equal(archive.select(1, where="kind==y").rows, frame[1:2])


def test_values_in_a_frame_come_back_in_one():
    archive = ParetoArchive()
    archive.add(pd.DataFrame({"cost": [1.0, 2], "mass": [2.0, 1]}, ["a", "b"]))
    archive.add([3, 0])
    assert archive.select(3).rows.to_dict("list") == {"cost": [1, 2, 3], "mass": [2, 1, 0]}
    assert archive.rows.index[:2].tolist() == ["a", "b"]


def test_variables_in_an_array_can_be_named_in_options():
    archive = ParetoArchive()
    archive.add([[0, 2], [1, 1], [2, 0]], np.array([[5, 6], [7, 8], [9, 10]]))
    assert archive.select(3, where="x2>7").rows.tolist() == [[7, 8], [9, 10]]


def test_arrays_of_unlike_kinds_are_not_converted():
    archive = ParetoArchive()
    archive.add([[0, 1]], np.array([7]))
    archive.add([[1, 0]], np.array(["seven"]))
    assert archive.rows == [7, "seven"]


@pytest.mark.parametrize(
    ("values", "rows", "cause"),
    [
        ([[-1, -1], [0, np.nan]], [1, 2], "row 1, column 1 is NaN"),
        (np.array([[-1, -1], [np.inf, 0]]), [1, 2], "row 1, column 0 is inf"),
        (np.ma.masked_equal([[-1, -1], [0, 7]], 7), [1, 2], "row 1, column 1 is NaN"),
        ([[-1, -1], [0, "fast"]], [1, 2], "holds 'fast'"),
        ([[-1, -1], [0]], [1, 2], "differ in length"),
        ([[-1, -1, -1]], [1], "has 2 objectives, but these values have 3"),
        (np.zeros((1, 2, 2)), [1], r"shape \(1, 2, 2\)"),
        (None, [1], "got a NoneType"),
        ([[-1, -1]], [1, 2], "rows has 2 items for 1 solutions"),
        ([[-1, -1]], {"a": 1}, "an item for each of the 1 solutions, got a dict"),
        ([[-1, -1]], None, "no rows, but earlier ones had rows in a list"),
        ([[-1, -1]], pd.DataFrame({"a": [1]}), "the columns a, but earlier"),
    ],
)
def test_a_bad_batch_is_refused_whole(values, rows, cause):
    archive = ParetoArchive()
    archive.add([[0, 1], [1, 0]], ["a", "b"])
    with pytest.raises(ValueError, match=cause):
        archive.add(values, rows)
    assert (archive.values.tolist(), archive.rows) == ([[0, 1], [1, 0]], ["a", "b"])


def test_a_bad_first_batch_fixes_nothing():
    archive = ParetoArchive([True, False])
    with pytest.raises(ValueError, match="2 flags for 3 objectives"):
        archive.add([1, 2, 3])
    with pytest.raises(ValueError, match="NaN"):
        archive.add([1, np.nan], "a")
    archive.add([], [])
    with pytest.raises(ValueError, match="the archive is empty"):
        archive.select(1)
    archive.add([1, 2])
    assert archive.select(1).rows.tolist() == [[1, 2]]
    with pytest.raises(ValueError, match="maximise is the archive's own"):
        archive.select(1, maximise=True)


def test_an_interrupted_batch_leaves_no_member_without_its_row():
    class Interrupting(list):
        def __deepcopy__(self, _):
            raise KeyboardInterrupt

    archive = ParetoArchive()
    archive.add([1, 1], "a")
    with pytest.raises(KeyboardInterrupt):
        archive.add([[0, 0]], [Interrupting()])
    archive.add([0, 2], "b")
    assert archive.rows == ["a", "b"]


@pytest.mark.parametrize("rows", [None, ["a", "b"], pd.DataFrame({"x": [1, 2]})])
def test_it_goes_on_after_a_checkpoint(rows):
    assert len(pickle.loads(pickle.dumps(ParetoArchive()))) == 0
    archive = ParetoArchive(maximise=True)
    archive.add([[0, 1], [1, 0]], rows)
    restored = pickle.loads(pickle.dumps(archive))
    for each in archive, restored:
        each.add([[2, 0], [0, 0]], rows)
    assert restored.values.tolist() == archive.values.tolist() == [[0, 1], [2, 0]]
    assert str(pickle.loads(pickle.dumps(restored.select(2))).rows) == str(archive.select(2).rows)


def test_threads_may_feed_it_at_once():
    values, archive = sphere(np.random.default_rng(0), 4000, 3), ParetoArchive()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda at: archive.add(values[at], at), np.split(np.arange(4000), 400)))
    assert sorted(archive.rows) == list(range(4000))
    np.testing.assert_array_equal(archive.values, values[archive.rows])


class Individual(np.ndarray):
    """An array with attributes, which it keeps in a deep copy, as DEAP's does."""

    def __deepcopy__(self, memo):
        twin = self.copy()
        twin.fitness = self.fitness
        return twin


def test_an_array_with_attributes_keeps_them_when_added_alone():
    archive, individual = ParetoArchive(), np.zeros(3).view(Individual)
    for individual.fitness in (0, 1), (1, 0):
        archive.add(individual.fitness, individual)
    assert [row.fitness for row in archive.rows] == [(0, 1), (1, 0)]


@pytest.mark.parametrize(
    ("pack", "unpack"),
    [
        (lambda x: [(x, "label")], lambda rows: rows[0][0]),
        (lambda x: [namedtuple("Pair", "x label")(x, "label")], lambda rows: rows[0].x),
        (lambda x: pd.DataFrame({"x": [x], "n": 1}), lambda rows: rows["x"].iloc[0]),
        (lambda x: [pd.Series(x, copy=False)], lambda rows: rows[0]),
        (lambda x: list(x.view([("a", float), ("b", float)])), lambda rows: rows[0]),
    ],
)
def test_a_buffer_may_be_reused_however_it_is_packed(pack, unpack):
    archive, buffer = ParetoArchive(), np.array([1.0, 2.0])
    archive.add([[0, 1]], pack(buffer))
    buffer[:] = 9
    assert list(unpack(archive.rows)) == list(unpack(archive.select(1).rows)) == [1, 2]


def test_frames_without_names_may_follow_each_other():
    archive = ParetoArchive()
    archive.add(pd.DataFrame([[0, 2]], index=["a"]))
    archive.add(pd.DataFrame([[2, 0]], index=["b"]))
    assert archive.rows.to_dict("index") == {"a": {"f1": 0, "f2": 2}, "b": {"f1": 2, "f2": 0}}


def test_records_with_unlike_fields_come_back_as_they_were():
    archive = ParetoArchive()
    archive.add([[0, 1]], np.ones(1, [("a", int)]))
    archive.add([[1, 0]], np.ones(1, [("b", int)]))
    assert [row.dtype.names for row in archive.rows] == [("a",), ("b",)]


def test_solutions_that_are_not_yet_evaluated_are_refused():
    archive = ParetoArchive()
    with pytest.raises(ValueError, match="2 rows, 0 columns"):
        archive.add([(), ()])
    archive.add([1, 2])
    assert len(archive) == 1


def test_a_checkpoint_has_the_directions_in_use():
    maximise = [False, True]
    archive = ParetoArchive(maximise)
    archive.add([[0, 0], [1, 1]])
    maximise[1] = False
    assert len(pickle.loads(pickle.dumps(archive))) == 2
