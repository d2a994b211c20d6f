import subprocess
import sys
from pathlib import Path

import numba
import pytest

from paretoid.cli.head_start import head_start
from paretoid.cli.screen import compile_notice


def imported(*arguments, given=""):
    command = [sys.executable, "-X", "importtime", "-m", "paretoid", *arguments]
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=True)
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_loads_no_heavy_library():
    out, modules = imported("--help")
    assert all(command in out for command in ("select", "score", "cluster", "predict", "compare"))
    assert "typer" in modules
    assert not modules & {"numba", "sklearn", "pandas", "numpy"}


def test_select_loads_only_what_it_needs():
    out, modules = imported("select", "-", "-k", "1", given="1 3\n2 2\n3 1\n")
    assert out == "2,2\n"
    assert "numba" in modules
    assert not modules & {"sklearn", "matplotlib", "jinja2"}


def test_predict_loads_only_what_it_needs():
    model = Path(__file__).parents[1] / "clustering/saving/version_1/mixture.model"
    imported("predict", str(model), "-", given="1 3\n2 2\n")  # compiling loads SciPy
    out, modules = imported("predict", str(model), "-", given="1 3\n2 2\n")
    assert out.startswith("0,1,cluster,membership_0")
    assert not modules & {"sklearn", "matplotlib", "dask", "paretoid.clustering.pareto"}
    assert not modules & {"scipy.linalg", "scipy.spatial", "scipy.special"}


@pytest.mark.parametrize("terminal", [True, False])
def test_compiling_is_announced_once_and_only_on_a_terminal(capsys, monkeypatch, terminal):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    double = numba.njit(lambda x: 2 * x)
    with compile_notice():
        double(1), double(1.0)
    with compile_notice():
        double(1)
    assert capsys.readouterr().err.count("Compiling") == terminal


@pytest.mark.parametrize(("n_jobs", "started"), [(1, 0), (2, 1)])
def test_a_second_process_helps_to_compile_and_ends_with_the_first(monkeypatch, n_jobs, started):
    processes, start = [], subprocess.Popen

    def noted(*arguments, **options):
        processes.append(start(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", noted)
    double = numba.njit(lambda x: 2 * x)
    for _ in range(2):
        with head_start(n_jobs):
            double(1), double(1.0)
    assert [process.returncode is not None for process in processes] == [True] * started


SAME_SIGNATURES = """
import numpy as np, paretoid
from paretoid.cli.head_start import compile_late_kernels
from paretoid.geometry import centres, nearest
from paretoid.selection.result import statistics
from paretoid.selection.search.auto import reach, refining, swaps, sweeps
from paretoid.selection.search.balance import regret

paretoid.select(np.random.default_rng(0).dirichlet([1, 1, 1], 9000), 50).counts
kernels = nearest._search, reach._find, swaps._fill, sweeps._sweep, centres._add_up
kernels += refining._keep_closest, regret._fill_regrets, statistics._accumulate
before = [len(kernel.signatures) for kernel in kernels]
compile_late_kernels()
assert [len(kernel.signatures) for kernel in kernels] == before
"""


def test_that_process_compiles_what_a_selection_uses():
    done = subprocess.run([sys.executable, "-c", SAME_SIGNATURES], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
