"""The time and memory of ParetoClustering on tables and embeddings, beside its peers."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from evoc import EVoC
from fast_hdbscan import HDBSCAN
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from umap import UMAP

from benchmarks.generated import topics
from benchmarks.harness import peak_gigabytes, table, timed, verdict
from benchmarks.real_sets import labelled_sets
from paretoid import ParetoClustering
from paretoid.arrays import Floats, Ints


def mixed(rows: int) -> tuple[pd.DataFrame, Ints]:
    """Return ten numbers, five categories and five counts, some skewed or with empty cells."""
    rng, (X, y) = (
        np.random.default_rng(0),
        make_blobs(rows, 10, centers=6, cluster_std=2.5, random_state=0),
    )
    frame = pd.DataFrame(X).add_prefix("x")
    frame["x0"], frame["x1"] = np.exp(frame["x0"] / 4), frame["x1"].mask(rng.random(rows) < 0.1)
    for j in range(5):
        codes = np.where(rng.random(rows) < 0.6, (y + j) % 6, rng.integers(-1, 6, rows))
        frame[f"kind{j}"] = pd.Categorical.from_codes(codes, list("abcdef"))
        frame[f"count{j}"] = rng.poisson(2, rows)
    return frame, y


def embeddings(rows: int, k: int) -> tuple[Floats, Ints]:
    return topics(np.random.default_rng(0), rows, k)


def fit(make: partial) -> None:
    ParetoClustering().fit(make()[0])


def umap_hdbscan(X: Floats, metric: str) -> Ints:
    places = UMAP(n_components=5, min_dist=0, metric=metric).fit_transform(X)
    return HDBSCAN(min_cluster_size=10).fit_predict(places.astype(float))


def run(data: Path | None) -> None:
    with warnings.catch_warnings(action="ignore"):
        for X, _ in mixed(2000), embeddings(2000, 10):
            ParetoClustering().fit(X)
        _table()
        _shared(data)
        _large()


def _table() -> None:
    X, _ = make_blobs(10_000, 20, centers=8, cluster_std=5, random_state=0)
    spectral = SpectralClustering(
        8, affinity="nearest_neighbors", eigen_solver="lobpcg", random_state=0
    )
    peers = KMeans(8, random_state=0), GaussianMixture(8, random_state=0), spectral
    theirs = [timed(partial(peer.fit, X), 2)[0] for peer in peers]
    ours = [timed(partial(ParetoClustering(k).fit, X), 2)[0] for k in (8, "auto")]
    header = ["k given", "k open", "k-means", "mixture", "spectral", "less than all three"]
    table("Seconds on 10,000 × 20", header, [[*ours, *theirs, verdict(ours[0] < sum(theirs))]])


def _shared(data: Path | None) -> None:
    sets = [("embeddings", *embeddings(rows, 30)) for rows in (3000, 5000)]
    if data is not None:
        sets = [(f, X, y) for f, _, X, y in labelled_sets(data) if f in ("wide", "embeddings")]
    ours = theirs = 0.0
    for family, X, _ in sets:  # twice each, since UMAP compiles again for some inputs
        metric = "euclidean" if family == "wide" else "cosine"
        ours += timed(partial(ParetoClustering().fit, X), 2)[0]
        theirs += timed(partial(umap_hdbscan, X, metric), 2)[0]
    header = ["ParetoClustering", "UMAP and HDBSCAN", "ratio", "at least 5"]
    table(
        f"Seconds on {len(sets)} wide sets, k open",
        header,
        [[ours, theirs, theirs / ours, verdict(theirs >= 5 * ours)]],
    )


def _large() -> None:
    EVoC().fit_predict(embeddings(5000, 20)[0])
    cases = {
        "100,000 × 384, 260 topics": partial(embeddings, 10**5, 260),
        "1,000,000 × 384, 1,000 topics": partial(embeddings, 10**6, 1000),
        "100,000 mixed rows": partial(mixed, 10**5),
        "1,000,000 mixed rows": partial(mixed, 10**6),
    }
    rows = []
    for name, make in cases.items():
        X, y = make()
        seconds, labels = timed(partial(ParetoClustering().fit_predict, X), 1)
        size = (X.memory_usage().sum() if isinstance(X, pd.DataFrame) else X.nbytes) / 1e9
        rows.append(
            [
                name,
                seconds,
                adjusted_rand_score(y, labels),
                size,
                peak_gigabytes(partial(fit, make)),
            ]
        )
        if len(rows) == 1:
            seconds, labels = timed(partial(EVoC().fit_predict, X), 1)
            rows.append(["the same, by EVōC", seconds, adjusted_rand_score(y, labels), size, ""])
    table("Large inputs, k open", ["input", "seconds", "ARI", "input GB", "peak GB"], rows)
    ours, peer, million, _, table_rows = rows
    targets = {
        "EVōC's ARI, and no slower": ours[1] <= peer[1] and ours[2] >= peer[2],
        "twice EVōC's speed": 2 * ours[1] <= peer[1],
        "a million in 15 times that, and 2 GB more": million[1] <= 15 * ours[1]
        and million[4] < million[3] + 2,
        "a million mixed rows in 2 GB": table_rows[4] < 2,
    }
    table("Targets", list(targets), [list(map(verdict, targets.values()))])
