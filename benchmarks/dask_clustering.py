"""Fifty million rows from Parquet, clustered on two workers of 1 GB. It needs 4 GB of disk."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from sklearn.metrics import adjusted_rand_score

from benchmarks.dask_cluster import traffic
from benchmarks.harness import table, verdict
from paretoid import ParetoClustering

FILES, ROWS, FEW = 50, 1_000_000, 20
CENTRES = np.array([[0, 0, 0], [6, 0, 0], [0, 6, 0], [0, 0, 6], [6, 6, 6], [-25, -25, 30]])


def partition(number: int) -> pd.DataFrame:
    """Return rows of five blobs. Only the last file has a sixth, of a few rows, far away."""
    rng = np.random.default_rng(number)
    y = rng.integers(5, size=ROWS)
    y[: FEW * (number == FILES - 1)] = 5
    return pd.DataFrame(CENTRES[y] + rng.normal(size=(ROWS, 3)), columns=[*"xyz"]).assign(label=y)


def clustered(cluster: LocalCluster, folder: Path, output: str) -> float:
    """Run the command, and return its seconds."""
    line = ["cluster", "in/*.parquet", "-o", output, "--scheduler", cluster.scheduler_address]
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "paretoid", *line], cwd=folder, check=True)
    return time.perf_counter() - start


def labels_in(folder: Path, number: int) -> np.ndarray:
    return pd.read_parquet(folder / f"{number:02}.parquet", columns=["cluster"])[
        "cluster"
    ].to_numpy()


def run(data: Path | None) -> None:
    """All inputs are generated, so `data` is unused."""
    last = partition(FILES - 1)
    in_memory = adjusted_rand_score(last["label"], ParetoClustering().fit_predict(last[[*"xyz"]]))
    with (
        TemporaryDirectory() as name,
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit="1GB",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        Client(cluster) as client,
    ):
        (folder := Path(name)).joinpath("in").mkdir()
        for number in range(FILES):
            partition(number).to_parquet(folder / f"in/{number:02}.parquet")
        seconds = clustered(cluster, folder, "out")
        peak = max(peak for _, peak in client.run(traffic).values())
        labels = [labels_in(folder / "out", number).astype(np.int8) for number in range(FILES)]
        victim = min(client.run(os.getpid).values())
        (killing := threading.Timer(seconds / 2, os.kill, (victim, signal.SIGKILL))).start()
        try:
            with_loss = clustered(cluster, folder, "out")
        finally:
            killing.cancel()
        was_killed = victim not in client.run(os.getpid).values()
        changed = sum((labels_in(folder / "out", n) != labels[n]).sum() for n in range(FILES))

    ari, far = adjusted_rand_score(last["label"], labels[-1]), labels[-1][0]
    alone = sum(int((part == far).sum()) for part in labels)
    rows = [
        ("Seconds to fit, label and write", seconds, "", ""),
        ("ARI of a fit in memory on one file", in_memory, "", ""),
        ("ARI on that file", ari, "within 0.01", verdict(ari >= in_memory - 0.01)),
        ("Rows in the far group's cluster", alone, FEW, verdict(alone == FEW)),
        ("A worker's peak, GB", peak, "under 1", verdict(peak < 1)),
        ("Seconds with a worker killed half way", with_loss, "", ""),
        ("Labels changed by that", changed, 0, verdict(was_killed and not changed)),
    ]
    table(f"{FILES * ROWS:,} rows on two workers", ("Measure", "Value", "Target", ""), rows)
