import gzip
import io
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import pytest

import paretoid

DESIGNS = """\
code,cost,range,ok,g,team
001,1.0,10,true,-1,07
002,2.0,30,true,-1,7
003,2.5,20,true,-1,07
004,3.0,40,false,-1,7
005,4.0,45,true,2,07
006,9.00,50,true,0,7
"""
SELECT = "select designs.csv --objectives COST,range --maximise range"


@pytest.fixture(autouse=True)
def files(run):
    Path("designs.csv").write_text(DESIGNS)
    np.save("front.npy", paretoid.datasets.front("DTLZ2", 3, 300))


def test_picked_rows_come_out_whole_and_unchanged(run):
    done = run(f"{SELECT} -k 9")
    assert done.out == DESIGNS.replace("003,2.5,20,true,-1,07\n", "")
    for fact in "cost (minimise)", "range (maximise)", "code, ok", "1 dominated", "only 5":
        assert fact in done.err


@pytest.mark.parametrize(
    ("options", "codes"),
    [
        ("-k 9 --feasible ok", "1256"),
        ("-k 9 --constraints g", "1246"),
        ("-k 9 --constraints g --tolerance 2", "12456"),
        ("-k 9 --where cost<=3 --where range>10", "24"),
        ("-k 9 --no-pareto-filter", "123456"),
        ("-k 9 --by team", "135246"),
        ("-k 2 --keep-extremes", "16"),
        ("-k 2 --include 3,4", "45"),
        ("--weights 1,0", "1"),
        ("--weights 0,1", "6"),
        ("--max-error 1e-6", "12456"),
    ],
)
def test_options_decide_the_picks(run, options, codes):
    assert run(f"{SELECT} {options}").table.code.tolist() == [f"00{code}" for code in codes]


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("--random-state 3 --effort fast", {"random_state": 3, "effort": "fast"}),
        ("--method farthest --scale none", {"method": "farthest", "scale": None}),
        ("--scale 1,5,9 --maximise 1", {"scale": [1, 5, 9], "maximise": [1]}),
        ("--objectives 0,2 --maximise all", {"objectives": [0, 2], "maximise": True}),
    ],
)
def test_the_command_agrees_with_the_library(run, options, keywords):
    points = np.load("front.npy")
    picks = paretoid.select(points, 6, **keywords)
    result = run(f"select front.npy -k 6 --json {options}").json
    assert result["indices"] == list(picks.indices)
    assert (result["igd"], result["counts"]) == (picks.igd, picks.counts.tolist())
    assert [list(row.values()) for row in result["rows"]] == points[result["indices"]].tolist()


def test_hypervolume_is_reported_at_the_reference_point(run):
    Path("three.txt").write_text("1 3\n2 2\n3 1\n")
    result = run("select three.txt -k 3 --indicator hypervolume --ref 4,4 --json").json
    assert (result["hypervolume"], result["ref"]) == (6, [4, 4])


def test_details_give_counts_and_ranges(run):
    (row,) = run(f"{SELECT} -k 1 --details").table.to_dict("records")
    wanted = {"count": "5", "cost_min": "1", "cost_max": "9", "range_max": "50"}
    assert {name: row[name] for name in wanted} == wanted


def test_zoom_compromise_and_curve(run):
    points = np.load("front.npy")
    picks = paretoid.select(points, 4)
    assert run("select front.npy -k 4 --zoom 2 --json").json["indices"] == list(
        picks.zoom(1, 4).indices
    )
    both = run("select front.npy -k 4 --weights 1,2,3 --json").json
    assert (len(both["rows"]), both["compromise"]) == (4, picks.best([1, 2, 3]).indices[0])
    curve = run("select front.npy -k 4 --curve --plot curve.svg").table
    assert curve.igd.map(float).tolist() == paretoid.indicator_curve(points, 4).tolist()
    assert "How many picks" in Path("curve.svg").read_text()


