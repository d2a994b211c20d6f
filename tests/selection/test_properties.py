"""What must hold for every method."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import paretoid
from paretoid.catalogue import METHODS
from tests.selection.twins import column, front, select

WAYS = [
    *({"method": method} for method in METHODS),
    {"indicator": "igd"},
    {"effort": "fast"},
    {"effort": "best"},
    *({"method": method, "indicator": "igd+"} for method in ("auto", "greedy", "kmedoids")),
    *({"method": method, "indicator": "hypervolume"} for method in ("auto", "greedy")),
]
every_way = pytest.mark.parametrize("way", WAYS, ids=lambda way: "-".join(way.values()))
GRID = np.indices((70, 70)).reshape(2, -1).T.astype(float)


@every_way
def test_repeated_rows_are_picked_once(way):
    picks = select(column(0, 0, 0, 0, 5, 9), 3, **way)
    assert (sorted(picks.rows[:, 0]), picks.igd) == ([0, 5, 9], 0)
    assert picks.counts.tolist() == [4, 1, 1]
    assert select(column(0, 1, 2), 3, random_state=7, **way).indices.tolist() == [0, 1, 2]
    many = select(np.tile(front(140, 3), (200, 1)), 100, **way)
    assert len(np.unique(many.rows, axis=0)) == 100
    assert many.counts.min() >= 200


def test_the_two_zeros_are_one_value():
    assert len(select(np.array([[0.0, 1], [-0.0, 1]]), 2)) == 1


@every_way
@pytest.mark.parametrize("rows", [30, 700])
def test_any_k_gives_k_distinct_picks_that_stand_for_themselves(way, rows):
    rng = np.random.default_rng(rows)
    lattice = np.unique(rng.integers(0, 12, (rows, 3)), axis=0).astype(float)
    # Distinct rows whose distances all vanish in float64.
    dust = np.vstack([rng.random((rows - 2, 2)) * 1e-200, np.eye(2)])
    for points in lattice, dust:
        for k in 1, 2, len(points) // 2, len(points) - 1:
            picks = select(points, k, **way)
            assert len(set(picks.indices)) == k
            np.testing.assert_array_equal(picks.labels[picks.indices], np.arange(k))
            assert picks.counts.sum() == len(points)


@every_way
@pytest.mark.parametrize("rows", [120, 3000])
def test_units_and_directions_change_nothing(way, rows):
    points = front(rows, 3)
    expected = select(points, 7, **way)
    for factor in 2.0**-500, 2.0**500:
        picks = select(points * factor, 7, **way)
        np.testing.assert_array_equal(picks.indices, expected.indices)
        assert picks.igd == expected.igd * factor
    flipped = points * [2.0**-30, -1, -(2.0**40)]
    picks = paretoid.select(flipped, 7, maximise=[1, 2], **way)
    np.testing.assert_array_equal(picks.labels, paretoid.select(points, 7, **way).labels)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("rows", "k"), [(200, 100), (900, 12)])
def test_row_order_changes_nothing_without_ties(method, rows, k):
    points = front(rows, 4)
    shuffled = np.random.default_rng(1).permutation(points)
    a, b = (select(data, k, method=method).rows for data in (points, shuffled))
    np.testing.assert_array_equal(np.unique(a, axis=0), np.unique(b, axis=0))


@every_way
def test_threads_change_nothing(way):
    one, two, five = (select(GRID, 40, n_jobs=jobs, **way) for jobs in (1, 2, 5))
    assert one.labels.tolist() == two.labels.tolist() == five.labels.tolist()
    assert one.igd == two.igd == five.igd


@pytest.mark.parametrize("effort", ["fast", "normal"])
def test_threads_change_nothing_on_a_large_archive(effort):
    one, three = (select(front(150_000, 3), 20, effort=effort, n_jobs=jobs) for jobs in (1, 3))
    np.testing.assert_array_equal(one.labels, three.labels)


def grid_picks(_=None):
    return select(GRID, 40, n_jobs=2).indices.tolist()


def test_two_calls_at_once():
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(grid_picks, range(4))) == [grid_picks()] * 4


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_call_in_a_forked_child():
    expected = grid_picks()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(int(grid_picks() != expected))
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize("method", [m for m in METHODS if m not in ("weighted", "complete")])
def test_memory_is_linear(method):
    rows = 20_000 if method == "greedy" else 100_000
    points = front(rows, 2)
    select(points[:4000], 10, method=method)
    tracemalloc.start()
    select(points, 10, method=method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * rows


def python(code, **variables):
    environment = {**os.environ, **variables}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_heavy_libraries_load_only_when_needed():
    loaded = "print(sorted({'numba', 'sklearn', 'pandas'} & set(sys.modules)))"
    assert python(f"import sys, paretoid; {loaded}") == "[]"
    assert python(f"import sys, paretoid; paretoid.select([[0, 1]], 1); {loaded}") == "['numba']"


def test_it_works_where_nothing_can_be_cached(tmp_path):
    # Permissions do not stop root, but a file where a folder should be stops everyone.
    package = tmp_path / "paretoid"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(paretoid.__file__).parent, package, ignore=ignored)
    for marker in package.rglob("__init__.py"):
        (marker.parent / "__pycache__").touch()
    nowhere = str(package / "__pycache__" / "home")
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], nowhere)
    code = "import paretoid as p; print(p.__file__, p.select([[0, 1], [1, 0]], 2).indices)"
    assert python(code, PYTHONPATH=str(tmp_path), **homes) == f"{package / '__init__.py'} [0 1]"
    assert not list(tmp_path.rglob("*.nbi"))


def test_progress_goes_to_standard_error(capsys):
    select(front(900, 3), 5, method="greedy", progress=True)
    out, err = capsys.readouterr()
    assert (out, "greedy" in err) == ("", True)
