"""The experiments of Liu, Chen, Chen and Liu (2019), with and without labels.

python -m benchmarks.studies.clustering [PART ...] [--data FOLDER]
"""

import argparse
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.harness import table
from benchmarks.labelled import PAPER_SETS, draw_known
from benchmarks.studies import clustering_runs as runs
from benchmarks.studies.clustering_figures import draw_front
from benchmarks.studies.runner import RESULTS, grid, run_jobs

TIMED_RUNS = 3
SCORES = {"rand": "Rand index", "f": "pairwise F-measure", "minkowski": "Minkowski score"}

# A column of a table: its heading, the method, and the labels that it may choose with.
Entrants = dict[str, tuple[str, str]]
PAPER: Entrants = {"FMFCMDM + labels": ("FMFCMDM", "tenth"), "FMFCMDM": ("FMFCMDM", "none")}
PARETO: Entrants = {
    "Pareto + labels": ("ParetoClustering", "tenth"),
    "Pareto": ("ParetoClustering", "none"),
}


@dataclass(frozen=True)
class Study:
    data: Path | None
    sets: list[str]
    runs: int = 20
    rows: int = 600  # of a generated set
    results: Path = RESULTS
    processes: int | None = None

    def known(self) -> None:
        """Known k, against the fuzzy rivals."""
        oracle = {"FMFCMDM + all labels": ("FMFCMDM", "all")}
        rivals, one_start = _unlabelled(runs.KNOWN_K_RIVALS), _unlabelled(runs.ONE_START_RIVALS)
        scores = self._scores(oracle | PAPER | rivals | one_start, told_k=True)
        main = scores[~scores.entrant.isin(one_start)]
        for score, name in SCORES.items():
            _by_set(f"Known k: mean {name}", main, score)
            _by_set(f"Known k: best {name}", main, score, "min" if score == "minkowski" else "max")
        _by_set("Known k: the usual distance (and its runs)", _papers(scores), "distance", _usual)
        _summary("Known k: means over the sets", scores)
        groups = {"best of ten starts": rivals, "one start": one_start}
        _unbeaten("Known k: sets on which no rival does better", scores, groups)
        weighted = scores[scores.entrant.isin(["RWL", "RWG"])]
        _by_set("The weight of path distance over Euclidean", weighted, "path_weight", "median")

    def operators(self) -> None:
        """RM-MEDA with differential evolution (DE) and alone."""
        jobs = grid(name=self.sets, rows=[self.rows], seed=range(self.runs))
        results = self._run(runs.compare_operators, jobs, "operators", self.processes)
        means = results.groupby("name", sort=False).mean().drop(columns=["rows", "seed"])
        means.insert(1, "best", results.groupby("name").covers.max())
        header = ["set", "DE covers alone", "its best", "alone covers DE", "DE covers alone × 2"]
        header += ["alone × 2 covers DE", "distribution, DE", "distribution, alone"]
        table(
            "Operators: coverage and distribution", header, means.map("{:.3f}".format).itertuples()
        )

    def unknown(self) -> None:
        """Unknown k, against the methods that also find it."""
        rivals = _unlabelled(runs.UNKNOWN_K_RIVALS)
        scores = self._scores(PAPER | rivals, told_k=False)
        for score, name in SCORES.items():
            _by_set(f"Unknown k: mean {name}", scores, score)
        _by_set("Unknown k: the usual distance (and its runs)", _papers(scores), "distance", _usual)
        _by_set("Unknown k: the usual k (and its runs)", scores, "k", _usual)
        _summary("Unknown k: means over the sets", scores)
        _unbeaten("Unknown k: sets on which no rival does better", scores, {"all five": rivals})

    def pareto(self) -> None:
        """ParetoClustering, on the same runs."""
        told, open_ = (self._scores(PARETO, told_k=told_k) for told_k in (True, False))
        both = pd.concat([told, open_.assign(entrant=open_.entrant + ", k open")])
        _by_set("ParetoClustering: mean Rand index", both, "rand")
        _by_set("ParetoClustering: the usual k (and its runs)", open_, "k", _usual)
        _summary("ParetoClustering: means over the sets", both)

    def timing(self) -> None:
        """Running time against MOECDM and MOEACDM, one fit at a time on one thread."""
        times = []
        for told_k, names in (True, ("FMFCMDM", "MOECDM")), (False, ("FMFCMDM-UK", "MOEACDM")):
            for entrant, method in zip(names, ("FMFCMDM", "MOECDM"), strict=True):
                job = {
                    "rows": [self.rows],
                    "method": [method],
                    "labels": ["tenth"],
                    "told_k": [told_k],
                }
                runs.score(None, "Circle", 60, method, "tenth", told_k, 0)  # loads the kernels
                jobs = grid(name=self.sets, **job, seed=range(min(self.runs, TIMED_RUNS)))
                times.append(self._run(runs.score, jobs, "timing", 1).assign(entrant=entrant))
        _by_set("Mean seconds of a fit", pd.concat(times), "seconds")
        _summary("Those fits' scores, with labels", pd.concat(times))

    def figures(self) -> None:
        """Figures 4 to 7."""
        for name, k in (
            ("Connected1", 3),
            ("Circle", 3),
            ("Separated2", runs.RANGE),
            ("Flame", runs.RANGE),
        ):
            if name in self.sets:
                X, y = runs.load(self.data, name, self.rows)
                model = runs.fit("FMFCMDM", k, X, draw_known(y, 0), 0)
                path = self.results / f"front-{name.lower()}.png"
                draw_front(model, X, y, f"{name}\nn_clusters={k}", path)
                print(f"\nDrew {path}")

    def _scores(self, entrants: Entrants, *, told_k: bool) -> pd.DataFrame:
        each = grid(name=self.sets, rows=[self.rows], told_k=[told_k], seed=range(self.runs))
        jobs = [
            job | {"method": m, "labels": labels} for m, labels in entrants.values() for job in each
        ]
        results = self._run(runs.score, jobs, "scores", self.processes)
        return results.assign(entrant=[name for name in entrants for _ in each])

    def _run(self, measure, jobs, name: str, processes: int | None) -> pd.DataFrame:
        log = self.results / f"clustering-{name}.jsonl"
        return run_jobs(partial(measure, self.data), jobs, log, processes)


