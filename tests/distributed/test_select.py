import os
from contextlib import nullcontext

import dask
import dask.array as da
import dask.dataframe as dd
import moocore
import numpy as np
import pandas as pd
import pytest
from distributed import Client
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

import paretoid
from paretoid.selection.candidates.scaling import Scale
from paretoid.selection.distributed import rounds
from paretoid.selection.distributed.review import best_dominators
from paretoid.selection.distributed.samples import RowSample


def sphere(count, width=3, seed=0):
    points = np.abs(np.random.default_rng(seed).normal(size=(count, width)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def in_parts(*parts):
    return da.from_array(np.vstack(parts), (tuple(map(len, parts)), 2))


def assert_on_the_front(picks, points, k):
    np.testing.assert_array_equal(picks.rows, points[picks.indices])
    assert len(np.unique(picks.rows, axis=0)) == k
    assert moocore.is_nondominated(points, keep_weakly=True)[picks.indices].all()


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(sphere(3000) * rng.uniform(1, 1.1, (3000, 1)), columns=list("abc"))
    table = table.assign(b=-table.b, ok=rng.random(3000) < 0.9, g=rng.normal(size=3000) - 1)
    table.loc[~table.ok, "a"] = np.nan
    table = pd.concat([table, table[:500]], ignore_index=True)
    return table.assign(x=table.index * 2)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"indicator": "igd", "log": "a"},
        {"pareto_filter": False},
        {"indicator": "igd+", "scale": None},
        {"keep_extremes": True, "where": "x>100", "scale": [1, 2, 3], "effort": "fast"},
    ],
)
def test_a_front_that_can_be_gathered_gives_the_result_in_memory(table, options):
    options |= {"objectives": list("abc"), "maximise": "b", "feasible": "ok", "constraints": "g"}
    expected = paretoid.select(table, 8, **options)
    found = paretoid.select(dd.from_pandas(table, npartitions=11), 8, **options)
    assert found.exact
    assert found.dropped == expected.dropped
    assert found.summary().startswith(expected.summary())
    pd.testing.assert_frame_equal(found.rows, expected.rows)
    for name in "indices", "counts", "igd", "igd_plus", "radii", "ranges":
        np.testing.assert_allclose(getattr(found, name), getattr(expected, name), err_msg=name)


@pytest.mark.usefixtures("small_summaries")
@pytest.mark.parametrize("pareto_filter", [True, False])
@pytest.mark.parametrize("layout", ["shuffled", "sorted", "unequal"])
def test_a_large_front_is_measured_on_every_row(layout, pareto_filter):
    points = sphere(20_000)
    points = points[points[:, 0].argsort()] if layout == "sorted" else points
    cuts = [0, 1, 30, 30, 18_000, 19_900] if layout == "unequal" else 10
    data = in_parts(*np.split(points, cuts))
    picks = paretoid.select(data, 20, scale=None, pareto_filter=pareto_filter)
    assert_on_the_front(picks, points, 20)
    distances = cdist(points, picks.rows)
    assert picks.igd == pytest.approx(distances.min(axis=1).mean())
    assert picks.igd_plus == pytest.approx(moocore.igd_plus(picks.rows, points))
    assert picks.counts.tolist() == np.bincount(distances.argmin(axis=1)).tolist()
    assert picks.igd < 1.03 * paretoid.select(points, 20, scale=None).igd
    assert picks.exact != pareto_filter
    assert ("too large to gather" in picks.summary()) == pareto_filter
    starts = np.cumsum([0, *data.chunks[0]])[[int(name.split()[1]) for name in picks.sources]]
    np.testing.assert_array_equal(starts + picks.positions, picks.indices)


@pytest.mark.usefixtures("small_summaries")
def test_extremes_and_a_small_far_group_survive_sampling():
    points = np.vstack([sphere(10_000), 1000 + sphere(2), sphere(10_000, seed=1)])
    data = da.from_array(points, (3000, 3))
    picks = paretoid.select(data, 8, pareto_filter=False, scale=None, keep_extremes=True)
    assert set(points.argmin(axis=0)) < set(picks.indices)
    assert picks.rows.max() > 1000


