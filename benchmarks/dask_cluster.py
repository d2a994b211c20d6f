"""A hundred million rows from Parquet, on local workers of 1 GB. It needs 2.5 GB of disk."""

import pickle
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from distributed import Client, LocalCluster, get_task_stream

import paretoid
from benchmarks.archives import sphere
from benchmarks.harness import peak_gigabytes, table, verdict
from paretoid.tables.many import read_many

FILES, ROWS, K = 100, 1_000_000, 100
OPTIONS = {"objectives": "all", "indicator": "igd"}
PATTERNS = {10: "0?.parquet", 30: "[0-2]?.parquet", 100: "*.parquet"}


@contextmanager
def cluster_of(workers: int, folder: Path):
    """Start workers on loopback, and have each load its kernels."""
    with LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit="1GB",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        with Client(cluster):
            paretoid.select(read_many(str(folder / "0[0-3].parquet")), K, **OPTIONS)
        yield cluster


def client(address: str, pattern: Path, report: Path) -> None:
    """Select in a process of its own, whose memory is the client's alone."""
    paretoid.select(sphere(200_000, 3), K, indicator="igd")  # loads the search's kernels
    with Client(address), get_task_stream() as stream:
        start = time.perf_counter()
        picks = paretoid.select(read_many(str(pattern)), K, **OPTIONS)
        seconds = time.perf_counter() - start
    report.write_bytes(pickle.dumps((seconds, picks.counts.sum(), picks.igd, stream.data)))


def measure(cluster: LocalCluster, folder: Path, files: int) -> dict:
    report = folder / "report"
    call = partial(client, cluster.scheduler_address, folder / PATTERNS[files], report)
    gigabytes = peak_gigabytes(call)
    seconds, candidates, igd, tasks = pickle.loads(report.read_bytes())
    if candidates != files * ROWS:
        raise AssertionError(f"{candidates} candidates in {files} files")
    return {"seconds": seconds, "client": gigabytes, "igd": igd, "tasks": tasks}


def costs(tasks: list[dict]):
    """Yield each kind of task, how many ran, and their mean seconds."""
    seconds = pd.DataFrame(
        (str(task["key"]).split("-")[0], step["stop"] - step["start"])
        for task in tasks
        for step in task["startstops"]
        if step["action"] == "compute"
    ).groupby(0)[1]
    yield from seconds.agg(["size", "mean"]).query("mean > 0.0005").itertuples()


def traffic(dask_worker) -> tuple[int, float]:
    """Return the bytes that a worker has sent to others, and its peak memory in gigabytes."""
    status = Path("/proc/self/status").read_text()
    peak = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return dask_worker.transfer_outgoing_bytes_total, peak


def run(data: Path | None) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for file in range(FILES):
            frame = pd.DataFrame(sphere(ROWS, 3, seed=file), columns=["a", "b", "c"])
            frame.to_parquet(folder / f"{file:02}.parquet", use_dictionary=False)
        with cluster_of(2, folder) as cluster:
            runs = {(2, files): measure(cluster, folder, files) for files in PATTERNS}
            with Client(cluster) as observer:
                sent, peaks = zip(*observer.run(traffic).values(), strict=True)
        with cluster_of(1, folder) as cluster:
            runs[1, 30] = measure(cluster, folder, 30)

    table(
        "Three objectives, every row on the front, k = 100",
        ("Rows", "Workers", "Seconds", "Client's peak, GB", "IGD"),
        (
            (f"{files * ROWS:,}", workers, found["seconds"], found["client"], found["igd"])
            for (workers, files), found in runs.items()
        ),
    )
    growth = runs[2, 100]["seconds"] / runs[2, 10]["seconds"]
    memory = runs[2, 100]["client"] / runs[2, 10]["client"]
    speed = runs[1, 30]["seconds"] / runs[2, 30]["seconds"]
    targets = [
        ("Time for ten times the rows", growth, "at most 12", verdict(growth <= 12)),
        ("Client's memory for ten times the rows", memory, "at most 1.1", verdict(memory <= 1.1)),
        ("Two workers' speed over one's", speed, "at least 1.6", verdict(speed >= 1.6)),
        ("A worker's peak, GB", max(peaks), "under 1", verdict(max(peaks) < 1)),
        ("Sent between workers for each file, MB", sum(sent) / (4 + sum(PATTERNS)) / 1e6, "", ""),
    ]
    table("Scaling", ("Measure", "Value", "Target", ""), targets)
    table(
        "Tasks of the largest run", ("Task", "Runs", "Mean seconds"), costs(runs[2, 100]["tasks"])
    )
