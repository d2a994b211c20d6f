"""Selection from a million rows, and exact greedy selection from 100,000."""

from functools import partial
from pathlib import Path

import faiss
import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

import paretoid
from benchmarks.archives import sphere
from benchmarks.harness import peak_gigabytes, table, timed, verdict
from benchmarks.selection import facility_location, ours
from paretoid.geometry.medoids import cluster_medoids, least_in_cluster
from paretoid.workers import Workers

ROWS, K = 1_000_000, 100


def igd(points: np.ndarray, picks: np.ndarray) -> float:
    parts = np.array_split(points, 100)
    return np.concatenate([cdist(part, points[picks]).min(axis=1) for part in parts]).mean()


def kmeans(points: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the seconds of the fit alone, and its clusters' exact medoids, which come free."""
    seconds, model = timed(lambda: KMeans(K, random_state=0).fit(points.astype(np.float32)), 1)
    with Workers() as workers:
        return seconds, cluster_medoids(points, np.ones(len(points)), model.labels_, K, workers)


def faiss_picks(points: np.ndarray) -> np.ndarray:
    """Train, move each centre to its nearest row, and label every row with its nearest pick."""
    narrow, model = points.astype(np.float32), faiss.Kmeans(points.shape[1], K)
    model.train(narrow)
    squared, labels = faiss.knn(narrow, model.centroids, 1)
    picks = least_in_cluster(np.abs(squared[:, 0]), labels[:, 0], K)
    faiss.knn(narrow, narrow[picks], 1)
    return picks


def select_sphere(rows: int, objectives: int, **options: object) -> None:
    ours(sphere(rows, objectives), K, **options)


def million_rows():
    for objectives in 3, 8:
        points = sphere(ROWS, objectives)
        peers = {
            "normal": ("KMeans", 10, lambda points=points: kmeans(points)),
            "fast": ("faiss", 2, lambda points=points: timed(partial(faiss_picks, points), 5)),
        }
        for effort, (peer, speed, run_peer) in peers.items():
            seconds, answer = timed(partial(ours, points, K, effort=effort), 5)
            peer_seconds, peer_picks = run_peer()
            gap, ratio = (
                igd(points, answer.picks) / igd(points, peer_picks) - 1,
                peer_seconds / seconds,
            )
            memory = peak_gigabytes(partial(select_sphere, ROWS, objectives, effort=effort))
            met = verdict(gap < 0 and ratio >= speed and memory < 1)
            figures = f"{gap:+.2%}", f"{seconds:.3f}", f"{peer_seconds:.3f}", f"{ratio:.2f}×"
            yield objectives, effort, peer, *figures, f"{speed}×", f"{memory:.2f}", met


def beside_the_bare_search():
    """Time more picks, and the default call with its filter and scale, beside k = 100 without."""
    for objectives in 3, 8:
        points = sphere(ROWS, objectives)
        bare, _ = timed(partial(ours, points, K))
        for work, call, most in (
            ("k = 5,000", partial(ours, points, 5000), 10),
            ("the default call", lambda points=points: paretoid.select(points, K).labels, 2),
        ):
            seconds, _ = timed(call, 2)
            times = f"{seconds:.2f}", f"{bare:.2f}", f"{seconds / bare:.1f}"
            yield objectives, work, *times, most, verdict(seconds <= most * bare)


def exact_greedy():
    for objectives in 3, 8:
        small, large = sphere(10_000, objectives), sphere(100_000, objectives)
        facility_location(small[:500], K)
        peer_seconds, _ = timed(partial(facility_location, small, K), 1)
        ours(small, K, method="greedy")
        seconds, _ = timed(partial(ours, large, K, method="greedy"), 1)
        ratio = seconds / peer_seconds
        yield (
            objectives,
            f"{seconds:.1f}",
            f"{peer_seconds:.1f}",
            f"{ratio:.1f}",
            verdict(ratio < 10),
        )


def run(data: Path | None) -> None:
    header = "Objectives", "Effort", "Peer", "IGD", "Our s", "Peer s", "Speed", "Target", "GB", ""
    table(f"`auto` on {ROWS:,} rows, k = {K}", header, million_rows())
    header = "Objectives", "Work", "Seconds", "The bare search", "Ratio", "At most", ""
    table(f"Beside the bare search for {K} picks", header, beside_the_bare_search())
    header = "Objectives", "Our s, 100,000 rows", "apricot s, 10,000 rows", "Ratio (under 10)", ""
    table(f"`greedy`, k = {K}", header, exact_greedy())
