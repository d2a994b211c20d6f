import datetime
import re
import zipfile

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pytest

from paretoid.tables import limits, read, write


def sheet_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def test_times_long_numbers_and_text_reach_parquet_unchanged(tmp_path):
    times = [datetime.datetime(2022, 3, 4), datetime.datetime(2022, 3, 4, 7, 45), None]
    given = {
        "u": [1, 2.5, 3],
        "at": times,
        "id": [8 * 10**15 + 1, None, 5],
        "code": ["7", "8", "9"],
    }
    sheet_of(list(given), *zip(*given.values(), strict=True)).save(tmp_path / "in.xlsx")
    for rows in [0, 1, 2], [0]:
        write(read(tmp_path / "in.xlsx").rows(np.array(rows)), tmp_path / "out.parquet")
        written = pq.read_table(tmp_path / "out.parquet")
        assert written.to_pydict() == {name: cells[: len(rows)] for name, cells in given.items()}
        assert written["id"].type == "int64"


@pytest.mark.parametrize("far", ["H900000", "XFD1048576", "XFD500"])
def test_a_far_cell_is_named_before_the_grid_is_made(tmp_path, far):
    book = sheet_of(["u", "v"], [1, 2], [2, 1])
    other = book.create_sheet("other")
    other.append([5]), other.append([6])
    book.active[far] = " "
    book.save(path := tmp_path / "in.xlsx")
    with pytest.raises(ValueError, match=f"cell {far} of the sheet 'Sheet' lies far"):
        read(path)
    assert read(path, sheet="other").values[0].tolist() == [5, 6]


def test_a_far_cell_that_is_only_formatted_costs_nothing(tmp_path):
    book = sheet_of(["u", "v"], [1, 2], [2, 1])
    book.active["XFD1048576"].number_format = "0.00"
    book.save(path := tmp_path / "in.xlsx")
    assert read(path).values.shape == (2, 2)


def test_shared_text_counts_once_for_each_cell(tmp_path, monkeypatch):
    sheet_of([1]).save(tmp_path / "plain.xlsx")
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    rows = "".join(
        f'<row r="{n}"><c r="A{n}"><v>{n}</v></c><c r="B{n}" t="s"><v>0</v></c></row>'
        for n in range(1, 201)
    )
    with zipfile.ZipFile(tmp_path / "plain.xlsx") as plain:
        parts = {name: plain.read(name) for name in plain.namelist()}
    parts["xl/sharedStrings.xml"] = f"<sst {space}><si><t>{'x' * 9_000}</t></si></sst>"
    parts["xl/worksheets/sheet1.xml"] = (
        f"<worksheet {space}><sheetData>{rows}</sheetData></worksheet>"
    )
    with zipfile.ZipFile(path := tmp_path / "in.xlsx", "w") as book:
        for name, part in parts.items():
            book.writestr(name, part)
    assert read(path).cells[1].tolist() == ["x" * 9_000] * 200
    monkeypatch.setitem(limits.LIMITS, "bytes", 10**6)
    with pytest.raises(ValueError, match="limit of 1,000,000 bytes"):
        read(path)


@pytest.mark.parametrize(("saved", "last"), [([0, 0], "=SUM(B2:B3)&1"), ([77, 0], 0)])
def test_a_formula_that_was_never_calculated_is_not_zero(tmp_path, saved, last):
    sheet_of(["u", "v"], [1, 9], [2, 8], ["=SUM(A2:A3)", "=SUM(B2:B3)&1"]).save(tmp_path / "a")
    with zipfile.ZipFile(tmp_path / "a") as old, zipfile.ZipFile(tmp_path / "b", "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode()
            for value in saved:
                xml = re.sub("</f>(<v ?/>|<v></v>)", f"</f><v>{value}</v>", xml, count=1)
            new.writestr(name, xml)
    table = read(tmp_path / "b")
    assert table.cells["v"].tolist() == [9, 8, last]
    assert bool(table.notes) == np.isnan(table.values["v"][2]) == bool(last)
