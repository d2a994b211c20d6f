import matplotlib.pyplot as plt
import pytest

import paretoid
from benchmarks.studies.selection import study
from benchmarks.studies.selection_claims import claims


def test_the_study_runs_at_a_tiny_size(tmp_path, capsys):
    plt.switch_backend("agg")
    results = study(["DTLZ1"], (20, 40, 80), k=5, runs=2, folder=tmp_path, processes=1)
    printed = capsys.readouterr().out
    assert all(f"### Table {number}:" in printed for number in ("I", "II", "III"))
    assert len(list(tmp_path.glob("selection-figure-?.png"))) == 2
    points = paretoid.datasets.front("DTLZ1", 8, 40)
    greedy = paretoid.select(points, 5, method="greedy", scale=None, pareto_filter=False)
    assert results.igd.greedy[8, 40, "DTLZ1"] == pytest.approx(greedy.igd)

    for igd, held in (0, True), (9, False):
        results.igd["greedy"] = igd
        verdicts = {claim: verdict for claim, verdict, _ in claims(results)}
        assert verdicts["8 objectives: greedy is always best"] == held
