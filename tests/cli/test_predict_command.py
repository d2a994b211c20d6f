from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, save_npz

import paretoid
from paretoid.cli import patterns
from paretoid.clustering import distributed
from paretoid.tables import many


def customers(seed, rows=150):
    rng, kind = np.random.default_rng(seed), np.arange(rows) % 3
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "income": rng.normal(30_000 + 30_000 * kind, 3000).round(),
            "visits": rng.normal(np.array([20, 5, 40])[kind], 2).round(1),
            "plan": np.array(["01", "02", "gold"])[kind],
        }
    )


def read(path):
    return pd.read_csv(path, dtype={"plan": str})


@pytest.fixture
def saved(run):
    customers(0).to_csv("old.csv", index=False)
    assert "Wrote model" in run("cluster old.csv -k 3 --save model -o segments.csv").err
    return read("segments.csv")


@pytest.mark.parametrize("options", ["", "--noise", "--method fmfcmdm --exclude plan"])
def test_the_training_file_gets_its_columns_again(run, options):
    customers(0).to_csv("old.csv", index=False)
    first = run(f"cluster old.csv -k 3 --save model {options}").table
    again = run("predict model old.csv").table
    pd.testing.assert_frame_equal(again[first.columns], first)
    assert set(again["unfamiliar"].str.lower()) == {"false"}


def test_next_month_is_read_by_name_and_odd_rows_are_marked(run, saved):
    new = customers(1).iloc[:, :0:-1].assign(note="=1+1")
    new.loc[4, "visits"], new.loc[5, "visits"] = 4000, np.nan
    new.to_csv("new.csv", index=False, sep=";", decimal=",")
    done = run("predict model new.csv -o out.csv")
    out = read("out.csv")
    assert list(out)[:5] == [*new, "cluster"]
    assert out["cluster"].drop(4).tolist() == saved["cluster"].drop(4).tolist()
    assert np.flatnonzero(out["unfamiliar"]).tolist() == [4]
    assert out.filter(like="membership").loc[4].max() < 0.4
    assert "so marked unfamiliar: 1 row" in done.err
    figures = run("predict model new.csv --json").json
    assert figures["labels"] == out["cluster"].tolist()
    assert (sum(figures["sizes"]), sum(figures["unfamiliar"])) == (150, 1)


def test_codes_stay_text_in_a_file_that_has_no_words(run, saved):
    new = customers(1).query("plan != 'gold'").assign(income=np.nan, visits=np.nan)
    new.to_csv("new.csv", index=False)
    found = run("predict model new.csv").table["cluster"].astype(int).tolist()
    assert found == saved["cluster"][new.index].tolist()


def test_mistakes_are_named(run, saved):
    customers(1).drop(columns="visits").to_csv("short.csv", index=False)
    assert "short.csv lacks the column 'visits'" in run("predict model short.csv").mistake
    Path("typo.csv").write_text("income,visits,plan\n30000,20,01\n3o000,20,01\n31000,21,01\n")
    assert "typo.csv, line 3, column 'income'" in run("predict model typo.csv").mistake
    assert "old.csv is not a model" in run("predict old.csv model").mistake
    assert "nowhere: No such file" in run("predict nowhere old.csv").mistake
    assert "knows its own" in run("predict model old.csv --columns income").mistake
    assert "would overwrite the input" in run("cluster old.csv --save old.csv").mistake
    assert "is another output too" in run("cluster old.csv --save a.csv -o a.csv").mistake
    assert "folder does not exist" in run("cluster old.csv --save no/model").mistake


def test_columns_without_names(run):
    X = customers(0)[["id", "income", "visits"]].to_numpy()
    np.savetxt("bare.txt", X)
    first = run("cluster bare.txt -k 3 --save model -o a.csv")
    assert (first.status, run("predict model bare.txt -o b.csv").status) == (0, 0)
    assert read("a.csv")["cluster"].tolist() == read("b.csv")["cluster"].tolist()

    model = paretoid.ParetoClustering(3).fit(X[:, 1:])
    model.save("of_array")
    assert "takes 2 columns without names" in run("predict of_array bare.txt").mistake
    labels = run("predict of_array bare.txt --columns 1,2 --json").json["labels"]
    assert labels == model.labels_.tolist()


