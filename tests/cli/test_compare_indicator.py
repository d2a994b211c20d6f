from pathlib import Path

import numpy as np
import pytest

import paretoid


def test_compare_ranks_by_the_indicator_asked_for(run):
    np.save("front.npy", points := paretoid.datasets.front("DTLZ2", 3, 200))
    done = run("compare front.npy -k 8 --indicator hypervolume --ref 2,2,2 --runs 4 --plot a.svg")
    scores = done.table.set_index("method")
    greedy = paretoid.select(points, 8, method="greedy", indicator="hypervolume", ref=2)
    assert float(scores.hypervolume["greedy"]) == pytest.approx(greedy.hypervolume)
    assert scores["rank"].to_dict() == {"auto": "1", "greedy": "2"}
    assert "Mean hypervolume" in done.err
    assert "mean hypervolume" in Path("a.svg").read_text("utf-8")


def test_compare_takes_a_pattern(run):
    np.save("whole.npy", points := paretoid.datasets.front("DTLZ2", 3, 200))
    np.save("part1.npy", points[:80])
    np.save("part2.npy", points[80:])
    options = "-k 8 --runs 2 --methods auto,farthest"
    whole, parts = (run(f"compare {file} {options}") for file in ("whole.npy", "part*.npy"))
    assert parts.table["igd"].tolist() == whole.table["igd"].tolist()
    assert "With only 2 runs the marks mean little" in parts.err
