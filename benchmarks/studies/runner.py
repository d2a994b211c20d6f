"""Run a study's jobs in parallel, with progress, and keep each result as soon as it arrives."""

import json
import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits

from paretoid.workers import usable_cores

RESULTS = Path(__file__).parents[1] / "results"

Job = dict[str, Any]
Measure = Callable[..., dict[str, Any]]


def grid(**choices: Iterable[Any]) -> list[Job]:
    """Return a job for every combination of the choices."""
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def run_jobs(
    measure: Measure, jobs: list[Job], log: Path, processes: int | None = None
) -> pd.DataFrame:
    """Return a row for each job: its own fields, and those of `measure(**job)`.

    Jobs and results are plain JSON. Each result is appended to `log`, and a job found there is not
    run again: delete the file to start afresh. With several processes, by default one for each
    core, `measure` must pickle and should keep to one thread.
    """
    done = dict(_logged(log))
    pending = [job for job in jobs if _key(job) not in done]
    if pending:
        log.parent.mkdir(parents=True, exist_ok=True)
        results = _measured(measure, pending, processes or usable_cores())
        with log.open("a", encoding="utf-8") as file:
            for job, result in track(results, log.stem, len(pending), console=Console(stderr=True)):
                # The newline comes first, so that a line cut short cannot spoil the next.
                print("\n" + json.dumps([job, result]), end="", file=file, flush=True)
                done[_key(job)] = result
    return pd.DataFrame([job | done[_key(job)] for job in jobs])


def _key(job: Job) -> str:
    return json.dumps(job, sort_keys=True)


def _logged(log: Path) -> Iterator[tuple[str, Job]]:
    for line in log.read_text(encoding="utf-8").splitlines() if log.exists() else ():
        with suppress(json.JSONDecodeError):
            job, result = json.loads(line)
            yield _key(job), result


def _measured(measure: Measure, jobs: list[Job], processes: int) -> Iterator[tuple[Job, Job]]:
    if processes == 1:
        yield from map(partial(_one, measure), jobs)
        return
    with multiprocessing.get_context("spawn").Pool(processes, _one_thread) as pool:
        yield from pool.imap_unordered(partial(_one, measure), jobs)


def _one(measure: Measure, job: Job) -> tuple[Job, Job]:
    return job, measure(**job)


def _one_thread() -> None:
    threadpool_limits(1)
