"""Our IGD and IGD+ beside the values that the BenchSS study printed for its fronts."""

from pathlib import Path

import moocore
import pandas as pd

from benchmarks.archives import Case, fronts
from benchmarks.harness import table, verdict
from benchmarks.selection import ours

MEASURES = {"igd": moocore.igd, "igd+": moocore.igd_plus}


def printed(case: Case, measure: str, **options: str) -> float:
    """Return an indicator of our picks, to the study's three digits."""
    picks = ours(case.points, case.k, **options).picks
    return float(f"{MEASURES[measure](case.points[picks], case.points):.3g}")


def lines(cases: list[Case], published: pd.Series):
    for case in cases:
        igd, plus = published[case.name, "igd"], published[case.name, "igd+"]
        repeated = [
            (printed(case, "igd", method="greedy"), igd["GIGDSS"]),
            (printed(case, "igd+", method="greedy", indicator="igd+"), plus["GIGD+SS"]),
            (printed(case, "igd", method="farthest"), igd["DSS"]),
        ]
        beaten = [
            (printed(case, "igd"), igd.min()),
            (printed(case, "igd+", indicator="igd+"), plus.min()),
        ]
        met = all(a == b for a, b in repeated) and all(a <= b for a, b in beaten)
        yield case.name, *(f"{a:#.3g} / {b:#.3g}" for a, b in repeated + beaten), verdict(met)


def run(data: Path | None) -> None:
    if data is None:
        print("\nThis comparison needs --data.")
        return
    values = pd.read_csv(data / "published-selection.csv")
    published = values.set_index(["set", "metric", "method"])["value"].sort_index()
    header = (
        "Set",
        "`greedy` IGD",
        "`greedy` IGD+",
        "`farthest` IGD",
        "`auto` IGD",
        "`auto` IGD+",
        "",
    )
    table(
        "Ours / published (for `auto`, the best method's)", header, lines(fronts(data), published)
    )
