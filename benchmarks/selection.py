"""Each selection method beside its best peer, on archives of up to 10,000 rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import apricot
import fastcluster
import kmedoids
import moocore
import numpy as np
from onebatch import OneBatchPAM
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import cdist
from scipy.stats import gmean
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import paretoid
from benchmarks.archives import Case, archives, fronts
from benchmarks.harness import table, timed, verdict


class Answer(NamedTuple):
    picks: np.ndarray
    labels: np.ndarray | None = None


Method = Callable[[np.ndarray, int], Answer]


def ours(points: np.ndarray, k: int, **options: object) -> Answer:
    options = {"indicator": "igd", "scale": None, "pareto_filter": False} | options
    picks = paretoid.select(points, k, **options)
    return Answer(picks.indices, picks.labels)


def matrix(points: np.ndarray) -> np.ndarray:
    """Return float32 distances the quickest way: by one matrix product."""
    points = points - points.mean(axis=0)
    squares = np.square(points).sum(axis=1, keepdims=True)
    left = np.hstack([points, squares, np.ones_like(squares)], dtype=np.float32)
    right = np.hstack([-2 * points, np.ones_like(squares), squares], dtype=np.float32)
    result = left @ right.T
    np.sqrt(np.maximum(result, 0, out=result), out=result)
    np.fill_diagonal(result, 0)
    return result


def fasterpam(points: np.ndarray, k: int) -> Answer:
    # Column-major is five times faster, and a second thread slows it down.
    return Answer(kmedoids.fasterpam(matrix(points).T, k, random_state=0, n_cpu=1).medoids)


def one_batch(points: np.ndarray, k: int) -> Answer:
    return Answer(OneBatchPAM(k, random_state=0).fit(points.astype(np.float32)).medoid_indices_)


def with_medoids(points: np.ndarray, labels: np.ndarray) -> Answer:
    clusters = [np.flatnonzero(labels == label) for label in np.unique(labels)]

    def medoid(rows: np.ndarray) -> int:
        distances = matrix(points[rows]) if len(rows) > 500 else cdist(points[rows], points[rows])
        return rows[distances.sum(axis=1).argmin()]

    return Answer(np.array([medoid(rows) for rows in clusters]), labels)


def kmeans(points: np.ndarray, k: int) -> Answer:
    model = KMeans(k, random_state=0, max_iter=100).fit(points.astype(np.float32))
    return with_medoids(points, model.labels_)


def linkage(points: np.ndarray, k: int, method: str) -> Answer:
    build = fastcluster.linkage_vector if method in ("ward", "single") else fastcluster.linkage
    return with_medoids(points, fcluster(build(points, method), k, "maxclust"))


def facility_location(points: np.ndarray, k: int) -> Answer:
    similarity = cdist(points, points)
    np.subtract(similarity.max(), similarity, out=similarity)
    model = apricot.FacilityLocationSelection(k, metric="precomputed", optimizer="lazy")
    return Answer(model.fit(similarity).ranking)


class Runs(NamedTuple):
    seconds: float
    igd: np.ndarray
    answers: list[Answer]


def measure(method: Method, cases: list[Case], repeats: int = 1) -> Runs:
    """Run a method on every case, after a warm-up on the first, the last and a narrowest."""
    for case in cases[0], cases[-1], min(cases, key=lambda case: case.points.shape[1]):
        method(case.points[:3000], min(case.k, 10))
    results = [timed(partial(method, case.points, case.k), repeats) for case in cases]
    answers = [answer for _, answer in results]
    pairs = zip(cases, answers, strict=True)
    igd = [moocore.igd(case.points[answer.picks], case.points) for case, answer in pairs]
    return Runs(sum(seconds for seconds, _ in results), np.array(igd), answers)


def row(name: str, peer: str, mine: Runs, theirs: Runs, quality: str, good: bool, speed: float):
    ratio = theirs.seconds / mine.seconds
    times = f"{mine.seconds:.3g}", f"{theirs.seconds:.3g}", f"{ratio:.1f}×", f"{speed}×"
    return name, peer, quality, *times, verdict(good and ratio >= speed)


def by_igd(
    name: str, peer: str, mine: Runs, theirs: Runs, limit: float, speed: float, worst=np.inf
):
    ratios = mine.igd / theirs.igd
    quality = f"IGD {gmean(ratios) - 1:+.2%}, worst set {ratios.max() - 1:+.2%}"
    good = gmean(ratios) <= limit and ratios.max() <= worst
    return row(name, peer, mine, theirs, quality, good, speed)


def search_rows(cases: list[Case]):
    twice = partial(measure, cases=cases, repeats=2)  # so that no first use is timed, on any side

    def auto(**options: object) -> Runs:
        return twice(partial(ours, **options))

    pam, lloyd, normal = twice(fasterpam), twice(kmeans), auto()
    yield by_igd("`auto`", "FasterPAM", normal, pam, 0.998, 40, worst=1.01)
    yield by_igd("`auto`", "OneBatchPAM", normal, twice(one_batch), 1, 2)
    yield by_igd("`auto`, fast", "KMeans, then medoids", auto(effort="fast"), lloyd, 1, 2)
    yield by_igd("`auto`, best", "FasterPAM", auto(effort="best"), pam, 0.997, 1)
    rng = np.random.default_rng(0)
    small = [
        Case(c.name, rng.permutation(c.points)[:200], 100) for c in cases if len(c.points) >= 200
    ]
    small = [case for case in small if len(np.unique(case.points, axis=0)) > 100]
    pair = measure(ours, small, 20), measure(fasterpam, small, 20)
    yield by_igd("`auto`, n = 200, k = 100", "FasterPAM", *pair, 1, 2)
    yield by_igd("`kmeans`", "KMeans, then medoids", auto(method="kmeans"), lloyd, 1.005, 2)


def without_ties(cases: list[Case]) -> list[Case]:
    """Shake the rows by a part in a billion, since exact ties allow several right answers."""
    rng = np.random.default_rng(0)
    return [c._replace(points=c.points + 1e-9 * rng.random(c.points.shape)) for c in cases]


def greedy_rows(cases: list[Case]):
    mine, theirs = measure(partial(ours, method="greedy"), cases), measure(facility_location, cases)
    plain = sum(
        is_greedy(case, answer.picks) for case, answer in zip(cases, mine.answers, strict=True)
    )
    quality = f"a best gain at every step on {plain} of {len(cases)} sets"
    yield row("`greedy`", "apricot", mine, theirs, quality, plain == len(cases), 10)


def is_greedy(case: Case, picks: np.ndarray) -> bool:
    """Replay the plain loop on the dense matrix, and check that each pick is one it could make."""
    distances = cdist(case.points, case.points)
    served = np.full(len(distances), distances.max())
    totals = distances.sum(axis=0)  # what each row would leave as the next pick
    for pick in picks:
        if totals[pick] > totals.min() * (1 + 1e-9):
            return False
        for point in np.flatnonzero(distances[pick] < served):
            new, line = distances[pick, point], distances[point]
            totals -= np.clip(line, new, served[point]) - new
            served[point] = new
    return True


def linkage_rows(cases: list[Case]):
    cases = without_ties(cases)
    for method, speed in ("ward", 2), ("single", 2), ("weighted", 1), ("complete", 1):
        mine = measure(partial(ours, method=method), cases)
        theirs = measure(partial(linkage, method=method), cases)
        pairs = zip(mine.answers, theirs.answers, strict=True)
        same = sum(adjusted_rand_score(a.labels, b.labels) == 1 for a, b in pairs)
        quality = f"the same partition on {same} of {len(cases)} sets"
        yield row(f"`{method}`", "fastcluster", mine, theirs, quality, same == len(cases), speed)


def run(data: Path | None, parts=(search_rows, greedy_rows, linkage_rows)) -> None:
    cases = fronts(data) + archives(data)
    header = "Ours", "Peer", "Quality", "Our s", "Peer s", "Speed", "Target", ""
    table(f"{len(cases)} archives", header, (line for part in parts for line in part(cases)))