@pytest.mark.usefixtures("small_summaries")
@pytest.mark.parametrize("surveys", [1, 3])
@pytest.mark.parametrize("seed", range(4))
def test_no_pick_is_dominated_from_another_partition(seed, surveys, monkeypatch):
    monkeypatch.setattr(rounds, "SETTINGS", rounds.SETTINGS._replace(max_surveys=surveys))
    parts = [sphere(3000, seed=10 * seed + part) * (1 + part % 3 / 100) for part in range(10)]
    parts[4][:3] = [[0, 0.4, 0.4], [0.4, 0, 0.4], [0.3, 0.5, 0]]  # each dominates a wide region
    parts[9] = np.vstack([parts[9], parts[4]])
    assert_on_the_front(paretoid.select(in_parts(*parts), 10), np.vstack(parts), 10)


@pytest.mark.usefixtures("small_summaries")
def test_picks_that_one_hidden_row_dominates_are_replaced(monkeypatch):
    monkeypatch.setattr(rounds, "SETTINGS", rounds.SETTINGS._replace(max_surveys=1))
    line = np.linspace([0, 1], [1, 0], 40_000)
    knee = np.vstack([line[::2][(np.abs(line[::2] - 0.5) > 0.2).all(axis=1)], [[0.3, 0.3]]])
    parts = [line[1::2], knee]
    assert_on_the_front(paretoid.select(in_parts(*parts), 10), np.vstack(parts), 10)


@pytest.mark.usefixtures("small_summaries")
def test_large_local_fronts_with_a_small_true_one_are_exact():
    parts = [sphere(4000, seed=part) + 1 for part in range(9)] + [sphere(50)]
    picks = paretoid.select(in_parts(*parts), 5)
    assert (picks.exact, picks.counts.sum()) == (True, 50)
    np.testing.assert_array_equal(picks.indices, paretoid.select(np.vstack(parts), 5).indices)


@pytest.mark.parametrize("on_cluster", [False, True])
def test_only_the_partitions_of_picks_are_read_again(cluster, on_cluster, tmp_path):
    def read(number):
        with (tmp_path / str(number)).open("a") as log:
            log.write("x")
        return sphere(9) + number

    blocks = [da.from_delayed(dask.delayed(read)(number), (9, 3), float) for number in range(4)]
    with Client(cluster) if on_cluster else nullcontext():
        paretoid.select(da.concatenate(blocks), 2)
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == ["xx", "x", "x", "x"]


@pytest.mark.usefixtures("small_summaries")
def test_the_plot_counts_every_candidate():
    axes = paretoid.select(da.from_array(sphere(9000, 2), (3000, 2)), 3).plot(Figure().gca())
    assert "9,000 candidates" in axes.get_title("left")


def test_best_dominators_are_those_of_a_plain_search():
    values = np.random.default_rng(0).integers(0, 6, (300, 4)).astype(float)
    rows = RowSample(np.arange(300), values, np.ones(300))
    scale = Scale("", np.zeros(4), np.ones(4))
    found = best_dominators(scale, rows.take(slice(37)), rows.take(slice(37, None)))
    for probe, dominator in zip(values[:37], found.values, strict=True):
        rivals = values[(values <= probe).all(axis=1)]
        assert tuple(dominator) == min(map(tuple, rivals), key=lambda row: (sum(row), row))


def test_few_distinct_rows_in_blocks_of_unknown_length():
    data = da.from_array(np.array([7, 0, 0, 7, 0, 0, 5, 9]), 2)
    picks = paretoid.select(data[data != 7], 5, pareto_filter=False)
    assert (picks.indices.tolist(), picks.counts.tolist()) == ([0, 4, 5], [4, 1, 1])


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"method": "ward"}, "method='ward'"),
        ({"indicator": "hypervolume"}, "hypervolume"),
        ({"indicator": "epsilon"}, "epsilon"),
        ({"indicator": "r2"}, "r2"),
        ({"indicator": "energy"}, "energy"),
        ({"ref": 2}, "ref"),
        ({"include": [0]}, "include"),
        ({"by": 0}, "by"),
        ({"feasible": np.ones(9, bool)}, "feasible"),
        ({"constraints": np.zeros((9, 1))}, "constraints"),
        ({"k": None, "max_error": 0.1}, "max_error"),
    ],
)
def test_options_that_need_the_whole_archive_are_refused(options, name):
    with pytest.raises(ValueError, match=f"{name}.* needs the whole archive"):
        paretoid.select(da.zeros((9, 2)), **{"k": 2, **options})


def test_bad_data_is_named():
    with pytest.raises(ValueError, match="partition 1, row 0, column 2 is inf"):
        paretoid.select(in_parts(sphere(5), np.array([[0, 0, np.inf]])), 2)
    with pytest.raises(ValueError, match="none of the 9 rows is left, 9 violating"):
        paretoid.select(da.ones((9, 3), chunks=4), 2, constraints=0)
    with pytest.raises(ValueError, match="none of the 0 rows"):
        paretoid.select(da.ones((0, 3)), 2)
    changing = dask.delayed(lambda: np.random.default_rng().random((50, 2)))()
    with pytest.raises(ValueError, match="partition 0 gave other rows"):
        paretoid.select(da.from_delayed(changing, (50, 2), float), 2)


