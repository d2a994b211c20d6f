import cProfile
import gzip
import io
import lzma
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io

from paretoid.tables import limits, write

CLEAN = """\
name,cost,portée,code
Café A,1200.5,310.25,007
B,2500.75,420.5,012
C,900.125,-200.5,300
D,18000.5,600.75,045
"""
NUMBERS = [[1200.5, 310.25], [2500.75, 420.5], [900.125, -200.5], [18000.5, 600.75]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
QUOTED = re.sub(r"([^,\n]+)", r'"\1"', CLEAN)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def saved(save, *arguments):
    file = io.BytesIO()
    save(file, *arguments)
    return file.getvalue()


FORMS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": QUOTED.replace(".", ","),
    "thousands points": EUROPEAN.replace("18000", "18.000"),
    "thousands spaces": EUROPEAN.replace("18000", "18\u00a0000"),
    "quoted": QUOTED,
    "spaces around quotes": QUOTED.replace(",", " , "),
    "spaces around cells": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "aligned with spaces": CLEAN.replace("Café A", '"Café A"').replace(",", "   "),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separator on the header": CLEAN.replace("\n", ",\n", 1),
    "trailing separators on the rows": CLEAN.replace("\n", ",\n").replace("code,", "code"),
    "empty first column": re.sub("(?m)^(?=.)", ",", CLEAN),
    "empty rows": "\n" + CLEAN.replace("\nB", "\n\n,,,\n  \nB") + "\n,,,\n",
    "comments": "# made today, by me\n" + CLEAN.replace("\nB", "\n# more, 1, 2, 3, 4\nB"),
    "commented header": "# " + CLEAN,
    "title": "Results of run 3\n\n" + CLEAN,
    "padded title": "2024 results,,,\n,,,\n" + CLEAN,
    "export details": "Rows,4\nDate,2024-01-01\n" + CLEAN,
    "group names": ",objectives,,\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "totals": CLEAN + "Total,22601.875,,\n",
    "decomposed accent": CLEAN.replace("portée", "porte\u0301e"),
    "gzip": gzip.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(reading, form):
    table = reading(FORMS[form])
    assert table.values[["cost", "portée"]].to_numpy().tolist() == NUMBERS
    assert table.rows().to_csv(index=False, lineterminator="\n") == CLEAN


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2\n3,4\n", [[1, 2], [3, 4]]),
        ("0,1\n1,0\n", [[0, 1], [1, 0]]),
        ("0 1\n0.5 0.25\n1 0\n", [[0, 1], [0.5, 0.25], [1, 0]]),
        ("5\n", [[5]]),
        ("1.5\n2\n", [[1.5], [2]]),
        ("1,5;2\n3;4,25\n", [[1.5, 2], [3, 4.25]]),
        ("1,5 2,5\n3,5 4,25\n", [[1.5, 2.5], [3.5, 4.25]]),
        ("1.5, 2\n3, 4e-1\n", [[1.5, 2], [3, 0.4]]),
        ("-20\t8e-11\t\r\n−1\t+.5\t\r\n", [[-20, 8e-11], [-1, 0.5]]),
        ("\t 1 2\t\n3   4 # best\n", [[1, 2], [3, 4]]),
        ("\ufeff# cost weight\n1 2\n3 4\n", [[1, 2], [3, 4]]),
        ("Front\n1.5,2\n3,4\n", [[1.5, 2], [3, 4]]),
        ("nan,2\n3,4\n", [[np.nan, 2], [3, 4]]),
        (",2.5\n3,4\n5,6\n", [[np.nan, 2.5], [3, 4], [5, 6]]),
        ("n/a,n/a\n3,4\n5,6\n", [[np.nan, np.nan], [3, 4], [5, 6]]),
        ("1.2x,2\n3,4\n5,6\n", [[np.nan, 2], [3, 4], [5, 6]]),
        ("#N/A\n3\n5\n", [[np.nan], [3], [5]]),
    ],
)
def test_without_a_header_the_first_row_is_kept(reading, text, expected):
    table = reading(text)
    assert not table.named
    np.testing.assert_array_equal(table.values.to_numpy(), expected)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("design name\tcost\nDesign 1\t2\nDesign 2\t3\n", ["design name", "cost"], 2),
        (",0,1\n0,0.5,2.5\n1,1.5,3.5\n", ["Unnamed: 0", "0", "1"], 2),
        ("#,cost\n#1,2.5\n#2,3.5\n", ["#", "cost"], 2),
        ("2nd cost,3D score,mass\n1.5,2,3\n2.5,3,4\n", ["2nd cost", "3D score", "mass"], 2),
        ('"cost\n(k€)",b\n1,2\n', ["cost (k€)", "b"], 1),
        ("unit cost\tmass\n1\t2\n3\t4\n", ["unit cost", "mass"], 2),
        ("how,a,b\nmean,1,5\nmax,2,7\nsum,4,1\n", ["how", "a", "b"], 3),
        ("a,b,note\n1,2\n3,4,x\n5,6\n", ["a", "b", "note"], 3),
        ("name,a\nRun 1 of 30,1\nRun 2 of 30,2\n", ["name", "a"], 2),
    ],
)
def test_unusual_headers(reading, text, names, rows):
    table = reading(text)
    assert (list(table.cells), len(table.cells)) == (names, rows)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("cost\n1,5\n2,25\n", "line 1 may be a title.*separator=';'"),
        ("0,1,2\n0.5,1.5,2.5\n1.5,2.5,3.5\n", "line 1.*names or data.*header=1"),
        ("name,2020,2021\nA,5,7\nB,6,9\n", "line 1.*names or data.*header=1"),
        ("oops,2.5\n3,4\n5,6\n", "line 1.*mixes words and numbers.*header=1"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "line 1 has 2 names but the rows have 4 cells"),
        ("unit cost mass\n1 2\n3 4\n", "line 2 has 2 cells where the table has 3"),
        ("a,b\n1,2\n3\n4,5\n", "line 3 has 1 cell where the table has 2"),
        ("a,b\n1,2\n3,4,5\n4,5\n6,7\n", "line 3 has 3 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "line 3 opens a quote"),
        ("name,cost\nA,oops\nB,2\nC,3\n", "names may be in line 1.*or line 2.*header=1"),
        ("a,a\n1,2\n", "two columns are named 'a'"),
        (CLEAN.encode("cp1252"), "not UTF-8.*encoding='cp1252'"),
        (CLEAN.encode("utf-16"), "not UTF-8.*encoding='cp1252'"),
        (gzip.compress(CLEAN.encode())[:-20], "cannot be unpacked"),
        (b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        (b"PAR1 cut short", "cannot be read as a Parquet"),
        (saved(np.save, np.ones((9, 9)))[:-8], "cannot be read as a .npy"),
        (saved(np.save, np.array([{}])), "cannot be read as a .npy"),
        (saved(np.save, np.ones((2, 2, 2))), r"\(2, 2, 2\)"),
        (b"MATLAB 7.3 MAT-file", "cannot be read as a .mat"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_refusal_names_its_cause(reading, content, message):
    with pytest.raises(ValueError, match=message):
        reading(content)


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_in_random_forms(reading, seed):
    rng = np.random.default_rng(seed)
    separator, mark = [(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ",")][seed % 5]
    shape = rng.choice([1, 2, 5, 150]), rng.integers(2, 6)
    numbers = (rng.normal(size=shape) * 10.0 ** rng.integers(4)).round(rng.choice([0, 2, 9]))
    rows = [[f"{x:.12g}".replace(".", mark) for x in row] for row in numbers]
    names = [rng.choice(["f", "cost ", "Größe (m) ", "x_"]) + "abcde"[j] for j in range(shape[1])]
    if has_labels := rng.integers(2):
        label = rng.choice(["A", "Run 1 of ", '"Smith, J; ', "#"])
        rows = [[f"{label}{n}" + '"' * ('"' in label), *row] for n, row in enumerate(rows)]
        names = ["name", *names]
    title = rng.choice(["", "Results\n", "Results, run 3; final\n\n", "# a note\n\n"])
    gap, end = rng.choice(["", " "]), rng.choice(["\n", "\r\n", separator + "\n", "\n\n"])
    text = title + "".join((separator + gap).join(row) + end for row in [names, *rows])
    table = reading(text)
    assert list(table.values) == names, text
    np.testing.assert_allclose(table.values.iloc[:, has_labels:].to_numpy(float), numbers, 1e-11)


def test_options_settle_what_is_ambiguous(reading):
    text = "0,1,2\n0.5,1.5,2.5\n"
    assert reading(text, header=0).cells.shape == (2, 3)
    assert list(reading(text, header=1).cells) == ["0", "1", "2"]
    assert list(reading("# cost weight\n1 2\n", header=1).cells) == ["cost", "weight"]
    assert reading("1,5\n2,5\n", separator=";").values[0].tolist() == [1.5, 2.5]
    for encoding in "cp1252", "utf-16":
        assert reading(CLEAN.encode(encoding), encoding=encoding).cells.name[0] == "Café A"
    with pytest.raises(ValueError, match="sheet does not apply"):
        reading(CLEAN, sheet="data")


@pytest.mark.parametrize("cell", ["1.200", "1,200"])
def test_a_number_with_two_readings_is_never_guessed(reading, cell):
    text = f"a;b\n{cell};3\n15;4\n"
    table = reading(text)
    assert np.isnan(table.values.a[0])
    assert re.search("line 2, column 'a'.*two ways.*decimal=','", table.complaint(0, "a"))
    assert reading(text, decimal=cell[1]).values.a[0] == 1.2
    assert reading(text, decimal=",."[cell[1] == ","]).values.a[0] == 1200


@pytest.mark.parametrize("cell", ["2.5O", "about 3", "#DIV/0!", "2,5", "1,234", "(4)"])
def test_a_mistyped_cell_is_named_and_its_column_stays_numeric(reading, cell):
    table = reading(f"Title\n\na\tb\n1.5\t1\n\n{cell}\t2\n3.5\t3\n4.5\t4\n")
    np.testing.assert_array_equal(table.values.a, [1.5, np.nan, 3.5, 4.5])
    assert f"line 6, column 'a': {cell!r}" in table.complaint(1, "a")


def test_empty_lines_and_comments_end_a_run(reading):
    table = reading("# Report\n#\n1 2\n3 4\n\n\n5 6\n# next\n7 8\n9 1\n")
    assert table.runs.tolist() == [1, 1, 2, 3, 3]
    assert table.lines.tolist() == [3, 4, 7, 9, 10]


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), (" ", "."), ("  ", ".")])
def test_a_large_file_keeps_every_bit(reading, separator, mark):
    numbers = np.random.default_rng(0).normal(size=(40_000, 3))
    text = "".join(separator.join(map(repr, row)) + "\n" for row in numbers.tolist())
    np.testing.assert_array_equal(reading(text.replace(".", mark)).values, numbers)


