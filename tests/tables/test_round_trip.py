"""Random tables of mixed types, saved by other libraries, through every pair of formats."""

import csv
import datetime
import json

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
from python_calamine import CalamineWorkbook

from paretoid.tables import FORMATS, read, write

START = datetime.datetime(2021, 5, 6)
WORDS = ["é", 'a "b"', "c,d;e", "f\ng", "-5 mm", "#N/A", "NA", "true", "a\tb", "=1+1", "@x", "-"]
KINDS = {
    "real": lambda rng: float(f"{rng.normal() * 10.0 ** rng.integers(-30, 12):.15g}"),
    "whole": lambda rng: int(rng.integers(-999, 999)),
    "id": lambda rng: int(2**52 + rng.integers(9)),
    "flag": lambda rng: bool(rng.integers(2)),
    "time": lambda rng: START + datetime.timedelta(hours=int(rng.integers(4)) * 12),
    "word": lambda rng: WORDS[rng.integers(len(WORDS))],
    "code": lambda rng: f"0{rng.integers(99)}",
    "serial": lambda rng: str(10**20 + int(rng.integers(9))),
    "digits": lambda rng: str(rng.integers(9)),
}


def random_table(rng, rows=9):
    table = {"f": [row + 0.5 for row in range(rows)]}
    for kind in rng.permutation(list(KINDS)).tolist():
        gaps = rng.random(rows) < rng.choice([0, 0.2])
        table[kind] = [None if gap else KINDS[kind](rng) for gap in gaps]
    return table | {"version": [f"1.{row + 1}" for row in range(rows - 1)] + ["1.10"]}


def save(table, path):
    """Save a table, and return the part that the format can hold."""
    if path.suffix in (".npy", ".mat"):
        table = {
            name: cells for name, cells in table.items() if None not in cells and name != "time"
        }
    rows = [list(table), *zip(*table.values(), strict=True)]
    if path.suffix == ".parquet":
        pq.write_table(pa.table(table), path)
    elif path.suffix == ".npy":
        np.save(path, np.rec.fromrecords(rows[1:], names=rows[0]))
    elif path.suffix == ".mat":
        table.pop("flag", None)  # SciPy saves flags in a struct as numbers
        kinds = {name: object if isinstance(table[name][0], str) else None for name in table}
        scipy.io.savemat(path, {"s": {name: np.array(table[name], kinds[name]) for name in table}})
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for i, j in np.ndindex(len(rows), len(table)):
            cell = book.active.cell(i + 1, j + 1, rows[i][j])
            cell.data_type = "s" if isinstance(rows[i][j], str) else cell.data_type
        book.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(rows)
    return table


def load(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    if path.suffix == ".json":
        return json.loads(path.read_text())
    if path.suffix == ".xlsx":
        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
        names, *rows = sheet.to_python()
        return [dict(zip(names, row, strict=True)) for row in rows]
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("source", [".csv", ".tsv", ".xlsx", ".parquet", ".npy", ".mat"])
def test_cells_go_out_as_they_came_in(tmp_path, source, seed):
    rng = np.random.default_rng(seed)
    table = save(random_table(rng), path := tmp_path / f"in{source}")
    picks = np.sort(rng.choice(9, rng.integers(1, 10), replace=False))
    has_types = source not in (".csv", ".tsv")
    for target in FORMATS:
        write(read(path).rows(picks), out := tmp_path / f"out{target}")
        is_text = target in (".csv", ".tsv")
        for pick, row in zip(picks, load(out), strict=True):
            assert list(row) == list(table)
            for name, got in row.items():
                given, where = table[name][pick], (target, name, pick)
                if given is None:
                    assert got in (None, ""), where
                elif name == "time":
                    assert datetime.datetime.fromisoformat(str(got)) == given, where
                elif name in ("f", "real", "whole") or (name == "digits" and not has_types):
                    assert (float(got), isinstance(got, str)) == (float(given), is_text), where
                elif name in ("id", "flag"):
                    assert str(got) == str(given), where
                else:
                    assert got == "'" * (is_text and given[0] in "=@") + given, where
