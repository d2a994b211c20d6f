"""Labelling a million new rows beside scikit-learn's mixture, and how soon `predict` starts."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.datasets import make_blobs, make_moons
from sklearn.mixture import GaussianMixture

from benchmarks.harness import table, timed, verdict
from paretoid import FMFCMDM, ParetoClustering
from paretoid.clustering.proposers.built_in import NAMES

ROWS, TRAINING_ROWS = 10**6, 10_000
SETS = {
    "2 moons": partial(make_moons, noise=0.06),
    "3 touching blobs": partial(make_blobs, centers=[[0, 0], [4, 0], [0, 4]]),
    "5 blobs in 8 columns": partial(make_blobs, n_features=8, centers=5),
    "5 overlapping blobs in 8 columns": partial(make_blobs, n_features=8, centers=5, cluster_std=4),
    "5 blobs in 32 columns": partial(make_blobs, n_features=32, centers=5, cluster_std=2),
}


def run(data: Path | None) -> None:
    """All inputs are generated, so `data` is unused."""
    header = ["input", "answer by", "one row, ms", "all, ms", "over the mixture's", "at most 2"]
    table("Predicting 1,000,000 rows", header, (row for name in SETS for row in _races(name)))
    table("Starting up", ["command", "seconds", "over select's"], _starts())


def _races(name: str):
    X, y = SETS[name](ROWS, random_state=0)
    k = int(y.max()) + 1
    models = {"scikit-learn's mixture": GaussianMixture(k, random_state=0)}
    models |= {d: ParetoClustering(k, distances=d) for d in (*NAMES, "manhattan")}
    models["FMFCMDM"] = FMFCMDM(k, generations=5)
    peer = None
    for label, model in models.items():
        model.fit(X[:TRAINING_ROWS])
        one, every = (1000 * timed(partial(model.predict, rows), 2)[0] for rows in (X[:1], X))
        peer = peer or every
        yield name, label, one, every, every / peer, verdict(every <= 2 * peer)


def _starts():
    X = make_moons(500, noise=0.06, random_state=0)[0]
    with TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "rows.txt"), X)
        commands = ["select rows.txt -k 3"]
        for distance in "euclidean", "mahalanobis", "path":
            ParetoClustering(2, distances=distance).fit(X).save(Path(folder, distance))
            commands.append(f"predict {distance} rows.txt")
        first = None
        for command in commands:
            line = [sys.executable, "-m", "paretoid", *command.split()]
            call = partial(subprocess.run, line, cwd=folder, capture_output=True, check=True)
            seconds = timed(call, 5)[0]
            first = first or seconds
            yield command, seconds, seconds / first
