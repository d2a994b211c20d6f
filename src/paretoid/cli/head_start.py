"""On a first run, a second process compiles the kernels that a selection needs last.

Numba compiles one kernel at a time in a process, but each finds in the cache what the other has
finished. The second process is only ever a help: if it fails, the first compiles everything.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import numpy as np

from paretoid.cli.screen import on_first_compile
from paretoid.workers import Workers, thread_count


@contextmanager
def head_start(n_jobs: int | None) -> Iterator[None]:
    """Start that process if anything has to be compiled and a core is free, and end it after."""

    def start() -> None:
        command, none = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
        with suppress(OSError):
            if thread_count(n_jobs) > 1:
                process = subprocess.Popen(command, stdin=none, stdout=none, stderr=none)
                stack.callback(stack.enter_context(process).kill)

    with ExitStack() as stack, on_first_compile(start):
        yield


def compile_late_kernels() -> None:
    """Anneal, refine and measure a few points: the longest to compile first."""
    from paretoid.geometry.blocks import to_cloud
    from paretoid.selection.candidates.archive import Pool
    from paretoid.selection.result.statistics import Statistics
    from paretoid.selection.search.auto.annealing import on_whole_matrix
    from paretoid.selection.search.auto.reach import reach_of, reached
    from paretoid.selection.search.auto.refining import refined
    from paretoid.selection.search.balance.regret import preferences, regrets
    from paretoid.selection.search.problem import SubsetProblem

    points, weights, rows, workers = np.eye(4), np.ones(4), np.arange(4), Workers(1)
    problem = SubsetProblem(points, weights, 2, rows[:0], np.random.default_rng(0), workers)
    picks = on_whole_matrix(problem, starts=1)
    cloud = to_cloud(points.astype(np.float32), weights)
    reached(reach_of(cloud, cloud.weights), rows)
    refined(problem, picks, rows, weights, np.float32)
    pool = Pool(None, rows, rows, rows, points, weights, rows[:0], rows)
    Statistics.of(pool, points, points, rows, weights)
    regrets(cloud.points, preferences(4, 32), np.zeros(32, np.float32), 1)


if __name__ == "__main__":
    compile_late_kernels()
