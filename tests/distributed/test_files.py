import io
import json
import sys

import numpy as np
import pandas as pd
import pytest

import paretoid
from paretoid.cli import run
from paretoid.tables import many

AIMS = ["-k", "5", "--objectives", "cost,range", "--maximise", "range"]


@pytest.fixture(autouse=True)
def streamed(monkeypatch):
    monkeypatch.setattr("paretoid.cli.patterns._SMALL_BYTES", -1)


@pytest.fixture
def table(tmp_path, monkeypatch):
    """An archive that is also saved in runs/, with an empty file and one of reordered columns."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(many, "_CELLS_PER_PARTITION", 300)
    rng = np.random.default_rng(0)
    cost = rng.random(900)
    table = pd.DataFrame({"name": [f"{at:04}x" for at in range(900)], "cost": cost})
    table["range"] = np.sqrt(cost) - rng.random(900) / 50
    (tmp_path / "runs").mkdir()
    parts = table[:500], table[:0], table[500:].iloc[:, ::-1]
    for name, part in zip("abc", parts, strict=True):
        part.to_parquet(f"runs/{name}.parquet", row_group_size=40, index=False)
        part.to_csv(f"runs/{name}.csv", index=False)
    return table


def expected(table):
    return paretoid.select(table, 5, objectives=["cost", "range"], maximise="range")


def assert_same_picks(output, table):
    found = pd.read_csv(io.StringIO(output))
    pd.testing.assert_frame_equal(found.iloc[:, :3], expected(table).rows.reset_index(drop=True))
    starts = found["file"].str.startswith("runs/c") * 500
    assert (starts + found["row"]).tolist() == expected(table).indices.tolist()


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_picks_are_those_of_one_table_with_their_files_and_rows(table, capsys, kind):
    assert run(["select", f"runs/*.{kind}", *AIMS]) == 0
    assert_same_picks(capsys.readouterr().out, table)


def test_on_a_cluster(table, capsys, cluster):
    earlier_tasks = cluster.scheduler.n_tasks
    assert run(["select", "runs/*.parquet", *AIMS, "--scheduler", cluster.scheduler_address]) == 0
    assert_same_picks(capsys.readouterr().out, table)
    assert cluster.scheduler.n_tasks > earlier_tasks + 10


def test_json_details_and_a_plot(table, capsys, tmp_path):
    assert run(["select", "runs/*.csv", *AIMS, "--json", "--details", "--plot", "p.png"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["igd"] == pytest.approx(expected(table).igd)
    assert [row["count"] for row in result["rows"]] == expected(table).counts.tolist()
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_a_large_parquet_file_is_split(table):
    files = many.read_many("runs/a.parquet")
    assert [len(part.compute()) for part in files.to_delayed()] == [80] * 5 + [100]


def damage_pages(path, table):
    table.to_parquet(path)
    path.write_bytes(b"PAR1" + bytes(200) + path.read_bytes()[204:])


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path, table: table.drop(columns="cost").to_parquet(path), "has other columns"),
        (lambda path, table: table.assign(more=1).to_parquet(path), "has other columns"),
        (lambda path, table: path.write_bytes(b"PAR1 cut short"), "cannot be read"),
        (lambda path, table: path.write_bytes(b""), "cannot be read"),
        (damage_pages, "cannot be read"),
        (
            lambda path, table: table.assign(cost=table.cost.mask(table.index == 777)).to_parquet(
                path, row_group_size=50
            ),
            "row 777, column 'cost' is NaN",
        ),
    ],
)
def test_a_bad_file_is_named(table, capsys, tmp_path, write, cause):
    write(tmp_path / "runs/d.parquet", table)
    assert run(["select", "runs/*.parquet", *AIMS]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "runs/d.parquet" in line
    assert cause in line


@pytest.mark.usefixtures("table")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nothing/*.csv"], "no file matches"),
        (["runs/b.*"], "have no rows"),
        (["runs/*.csv", "-o", "runs/c.csv"], "would overwrite the input"),
        (["runs/*.csv", "--by", "name"], "--by needs the whole archive"),
        (["runs/*.csv", "--method", "ward"], "'ward' needs the whole archive"),
    ],
)
def test_mistakes_are_named(capsys, arguments, cause):
    assert run(["select", *arguments, *AIMS]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.usefixtures("table")
def test_the_missing_extra_is_named(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "dask", None)
    assert run(["select", "runs/*.csv", *AIMS]) == 2
    assert "paretoid[dask]" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("1 9\n2 8\n", "Segmentation fault\n", "b holds neither rows nor the columns"),
        (
            "c\tm\n900,5\t5\n950,5\t4\n",
            "c\tm\n1.200\t3\n2.500\t2\n",
            "b, line 2, column 'c': '1.200' can be read in two ways",
        ),
        ("c\tm\n900,5\t5\n", "c\tm\n1.25\t3\n", "b and the first file seem to differ"),
    ],
)
def test_a_file_that_does_not_belong_is_named(tmp_path, capsys, first, second, message):
    (tmp_path / "a").write_text(first)
    (tmp_path / "b").write_text(second)
    assert run(["select", f"{tmp_path}/*", "-k", "9", "--objectives", "all"]) == 2
    assert message in capsys.readouterr().err


def test_ids_survive_row_groups_and_files_of_other_types(tmp_path, monkeypatch):
    monkeypatch.setattr(many, "_CELLS_PER_PARTITION", 6)
    ids = [2**60 + at for at in range(4)]
    whole = pd.DataFrame({"a": range(4), "b": range(9, 5, -1), "id": ids})
    whole.set_axis(pd.RangeIndex(70, 74, name="design")).to_parquet(
        tmp_path / "a", row_group_size=2
    )
    pd.DataFrame({"design": [1], "a": [9], "b": [0], "id": [0.5]}).to_parquet(tmp_path / "b")
    rows = paretoid.select(many.read_many(f"{tmp_path}/*"), 9, objectives=["a", "b"]).rows
    assert (rows["design"].tolist(), rows["id"].tolist()) == ([70, 71, 72, 73, 1], [*ids, 0.5])
