"""Selection for epsilon, R2 and energy, and the exact programme for two objectives."""

from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from pymoo.util.ref_dirs import get_reference_directions

import paretoid
from benchmarks.archives import sphere
from benchmarks.harness import table, timed, verdict
from paretoid import metrics
from paretoid.selection.search.exact.search import MAX_IGD_POINTS

ROWS, PICKS = 10_000, (10, 100)
OTHERS = "epsilon", "r2", "energy"
MAX_TIMES_IGD = 3
MAX_EXACT_SECONDS = 1
SIMPLEXES = (3, 150, 50), (3, 150, 91), (3, 150, 100), (4, 36, 60), (5, 20, 100)  # M, parts, k

select = partial(paretoid.select, scale=None, pareto_filter=False)


def plain_greedy(indicator: str, points: np.ndarray, k: int) -> list[int]:
    """Try every row as each next pick. Energy starts from the best row in the first objective."""
    if indicator == "energy":
        picks, potentials = [int(points[:, 0].argmin())], np.zeros(len(points))
        with np.errstate(divide="ignore"):
            while len(picks) < k:
                distances = np.linalg.norm(points - points[picks[-1]], axis=1)
                potentials += distances ** -(points.shape[1] + 1)
                picks.append(int(potentials.argmin()))
        return picks
    if indicator == "r2":
        weights, total = metrics.r2_weights(points.shape[1]), np.sum
        losses = [(weights * gap).max(axis=1) for gap in points - points.min(axis=0)]
    else:
        columns, total = points.T.copy(), np.max
        losses = [(row[:, None] - columns).max(axis=0).astype(np.float32) for row in points]
    picks, paid = [], np.full_like(losses[0], np.inf)
    while len(picks) < k:
        totals = np.array([total(np.minimum(paid, own)) for own in losses])
        totals[picks] = np.inf
        picks.append(int(totals.argmin()))
        paid = np.minimum(paid, losses[picks[-1]])
    return picks


def beside_greedy():
    fronts = {"2, convex": 1 - sphere(ROWS, 2), "3, concave": sphere(ROWS, 3)}
    for name, points in (fronts | {"5, convex": 1 - sphere(ROWS, 5)}).items():
        by_igd = {k: timed(partial(select, points, k, indicator="igd"), 5)[0] for k in PICKS}
        for indicator in OTHERS:
            order = plain_greedy(indicator, points, max(PICKS))
            for k in PICKS:
                seconds, picks = timed(partial(select, points, k, indicator=indicator), 5)
                plain = select(points, k, include=order[:k])
                ratio = getattr(picks, indicator) / getattr(plain, indicator)
                times = seconds / by_igd[k]
                met = verdict(ratio <= 1 and times <= MAX_TIMES_IGD)
                yield name, f"`{indicator}`", k, f"{ratio:.4f}", 1000 * seconds, f"{times:.2f}", met


def at_any_k():
    for objectives, k in product((3, 8), (1, 300, 1000, 5000)):
        call = partial(select, sphere(ROWS, objectives), k)
        igd, *others = (timed(partial(call, indicator=name), 5)[0] for name in ("igd", *OTHERS))
        ratios = [f"{seconds / igd:.1f}" for seconds in others]
        yield (
            objectives,
            k,
            f"{1000 * igd:.1f}",
            *ratios,
            verdict(max(others) <= MAX_TIMES_IGD * igd),
        )


def beside_pymoo():
    for objectives, parts, k in SIMPLEXES:
        theirs = metrics.energy(get_reference_directions("reduction", objectives, k, seed=1))
        lattice = get_reference_directions("das-dennis", objectives, n_partitions=parts)
        random = np.random.default_rng(0).dirichlet(np.ones(objectives), 100_000)
        sets = lattice, random, random[:ROWS]  # the last is too sparse to reach the rim
        ratios = [select(rows, k, indicator="energy").energy / theirs for rows in sets]
        yield objectives, k, *(f"{ratio:.3f}" for ratio in ratios), verdict(max(ratios[:2]) < 1)


def exact():
    sizes = {"igd": MAX_IGD_POINTS} | dict.fromkeys(["igd+", "epsilon", "hypervolume", "r2"], 10**5)
    for indicator, rows in sizes.items():
        even = np.random.default_rng(0).random(rows)
        clumped = np.where(np.arange(rows) % 10, 0.5 + 1e-5 * even, even)
        fronts = (np.c_[x, 1 - np.sqrt(x)] for x in (even, clumped))
        best = partial(paretoid.select, k=100, indicator=indicator, effort="best")
        seconds, picks = zip(*(timed(partial(best, front), 2) for front in fronts), strict=True)
        met = max(seconds) < MAX_EXACT_SECONDS and all(each.optimal for each in picks)
        yield f"`{indicator}`", f"{rows:,}", *seconds, verdict(met)


def run(_: Path | None) -> None:
    header = "Objectives", "Indicator", "k", "Value / plain greedy's", "ms", "Time / IGD's", ""
    table("Beside the plain greedy loop, on 10,000 rows", header, beside_greedy())
    header = "Objectives", "k", "IGD, ms", *(f"`{name}`" for name in OTHERS), ""
    table("Time over IGD's, with one pick and with many", header, at_any_k())
    header = "Objectives", "k", "From a lattice", "From 100,000 random rows", "From 10,000", ""
    table("Energy, as a share of that of pymoo's reduction directions", header, beside_pymoo())
    header = "Indicator", "Rows", "Seconds, even", "Seconds, clumped", ""
    table("The optimum with two objectives, k = 100", header, exact())