def test_runs_from_packed_standard_input(run, monkeypatch):
    packed = gzip.compress(b"# two runs\n1 2\n2 3\n\n5 5\n4 4\n")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(packed)))
    assert run("select - -k 1 --by run").out == "0,1,run\n1,2,1\n4,4,2\n"


def test_groups_of_several_names(run):
    Path("runs.csv").write_text("way,seed,f,g\na,1,1,2\na,2,3,4\nb,1,5,6\nb,1,7,8\n")
    done = run("select runs.csv -k 1 --objectives f,g --by way,seed")
    assert done.out == "way,seed,f,g\na,1,1,2\na,2,3,4\nb,1,5,6\n"
    assert "Quality of a, 2:" in done.err


def test_earlier_picks_stay_in_their_runs_where_runs_share_rows(run):
    for name in "a.dat", "b.dat":
        Path(name).write_text("1 2\n2 1\n\n1 5\n2 2\n")
    Path("old.csv").write_text("0,1,run\n1,2,1\n1,5,2\n2,1,1\n2,2,2\n")
    assert run("select ?.dat -k 1 --by file,run --previous old.csv").out.splitlines()[1:] == [
        "1,2,1,a.dat,0",
        "1,5,2,a.dat,2",
        "2,1,1,b.dat,1",
        "2,2,2,b.dat,3",
    ]


def test_a_name_may_hold_commas(run):
    Path("names.csv").write_text('"cost,k€",2\n1,2.5\n2,1.5\n3,3.5\n')
    done = run("select names.csv -k 5 --objectives cost,k€,2 --header 1 --json")
    assert done.json["objectives"] == ["cost,k€", "2"]


def test_a_terminal_gets_a_readable_table(run, monkeypatch):
    Path("designs.csv").write_text(DESIGNS.replace("001,1.0", "\x1b[2J,1.0123456789"))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    lines = [line.split() for line in run(f"{SELECT} -k 9").out.splitlines()]
    assert lines[0][:3] == ["pick", "code", "cost"]
    assert lines[1][:3] == ["1", "[2J", "1.01235"]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("form", ["columns", "tuples"])
@pytest.mark.filterwarnings("ignore")
def test_optunas_trial_table(run, form, suffix):
    if form == "columns" and optuna.__version__.startswith("4."):
        pytest.skip("Optuna 4 has no set_constraint, so it never writes this form")

    def limits(trial):
        return np.float64(0.3 - trial.params["x"]), -1.0

    def objective(trial):
        x, y = trial.suggest_float("x", 0, 1), trial.suggest_float("y", 0, 1)
        if trial.number % 7 == 0:
            raise optuna.TrialPruned if trial.number % 2 else ArithmeticError
        if form == "columns":
            trial.set_constraint("least", limits(trial)[0])
        return x, x * y

    sampler = optuna.samplers.NSGAIISampler(
        seed=0, constraints_func=limits if form == "tuples" else None
    )
    study = optuna.create_study(directions=["minimize", "maximize"], sampler=sampler)
    study.optimize(objective, 40, catch=ArithmeticError)
    getattr(study.trials_dataframe(), f"to_{suffix}")(f"trials.{suffix}")
    assert "--maximise" in run(f"select trials.{suffix} -k 40").mistake
    numbers = run(f"select trials.{suffix} -k 40 --maximise values_1").table.number
    assert sorted(numbers.map(int)) == [trial.number for trial in study.best_trials]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("select designs.csv -k 2", "--objectives all: the columns are code, cost, range"),
        ("select designs.csv -k 2 --objectives price", "no column 'price'"),
        ("select designs.csv -k 2 --objectives ok", "line 2, column 'ok': 'true' is not a number"),
        ("select absent.csv -k 2", "absent.csv: No such file"),
        ("select . -k 2", "directory"),
        (SELECT, "-k"),
        ("select designs.csv front.npy -k 2", "one pattern in quotes"),
        (f"{SELECT} -k 0", "got 0"),
        (f"{SELECT} -k many", "'-k'"),
        (f"{SELECT} -k 2 --colour red", "--colour"),
        (f"{SELECT} -k 2 --ref 1,x", "--ref takes numbers"),
        (f"{SELECT} -k 2 --feasible g", "not numbers"),
        (f"{SELECT} -k 2 --zoom 3", "from 1 to 2"),
        (f"{SELECT} -k 2 --curve --details", "--details does not apply"),
        (f"{SELECT} -k 2 --curve --method ward", "--method does not apply"),
        (f"{SELECT} -k 2 --header top", "--header takes"),
        (f"{SELECT} -k 2 --encoding klingon", "klingon"),
        (f"{SELECT} -k 2 -o ./designs.csv", "overwrite the input"),
        (f"{SELECT} -k 2 -o picks.doc", ".xlsx"),
        (f"{SELECT} -k 2 --plot absent/picks.png", "folder does not exist"),
    ],
)
def test_a_mistake_is_one_line_that_names_its_cause(run, line, cause):
    assert cause in run(line).mistake
    assert Path("designs.csv").read_text() == DESIGNS


