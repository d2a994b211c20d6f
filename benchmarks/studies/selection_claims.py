"""What the subset selection paper's prose claims, each tested on the study's results."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import paretoid
from paretoid.significance import rank_sum

PAPER = ["kmeans", "kmedoids", "greedy", "ward", "weighted", "single"]
ALPHA = 0.1
# The paper puts no numbers to these words.
SIMILAR_IGD, SIMILAR_TIME, MUCH_LONGER = 1.05, 2, 2

Claim = tuple[str, bool, str]  # what is said, whether it holds, and our figures


class Results:
    """The runs, with mean IGD and median seconds for each set (a row) and method (a column)."""

    def __init__(self, runs: pd.DataFrame) -> None:
        self.runs, self.sizes = runs, sorted(set(runs.rows))
        by_set = runs.groupby(["objectives", "rows", "name", "method"])
        self.igd = by_set.igd.mean().unstack()
        self.seconds = by_set.seconds.median().unstack()

    def ranks(self, objectives: int, rows: int) -> pd.DataFrame:
        """Rank the paper's six methods on each front."""
        return self.igd.loc[objectives, rows][PAPER].rank(axis=1)

    def normalised(self, objectives: int, rows: int) -> pd.DataFrame:
        """Divide by the worst of the paper's methods on each front, and average over the fronts."""
        parts = {
            "igd": self.igd.loc[objectives, rows],
            "seconds": self.seconds.loc[objectives, rows],
        }
        return pd.DataFrame(
            {name: part.div(part[PAPER].max(axis=1), axis=0).mean() for name, part in parts.items()}
        )

    def strategy_marks(self) -> pd.Series:
        """Give the rank-sum mark of medoids against centroids, and the change in mean IGD."""
        keys = ["method", "objectives", "rows", "name"]
        igd = {key: runs.igd for key, runs in self.runs.groupby(keys)}
        marks = {}
        for (method, *where), medoid in igd.items():
            if (centroid := igd.get((f"{method} centroid", *where))) is not None:
                change = medoid.mean() / centroid.mean() - 1
                marks[method, *where] = f"{rank_sum(medoid, centroid, ALPHA)[1]} ({change:+.2%})"
        return pd.Series(marks).rename_axis(keys)


def claims(results: Results) -> Iterator[Claim]:
    yield from _strategies(results)
    yield from _quality(results)
    yield from _time(results)


def _strategies(results: Results) -> Iterator[Claim]:
    marks = results.strategy_marks().str[0]
    is_small = marks.index.get_level_values("rows") == results.sizes[0]

    def tally(some: pd.Series) -> str:
        return ", ".join(
            f"{(some == m).sum()} {word}"
            for m, word in zip("+=-", ("better", "equal", "worse"), strict=True)
        )

    small, large = marks[is_small], marks[~is_small]
    yield "On small sets the two strategies do not differ", (small == "=").all(), tally(small)
    yield "On larger sets Strategy 2 is never worse", (large != "-").all(), tally(large)

    rng = np.random.default_rng(0)
    cluster = np.vstack([rng.normal(size=(95, 3)), rng.normal(30, size=(5, 3))])
    options = {"method": "kmeans", "scale": None, "pareto_filter": False}
    medoid, centroid = (
        np.linalg.norm(paretoid.select(cluster, 1, representative=way, **options).rows)
        for way in ("medoid", "centroid")
    )
    yield (
        "Strategy 2 withstands outliers better",
        medoid < centroid,
        f"with 5% outliers, {medoid:.2f} against {centroid:.2f} deviations from the true centre",
    )


