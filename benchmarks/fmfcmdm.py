"""FMFCMDM and its spanning tree: speed, memory, quality, and the rule for ties."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import quitefastmst
from sklearn.metrics import adjusted_rand_score, rand_score

from benchmarks.harness import peak_gigabytes, table, timed, verdict
from benchmarks.labelled import PAPER_SETS, draw_known, public_names, public_set
from paretoid import FMFCMDM
from paretoid.clustering.evolution.prototypes import nearest_medoid
from paretoid.clustering.evolution.space import Space
from paretoid.datasets import SHAPES, shape
from paretoid.geometry.spanning_tree import grow, spanning_tree
from paretoid.workers import Workers
from tests.clustering import twins

RAND_TARGETS = {"Spiral": 0.99, "Flame": 0.93, "Iris": 0.89, "Seeds": 0.85}
DRAWS = 20

Rows = Iterator[list[object]]


def run(data: Path | None) -> None:
    speed()
    quality(data)


def speed() -> None:
    table("Spanning tree", ["points", "ours, s", "quitefastmst, s", "time ratio", "≤ 2"], _trees())
    header = [
        "5,000 × 2, k = 3",
        "ours, s",
        "dense NumPy, s",
        "speed-up",
        "≥ 20",
        "Rand, ours",
        "dense",
    ]
    table("Against dense matrices", header, _against_dense())
    table("Growth, k = 10", ["measure", "value", "limit", "target"], _growth())


def quality(data: Path | None) -> None:
    header = ["set", "k", "mean Rand", "least", "target", ""]
    table(f"A tenth of the labels known, {DRAWS} draws", header, _with_labels(data))
    header = ["rule", "mean ARI", "sets won by over 0.01", "mean share of rows tied"]
    table("Ties in path distance: the front's best solution under PD", header, _tie_rules(data))


def _trees() -> Rows:
    for kind, points in _tree_inputs():
        with Workers() as workers:
            ours, tree = timed(partial(spanning_tree, points, workers))
        theirs, (lengths, _) = timed(partial(quitefastmst.mst_euclid, points), repeats=2)
        np.testing.assert_allclose(tree.lengths, lengths)
        name = f"{len(points):,} × {points.shape[1]}, {kind}"
        yield [name, ours, theirs, ours / theirs, verdict(ours <= 2 * theirs)]


def _tree_inputs() -> Iterator[tuple[str, np.ndarray]]:
    rng = np.random.default_rng(0)
    for size in (100_000, 2), (20_000, 10):
        yield "uniform", rng.random(size)
        yield "normal", rng.normal(size=size)
    yield "binary", rng.integers(0, 2, (20_000, 16)).astype(float)
    yield "binary, a fifth ones", (rng.random((20_000, 20)) < 0.2).astype(float)
    yield "five levels", rng.integers(0, 5, (20_000, 8)).astype(float)
    yield "500 distinct rows", rng.normal(size=(500, 16))[rng.integers(0, 500, 20_000)]


def _against_dense() -> Rows:
    for name in "connected1", "circle":
        X, y = shape(name, 5000)
        known = draw_known(y, 0)
        ours, labels = timed(partial(FMFCMDM(3).fit_predict, X, known_labels=known))
        dense, (their_labels, _) = timed(partial(twins.fmfcmdm, X, 3, known), repeats=1)
        scores = rand_score(y, labels), rand_score(y, their_labels)
        yield [name, ours, dense, dense / ours, verdict(dense >= 20 * ours), *scores]


def _growth() -> Rows:
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 40, (10, 2))[rng.integers(10, size=200_000)] + rng.normal(size=(200_000, 2))
    small = timed(partial(FMFCMDM(10).fit, X[:20_000]), repeats=2)[0]
    large = timed(partial(FMFCMDM(10).fit, X), repeats=1)[0]
    gigabytes = peak_gigabytes(partial(FMFCMDM(10).fit, X))
    yield ["seconds at 20,000 × 2", small, "", ""]
    yield ["seconds at 200,000 × 2", large, "", ""]
    yield ["their ratio", large / small, 15, verdict(large <= 15 * small)]
    yield ["the process's peak memory, GB", gigabytes, 1, verdict(gigabytes < 1)]


def _with_labels(data: Path | None) -> Rows:
    if data is None:
        cases = [(name, *shape(name), False, None) for name in SHAPES]
    else:
        sets = {name: public_set(data, PAPER_SETS[name]) for name in RAND_TARGETS}
        cases = [(name, X, y[0], False, RAND_TARGETS[name]) for name, (X, y) in sets.items()]
        cases.append((*cases[0][:3], True, 1))
    for name, X, y, find_k, target in cases:
        k, scores = (2, 10) if find_k else int(y.max()) + 1, []
        for seed in range(DRAWS):
            known = draw_known(y, seed)
            labels = FMFCMDM(k, random_state=seed).fit_predict(X, known_labels=known)
            scores.append(rand_score(y[known < 0], labels[known < 0]))
        met = [target, verdict(np.mean(scores) >= target)] if target else ["", ""]
        yield [name, k, np.mean(scores), min(scores), *met]


def _tie_rules(data: Path | None) -> Rows:
    if data is None:
        sets = [shape(name) for name in SHAPES]
    else:
        sets = [(X, y[0]) for X, y in map(partial(public_set, data), public_names(data))]
    results = np.array([_best_under_each_rule(X, y) for X, y in sets])
    for name, own, other in ("growth along the tree", 0, 1), ("Euclidean distance", 1, 0):
        won = (results[:, own] > results[:, other] + 0.01).sum()
        yield [name, results[:, own].mean(), f"{won} of {len(sets)}", results[:, 2].mean()]


def _best_under_each_rule(X, y) -> list[float]:
    space, scores = Space(X, Workers(1)), []
    for rows in FMFCMDM(int(y.max()) + 1).fit(X).front_medoids_:
        medoids = space.point_of[rows]
        euclidean, path = space.distances(medoids)
        nearest = path == path.min(axis=0)
        by_growth = nearest_medoid(path, grow(space.tree, medoids))
        by_euclid = np.where(nearest, euclidean, np.inf).argmin(axis=0)
        labellings = by_growth[space.point_of[y >= 0]], by_euclid[space.point_of[y >= 0]]
        tied = np.mean(nearest.sum(axis=0)[space.point_of] > 1)
        scores.append([*(adjusted_rand_score(y[y >= 0], labels) for labels in labellings), tied])
    return [*np.max(scores, axis=0)[:2], np.mean(scores, axis=0)[2]]
