"""ParetoClustering on real tables, images, embeddings and sparse text, beside recorded peers."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

from benchmarks.generated import FAMILIES as GENERATED
from benchmarks.harness import table, verdict
from benchmarks.labelled import draw_known
from paretoid import ParetoClustering
from paretoid.arrays import Ints

# The means to reach and to aim for, with k given and with k open.
TARGETS = {
    "numeric": ((0.43, 0.47), (0.39, 0.44)),
    "mixed": ((0.39, 0.45), (0.32, 0.38)),
    "wide": ((0.62, 0.67), (0.55, 0.60)),
    "embeddings": ((0.58, 0.61), (0.57, 0.60)),
    "sparse": ((0.54, 0.60), (0.33, 0.45)),
}
AGREEMENT = 0.92  # between two seeds, with k given
DRAWS = 30  # of each generated family


def load(path: Path) -> tuple[Any, Ints]:
    """Return a set as its users hold it, and its classes from 0."""
    if path.suffix == ".gz":
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
        return frame.drop(columns="label"), frame["label"].to_numpy(np.int64) - 1
    with np.load(path) as arrays:
        classes = arrays["label"].astype(np.int64) - 1
        if "X" in arrays:
            return arrays["X"].astype(np.float32), classes
        parts = tuple(arrays[part] for part in ("data", "indices", "indptr"))
        return csr_array(parts, tuple(arrays["shape"])), classes


def labelled_sets(data: Path | None) -> Iterator[tuple[str, str, Any, Ints]]:
    """Yield the family, name, rows and classes of each real set, or else of generated ones."""
    if data is None:
        for family, draw in GENERATED.items():
            for seed in range(DRAWS):
                yield family, str(seed), *draw(np.random.default_rng(seed))
        return
    for family in TARGETS:
        for path in sorted((data / "real" / family).iterdir()):
            yield family, path.name.partition(".")[0], *load(path)


def measure(X: Any, classes: Ints) -> dict[str, float]:
    k, known = int(classes.max()) + 1, draw_known(classes, 0)
    given, again = (ParetoClustering(k, random_state=seed).fit_predict(X) for seed in (0, 1))
    free = ParetoClustering().fit(X)
    guided = ParetoClustering(k).fit(X, known_labels=known).labels_ if k > 1 else given
    scored, unseen = classes >= 0, (classes >= 0) & (known < 0)
    return {
        "k": k,
        "k given": adjusted_rand_score(classes[scored], given[scored]),
        "k open": adjusted_rand_score(classes[scored], free.labels_[scored]),
        "k found": free.n_clusters_,
        "10% of labels": adjusted_rand_score(classes[unseen], guided[unseen]),
        "two seeds": adjusted_rand_score(given, again),
    }


def run(data: Path | None) -> None:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        rows = {(family, name): measure(X, y) for family, name, X, y in labelled_sets(data)}
    results = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=["family", "set"]))
    means = results.drop(columns=["k", "k found"]).groupby("family", sort=False).mean().T
    if data is None:
        table("Mean ARI on generated problems", ["", *means], means.round(3).itertuples())
        return
    recorded = pd.read_csv(data / "real" / "peer-scores.csv")
    peers = recorded.pivot_table("ari", ["family", "set"], "peer").reindex(results.index)
    is_open = peers.columns.str.startswith("auto_")
    best = {
        "best peer on each set, k given": peers.loc[:, ~is_open].max(axis=1),
        "best peer on each set, k open": peers.loc[:, is_open].max(axis=1),
    }
    others = peers.assign(**best).groupby("family", sort=False).mean().T
    everything = pd.concat([means, others]).round(3).astype(object).fillna("")
    table("Mean ARI", ["", *everything], everything.itertuples())
    shown = results.assign(**best).round(2).reset_index()
    table("Each set", list(shown), shown.itertuples(index=False))
    lines = [
        [f"{family}, {mode}", *(f"{t}: {verdict(means[family][mode] >= t)}" for t in pair)]
        for family, pairs in TARGETS.items()
        for mode, pair in zip(("k given", "k open"), pairs, strict=True)
    ]
    agreed = results.loc[["numeric", "mixed"], "two seeds"].mean()
    lines.append(
        [f"two seeds on tables, {agreed:.3f}", f"{AGREEMENT}: {verdict(agreed >= AGREEMENT)}", ""]
    )
    table("Targets", ["", "reach", "aim for"], lines)
