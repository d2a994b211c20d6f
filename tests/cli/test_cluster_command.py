from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from paretoid.datasets import shape

CLUSTER = "cluster points.csv --method fmfcmdm --population 12 --generations 2"
X, CLASSES = shape("separated1", 90)


@pytest.fixture(autouse=True)
def points(run):
    frame = pd.DataFrame({"customerId": [f"{7 * row:04}" for row in range(90)]})
    frame[["x", "grid"]] = X
    frame["note"] = "seen 2 times"
    frame["label"] = CLASSES
    frame["kind"] = np.where(np.arange(90) < 30, np.array(["a", "b", "c"])[CLASSES], "")
    frame.to_csv("points.csv")
    return frame


@pytest.mark.parametrize(
    "line", ["cluster points.csv -k 3 --exclude kind", f"{CLUSTER} -k 2-5 --known-labels KIND"]
)
def test_every_row_gets_a_cluster_and_memberships(run, points, line):
    done = run(line)
    rows = done.table
    assert rows.customerId.equals(points.customerId)
    assert adjusted_rand_score(CLASSES, rows.cluster) == 1
    shares = rows.filter(like="membership_").astype(float).to_numpy()
    assert shares.argmax(axis=1).tolist() == rows.cluster.map(int).tolist()
    assert "Features: x, grid\n" in done.err
    for fact in "Unnamed: 0 (a row counter)", "customerId (named like", "note (":
        assert fact in done.err


def test_the_profile_is_in_the_files_units(run):
    result = run(f"{CLUSTER} -k 3 --standardise --json --plot a.png --report a.html").json
    assert result["sizes"] == [30, 30, 30]
    first = np.median(X[np.array(result["labels"]) == 0], axis=0)
    np.testing.assert_allclose(result["medians"][0], first)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert "3 clusters in 90 rows" in Path("a.html").read_text()


def test_columns_can_be_named_or_excluded(run):
    assert run(f"{CLUSTER} -k 3 --columns label,X --json").json["columns"] == ["label", "x"]
    assert run(f"{CLUSTER} -k 3 --exclude grid --json").json["columns"] == ["x"]


def test_a_result_can_be_clustered_again_without_losing_columns(run):
    first = run(f"{CLUSTER} -k 3")
    Path("points.csv").write_text(first.out)
    second = run(f"{CLUSTER} -k 2")
    assert "Features: x, grid\n" in second.err
    assert second.table.iloc[:, : first.table.shape[1]].equals(first.table)
    assert set(second.table.cluster_2) == {"0", "1"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,2\n5,l7\n3,4\n9,1\n", "line 3, column 'y': 'l7' is not a number"),
        ("x,y\n1,2\n5,\n3,4\n", "line 3, column 'y': the cell is empty"),
        ("x,y\n1,2 kg\n5,7 kg\n3,4 kg\n", "line 2, column 'y': '2 kg' is not a number"),
        ("id,name\n4,a\n9,b\n", "no column is left"),
    ],
)
def test_a_column_meant_as_numbers_is_never_dropped(run, text, cause):
    Path("points.csv").write_text(text)
    assert cause in run(f"{CLUSTER} -k 2").mistake


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-k 0", "-k takes"),
        ("-k 200", "200"),
        ("--method pareto", "--method is given twice"),
        ("--distances path", "--distances does not apply"),
        ("--known-labels note", "two classes"),
    ],
)
def test_a_mistake_is_one_line_that_names_its_cause(run, options, cause):
    assert cause in run(f"{CLUSTER} {options}").mistake


def test_an_unknown_method_is_refused(run):
    assert "pareto, fmfcmdm" in run("cluster points.csv --method kmeans").mistake