def _quality(results: Results) -> Iterator[Claim]:
    small, _, large = sizes = results.sizes

    def mean_ranks(objectives: int, method: str) -> list[float]:
        return [results.ranks(objectives, rows)[method].mean() for rows in sizes]

    def trend(objectives: int, method: str) -> str:
        return "mean ranks " + ", ".join(f"{r:.2f}" for r in mean_ranks(objectives, method))

    def always(claim: str, wins: pd.Series) -> Claim:
        return claim, wins.all(), f"on {wins.sum()} of {len(wins)} sets"

    ranks = results.ranks(3, small).mean().sort_values()
    order = ", ".join(f"{method} {rank:.2f}" for method, rank in ranks.items())
    yield "3 objectives, small: weighted ranks best", ranks.index[0] == "weighted", order
    yield "3 objectives, small: kmeans ranks worst", ranks.index[-1] == "kmeans", order
    first, *_, last = mean_ranks(3, "kmeans")
    yield "3 objectives: kmeans improves with size", last < first, trend(3, "kmeans")
    runs = results.runs.query("method == 'kmeans' and objectives == 3")
    offsets = runs.groupby("rows").offset.mean()
    yield (
        "The reason: its centres come nearer to real rows",
        offsets.is_monotonic_decreasing,
        f"centre to pick is {', '.join(f'{offset:.2f}' for offset in offsets)} times the IGD",
    )
    for objectives in 3, 8:
        first, *_, last = mean_ranks(objectives, "weighted")
        claim = f"{objectives} objectives: weighted falls behind with size"
        yield claim, last > first, trend(objectives, "weighted")

    three, eight = (results.igd.loc[objectives][PAPER] for objectives in (3, 8))
    yield always(
        "3 objectives, large: kmeans is always best", three.loc[large].idxmin(axis=1) == "kmeans"
    )
    yield always(
        "8 objectives, large: kmeans is not best", eight.loc[large].idxmin(axis=1) != "kmeans"
    )
    yield (
        "3 objectives: greedy is not very good",
        min(mean_ranks(3, "greedy")) > 2,
        trend(3, "greedy"),
    )
    yield always("8 objectives: greedy is always best", eight.idxmin(axis=1) == "greedy")
    yield always("3 objectives: ward always beats greedy", three.ward < three.greedy)
    yield always("8 objectives: greedy always beats ward", eight.greedy < eight.ward)
    before, after = (igd.div(igd.greedy, axis=0).mean().drop("greedy") for igd in (three, eight))
    yield (
        "From 3 to 8 objectives, the clustering methods lose ground to greedy",
        (after > before).all(),
        "IGD over greedy's: "
        + ", ".join(f"{m} {before[m]:.2f} to {after[m]:.2f}" for m in after.index),
    )


def _time(results: Results) -> Iterator[Claim]:
    small, _, large = results.sizes

    def beaten_by(scores: pd.DataFrame, method: str) -> set[str]:
        return set(scores.index[(scores >= scores.loc[method]).all(axis=1)]) - {method}

    def ratios(scores: pd.DataFrame, one: str, other: str) -> str:
        igd, seconds = scores.loc[one] / scores.loc[other]
        return f"{one} has {igd:.3f} times the IGD of {other}, in {seconds:.2f} times the time"

    def similar(claim: str, scores: pd.DataFrame, pair: list[str]) -> Claim:
        igd, seconds = scores.loc[pair].max() / scores.loc[pair].min()
        return claim, igd < SIMILAR_IGD and seconds < SIMILAR_TIME, ratios(scores, *pair)

    def dominates(claim: str, scores: pd.DataFrame, method: str, rivals: set[str]) -> Claim:
        spared = sorted(rivals - {method} - beaten_by(scores, method))
        return claim, not spared, f"all but {', '.join(spared)}" if spared else "all of them"

    def trade_off(claim: str, scores: pd.DataFrame, other: str) -> Claim:
        igd, seconds = scores.loc["greedy"] / scores.loc[other]
        return claim, igd < 1 < seconds, ratios(scores, "greedy", other)

    a2, b2, a3, b3 = (
        results.normalised(m, rows).loc[PAPER] for m in (3, 8) for rows in (small, large)
    )
    seconds = results.seconds.xs(large, level="rows").sum()
    slowest = seconds[PAPER].drop("greedy").idxmax()
    yield (
        "Large: greedy takes much longer than the others",
        seconds.greedy > MUCH_LONGER * seconds[slowest],
        f"{seconds.greedy / seconds[slowest]:.2f} times as long as {slowest}, the slowest of them",
    )
    yield (
        "Large: greedy removal is inefficient beside greedy inclusion",
        seconds["greedy-removal"] > MUCH_LONGER * seconds.greedy,
        f"it takes {seconds['greedy-removal'] / seconds.greedy:.2f} times as long",
    )
    yield dominates("Figure 2, small: weighted dominates the others", a2, "weighted", set(PAPER))
    yield similar("Figure 2, small: ward is close to weighted", a2, ["ward", "weighted"])
    yield (
        "Figure 2, large: kmeans has the best IGD",
        b2.igd.idxmin() == "kmeans",
        f"{b2.igd.idxmin()} has",
    )
    yield (
        "Figure 2, large: kmeans is quickest",
        b2.seconds.idxmin() == "kmeans",
        f"{b2.seconds.idxmin()} is",
    )
    yield similar("Figure 2, large: kmedoids and ward are close", b2, ["kmedoids", "ward"])
    yield trade_off("Figure 3, small: greedy is better, weighted cheaper", a3, "weighted")
    yield trade_off("Figure 3, large: greedy is better, kmeans cheaper", b3, "kmeans")
    yield dominates(
        "Figure 3, large: kmeans dominates the rest", b3, "kmeans", set(PAPER) - {"greedy"}
    )