def test_workbooks(reading):
    rows = [["Results"], [], [None, "code", "cost"], [None, "007", 1.5], [], [None, "x", "2,5"]]
    rows += [[None, "y", "#DIV/0!"], [None, "z", 4]]
    table = reading(workbook(notes=[["Read me"]], data=rows))
    np.testing.assert_array_equal(table.values.cost, [1.5, 2.5, np.nan, 4])
    assert table.rows().code[0] == "007"
    assert "line 7, column 'cost': '#DIV/0!'" in table.complaint(2, "cost")
    both = workbook(first=rows, second=[[1, 2], [3, 4]])
    with pytest.raises(ValueError, match="several sheets: give sheet with one of 'first', 'sec"):
        reading(both)
    assert reading(both, sheet="Second").values.to_numpy().tolist() == [[1, 2], [3, 4]]


def test_arrays_keep_their_types(reading):
    array = np.array([[1, 2], [3, 4]], ">u2")
    for content in saved(np.save, array), saved(scipy.io.savemat, {"F": array, "runs": 3}):
        table = reading(content)
        assert table.cells.to_numpy().tolist() == [[1, 2], [3, 4]]
        assert list(table.cells.dtypes) == [np.uint16] * 2
    both = saved(scipy.io.savemat, {"X": 2 * array, "F": array})
    with pytest.raises(ValueError, match="sheet with one of 'X', 'F'"):
        reading(both)
    assert reading(both, sheet="X").cells[1].tolist() == [4, 8]