def test_vectors_and_sparse_rows(run):
    rates = 0.05 + 2 * (np.arange(90)[:, None] % 3 == np.arange(60) // 20)
    counts = np.random.default_rng(0).poisson(rates).astype(float)
    save_npz("words.npz", csr_array(counts))
    pd.DataFrame({"title": "x", "vector": list(counts)}).to_parquet("texts.parquet")
    for file in "words.npz", "texts.parquet":
        first = run(f"cluster {file} -k 3 --save model").table
        pd.testing.assert_frame_equal(run(f"predict model {file}").table.iloc[:, :-1], first)


@pytest.fixture
def parts(run):
    Path("parts").mkdir()
    for at in range(3):
        customers(at, 900).to_csv(f"parts/{at}.csv", index=False)
    Path("parts/3.csv").write_text("id,income,visits,plan\n")


def test_small_files_are_one_table_or_get_an_output_each(run, parts):
    whole = run("cluster parts/*.csv -k 3 --save model").table
    assert run("cluster parts/*.csv -k 3 -o out").status == 0
    assert run("predict model parts/*.csv -o new/*-labelled.parquet").status == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["0.csv", "1.csv", "2.csv"]
    each = pd.concat(read(f"out/{at}.csv") for at in range(3))
    again = pd.concat(pd.read_parquet(f"new/{at}-labelled.parquet") for at in range(3))
    expected = whole["cluster"].astype(int).tolist()
    assert each["cluster"].tolist() == again["cluster"].tolist() == expected
    assert run("predict model parts/*.csv").table["cluster"].equals(whole["cluster"])


def test_large_files_are_sampled(run, parts, monkeypatch):
    monkeypatch.setattr(patterns, "_SMALL_BYTES", 0)
    monkeypatch.setattr(distributed, "FEWEST_ROWS", 500)
    monkeypatch.setattr(distributed, "MOST_ROWS", 500)
    assert "give -o a folder" in run("cluster parts/*.csv -o all.csv").mistake
    assert "--json needs all the rows" in run("cluster parts/*.csv -o out --json").mistake
    assert "would overwrite the input" in run("cluster parts/*.csv -o parts").mistake
    done = run("cluster parts/*.csv -k 3 -o out --save model")
    assert "in a sample of 50" in done.err
    assert "Labelled 2,700 rows. By cluster: 0: 900; 1: 900; 2: 900" in done.err
    labels = paretoid.load("model").predict(customers(2, 900))
    assert read("out/2.csv")["cluster"].tolist() == labels.tolist()


def test_a_fault_in_one_file_replaces_no_output(run, saved, parts):
    Path("out").mkdir()
    Path("out/0.csv").write_text("old")
    customers(2).drop(columns="plan").to_csv("parts/2.csv", index=False)
    assert "parts/2.csv lacks the column 'plan'" in run("predict model parts/*.csv -o out").mistake
    assert [path.read_text() for path in Path("out").iterdir()] == ["old"]


def test_parts_of_parquet_files_in_folders_get_names_of_their_own(run, saved, monkeypatch):
    monkeypatch.setattr(many, "_CELLS_PER_PARTITION", 400)
    for month in 1, 2:
        Path(f"year/month={month}").mkdir(parents=True)
        customers(month).to_parquet(f"year/month={month}/a.parquet", row_group_size=100)
    assert run("predict model year -o out").status == 0
    names = [f"month={month}-a-{row:012}.parquet" for month in (1, 2) for row in (0, 100)]
    assert sorted(path.name for path in Path("out").iterdir()) == names
    out = pd.concat(pd.read_parquet(f"out/{name}") for name in names)
    assert out["cluster"].tolist() == 2 * saved["cluster"].tolist()


def test_a_column_that_the_fit_left_out_may_be_missing(run):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(200, 2)) + 9 * rng.integers(0, 2, (200, 1)))
    rows = rows.set_axis(["a", "b"], axis=1)
    rows.to_csv("new.csv", index=False)
    rows.assign(flag=rng.integers(0, 2, 200)).to_csv("old.csv", index=False)
    run("cluster old.csv --save model -o old-out.csv")
    run("predict model new.csv -o new-out.csv")
    assert pd.read_csv("new-out.csv")["cluster"].equals(pd.read_csv("old-out.csv")["cluster"])


def test_columns_are_found_in_another_letter_case(run, saved):
    customers(0).rename(columns=str.upper).to_csv("new.csv", index=False)
    found = run("predict model new.csv").table
    assert list(found)[:4] == ["ID", "INCOME", "VISITS", "PLAN"]
    assert found["cluster"].astype(int).tolist() == saved["cluster"].tolist()
    twice = customers(0).rename(columns={"visits": "Visits"}).assign(VISITS=0)
    twice.to_csv("new.csv", index=False)
    assert "lacks the column 'visits'" in run("predict model new.csv").mistake


@pytest.mark.parametrize("output", ["out.csv", "folder"])
def test_categories_that_the_model_has_not_met_are_counted(run, saved, output):
    new = customers(1).replace({"gold": "Gold"})
    new.loc[:1, "plan"] = "", "NA"
    for name in "new1.csv", "new2.csv":
        new.to_csv(name, index=False)
    said = run(f"predict model new*.csv -o {output}").err
    assert "so taken as empty: 100 cells of plan, such as 'Gold'" in said
    assert "New to the model" not in run("predict model old.csv").err


@pytest.mark.parametrize("fitted_on", ["sheet.xlsx", "export.csv", "typed.parquet"])
def test_true_and_false_are_the_same_in_every_format(run, fitted_on):
    rows = customers(0).assign(plan=lambda rows: rows["plan"] == "gold")
    rows.to_excel("sheet.xlsx", index=False)
    rows.to_parquet("typed.parquet")
    rows.assign(plan=np.where(rows["plan"], "TRUE", "FALSE")).to_csv("export.csv", index=False)
    fitted = run(f"cluster {fitted_on} -k 3 --save model").table
    for file in "sheet.xlsx", "export.csv", "typed.parquet":
        done = run(f"predict model {file}")
        assert "New to the model" not in done.err
        assert done.table["membership_0"].tolist() == fitted["membership_0"].tolist()
