import itertools
import threading

import pytest

from paretoid import workers
from paretoid.workers import Workers


@pytest.mark.parametrize(
    ("n_jobs", "threads"), [(None, 8), (-1, 8), (-2, 7), (-8, 1), (-99, 1), (1, 1), (12, 12)]
)
def test_n_jobs_counts_as_in_scikit_learn(monkeypatch, n_jobs, threads):
    monkeypatch.setattr(workers, "usable_cores", lambda: 8)
    assert Workers(n_jobs).threads == threads


@pytest.mark.parametrize("n_jobs", [0, 1.5, -1.0, True, "2"])
def test_other_n_jobs_are_refused(n_jobs):
    with pytest.raises(ValueError, match="n_jobs must be a whole number other than 0"):
        Workers(n_jobs)


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_an_error_in_the_calling_thread_ends_the_endless_item_of_another(error):
    started, ended = threading.Event(), threading.Event()

    def work(_):
        if threading.current_thread() is threading.main_thread():
            started.wait()
            raise error
        try:
            for _ in pool.track(itertools.count(), "for ever"):
                started.set()
        finally:
            ended.set()

    with pytest.raises(error), Workers(2) as pool:
        pool.map(work, range(2))
    assert ended.wait(60)
