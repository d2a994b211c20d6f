"""The threads and the progress display of one call, and keeping it open to Ctrl-C."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from numbers import Integral
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# Python acts on Ctrl-C only between calls into compiled code, so those are kept this short.
SECONDS_PER_CALL = 0.1
CELLS_PER_CALL = 100_000_000  # numbers that a kernel reads from memory in about that time
_MAX_GROWTH = 4  # from one slice to the next, in case its items were cheaper than the rest


def usable_cores() -> int:
    """Return how many cores this process may run on."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count(n_jobs: int | None) -> int:
    """Read `n_jobs` as scikit-learn does: -1 is all usable cores, -2 all but one, and so on.

    None is all of them too.
    """
    if n_jobs is None:
        return usable_cores()
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be a whole number other than 0, got {n_jobs!r}")
    return int(n_jobs) if n_jobs > 0 else max(usable_cores() + 1 + int(n_jobs), 1)


def even_chunk(total: int, most: int, step: int = 1) -> int:
    """Return a multiple of `step`, of about `most`, that cuts `total` into even pairs of chunks."""
    pieces = 1 if total <= most else 2 * -(-total // (2 * most))
    return max(-(-total // (pieces * step)), 1) * step


def interruptible(function: Callable[..., Result], *args: Any) -> Result:
    """Return `function(*args)`, for a long library call that releases the GIL and cannot be cut up.

    It runs on a thread of its own. After Ctrl-C that thread finishes unheeded, or ends with Python.
    """
    future: Future[Result] = Future()

    def call() -> None:
        try:
            future.set_result(function(*args))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=call, name="paretoid", daemon=True).start()
    while not future.done():  # on Windows, Ctrl-C does not end a wait that has no timeout
        wait([future], SECONDS_PER_CALL)
    return future.result()


class Workers:
    """Runs GIL-free kernels on several threads, and shows progress when asked to.

    The pool lives for one `with` block and starts no thread before there is work to share, so
    calls may overlap and the process may fork. Numba's own `parallel=True` allows only one of the
    two. Work is cut into pieces that do not depend on the thread count, so neither do results.
    """

    def __init__(self, n_jobs: int | None = None, *, progress: bool = False) -> None:
        self.threads = thread_count(n_jobs)
        self._is_cancelled = False
        self._pool: ThreadPoolExecutor | None = None
        self._display: Progress | None = None
        if progress:
            import rich.console
            import rich.progress

            self._display = rich.progress.Progress(console=rich.console.Console(stderr=True))

    def __enter__(self) -> Self:
        if self._display is not None:
            self._display.start()
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._is_cancelled = error is not None
        if self._pool is not None:
            # Ctrl-C does not wait for a thread that is compiling, or inside a user's function.
            self._pool.shutdown(wait=error is not KeyboardInterrupt, cancel_futures=True)
        if self._display is not None:
            self._display.stop()

    def checkpoint(self) -> None:
        """End this thread's item if the call has failed or been interrupted.

        Only the main thread receives Ctrl-C, so a long item must pass here now and then, as it does
        in every other method.
        """
        if self._is_cancelled:
            raise CancelledError

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Return `function` of each item, in order. Calls may nest.

        The calling thread works too, so Ctrl-C takes effect after one item.
        """
        self.checkpoint()
        if self.threads == 1 or len(items) < 2:
            return [function(item) for item in items]
        results: list[Any] = [None] * len(items)
        pending = iter(range(len(items)))

        def work() -> None:
            try:
                for position in pending:
                    self.checkpoint()
                    results[position] = function(items[position])
            finally:
                for _ in pending:  # after an error, leave the other threads nothing to start
                    pass

        if self._pool is None:
            self._pool = ThreadPoolExecutor(self.threads - 1, "paretoid")
        helpers = [self._pool.submit(work) for _ in range(min(self.threads, len(items)) - 1)]
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return results

    def run(
        self, kernel: Callable[..., Result], *args: Any, total: int, chunk: int
    ) -> list[Result]:
        """Call `kernel(*args, start, stop)` on each `chunk` of `range(total)`.

        A chunk should take between about 0.1 ms and 0.1 s.
        """
        if 0 < total <= chunk:
            self.checkpoint()
            return [kernel(*args, 0, total)]
        return self.map(
            lambda start: kernel(*args, start, min(start + chunk, total)), range(0, total, chunk)
        )

    def sliced(self, kernel: Callable[..., object], cells: int) -> Callable[..., None]:
        """Make `kernel(*args, start, stop)` run its range in short slices, one after the other.

        This is for items whose cost is hard to foresee, such as searches that prune: `cells` is the
        most numbers that one may read. Slices grow while they prove quick, so the kernel's result
        must not depend on where they are cut.
        """
        size = safe = max(CELLS_PER_CALL // max(cells, 1), 1)

        def run(*args: Any) -> None:
            nonlocal size
            *given, start, stop = args
            while start < stop:
                self.checkpoint()
                end, began = min(start + size, stop), perf_counter()
                kernel(*given, start, end)
                fitting = (end - start) * SECONDS_PER_CALL / (perf_counter() - began or 1e-9)
                start, size = end, max(safe, min(int(fitting), _MAX_GROWTH * size, 2**31))

        return run

    def track(self, steps: Iterable[Item], label: str) -> Iterator[Item]:
        """Iterate over `steps`, with a bar if progress is on. A loop may leave early."""
        for step in steps if self._display is None else _with_bar(self._display, steps, label):
            self.checkpoint()
            yield step


def _with_bar(display: "Progress", steps: Iterable[Item], label: str) -> Iterator[Item]:
    bars = (bar.id for bar in display.tasks if bar.description == label)
    task = next(bars, None)
    if task is None:
        task = display.add_task(label, total=None)
    display.reset(task)
    try:
        yield from display.track(steps, task_id=task)
    finally:
        display.update(task, total=1, completed=1)
