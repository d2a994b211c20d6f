"""Regret beside IGD for short lists, by each indicator and by the peers, and the default's time."""

from functools import partial
from pathlib import Path

import moocore
import numpy as np
from pymoo.decomposition.asf import ASF
from pymoo.mcdm.high_tradeoff import HighTradeoffPoints
from pymoo.mcdm.pseudo_weights import PseudoWeights
from pymoo.util.ref_dirs import get_reference_directions

import paretoid
from benchmarks.archives import sphere
from benchmarks.harness import table, timed, verdict
from benchmarks.selection import fasterpam, kmeans

K, PREFERENCES = 6, 2000
MOST_REGRET, MOST_IGD, MOST_TIME = 1.1, 1.15, 1.5
SIZES = [(200, 3, 10), (200, 3, 100), (2000, 5, 50), (10_000, 3, 20), (10_000, 8, 156)]
SIZES += [(1_000_000, 3, 6), (1_000_000, 3, 100)]


def load(data: Path | None) -> list[np.ndarray]:
    """Return the 16 engineering fronts in their own units, or generated stand-ins."""
    if data is None:
        return [sphere(1000, m) ** power for m in (2, 3, 5) for power in (1, 3, 6)]
    archives = map(np.loadtxt, sorted((data / "archives").glob("RE*.dat")))
    return [values[moocore.is_nondominated(values)] for values in archives]


def least_losses(scaled: np.ndarray) -> np.ndarray:
    """Return the least loss for each of some preferences, which the library never sees."""
    weights = np.random.default_rng(1).dirichlet(np.ones(scaled.shape[1]), PREFERENCES)
    worst = [(scaled * weight).max(axis=1).min() for weight in weights]
    return np.append((scaled @ weights.T).min(axis=0), worst)


def ours(indicator: str, values: np.ndarray, _: np.ndarray) -> np.ndarray:
    return paretoid.select(values, K, indicator=indicator).indices


def spread_weights(objectives: int) -> np.ndarray:
    if objectives < K:
        return get_reference_directions("energy", objectives, K, seed=1)
    return np.random.default_rng(0).dirichlet(np.ones(objectives), K)  # pymoo needs more of them


def peers(widths: set[int]) -> dict:
    """Each takes a front in its own units and min-max scaled, and returns the picks."""
    weights = {width: spread_weights(width) for width in widths}

    def for_each_weight(choose):
        return lambda _, scaled: np.array([choose(scaled, w) for w in weights[scaled.shape[1]]])

    def trade_offs(_, scaled):
        found = HighTradeoffPoints()(scaled)
        if found is None:  # then its user has the compromise
            return [ASF()(scaled, np.ones(scaled.shape[1])).argmin()]
        return found[kmeans(scaled[found], K).picks] if len(found) > K else found

    return {
        "KMeans, then medoids": lambda _, scaled: kmeans(scaled, K).picks,
        "FasterPAM": lambda _, scaled: fasterpam(scaled, K).picks,
        "pymoo: ASF": for_each_weight(lambda z, w: ASF()(z, np.maximum(w, 1e-6)).argmin()),
        "pymoo: pseudo-weights": for_each_weight(lambda z, w: PseudoWeights(w).do(z)),
        "pymoo: high trade-off points": trade_offs,
    }


def quality(fronts: list[np.ndarray]) -> tuple[list[tuple], np.ndarray]:
    """Return the table's rows, and the default's time against IGD's on each front."""
    names = "auto", "igd", "igd+", "hypervolume"
    methods = {f'`indicator="{name}"`': partial(ours, name) for name in names}
    methods |= peers({values.shape[1] for values in fronts})
    found = np.empty((3, len(methods), len(fronts)))
    for at, values in enumerate(fronts):
        scaled = (values - values.min(axis=0)) / np.ptp(values, axis=0)
        least = least_losses(scaled)
        for row, method in enumerate(methods.values()):
            seconds, picks = timed(partial(method, values, scaled), 9 if row < 2 else 1)
            regret = 100 * (least_losses(scaled[picks]) - least).mean()
            igd = paretoid.select(values, len(set(picks)), include=picks).igd
            found[:, row, at] = regret, igd, seconds
    regrets, igds, seconds = found
    columns = regrets.mean(1), regrets.max(1), np.median(igds / igds.min(0), 1)
    return list(zip(methods, *columns, strict=True)), seconds[0] / seconds[1]


def times():
    for rows, objectives, k in SIZES:
        select = partial(paretoid.select, sphere(rows, objectives), k)
        repeats = 2 if rows > 100_000 else 15
        auto, igd = (timed(partial(select, indicator=name), repeats)[0] for name in ("auto", "igd"))
        ratio = auto / igd
        yield (
            f"{rows:,}",
            objectives,
            k,
            1000 * auto,
            1000 * igd,
            ratio,
            verdict(ratio <= MOST_TIME),
        )


def run(data: Path | None) -> None:
    fronts = load(data)
    rows, slowdowns = quality(fronts)
    header = "Picks by", "Mean regret, %", "Worst front, %", "Median IGD, against the least"
    table(f"k = {K} on {len(fronts)} fronts", header, rows)
    targets = [
        ("Mean regret, %", rows[0][1], MOST_REGRET),
        ("Median IGD, against the least", rows[0][3], MOST_IGD),
        ("Time against IGD's, on the slowest front", slowdowns.max(), MOST_TIME),
    ]
    marked = ((*target, verdict(target[1] <= target[2])) for target in targets)
    table("The default's targets", ("Measure", "Value", "At most", ""), marked)
    header = "Rows", "Objectives", "k", "`auto`, ms", "`igd`, ms", "Ratio", ""
    table("Time on a sphere", header, times())
