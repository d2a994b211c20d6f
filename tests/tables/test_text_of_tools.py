"""Text files as R, Weka, Borg, MOEA Framework and jMetal write them."""

import numpy as np
import pytest

from paretoid.tables import read


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ('"u" "v"\n"p q" 1 NA\n"a \\"r\\"" 3 4\n', ["p q", 'a "r"']),
        ('"u"\t"v"\n"7"\t1\tNA\n"3"\t3\t4\n', ["7", "3"]),
        ('"u","v"\n"p",1,NA\n"q",3,4\n', ["p", "q"]),
        ("u v\np 1 NA\nq 3 4\n", ["p", "q"]),
        ("u\tv\n1\t1\tNA\n2\t3\t4\n", ["1", "2"]),
    ],
)
def test_the_first_column_of_rs_table_holds_row_names(reading, text, labels):
    table = reading(text)
    assert table.rows().iloc[:, 0].tolist() == labels
    np.testing.assert_array_equal(table.values[["u", "v"]], [[1, np.nan], [3, 4]])
    assert "row names" in table.notes[0]


def test_rs_escaped_quotes_are_told_from_a_backslash_at_a_cells_end(reading):
    assert reading('"u" "note"\n1 "a \\"b\\""\n').rows().note[0] == 'a "b"'
    assert reading('"u","folder"\n1,"C:\\"\n').rows().folder[0] == "C:\\"


@pytest.mark.parametrize("text", ["name,u\nA,1,5\nB,2,25\n", "u v\n0.5 1 2\n0.7 3 4\n"])
def test_a_header_that_merely_lacks_a_name_is_refused(reading, text):
    with pytest.raises(ValueError, match="line 1 has 2 names but the rows have 3 cells"):
        reading(text)


ARFF = r"""% made for this test
@RELATION 'two words'

@ATTRIBUTE 'wing span' REAL
@attribute	seats	integer
@attribute "name" string
@attribute kind{ 1, 'légère, 2'}
@attribute built date "yyyy-MM-dd"
@DATA
1.50, 2, 'it\'s 100%', 1, 2001-02-03
% a comment
?,4,007,'légère, 2',?

3e2,?,?,?,2002-03-04 % the last
"""


def test_arff(reading):
    table = reading(ARFF)
    assert list(table.cells) == ["wing span", "seats", "name", "kind", "built"]
    np.testing.assert_array_equal(table.values.iloc[:, :2], [[1.5, 2], [np.nan, 4], [300, np.nan]])
    assert table.text("name").tolist() == ["it's 100%", "007", ""]
    assert table.text("kind").tolist() == ["1", "légère, 2", ""]
    assert table.text("built").tolist() == ["2001-02-03", "", "2002-03-04"]
    assert "line 12, column 'wing span': the cell is empty" in table.complaint(1, "wing span")


@pytest.mark.parametrize(("row", "cause"), [("1,2", "line 15 has not"), ("{0 1}", "15 is sparse")])
def test_a_bad_row_of_arff_is_named(reading, row, cause):
    with pytest.raises(ValueError, match=cause):
        reading(ARFF + row)


SNAPSHOTS = "".join(
    f"//NFE={run}00\n//ElapsedTime=0.5\n//SBX=0.2\n0.25 0.5 {run} 9\n0.75 0.5 9 {run}\n#\n"
    for run in range(1, 41)
)


def test_each_snapshot_of_a_runtime_file_is_a_run(reading):
    table = reading(SNAPSHOTS)
    assert table.runs.tolist() == np.repeat(np.arange(1, 41), 2).tolist()
    assert (len(table.cells), table.named, table.keywords) == (80, False, {})


@pytest.mark.parametrize(
    "top",
    [
        "# Problem = Mine\n# Variables = 2\n# Objectives = 2\n",
        "# Version=5\n# NumberOfVariables=2\n# NumberOfObjectives=2\n# NumberOfConstraints=0\n",
    ],
)
def test_a_result_file_says_which_columns_are_objectives(reading, top):
    assert reading(top + SNAPSHOTS).keywords == {"objectives": [2, 3]}


@pytest.fixture
def joining(tmp_path):
    def joining(*texts):
        for number, text in enumerate(texts):
            (tmp_path / f"part{number}").write_text(text)
        first, *others = sorted(tmp_path.iterdir())
        return read(first, join=others)

    return joining


@pytest.mark.parametrize(
    "variables",
    ["0.5 0.25 \n0.125 1.0 \n", "0,1,2\n2,1,0\n", "0011\n0101\n", "True no\nFalse no\n"],
)
def test_variables_join_their_objectives(joining, variables):
    table = joining("1.5 4.0 \n2.5 3.0 \n", variables)
    assert table.keywords == {"objectives": ["f1", "f2"]}
    assert list(table.values)[:3] == ["f1", "f2", "x1"]
    last = variables.splitlines()[1].replace(",", " ").split()
    assert table.rows(np.array([1])).iloc[0].tolist() == ["2.5", "3.0", *last]


def test_joined_files_keep_their_own_marks_and_lines(joining):
    table = joining("id,u\nA,1.5\nB,2.5\n", "Title\n\nid;v\nA;0,5\nB;oops\n", "7\n8\n")
    assert table.values.iloc[0].to_dict() == {"id": "A", "u": 1.5, "v": 0.5, "x1": 7}
    assert "part1, line 5, column 'v': 'oops'" in table.complaint(1, "v")


@pytest.mark.parametrize(
    ("other", "cause"),
    [("v\n1\n", "has 2 rows but .* has 1"), ("id,v\nB,1\nA,2\n", "line 2, column 'id' differs")],
)
def test_files_whose_rows_do_not_pair_up_are_refused(joining, other, cause):
    with pytest.raises(ValueError, match=cause):
        joining("id,u\nA,1.5\nB,2.5\n", other)


def test_a_constraint_that_is_no_comparison_is_named(reading):
    top = "# Variables=1\n# Objectives=2\n# Constraints=1\n# Constraint.1.Definition=Outside(0,1)\n"
    table = reading(top + SNAPSHOTS)
    assert table.keywords == {"objectives": [1, 2]}
    assert table.notes == ["did not apply the constraint Outside(0,1) in column 3"]
