"""`paretoid cluster` on tables as they come, places, vectors and sparse rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from paretoid import ParetoClustering, tables
from paretoid.cli.features import choose_features
from paretoid.cli.options import Columns

CLASSES = np.arange(150) % 3


@pytest.fixture
def customers(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "name": [f"c{row}" for row in range(150)],
            "age": (25 + 20 * CLASSES + rng.normal(0, 2, 150)).round(1),
            "spend": (90 - 30 * CLASSES + rng.normal(0, 3, 150)).round(1),
            "region": np.array(["north", "south", "west"])[CLASSES],
            "comment": [f"called on day {row} about the bill" for row in range(150)],
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(150) % 7, "D"),
            "label": CLASSES + 1,
        }
    )
    frame.loc[[3, 40], "age"] = frame.loc[[7], "region"] = None
    frame.to_csv("a.csv", index=False)
    return frame


def vectors(dtype, width=120):
    rng = np.random.default_rng(0)
    return (rng.normal(size=(3, width))[CLASSES] + rng.normal(0, 0.3, (150, width))).astype(dtype)


def test_a_table_is_read_as_it_is(run, customers):
    done = run("cluster a.csv --json")
    result = done.json
    assert adjusted_rand_score(CLASSES, result["labels"]) == 1
    assert result["columns"] == ["age", "spend", "region"]
    assert result["kinds"] == ["number", "number", "category"]
    assert result["left_out"] == {
        "joined": "dates or times",
        "label": "named like an id or a class",
        "name": "an id",
        "comment": "free text",
    }
    assert "  category: region\n" in done.err
    assert [row["outlier_score"] for row in result["rows"]] == result["outlier_scores"]
    assert result["medians"][0][2] is None


@pytest.mark.parametrize("form", ["parquet", "marks", "commas"])
def test_the_form_of_the_file_changes_nothing(run, customers, form):
    expected = run("cluster a.csv --json").json
    if form == "parquet":
        customers.to_parquet("b")
    else:
        how = {"na_rep": "NA"} if form == "marks" else {"sep": ";", "decimal": ","}
        customers.to_csv("b", index=False, **how)
    result = run("cluster b --json").json
    assert all(result[key] == expected[key] for key in ("labels", "kinds", "left_out"))


@pytest.mark.parametrize("cell", ["4O.5", "41 kg", "inf", "#DIV/0!"])
def test_a_mistyped_number_is_named_by_its_line(run, customers, cell):
    customers["age"] = customers.age.astype(object).mask(customers.index == 9, cell)
    customers.to_csv("a.csv", index=False)
    assert "line 11, column 'age'" in run("cluster a.csv").mistake


def test_units_are_refused_unless_the_column_is_declared(run, customers):
    customers.assign(pack=[f"{c + 1} kg" for c in CLASSES]).to_csv("a.csv", index=False)
    assert "line 2, column 'pack': '1 kg' is not a number" in run("cluster a.csv").mistake
    result = run("cluster a.csv --categorical pack,label --json").json
    assert result["columns"][-2:] == ["label", "pack"]
    assert result["kinds"][-2:] == ["category", "category"]


def test_attached_units_versions_and_postcodes(run, customers):
    customers.assign(mass=[f"{50 + row / 4}kg" for row in range(150)]).to_csv("a.csv", index=False)
    assert "line 2, column 'mass': '50.0kg' is not a number" in run("cluster a.csv").mistake
    versions, postcodes = [f"1.{row}.0.2" for row in range(150)], [f"0{c}00" for c in CLASSES]
    customers.assign(build=versions, zip=postcodes).to_csv("a.csv", index=False)
    done = run("cluster a.csv --categorical zip")
    assert "build (codes in digits)" in done.err
    assert "zip = 0200" in done.err
    assert "line 2, column 'build'" in run("cluster a.csv --columns age,build").mistake


def test_a_word_that_repeats_among_few_numbers_makes_a_category(run, customers):
    customers.assign(doors=np.array(["2", "4", "more"])[CLASSES]).to_csv("a.csv", index=False)
    assert "category: region, doors\n" in run("cluster a.csv").err


def test_methods_for_numbers_leave_out_text_and_refuse_empty_cells(run, customers):
    for option in "--method fmfcmdm --generations 2", "--distances manhattan":
        assert "line 5, column 'age': the cell is empty" in run(f"cluster a.csv {option}").mistake
        assert "region (not numbers)" in run(f"cluster a.csv -k 3 --exclude age {option}").err
    labels = run("cluster a.csv -k 3 --distances gower --json").json["labels"]
    assert adjusted_rand_score(CLASSES, labels) == 1


@pytest.mark.parametrize("option", ["--noise", "--level 0", "--sample-weight age"])
def test_fmfcmdm_refuses_what_it_lacks(run, customers, option):
    mistake = run(f"cluster a.csv --method fmfcmdm {option}").mistake
    assert f"{option.split()[0]} does not apply" in mistake


def test_the_summary_describes_and_tests_each_cluster(run, customers):
    done = run("cluster a.csv --stability --json")
    result, youngest = done.json, done.json["labels"][0]
    text = result["descriptions"][youngest]
    assert set(text.split(", ")) >= {"high spend", "region is north"}
    assert f"Cluster {youngest}, 50 rows (33%): {text}\n  typical: " in done.err
    assert min(result["stability"]) > 0.95
    assert done.err.count("highly stable") == 3


def test_levels_are_listed_and_can_be_chosen(run, customers):
    done = run("cluster a.csv --json")
    levels = done.json["levels"]
    other = next(i for i, level in enumerate(levels) if not level["chosen"])
    assert f"{other}: k = {levels[other]['k']}" in done.err
    assert run(f"cluster a.csv --level {other} --json").json["n_clusters"] == levels[other]["k"]
    assert "no --level 9; the levels are 0: k = " in run("cluster a.csv --level 9").mistake


def test_two_levels_with_as_many_clusters_are_told_apart(run, customers):
    listing = "Levels, for --level: 0: k = 4{}; 1: k = 4, divided another way{}\n"
    assert listing.format(" (this one)", "") in run("cluster a.csv -k 4").err
    assert listing.format("", " (this one)") in run("cluster a.csv -k 4 --level 1").err


def test_noise_and_weights(run):
    rng = np.random.default_rng(0)
    X = np.r_[rng.normal(0, 1, (150, 2)) + 12 * CLASSES[:, None], [[-40, 60], [70, -30]]]
    frame = pd.DataFrame(X, columns=["x", "y"]).assign(w=rng.integers(1, 4, 152))
    frame.to_csv("a.csv", index=False)
    result = run("cluster a.csv -k 3 --noise --sample-weight w --json").json
    model = ParetoClustering(3, noise=True).fit(X, sample_weight=frame.w.to_numpy())
    assert result["labels"] == model.labels_.tolist()
    assert result["labels"][-2:] == [-1, -1]
    assert result["noise"] == 152 - sum(result["sizes"])
    frame.assign(w=frame.w.mask(frame.index == 2, -1)).to_csv("a.csv", index=False)
    assert "line 4, column 'w'" in run("cluster a.csv --sample-weight w").mistake


def test_haversine_finds_latitude_and_longitude(run):
    rng = np.random.default_rng(0)
    north, east = (
        np.array([[10, 180], [50, 20], [-30, -60]])[CLASSES] + rng.normal(size=(150, 2))
    ).T
    frame = pd.DataFrame({"shop_lng": (east + 180) % 360 - 180, "shopLat": north, "sales": 5})
    frame.to_csv("a.csv", index=False)
    for columns in "", "--columns shop_lng,shopLat":
        done = run(f"cluster a.csv --distances haversine -k 3 {columns}")
        assert "shopLat (latitude), shop_lng (longitude)" in done.err
        assert adjusted_rand_score(CLASSES, done.table.cluster) == 1
    frame.set_axis(["x", "y", "z"], axis=1).to_csv("a.csv", index=False)
    assert "LATITUDE,LONGITUDE" in run("cluster a.csv --distances haversine").mistake
    assert "is no latitude" in run("cluster a.csv --distances haversine --columns x,y").mistake


def test_many_clusters_get_no_memberships(run, monkeypatch):
    np.save("a.npy", np.random.default_rng(0).random((400, 2)))
    monkeypatch.delattr(ParetoClustering, "memberships_")
    done = run("cluster a.npy -k 130 --distances euclidean")
    assert list(done.table) == ["0", "1", "cluster", "outlier_score"]
    assert "Memberships are not written" in done.err


@pytest.mark.parametrize(("dtype", "width"), [("f2", 4000), ("f4", 120), ("f2", 8)])
def test_an_array_keeps_its_precision(run, dtype, width):
    np.save("a.npy", vectors(dtype, width))
    table = tables.read("a.npy")
    X = choose_features(table, Columns(), "tables").X
    assert X.dtype == dtype
    assert np.shares_memory(X, table.cells[0].to_numpy())
    rows = run("cluster a.npy -k 3").table
    assert adjusted_rand_score(CLASSES, rows.cluster) == 1
    assert ("0" in rows) == (width == 8)


@pytest.mark.parametrize("kind", [pa.list_(pa.float32()), pa.list_(pa.float32(), 120)])
def test_a_column_of_vectors_is_clustered_and_the_rest_passes(run, kind):
    cells = vectors("f4").tolist()
    columns = {"title": [f"t{row}" for row in range(150)], "stars": np.arange(150) % 5}
    pq.write_table(pa.table(columns | {"v": pa.array(cells, kind)}), "a.parquet", 64)
    rows = run("cluster a.parquet -k 3").table
    assert list(rows)[:3] == ["title", "stars", "cluster"]
    assert adjusted_rand_score(CLASSES, rows.cluster) == 1
    assert "by itself" in run("cluster a.parquet --columns v,stars").mistake
    pq.write_table(pa.table({"v": [*cells, [1.0]]}), "a.parquet")
    assert "row 150, column 'v': the vector has 1 numbers" in run("cluster a.parquet").mistake


def test_a_sparse_matrix_stays_sparse(run):
    rng = np.random.default_rng(0)
    counts = (rng.random((150, 300)) < 0.3) * (np.arange(300) % 3 == CLASSES[:, None])
    sparse.save_npz("a.npz", sparse.coo_matrix(counts * 1))
    Path("titles.csv").write_text("title\n" + "".join(f"t{row}\n" for row in range(150)))
    assert sparse.issparse(tables.read("a.npz", sparse=True).sparse)
    assert adjusted_rand_score(CLASSES, run("cluster a.npz -k 3").table.cluster) == 1
    assert run("cluster a.npz -k 3 --join titles.csv").table.title[149] == "t149"
    Path("terms.txt").write_text("".join(f"{'abc'[j % 3]}{j}\n" for j in range(300)))
    texts = run("cluster a.npz -k 3 --terms terms.txt --json").json["descriptions"]
    assert sorted("".join({term[0] for term in text.split(", ")}) for text in texts) == list("abc")
    assert "151 lines" in run("cluster a.npz --terms titles.csv").mistake
    assert "is no table" in run("select a.npz -k 3").mistake
    assert "sparse" in run("cluster a.npz --method fmfcmdm").mistake
    np.savez("b.npz", X=counts)
    assert "save a dense array as .npy" in run("cluster b.npz").mistake
    Path("c.npz").write_bytes(Path("a.npz").read_bytes()[:400])
    assert "cannot be read as a sparse matrix" in run("cluster c.npz").mistake
