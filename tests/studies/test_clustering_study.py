import re

import numpy as np
import pandas as pd

from benchmarks.labelled import draw_known, public_set
from benchmarks.studies.clustering import PARTS, Study


def test_the_study_runs_at_a_tiny_size(tmp_path, capsys):
    study = Study(None, ["Separated2"], runs=1, rows=60, results=tmp_path, processes=1)
    for part in PARTS:
        getattr(study, part)()
    tables = {text.split("\n")[0]: text for text in capsys.readouterr().out.split("### ")[1:]}
    assert "| Separated2 | 1.000 | 1.000 |" in tables["Known k: mean Rand index"]
    assert "| Separated2 | 5 (1) |" in tables["Unknown k: the usual k (and its runs)"]
    assert "| Separated2 | 1.000 |" in tables["ParetoClustering: mean Rand index"]
    assert re.search(r"Separated2( \| \d+\.\d+){4} \|", tables["Mean seconds of a fit"])
    assert not any("nan" in text for text in tables.values())
    assert (tmp_path / "front-separated2.png").stat().st_size > 10_000


def test_a_public_set_keeps_its_labels_out_of_the_features(tmp_path):
    (tmp_path / "clusters").mkdir()
    frame = pd.DataFrame({"x": [5, 6], "label1": [1, 1], "label": [0, 2]})
    frame.to_csv(tmp_path / "clusters" / "tiny.csv.gz", index=False)
    np.testing.assert_equal(public_set(tmp_path, "tiny"), ([[5], [6]], [[-1, 1], [0, 0]]))


def test_a_draw_keeps_a_tenth_of_each_class_and_at_least_two():
    known = draw_known(np.repeat([-1, 0, 1], [30, 5, 100]), 0)
    assert np.bincount(known + 1).tolist() == [123, 2, 10]
