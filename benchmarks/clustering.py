"""ParetoClustering on labelled sets: its scores and time beside the peers', and its memberships."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from fastcluster import linkage_vector
from genieclust import Genie
from lumbermark import Lumbermark
from scipy.cluster.hierarchy import fcluster
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from benchmarks.harness import table, timed, verdict
from benchmarks.labelled import draw_known, public_names, public_set
from paretoid import ParetoClustering
from paretoid.arrays import Floats, Ints
from paretoid.datasets.shapes import SHAPES, shape

PEERS: dict[str, Callable[[Floats, int], Ints]] = {
    "Lumbermark": lambda X, k: Lumbermark(k).fit_predict(X),
    "Genie": lambda X, k: Genie(k).fit_predict(X),
    "spectral": lambda X, k: SpectralClustering(
        k, affinity="nearest_neighbors", random_state=0
    ).fit_predict(X),
    "mixture": lambda X, k: GaussianMixture(k, random_state=0).fit_predict(X),
    "Ward": lambda X, k: fcluster(linkage_vector(X, "ward"), k, "maxclust"),
    "k-means": lambda X, k: KMeans(k, random_state=0).fit_predict(X),
}
# The mean to reach, and the mean to aim for.
TARGETS = {"k given": (0.865, 0.89), "10% of labels": (0.90, 0.91), "k not given": (0.83, 0.86)}
DRAWS = 3


def score(references: Ints, labels: Ints, k: int | None) -> float:
    """Return the best ARI over the references that have k classes, leaving out rows marked -1."""
    return max(
        adjusted_rand_score(classes[classes >= 0], labels[classes >= 0])
        for classes in references
        if k in (None, classes.max() + 1)
    )


def measure(X: Floats, references: Ints) -> tuple[dict[str, object], pd.DataFrame]:
    """Return one set's scores and times, and its rows' top memberships and which are misplaced."""
    classes = references[0]
    k = int(classes.max()) + 1
    seconds, model = timed(lambda: ParetoClustering(k, n_jobs=1).fit(X), 1)
    free = ParetoClustering(n_jobs=1).fit(X)
    guided = []
    for seed in range(DRAWS):
        known = draw_known(classes, seed)
        labels = ParetoClustering(k, n_jobs=1).fit(X, known_labels=known).labels_
        guided.append(score(references[:, known < 0], labels[known < 0], k))
    row = {
        "k": k,
        "k given": score(references, model.labels_, k),
        "distance": model.distance_,
        "10% of labels": np.mean(guided),
        "k not given": score(references, free.labels_, None),
        "k found": free.n_clusters_,
        "seconds": seconds,
    }
    for name, peer in PEERS.items():
        row[f"{name} seconds"], labels = timed(partial(peer, X, k), 1)
        row[name] = score(references, labels, k)
    scored = classes >= 0
    clusters = np.unique(model.labels_[scored], return_inverse=True)[1]
    commonest = contingency_matrix(classes[scored], clusters).argmax(axis=0)
    wrong = commonest[clusters] != classes[scored]
    return row, pd.DataFrame({"top": model.memberships_[scored].max(axis=1), "wrong": wrong})


def run(data: Path | None) -> None:
    if data is None:
        sets = {name: (X, y[None]) for name in SHAPES for X, y in [shape(name, 2000)]}
    else:
        sets = {name: public_set(data, name) for name in public_names(data)}
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=UserWarning):
        for warm_up in "connected1", "circle":
            X, y = shape(warm_up)
            measure(X, y[None])
        rows, confidences = zip(*(measure(*pair) for pair in sets.values()), strict=True)
    results = pd.DataFrame(rows, index=list(sets))
    shown = results.filter(regex="^(?!.*seconds)").round(2)
    table("Adjusted Rand index on each set", ["set", *shown], shown.itertuples())
    _means(results)
    if data is not None and (recorded := data / "peer-clustering.csv").exists():
        means = pd.read_csv(recorded).pivot_table("ari", "peer", "features").round(3)
        table("Peers' recorded means", ["peer", *means], means.itertuples())
    ours, peers = results["seconds"].sum(), results.filter(like=" seconds").sum()
    theirs = peers.sum()
    table(
        "Seconds for all sets with k given, on one thread",
        ["ParetoClustering", *PEERS, "all six", "ratio", "at most 1", "at most 0.5"],
        [
            [
                ours,
                *peers,
                theirs,
                ours / theirs,
                verdict(ours <= theirs),
                verdict(ours <= theirs / 2),
            ]
        ],
    )
    _memberships(confidences)


def _means(results: pd.DataFrame) -> None:
    rows = [
        [name, round(mean, 3), *(f"{target}: {verdict(mean >= target)}" for target in pair)]
        for name, pair in TARGETS.items()
        for mean in [results[name].mean()]
    ]
    rows += [[name, round(results[name].mean(), 3), "", ""] for name in PEERS]
    rows.append(
        ["best peer on each set", round(results[list(PEERS)].max(axis=1).mean(), 3), "", ""]
    )
    table("Means", ["", "mean ARI", "reach", "aim for"], rows)


def _memberships(confidences: tuple[pd.DataFrame, ...]) -> None:
    """A row is misplaced if its class is not the commonest in its cluster."""
    mixed = [rows for rows in confidences if rows["wrong"].sum() >= 10]
    fifths = [
        rows["wrong"].groupby(pd.qcut(rows["top"].rank(method="first"), 5, labels=False)).mean()
        for rows in mixed
    ]
    areas = np.array([roc_auc_score(rows["wrong"], -rows["top"]) for rows in mixed])
    table(
        f"Share misplaced by fifth of top membership, on the {len(mixed)} sets with 10 or more",
        ["lowest", "2nd", "3rd", "4th", "highest", "median AUC", "sets with AUC over 0.5"],
        [[*np.mean(fifths, axis=0).round(3), np.median(areas).round(3), (areas > 0.5).sum()]],
    )
