"""`ParetoArchive` beside filtering again with moocore, and beside moarchiving."""

import time
from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path

import moarchiving
import moocore
import numpy as np

import paretoid
from benchmarks.archives import sphere
from benchmarks.harness import table, timed, verdict

ROWS = 50_000
PATIENCE = 15  # seconds
# Times as fast as moocore and moarchiving, where every row is on the front.
TARGETS = {2: (1, 1), 3: (1, 2), 5: (20, None)}


def ours(batches: list[np.ndarray]) -> Iterator[int]:
    archive = paretoid.ParetoArchive()
    for batch in batches:
        archive.add(batch)
        yield len(archive)


def filtering_again(batches: list[np.ndarray]) -> Iterator[int]:
    front = batches[0][:0]
    for batch in batches:
        front = np.vstack([front, batch])
        front = front[moocore.is_nondominated(front)]
        yield len(front)


def with_moarchiving(batches: list[np.ndarray]) -> Iterator[int]:
    # It is quickest a row at a time, and without a reference point for the hypervolume.
    archive = moarchiving.get_mo_archive(n_obj=batches[0].shape[1])
    for batch in batches:
        for row in batch.tolist():
            archive.add(row)
        yield len(archive)


def fed(archive: Callable, batches: list[np.ndarray]) -> tuple[float, list[int]]:
    """Return the seconds and the sizes. A slow run is cut off, and a quick one repeated."""

    def run() -> list[int]:
        deadline = time.perf_counter() + PATIENCE
        return list(takewhile(lambda _: time.perf_counter() < deadline, archive(batches)))

    seconds, sizes = timed(run, 1)
    return timed(run) if seconds < PATIENCE / 10 else (seconds, sizes)


def streams(objectives: int):
    front, rng = sphere(ROWS, objectives), np.random.default_rng(0)
    yield "all on the front", front, 100
    yield "improving", front * (1 + rng.random((ROWS, 1)) * np.linspace(1, 0, ROWS)[:, None]), 100
    yield "random", rng.random((ROWS, objectives)), 100
    yield "5,000 on the front, singly", front[:5000], 1


def lines():
    list(ours([sphere(1000, 3)]))
    for objectives, targets in TARGETS.items():
        for name, values, size in streams(objectives):
            batches = np.split(values, len(values) // size)
            seconds, sizes = fed(ours, batches)
            cells, met = [], True
            for peer, target in zip((filtering_again, with_moarchiving), targets, strict=True):
                if target is None:  # it takes up to four objectives
                    cells.append("")
                    continue
                peer_seconds, peer_sizes = fed(peer, batches)
                target = target if name == "all on the front" else size > 1
                met &= sizes[: len(peer_sizes)] == peer_sizes and peer_seconds >= target * seconds
                cells.append(
                    "over " * (len(peer_sizes) < len(sizes)) + f"{peer_seconds / seconds:.1f}×"
                )
            cells.append(verdict(met) if size > 1 or not met else "no target")
            yield objectives, name, f"{sizes[-1]:,}", f"{seconds:.3f}", *cells


def run(data: Path | None) -> None:
    header = "Objectives", "Rows", "Kept", "Our s", "moocore", "moarchiving", ""
    table(f"{ROWS:,} rows in batches of 100, with the size read after each", header, lines())
