"""ParetoClustering on large, wide and odd inputs, each beside a peer that suits it."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from lumbermark import Lumbermark
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from benchmarks.harness import peak_gigabytes, table, timed, verdict
from paretoid import ParetoClustering
from paretoid.arrays import Floats, Ints

Labelled = tuple[Floats, Ints]
blobs = partial(make_blobs, random_state=0)
moons = partial(make_moons, noise=0.06, random_state=0)


def grid(rows: int, across: int, down: int) -> Labelled:
    return blobs(rows, centers=7.0 * np.indices((across, down)).reshape(2, -1).T)


def embeddings() -> Labelled:
    """Return unit vectors in 20 topics, with ten directions of style that are wider than topics."""
    rng = np.random.default_rng(0)
    y = rng.integers(20, size=10_000)
    style = rng.normal(size=(len(y), 10)) @ rng.normal(0, 0.12, (10, 384))
    X = rng.normal(0, 0.3, (20, 384))[y] + style + rng.normal(size=style.shape)
    return X / np.linalg.norm(X, axis=1, keepdims=True), y


def lopsided(rows: int) -> Labelled:
    centres = [[0, 0], [12, 0], [0, 12], [-10, -10]]
    return blobs([rows - 60, 20, 20, 20], centers=centres, cluster_std=[1.5, 0.2, 0.2, 0.2])


def integers(rows: int) -> Labelled:
    X, y = blobs(rows, 5, centers=5, cluster_std=1.5)
    return X.round(), y


def repeated(rows: int) -> Labelled:
    X, y = moons(500)
    return np.tile(X, (rows // 500, 1)), np.tile(y, rows // 500)


# Each shape at its usual size; it is also run at ten times that.
ODD: dict[str, tuple[Callable[[int], Labelled], int]] = {
    "1 feature": (partial(blobs, centers=[[0], [6], [12]]), 10_000),
    "500 features": (partial(blobs, n_features=500, centers=8, cluster_std=10), 2_000),
    "100 clusters": (partial(grid, across=10, down=10), 10_000),
    "one huge cluster, three of 20": (lopsided, 10_000),
    "5 integer features": (integers, 10_000),
    "500 distinct rows": (repeated, 10_000),
}


def race(estimator: Callable[[int], object], X: Floats, y: Ints) -> tuple[float, float]:
    """Return the seconds and the ARI of one fit."""
    seconds, labels = timed(lambda: estimator(int(y.max()) + 1).fit_predict(X), 1)
    return seconds, round(adjusted_rand_score(y, labels), 3)


def fit(make: Callable[[], Labelled]) -> None:
    X, y = make()
    ParetoClustering(int(y.max()) + 1).fit(X)


def run(data: Path | None) -> None:
    """All inputs are generated, so `data` is unused."""
    for make in moons, blobs, embeddings:
        X = make()[0]
        ParetoClustering(3).fit(X[:500]).predict(X)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        _large()
        _odd()


def _large() -> None:
    # With the default solver, ARPACK, spectral clustering takes over a minute on the embeddings.
    spectral = partial(
        SpectralClustering, affinity="nearest_neighbors", eigen_solver="lobpcg", random_state=0
    )
    cases = [
        ("1,000,000 × 2, moons", partial(moons, 10**6), "Lumbermark", Lumbermark, 10),
        ("1,000,000 × 2, 20 blobs", partial(grid, 10**6, 5, 4), "Lumbermark", Lumbermark, 10),
        ("1,000,000 × 2, 100 blobs", partial(grid, 10**6, 10, 10), "Lumbermark", Lumbermark, 10),
        ("10,000 × 384, 20 topics", embeddings, "spectral", spectral, 1),
    ]
    rows = []
    for name, make, peer_name, peer, bound in cases:
        X, y = make()
        ours, theirs = race(ParetoClustering, X, y), race(peer, X, y)
        ratio, peak = ours[0] / theirs[0], peak_gigabytes(partial(fit, make))
        limits = f"{bound}×, 2 GB: {verdict(ratio <= bound and peak < 2)}"
        rows.append([name, *ours, peer_name, *theirs, ratio, peak, limits])
    header = ["input", "seconds", "ARI", "peer", "seconds", "ARI", "ratio", "peak GB", "limits"]
    table("Large and wide", header, rows)


def _odd() -> None:
    estimators = (
        ParetoClustering,
        lambda _: ParetoClustering(),
        partial(GaussianMixture, random_state=0),
    )

    def row(name: str, make: Callable[[int], Labelled], rows: int) -> list[object]:
        X, y = make(rows)
        races = [race(estimator, X, y) for estimator in estimators]
        return [name, f"{rows:,}", *(f"{seconds:.2f} s, {ari:.2f}" for seconds, ari in races)]

    table(
        "Odd shapes: time and ARI",
        ["shape", "rows", "k given", "k not given", "Gaussian mixture, k given"],
        (row(name, make, size * times) for name, (make, size) in ODD.items() for times in (1, 10)),
    )