def test_a_bad_cell_is_named_unless_its_row_is_infeasible(run):
    Path("designs.csv").write_text("Title\n\n" + DESIGNS.replace("3.0", "3.O"))
    assert "line 7, column 'cost': '3.O' is not a number" in run(f"{SELECT} -k 2").mistake
    assert len(run(f"{SELECT} -k 2 --feasible ok").table) == 2


def test_files_are_written_all_or_none(run, monkeypatch):
    line = f"{SELECT} -k 2 -o picks.xlsx --plot picks.PDF --report picks.html"
    assert run(line)[:2] == (0, "")
    assert len(pd.read_excel("picks.xlsx", engine="openpyxl")) == 2
    assert Path("picks.PDF").read_bytes().startswith(b"%PDF")
    before = {path: path.read_bytes() for path in Path().iterdir()}

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("paretoid.report.selection_page", interrupt)
    assert run(line.replace("-k 2", "-k 3")).status == 130
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_compare_ranks_the_methods(run):
    scores = run("compare front.npy -k 9 --runs 5 --methods auto,farthest --plot a.png").table
    assert scores[["method", "rank", "mark"]].to_numpy().tolist() == [
        ["auto", "1", "="],
        ["farthest", "2", "-"],
    ]
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert "'best'" in run("compare front.npy -k 9 --methods best").mistake


def test_a_repeated_option_is_refused_and_not_overridden(run):
    Path("c.csv").write_text("cost,mass,g1,g2\n1,1,5,-1\n2,3,-1,-1\n")
    line = "select c.csv -k 9 --objectives cost,mass"
    assert (
        "--constraints is given twice" in run(f"{line} --constraints g1 --constraints=g2").mistake
    )
    assert run(f"{line} --where g1<0 --where g2<0").table["cost"].tolist() == ["2"]


def test_options_are_honoured_or_refused(run):
    Path("c.csv").write_text("a,b,day\n1,3,2024-01-01\n2,2,2024-01-05\n3,1,2024-02-01\n")
    line = "select c.csv -k 9 --objectives a,b"
    assert run(f"{line} --ref 4,4 --json").json["hypervolume"] == 6
    assert "there are none" in run(f"{line} --tolerance 5").mistake
    assert run(f"{line} --where day>=2024-01-03").table["a"].tolist() == ["2", "3"]
    assert run(f"{line} --maximise 0,1 --json").json["maximise"] == [True, True]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("0,1,2\n0.5,1.5,2.5\n1.5,2.5,3.5\n", "give --header 1 or --header none"),
        ("cost\n1,5\n2,25\n", "give --header none or --separator ';'"),
        ("a;b\n1.200;3\n15;4\n", "give --decimal . or --decimal ,"),
    ],
)
@pytest.mark.parametrize("line", ["select c.csv -k 2 --objectives all", "cluster c.csv"])
def test_the_readers_advice_is_spelt_as_options(run, line, text, advice):
    Path("c.csv").write_text(text)
    assert advice in run(line).mistake
