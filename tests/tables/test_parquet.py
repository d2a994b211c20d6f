import datetime
import json
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import paretoid
from paretoid.tables import limits, read, write
from paretoid.tables.many import read_many

TYPES = pa.table(
    {
        "code": ["12", " 34 "],
        "nan": [float("nan"), None],
        "small": pa.array([0.5, 0.25], pa.float32()),
        "long": pa.array([2**64 - 1, None], pa.uint64()),
        "price": pa.array([Decimal("2.50"), Decimal(f"{10**19}.25")], pa.decimal128(22, 2)),
        "ids": [[2**60 + 1, None], None],
        "map": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8())),
        "pair": [{"on": datetime.date(2020, 1, 2), "x": float("inf")}, None],
        "when": pa.array([1, None], pa.timestamp("ns", "Asia/Tokyo")),
        "day": [datetime.date(1800, 1, 2), datetime.date(2020, 1, 2)],
        "time": pa.array([3_600_000_000_001, 0], pa.time64("ns")),
        "raw": [b"\xff\x01", None],
        "flag": [True, None],
        "kind": pa.array(["5", None]).dictionary_encode(),
    }
)


@pytest.fixture
def rows(tmp_path):
    pq.write_table(TYPES, tmp_path / "in.parquet")
    table = read(tmp_path / "in.parquet")
    assert table.values.price[0] == 2.5
    return table.rows(np.array([0, 1]))


def test_parquet_gets_the_inputs_types_and_values(rows, tmp_path):
    write(rows, tmp_path / "out.parquet")
    given, written = (pq.read_table(tmp_path / f"{name}.parquet") for name in ("in", "out"))
    assert written.schema.types == given.schema.types
    assert repr(written.to_pylist()) == repr(given.to_pylist())


def test_other_formats_get_the_nearest_type_that_loses_nothing(rows, tmp_path):
    for extension in "json", "xlsx", "csv":
        write(rows, tmp_path / f"out.{extension}")
    objects = pd.DataFrame(json.loads((tmp_path / "out.json").read_text()), dtype=object)
    sheet = {
        c[0]: list(c[1:])
        for c in zip(*openpyxl.load_workbook(tmp_path / "out.xlsx").active.values, strict=True)
    }
    text = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    for cells in objects, sheet:
        assert list(cells["code"]) == ["12", " 34 "]
        assert list(cells["price"]) == [2.5, f"{10**19}.25"]
    for cells in sheet, text:
        assert [json.loads(cell) for cell in cells["map"]] == [{"a": 1}, {}]
        assert json.loads(cells["ids"][0]) == [2**60 + 1, None]
        assert (cells["long"][0], cells["day"][0]) == (str(2**64 - 1), "1800-01-02")
    for cells in objects, sheet, text:
        assert (cells["raw"][0], cells["kind"][0]) == ("0xff01", "5")
        assert cells["time"][0] == "01:00:00.000000001"
        assert cells["when"][0] == "1970-01-01 09:00:00.000000001+09:00"
    assert objects.iloc[0][["long", "ids", "map", "pair"]].tolist() == [
        2**64 - 1,
        [2**60 + 1, None],
        {"a": 1},
        {"on": "2020-01-02", "x": "inf"},
    ]
    assert text.iloc[1][["flag", "when", "price"]].tolist() == ["", "", f"{10**19}.25"]


@pytest.mark.parametrize("ids", [["p", "q", "r"], [5, 6, 7], [5, 9, 2]])
@pytest.mark.parametrize("drop", [True, False])
def test_a_named_index_is_one_column(reading, ids, drop):
    frame = pd.DataFrame({"id": ids, "u": [0.5, 1.5, 2.5]})
    table = reading(frame.set_index("id", drop=drop).to_parquet())
    assert table.rows().to_dict("list") == frame.to_dict("list")


def test_an_index_that_differs_from_its_namesake_is_kept(reading):
    frame = pd.DataFrame({"id": [3, 1]}, pd.Index([7, 9], name="id"))
    assert reading(frame.to_parquet()).rows().to_dict("list") == {"id_index": [7, 9], "id": [3, 1]}


def test_hive_folders_give_their_columns(tmp_path):
    given = {"u": [1, 2, 3], "v": [3, 2, 1], "code": ["01", "a/b", None], "seed": [4, 5, 5]}
    pq.write_to_dataset(pa.table(given), tmp_path / "runs", ["code", "seed"])
    picks = paretoid.select(read_many(tmp_path / "runs/**/*.parquet"), 3, objectives=["u", "v"])
    assert len(read_many(tmp_path / "runs")) == 3
    for rows in read(tmp_path / "runs").rows(), picks.rows:
        write(rows.sort_values("u"), tmp_path / "out.parquet")
        written = pq.read_table(tmp_path / "out.parquet").to_pydict()
        assert written | {"code": [code or None for code in written["code"]]} == given


@pytest.mark.parametrize("form", ["plain", "dictionary", "category", "lists", "maps", "prefixes"])
def test_text_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, form):
    cells = ["x" * 5_000] * 400
    options = {"use_dictionary": form not in ("plain", "prefixes")}
    options |= {"column_encoding": "DELTA_BYTE_ARRAY"} if form == "prefixes" else {}
    column = {
        "category": pa.array(cells).dictionary_encode(),
        "lists": [[cell] for cell in cells],
        "maps": pa.array([[("k", cell)] for cell in cells], pa.map_(pa.string(), pa.string())),
    }.get(form, cells)
    pq.write_table(
        pa.table({"note": column}), path := tmp_path / "in", compression="zstd", **options
    )
    assert len(read(path).cells) == 400
    monkeypatch.setitem(limits.LIMITS, "bytes", 10**6)
    with pytest.raises(ValueError, match="limit of 1,000,000 bytes"):
        read(path)


def test_one_long_text_among_short_ones_is_within_the_limit(tmp_path, monkeypatch):
    pq.write_table(pa.table({"note": ["x" * 5_000] + ["y"] * 400}), path := tmp_path / "in")
    monkeypatch.setitem(limits.LIMITS, "bytes", 10**6)
    assert len(read(path).cells) == 401
