"""Ctrl-C takes effect between calls into compiled code, so long work must come in many calls.

These tests make every call as short as it can be, and expect the same results.
"""

import _thread
import sys
import threading

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from paretoid import FMFCMDM, path_distances, select, workers
from paretoid.geometry import medoids
from paretoid.geometry.dominance_tree import tree_front
from paretoid.geometry.spanning_tree import matrix_spanning_tree
from paretoid.workers import Workers, interruptible

RNG = np.random.default_rng(0)
WIDE, NARROW = RNG.dirichlet(np.ones(12), 300), RNG.dirichlet(np.ones(3), 3000)
METHODS = ["greedy", "kmeans", "kmedoids", "greedy-removal", "ward", "single", "complete"]
JOBS = {
    **{method: lambda method=method: select(WIDE, 4, method=method).indices for method in METHODS},
    "boxes": lambda: select(NARROW, 9, indicator="hypervolume", method="greedy").indices,
    "rays": lambda: select(WIDE, 3, indicator="hypervolume", method="greedy").indices,
    **{
        name: lambda name=name: select(NARROW[:300], 20, indicator=name, effort="fast").indices
        for name in ("epsilon", "energy")
    },
    "exact": lambda: select(NARROW[:, :2] @ [[1, -1], [0, 0]], 9, indicator="r2").indices,
    "filter": lambda: tree_front(WIDE[:, :4], Workers(1)),
    "boruvka": lambda: path_distances(NARROW, rows=[0]),
    "matrix": lambda: matrix_spanning_tree(cdist(WIDE, WIDE)).edges,
    "fmfcmdm": lambda: FMFCMDM(3, population=8, generations=2).fit(WIDE).memberships_,
}


@pytest.mark.parametrize("job", JOBS)
def test_the_length_of_calls_changes_no_result(job, monkeypatch):
    expected = JOBS[job]()
    monkeypatch.setattr(workers, "SECONDS_PER_CALL", 0)
    for name, module in list(sys.modules.items()):
        if name.startswith("paretoid") and "CELLS_PER_CALL" in vars(module):
            monkeypatch.setattr(module, "CELLS_PER_CALL", 1)
    np.testing.assert_array_equal(JOBS[job](), expected)


def test_one_medoid_takes_many_calls(monkeypatch):
    calls, search = [], medoids._search
    monkeypatch.setattr(medoids, "_search", lambda *args: calls.append(1) or search(*args))
    monkeypatch.setattr(medoids, "CELLS_PER_CALL", WIDE.size)
    found = medoids.overall_medoid(WIDE, np.ones(len(WIDE)), Workers(1))
    assert found == cdist(WIDE, WIDE).sum(axis=1).argmin()
    assert len(calls) > 5


def test_slices_grow_only_while_they_are_quick(monkeypatch):
    clock, slices = [0.0], []

    def kernel(start, stop):
        slices.append(stop - start)
        clock[0] += (stop - start) * workers.SECONDS_PER_CALL / 100.5

    monkeypatch.setattr(workers, "perf_counter", lambda: clock[0])
    Workers(1).sliced(kernel, workers.CELLS_PER_CALL // 2)(0, 300)
    assert slices == [2, 8, 32, 100, 100, 58]


def test_ctrl_c_does_not_wait_for_a_library_call():
    released = threading.Event()

    def call():
        _thread.interrupt_main()
        released.wait()

    with pytest.raises(KeyboardInterrupt):
        interruptible(call)
    released.set()


def test_a_library_call_gives_its_result_or_its_error():
    assert interruptible(divmod, 7, 2) == (3, 1)
    with pytest.raises(ZeroDivisionError):
        interruptible(divmod, 7, 0)