@pytest.mark.parametrize(
    ("what", "content"),
    [
        ("bytes", b"1,2\n" * 100),
        ("bytes", gzip.compress(b"1,2\n" * 100)),
        ("columns", b"1.5," * 200 + b"1\n"),
        ("cells", pd.DataFrame({"a": range(200)}).to_parquet()),
    ],
    ids=["plain", "packed", "wide", "Parquet"],
)
def test_input_past_a_limit_is_refused(reading, monkeypatch, what, content):
    monkeypatch.setitem(limits.LIMITS, what, 100)
    with pytest.raises(ValueError, match=f"limit of 100 {what}"):
        reading(content)


def test_lists_among_decimal_commas_keep_their_commas(reading):
    table = reading("holes;a\n1,2;0,5\n3,4;1,5\n1,2,3;2,5\n")
    assert table.rows().to_numpy().tolist() == [["1,2", "0.5"], ["3,4", "1.5"], ["1,2,3", "2.5"]]


@pytest.mark.parametrize("end", ["", "\n", "\r\n"])
@pytest.mark.parametrize("above", [1, 500])
@pytest.mark.parametrize(
    "rows",
    [
        '7,8,"open',
        '7,8,"open\n5,6,x\n3,4,y',
        '7,8,"open\n5,6,"quoted"\n3,4,y',
        '7,8, "open\n5,6,x',
        '7,"8,open\n5,6,x',
    ],
)
def test_an_open_quote_is_refused_with_its_line(reading, rows, above, end):
    text = "u,v,note\n" + "1,2,ok\n" * above + rows + end
    with pytest.raises(ValueError, match=f"line {above + 2} opens a quote"):
        reading(text)


