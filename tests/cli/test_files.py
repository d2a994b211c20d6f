"""What the commands do with a file's own types, objectives and notes."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import pytest
import scipy.io

from paretoid.integrations.optuna import select_trials

ROWS = """\
u,v,id,build,tag,price,day,note
1,9,9000000000000000001,4.1,7,1.50,03.04.2022,=2*3
2,8,9000000000000000002,4.10,B2,n/a,28.04.2022,-
3,7,9000000000000000003,4.2,8,2.50,04.05.2022,-8 °C
"""
SELECT = "select rows.csv -k 9 --objectives u,v"


@pytest.fixture(autouse=True)
def files(run):
    Path("rows.csv").write_text(ROWS, "utf-8")


def one_file_for_each_row(text):
    header, *rows = text.splitlines(keepends=True)
    for number, row in enumerate(rows):
        Path(f"part{number}.csv").write_text(header + row, "utf-8")


@pytest.fixture(params=[10**6, -1], ids=["in memory", "streamed"])
def either_way(request, monkeypatch):
    monkeypatch.setattr("paretoid.cli.patterns._SMALL_BYTES", request.param)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("file", ["rows.csv", "row*.csv", "part*.csv"])
@pytest.mark.parametrize(
    ("bound", "kept"),
    [
        ("id==9000000000000000002", "2"),
        ("id>9000000000000000001", "23"),
        ("build==4.10", "2"),
        ("build<4.2", "12"),
        ("tag==B2", "2"),
        ("tag!=7", "23"),
        ("price!=n/a", "13"),
        ("price==2.5", "3"),
        ("day!=2022-04-28", "13"),
        ("day<2022-05-01", "12"),
    ],
)
def test_where_compares_in_the_columns_own_type(run, file, bound, kept):
    one_file_for_each_row(ROWS)
    line = f"select {file} -k 9 --objectives u,v --where {bound}"
    assert run(line).table.u.tolist() == list(kept)


@pytest.mark.parametrize("file", ["both.xlsx", "part*.xlsx"])
def test_a_sheets_number_is_not_the_version_that_it_has_as_text(run, file):
    frame = pd.DataFrame({"u": [1, 2], "v": [2, 1], "build": [4.1, "4.10"]})
    for name, rows in ("both", frame), ("part1", frame[:1]), ("part2", frame[1:]):
        rows.to_excel(f"{name}.xlsx", index=False)
    assert run(f"select {file} -k 9 --objectives u,v --where build==4.10").table.u.tolist() == ["2"]


@pytest.mark.usefixtures("either_way")
def test_many_files_are_written_in_the_types_of_all(run):
    one_file_for_each_row(ROWS)
    line = "-k 9 --objectives u,v --where u==2 --json"
    (whole,), (split,) = (run(f"select {f} {line}").json["rows"] for f in ("rows.csv", "part*"))
    assert (whole["u"], whole["build"]) == (2, "4.10")
    assert split == whole | {"file": "part1.csv", "row": 0}


@pytest.mark.usefixtures("either_way")
def test_many_files_have_one_order_of_day_and_month_and_one_decimal_mark(run):
    one_file_for_each_row("u,v,day\n1,2,03/14/2022\n2,1,15/04/2022\n")
    assert "ambiguous" in run("select part* -k 9 --objectives u,v --where day>2022-04-01").mistake
    one_file_for_each_row("u;v\n1;2,5\n2;1,200\n")
    assert run("select part* -k 9 --objectives u,v").table.v.tolist() == ["2.5", "1.200"]
    one_file_for_each_row("u;v\n1;2\n2;1,200\n")
    assert "give --decimal ." in run("select part* -k 9 --objectives u,v").mistake


def test_where_refuses_what_can_be_read_in_two_ways(run):
    Path("rows.csv").write_text(ROWS.replace("28.04", "08.04"), "utf-8")
    assert "'03.04.2022' is ambiguous" in run(f"{SELECT} --where day!=2022-04-08").mistake
    Path("rows.csv").write_text("u;v;w\n1;2;1.200\n2;1;30\n")
    assert "--decimal" in run(f"{SELECT} --where w!=1200").mistake
    assert len(run(f"{SELECT} --where w!=1200 --decimal , --by w").table) == 1


def test_formulas_get_an_apostrophe_in_a_file_but_not_on_standard_output(run):
    assert run(SELECT).out == ROWS
    assert "In out.csv, 1 cell" in run(f"{SELECT} -o out.csv").err
    assert Path("out.csv").read_text("utf-8") == ROWS.replace("=", "'=")


def test_a_failed_write_names_the_file(run, monkeypatch):
    def fail(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("paretoid.tables.writing._table", fail)
    assert "error: out.csv: No space" in run(f"{SELECT} -o out.csv --report out.html").err
    assert "error: standard output: No space" in run(SELECT).err


def test_the_best_row_is_not_lost_to_its_name_and_totals_are_reported(run):
    rows = "merge,p,r\nadd,0.81,0.90\ncat,0.80,0.91\n"
    Path("a.csv").write_text(rows + "max,0.815,0.915\n")
    Path("b.csv").write_text(rows + "Total,1.61,1.81\n")
    line = "-k 5 --objectives p,r --maximise all"
    assert run(f"select a.csv {line}").table["merge"].tolist() == ["max"]
    done = run(f"select ?.csv {line}")
    assert done.table["merge"].tolist() == ["max"]
    assert "b.csv: skipped line 4, a row of totals" in done.err
    Path("b.csv").write_text(rows + "Total,1.61,5\n")
    assert "give --footer 0 or --footer 1" in run(f"select ?.csv {line}").mistake
    assert run(f"select b.csv {line} --footer 0").table["merge"].tolist() == ["Total"]


def test_variables_are_joined_to_objectives(run):
    Path("FUN.tsv").write_text("1.0 5.0 \n4.0 6.0 \n3.0 2.0 \n")
    Path("VAR.tsv").write_text("0.9 \n0.1 \n0.5 \n")
    line = "FUN.tsv --join VAR.tsv -k 2"
    assert run(f"select {line}").out == "f1,f2,x1\n1.0,5.0,0.9\n3.0,2.0,0.5\n"
    assert run(f"select {line} --where x1<0.6").table.f1.tolist() == ["3.0"]
    assert len(run(f"cluster {line} --method fmfcmdm --generations 1").table.x1) == 3
    assert "overwrite the input" in run(f"select {line} -o VAR.tsv").mistake
    assert "--join takes single files" in run("select FUN* --join VAR.tsv -k 2").mistake


def test_a_population_needs_no_option(run):
    solutions = [([0.5, 0.5], [1, 4], 0), ([0.5, 0], [2, 2], 1), ([0, 0.5], [4, 1], 0)]
    population = np.array(solutions, [(name, object) for name in ("dec", "obj", "con")])
    scipy.io.savemat("run.mat", {"Population": population})
    result = run("select run.mat -k 6 --json").json
    assert (result["objectives"], result["indices"]) == (["f1", "f2"], [0, 2])
    assert run("select run.mat -k 6 --constraints x1 --json").json["indices"] == [2]


def study_in(storage, name="first", metrics=None):
    study = optuna.create_study(
        storage=storage, study_name=name, directions=["minimize", "maximize"]
    )
    if metrics:
        study.set_metric_names(metrics)
    trials = [(1, 1, 0), (2, 3, -1), (0, 9, 1e-12), (-np.inf, 0, 0), (3, 2, 0), (4, 5, 0)]
    for first, second, limit in trials:
        own = {"tag": "12", "seed": 2**60 + 1}
        attributes = {"system_attrs": {"constraints": [limit, -1]}, "user_attrs": own}
        study.add_trial(optuna.trial.create_trial(values=[first, second], **attributes))
    study.add_trial(optuna.trial.create_trial(state=optuna.trial.TrialState.FAIL))
    return study


@pytest.mark.filterwarnings("ignore")
def test_a_study_has_its_own_directions_and_is_not_changed(run):
    study = study_in("sqlite:///study.db", metrics=["time", "score"])
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path().iterdir()}
    rows = run("select study.db -k 9 --json").json["rows"]
    assert [(row["number"], row["user_attrs_tag"]) for row in rows] == [
        (n, "12") for n in (0, 1, 5)
    ]
    assert rows[0]["user_attrs_seed"] == 2**60 + 1
    assert [trial.number for trial in select_trials(study, 9)] == [0, 1, 5]
    assert {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path().iterdir()
    } == before
    assert run("select study.db -k 9 --objectives values_score").table.number.tolist() == ["5"]
    assert "maximises values_score" in run("select study.db -k 9 --maximise none").mistake

    with closing(sqlite3.connect("study.db")) as running:  # which keeps changes in a second file
        running.execute("PRAGMA journal_mode=WAL")
        running.execute("SELECT * FROM studies").fetchall()
        study_in("sqlite:///study.db", "second")
        assert "--study with one of 'first', 'second'" in run("select study.db -k 9").mistake
        assert len(run("select study.db -k 9 --study second").table) == 3


def test_another_database_is_named_as_such(run):
    with closing(sqlite3.connect("other.db")) as database:
        database.execute("CREATE TABLE t (a)")
    assert "no Optuna study" in run("select other.db -k 2").mistake


def test_exported_trials_are_those_of_the_study(run):
    study_in(None).trials_dataframe().to_csv("trials.csv")
    assert run("select trials.csv -k 9 --maximise values_1").table.number.tolist() == list("015")


@pytest.mark.parametrize("names", [["Objective 0", "Objective 1"], ["time", "score"]])
def test_the_dashboards_csv(run, names):
    rows = [
        [0, "COMPLETE", 1, 1],
        [1, "PRUNED", 0, 9],
        [2, "COMPLETE", 0, np.inf],
        [3, "FAIL", None, None],
    ]
    frame = pd.DataFrame([*rows, [4, "COMPLETE", 2, 3]], columns=["Number", "State", *names])
    frame.assign(**{"Param x": 0.5, "UserAttribute y": 1}).to_csv("trials.csv", index=False)
    assert "--maximise" in run("select trials.csv -k 9").mistake
    result = run("select trials.csv -k 9 --maximise 3 --json").json
    assert (result["objectives"], result["indices"]) == (names, [0, 4])


@pytest.mark.parametrize("text", ['"u" "v"\n"1" 5 6\n"2" 4 5\n', ",u,v\n0,5,6\n1,4,5\n"])
def test_row_names_are_no_objective(run, text):
    Path("rows.csv").write_text(text)
    assert run("select rows.csv -k 2 --objectives all").table.to_numpy()[:, 1:].tolist() == [
        ["4", "5"]
    ]


def test_a_terminal_shows_a_lists_digits(run, monkeypatch):
    pd.DataFrame({"u": [1 / 3], "ids": [[2**60 + 1, None]]}).to_parquet("rows.parquet")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    shown = run("select rows.parquet -k 1 --objectives u").out
    assert shown.split()[-3:] == ["0.333333", f"[{2**60 + 1},", "null]"]


@pytest.mark.parametrize(
    ("definition", "kept"),
    [
        (None, [0]),
        ("LessThanOrEqual(0.0)", [0, 1]),
        ('org.moeaframework.core.constraint.GreaterThan("load",-0.5)', [0, 2]),
        ("Between(-0.5,1.0)", [0, 1]),
    ],
)
def test_a_result_files_constraints_are_applied(run, definition, kept):
    top = "# NumberOfVariables=1\n# NumberOfObjectives=2\n# NumberOfConstraints=1\n"
    top += f"# Constraint.1.Definition={definition}\n" if definition else ""
    Path("run.set").write_text(top + "0.1 1 9 0.0\n0.2 2 8 -0.5\n0.3 3 7 2.0\n#\n")
    Path("names.csv").write_text("name\na\nb\nc\n")
    for more in "", "--join names.csv":
        assert run(f"select run.set -k 9 --json {more}").json["indices"] == kept