@pytest.mark.usefixtures("small_summaries")
@pytest.mark.parametrize("fatal_read", [0, 2])
def test_a_cluster_that_loses_a_worker_makes_the_same_picks(cluster, tmp_path, fatal_read):
    parts = np.split(sphere(20_000), 10)
    expected = paretoid.select(in_parts(*parts), 10)

    def read(part, number):
        if number == 7:
            reads = len(list(tmp_path.iterdir()))
            (tmp_path / f"{reads}-{os.getpid()}").touch()
            if reads == fatal_read:
                os._exit(1)
        return part

    blocks = [dask.delayed(read)(part, number) for number, part in enumerate(parts)]
    data = da.concatenate([da.from_delayed(block, (2000, 3), float) for block in blocks])
    with Client(cluster):
        found = paretoid.select(data, 10)
    readers = [int(path.name.split("-")[1]) for path in sorted(tmp_path.iterdir())]
    assert os.getpid() not in readers
    assert readers[fatal_read] != readers[fatal_read + 1]
    assert (found.indices.tolist(), found.igd) == (expected.indices.tolist(), expected.igd)


@pytest.mark.usefixtures("small_summaries")
def test_rows_that_change_places_between_passes_are_refused():
    points, reads = sphere(4000), []

    def read():  # only the pass that measures sees them in another order
        reads.append(None)
        return points[::-1] if len(reads) == 3 else points

    data = da.from_delayed(dask.delayed(read)(), points.shape, float)
    with pytest.raises(ValueError, match=r"gave other rows.*merged.*data\.persist\(\)"):
        paretoid.select(data, 3)


def test_a_merged_frame_can_be_selected_from_once_persisted(table):
    left, right = (dd.from_pandas(table[["x", name]].dropna(), npartitions=3) for name in "ab")
    merged = left.merge(right, on="x").persist()
    found, expected = (
        paretoid.select(d, 4, objectives=["a", "b"]) for d in (merged, merged.compute())
    )
    assert found.indices.tolist() == expected.indices.tolist()


def test_the_result_is_a_selection_without_what_needs_every_row():
    points = np.vstack([sphere(40) + 1, sphere(40)])
    picks = paretoid.select(da.from_array(points, (30, 3)), 3)
    assert isinstance(picks, paretoid.Selection)
    assert not any(hasattr(picks, name) for name in ("labels", "values", "best", "zoom"))
    assert picks.hypervolume == paretoid.select(points, 3).hypervolume
    view = picks.view()
    np.testing.assert_array_equal(view.values[view.picks], points[picks.indices])
    assert sorted(view.values.tolist()) == sorted(points[points.max(axis=1) <= 1].tolist())
    assert "3 picks from 40 candidates" in picks.to_html()


@pytest.mark.usefixtures("small_summaries")
def test_the_default_finds_a_knee_that_no_sample_holds():
    x = np.linspace(0.001, 1, 15_000)
    points = np.vstack([np.c_[x, -x / 1000], [0, 0], np.c_[-x / 1000, x]])
    picks = paretoid.select(in_parts(*np.array_split(points, 6)), 5)
    assert (picks.exact, 15_000 in picks.indices) == (False, True)
    assert (np.diff(picks.rows[:, 0]) > 0).all()
    assert picks.regret < 0.01


@pytest.mark.usefixtures("small_summaries")
@pytest.mark.parametrize("rows", [500, 9000])
def test_logs_and_an_objective_that_is_constant_but_for_rounding(rows):
    x = np.geomspace(1, 1e6, rows)
    points = np.c_[x, x, np.where(np.arange(rows) % 2, 0.1 + 0.2, 0.3)]
    options = {"log": [0, 1], "maximise": [1]}
    picks = paretoid.select(in_parts(*np.array_split(points, 4)), 7, **options)
    assert np.log10(picks.rows[:, 0]) == pytest.approx(range(7), abs=0.3)
    assert picks.regret == pytest.approx(paretoid.select(points, 7, **options).regret, rel=0.1)
    with pytest.raises(ValueError, match="partition 0, row 0, column 0 is 0, where log"):
        paretoid.select(in_parts(points - 1), 7, **options)
