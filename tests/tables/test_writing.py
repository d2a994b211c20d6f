import csv
import datetime
import errno
import json

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from paretoid.tables import FORMATS, read, replacing, write

TEXT = pd.DataFrame(
    {
        "=name": ["=1+1", 'a "b", c\nd', "#N/A"],
        "code": ["007", "12", "300"],
        "serial": ["12345678901234567890", "1", "2"],
        "precise": ["0.12345678901234567891", "1.5", "2.5"],
        "count": ["1", "", "-3"],
        "cost": ["0.30000000000000004", "1e-300", "2"],
    }
)
TYPED = [
    ["=1+1", "007", "12345678901234567890", "0.12345678901234567891", 1, 0.1 + 0.2],
    ['a "b", c\nd', "12", "1", "1.5", None, 1e-300],
    ["#N/A", "300", "2", "2.5", -3, 2],
]


@pytest.mark.parametrize("extension", [".csv", ".TSV"])
def test_text_comes_back_as_it_went(tmp_path, extension):
    text = TEXT.rename(columns={"=name": "name"}).replace("=1+1", "1=1")
    assert write(text, path := tmp_path / f"out{extension}") == []
    assert read(path).rows().to_dict() == text.to_dict()


def test_a_lone_carriage_return_is_quoted(tmp_path):
    write(pd.DataFrame({"a": ["x\ry"], "b": [1]}), path := tmp_path / "out.csv")
    assert path.read_bytes() == b'a,b\n"x\ry",1\n'


def test_json_and_parquet_hold_numbers_only_where_nothing_is_lost(tmp_path):
    import pyarrow.parquet

    write(TEXT, tmp_path / "out.json")
    write(TEXT, tmp_path / "out.parquet")
    expected = [dict(zip(TEXT, row, strict=True)) for row in TYPED]
    assert json.loads((tmp_path / "out.json").read_text()) == expected
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist() == expected


def test_text_in_a_sheet_is_never_a_formula(tmp_path):
    write(TEXT, tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active)
    assert [[cell.value for cell in row] for row in rows] == [list(TEXT), *TYPED]
    assert {row[0].data_type for row in rows} == {"s"}


@pytest.mark.parametrize("extension", FORMATS)
def test_every_kind_of_cell_can_be_written(tmp_path, extension):
    frame = pd.DataFrame(
        {
            "x": [0.1 + 0.2, np.nan, -np.inf],
            "mixed": pd.Series([1, "bell\a", datetime.date(2024, 1, 2)], dtype=object),
            "when": pd.to_datetime(["2024-01-02", None, "2024-01-03"], utc=True),
            "bytes": [b"\xff", None, b""],
            "ok": [True, False, True],
            "list": [[1, 2], [], [3]],
        }
    )
    write(frame, path := tmp_path / f"out{extension}")
    rows = json.loads(path.read_text()) if extension == ".json" else None
    back = pd.DataFrame(rows) if rows else read(path).values
    assert list(back) == list(frame)
    np.testing.assert_array_equal(back.x.astype(float), frame.x)
    assert back.mixed[1] == "bell\a"