@pytest.mark.parametrize("note", ['"ends\n"', '"""a""\n,"', '5" pipe', '"a,"', '""'])
def test_a_closed_quote_may_end_in_anything(reading, note):
    assert reading(f'u,v,note\n1,2,"x\ny"\n3,4,{note}\n').values.v.tolist() == [2, 4]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("uneven", ["", ",,"])
def test_lines_are_the_editors_after_cells_with_line_breaks(reading, end, uneven):
    text = f'Title\n"my\nnote",u,v\n"a\nb\nc",1,2\nd,3,4{uneven}\n\n"e\n",5,six\nf,7,8\n'
    table = reading(text.replace("\n", end))
    assert (table.lines.tolist(), table.runs.tolist()) == ([4, 7, 9, 11], [1, 1, 2, 2])
    assert "line 9, column 'v': 'six'" in table.complaint(2, "v")
    assert list(reading('"a\nb"\nu,v\n1,2\n', header=3).cells) == ["u", "v"]


@pytest.mark.parametrize(
    "text",
    [
        "4 7\n5 6\n# 2\n6 5\n",
        "4 7\n5 6\n#2\n6 5",
        "4 7\n5 6\n//NFE=9\n6 5\n",
        "4,7\n5,6\n# run 2, seed 5\n6,5\n",
        "4,7\n5,6\n// run\n6,5\n",
    ],
)
def test_any_comment_ends_a_run(reading, text):
    table = reading(text)
    assert (table.values[0].tolist(), table.runs.tolist()) == ([4, 5, 6], [1, 1, 2])


def test_quoted_text_between_spaces_is_kept_whole(reading):
    table = reading('name  u\n"run  #3" 1 # best\n"a ""b"" c" 2\nx//y 3\n')
    assert table.rows().name.tolist() == ["run  #3", 'a "b" c', "x//y"]


def test_long_integers_stay_distinct_in_values(reading):
    table = reading(f"a,b,c\n{2**60},{10**30},1e30\n{2**60 + 1},{10**30 + 1},2\n")
    assert table.values.iloc[1].tolist() == [2**60 + 1, str(10**30 + 1), 2]


def test_work_grows_no_faster_than_the_columns(reading, tmp_path):
    def calls(width):
        rows = [[f"c{j}" for j in range(width)], *np.arange(12 * width).reshape(12, -1) / 8]
        text = "".join(",".join(map(str, row)) + "\n" for row in rows)
        with cProfile.Profile() as profile:
            table = reading(text)
            assert table.values.shape == (12, width)
            write(table.rows(np.array([1, 2])), tmp_path / "out.csv")
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(400) < 4.2 * calls(100)


@pytest.mark.parametrize("text", ["4,7\n####,6\n6,5\n7,4\n", "4 7\n#DIV/0! 6\n6 5\n7 4\n"])
def test_a_spreadsheets_error_is_no_comment(reading, text):
    assert reading(text).values[1].tolist() == [7, 6, 5, 4]


@pytest.mark.parametrize("separator", [",", " "])
def test_a_line_may_be_longer_than_the_csv_modules_cells(reading, separator):
    line = separator.join(["0." + "5" * 2_000] * 100) + "\n"
    assert reading(line * 2).values.shape == (2, 100)