PARTS = ["known", "operators", "unknown", "pareto", "timing", "figures"]


def _unlabelled(methods) -> Entrants:
    return {name: (name, "none") for name in methods}


def _papers(scores: pd.DataFrame) -> pd.DataFrame:
    return scores[scores.method == "FMFCMDM"]


def _usual(values: pd.Series) -> str:
    counts = values.value_counts()
    return f"{counts.index[0]} ({counts.iloc[0]})"


def _pivot(scores: pd.DataFrame, value: str, how="mean") -> pd.DataFrame:
    return scores.pivot_table(value, "name", "entrant", how, sort=False)


def _by_set(title: str, scores: pd.DataFrame, value: str, how="mean") -> None:
    cells = _pivot(scores, value, how).map(
        lambda cell: cell if isinstance(cell, str) else f"{cell:.3f}"
    )
    table(title, ["set", *cells], cells.itertuples())


def _summary(title: str, scores: pd.DataFrame) -> None:
    scores = scores.assign(right=scores.k == scores.classes)
    means = scores.groupby("entrant", sort=False)[[*SCORES, "right"]].mean().map("{:.3f}".format)
    table(title, ["method", *SCORES.values(), "share with the true k"], means.itertuples())


def _unbeaten(title: str, scores: pd.DataFrame, groups: dict[str, Entrants]) -> None:
    """Count the sets where all three scores, to three decimals, are as good as every rival's."""
    scores = scores.assign(minkowski=-scores.minkowski)

    def count(entrant: str, rivals: Entrants, ways: list[str]) -> int:
        tables = [_pivot(scores, score, how).round(3) for score in SCORES for how in ways]
        leads = [cells[entrant] >= cells[list(rivals)].max(axis=1) for cells in tables]
        return int(pd.concat(leads, axis=1).all(axis=1).sum())

    rows = [
        [entrant, group, count(entrant, rivals, ["mean"]), count(entrant, rivals, ["mean", "max"])]
        for entrant in _papers(scores).entrant.unique()
        for group, rivals in groups.items()
    ]
    table(title, ["method", "rivals", "by mean", "by mean and best run"], rows)


def run(data: Path | None, parts: list[str] = PARTS, **options) -> None:
    study = Study(data, [*runs.GENERATED, *(PAPER_SETS if data else ())], **options)
    for part in parts:
        getattr(study, part)()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument(
        "--data", type=Path, help="the public sets; default: the generated six alone"
    )
    parser.add_argument("--runs", type=int, default=Study.runs)
    parser.add_argument("--processes", type=int, help="default: one for each core")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part named {', '.join(sorted(unknown))}")
    run(options.data, options.parts or PARTS, runs=options.runs, processes=options.processes)


if __name__ == "__main__":
    main()