@pytest.mark.parametrize("extension", [".csv", ".xlsx", ".parquet"])
def test_a_table_without_names_stays_without(tmp_path, extension):
    write(pd.DataFrame([[0.5, 1.5], [2.5, 3.5]]), path := tmp_path / f"out{extension}")
    table = read(path)
    assert not table.named
    assert table.values.to_numpy().tolist() == [[0.5, 1.5], [2.5, 3.5]]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")

    def interrupted():
        with replacing(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_replaced_file_keeps_its_permissions_and_links(tmp_path):
    (path := tmp_path / "out.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(path)
    write(pd.DataFrame({"a": [1]}), link)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("a\n1\n", 0o600)


def test_too_many_rows_for_a_sheet_are_refused(tmp_path):
    with pytest.raises(ValueError, match="1,048,575 rows"):
        write(pd.DataFrame({"a": np.zeros(2**20)}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("extension", [".csv", ".xlsx", ".json"])
def test_a_list_in_a_cell_keeps_every_value(tmp_path, extension):
    vector, path = np.arange(1200) / 7, tmp_path / f"out{extension}"
    write(pd.DataFrame({"a": [1, 2], "x": [vector, vector[:2]]}), path)
    if extension == ".json":
        assert json.loads(path.read_text())[0]["x"] == vector.tolist()
    else:
        assert json.loads(read(path).cells["x"][0]) == vector.tolist()


def test_a_cell_of_several_numbers_on_lines_stays_text(tmp_path):
    write(pd.DataFrame({"x": ["1\n2", "3"]}), tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == [{"x": "1\n2"}, {"x": "3"}]


RUNS = ["=A1", "@MAX(B2)", "-4+5", "+run", "-x", "\t=1", "-1*2", "-5 mm|'cmd'!A0", "+1-555-0100"]
HARMLESS = ["-", "--", "+", "-7 kg", "-3 m/s", "-2.5e-3", "+49", "-4%", "-$9", "-inf", "a=b", "'x"]


@pytest.mark.parametrize(("extension", "separator"), [(".csv", ","), (".tsv", "\t")])
def test_only_what_a_spreadsheet_would_run_gets_an_apostrophe(tmp_path, extension, separator):
    frame = pd.DataFrame({"=note": RUNS + HARMLESS, "x": -1.5})
    (note,) = write(frame, path := tmp_path / f"out{extension}")
    assert note.startswith(f"{len(RUNS) + 1} cells")
    with path.open(newline="") as file:
        names, *rows = csv.reader(file, delimiter=separator)
    assert names == ["'=note", "x"]
    assert rows == [[cell, "-1.5"] for cell in [*(f"'{cell}" for cell in RUNS), *HARMLESS]]


def test_an_apostrophe_merges_no_cells(tmp_path):
    write(pd.DataFrame({"a": ["=1", "'=1"], "b": ["'=2", "x"]}), path := tmp_path / "out.csv")
    assert path.read_text() == "a,b\n'=1,'=2\n''=1,x\n"


@pytest.mark.parametrize(
    "cells",
    [
        ["3.2", "3.20"],
        ["1", "1.0"],
        ["-0", "0"],
        ["1e+400", "1e+5"],
        ["1e-400", "1e+5"],
        ["2E3", "4E5"],
        ["b_x0042_", "_x005F_x0043_"],
        ["a\rb", "\uffff"],
    ],
)
@pytest.mark.parametrize("extension", [".xlsx", ".parquet", ".json"])
def test_text_that_a_number_or_an_escape_would_change_stays_as_typed(tmp_path, cells, extension):
    write(pd.DataFrame({"f": [1, 2], "x": cells}), path := tmp_path / f"out{extension}")
    if extension == ".json":
        assert [row["x"] for row in json.loads(path.read_text())] == cells
    else:
        assert read(path).rows().x.tolist() == cells


def test_the_whole_column_decides_the_type_of_the_rows_written(reading, tmp_path):
    table = reading("version,zip,cost,n\n3.2,01067,1.50,1\n3.20,80331,2.50,2\n3.3,1,failed,3\n")
    write(table.rows(np.array([1])), path := tmp_path / "out.json")
    assert json.loads(path.read_text()) == [
        {"version": "3.20", "zip": "80331", "cost": 2.5, "n": 2}
    ]


@pytest.mark.parametrize("extension", FORMATS)
def test_a_failed_write_names_the_file(tmp_path, monkeypatch, extension):
    def fill_the_disk(frame, file):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setitem(FORMATS, extension, fill_the_disk)
    with pytest.raises(OSError, match="No space") as caught:
        write(TEXT, path := tmp_path / f"out{extension}")
    assert (caught.value.filename, list(tmp_path.iterdir())) == (str(path), [])


def test_json_has_null_for_nan_of_any_kind(tmp_path):
    from_arrow = pd.arrays.ArrowExtensionArray(pa.array([np.nan, 1.5]))
    write(pd.DataFrame({"a": [np.nan, 1.5], "b": from_arrow}), path := tmp_path / "out.json")
    assert json.loads(path.read_text()) == [{"a": None, "b": None}, {"a": 1.5, "b": 1.5}]


def test_a_formula_is_found_in_any_chunk_and_among_numbers(tmp_path):
    cells = pd.concat(
        [pd.Series(["=0", "1", ""])[1:], pd.Series(["-2"] * 20 + ["-1-1", "-Infinity"])]
    )
    write(cells.to_frame("x").assign(y=""), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split()[-3:] == ["-2,", "'-1-1,", "-Infinity,"]


@pytest.mark.parametrize("cell", ["2.50", ".5", "-.5", "5.", "1e+05"])
def test_json_spells_any_number_validly(tmp_path, cell):
    write(pd.DataFrame({"x": [cell, "1.5"]}), tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == [{"x": float(cell)}, {"x": 1.5}]


def test_one_number_in_two_spellings_is_found_among_many(tmp_path):
    cells = [f"{n}.5" for n in range(300)] + ["7.5"]
    for last, first in ("9.5", 0.5), ("9.50", "0.5"):
        write(pd.DataFrame({"x": [*cells, last]}), tmp_path / "out.json")
        assert json.loads((tmp_path / "out.json").read_text())[0] == {"x": first}
