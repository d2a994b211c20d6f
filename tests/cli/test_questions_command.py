from pathlib import Path

import numpy as np
import pandas as pd
import pytest

SELECT = "select designs.csv --objectives cost,range --maximize range"


@pytest.fixture(autouse=True)
def designs(run):
    """A front with a knee at a cost of 5, and a steel design that ties with that."""
    cost = np.arange(1, 22)
    table = pd.DataFrame({"kind": "carbon", "cost": cost})
    table["range"] = np.interp(cost, [1, 5, 21], [100, 500, 660]).astype(int)
    table.loc[21] = "steel", 5, 500
    table.to_csv("designs.csv", index=False)
    return table


def test_one_row_answers_need_no_k(run):
    assert run(f"{SELECT} --knees 3").table.cost.tolist() == ["5"]
    assert run(f"{SELECT} --near cost=12.5").table.cost.tolist() == ["12"]
    assert run(f"{SELECT} --weights range=9").out == run(f"{SELECT} --weights 1,9").out
    none = run(f"{SELECT} --knees 1 --where cost>5 --plot p.png --report p.html --json")
    assert (none.json["rows"], "no knee" in none.err) == ([], True)


def test_with_k_the_picks_are_written_and_the_answers_named(run):
    done = run(f"{SELECT} -k 3 --knees 1 --weights cost=9 --json --report p.html")
    assert (len(done.json["rows"]), done.json["knees"], done.json["compromise"]) == (3, [4], 1)
    assert done.json["regret"] > 0
    assert "Knee: row 4, with cost 5, range 500" in done.err
    assert run(f"{SELECT} -k 3 --near cost=12").table.cost.tolist() == ["11", "12", "13"]


def test_versus_and_alternatives(run):
    fixed = f"{SELECT} -k 2 --include 4,20"
    cost = run(f"{fixed} --versus 1,2").table.iloc[0]
    assert cost.tolist() == ["cost", "5", "21", "16", "320", "loss", "0.1"]
    assert run(f"{fixed} --alternatives 1,2 --variables kind").table.kind.tolist() == ["steel"]
    assert "No other design" in run(f"{fixed} --alternatives 2").err


def test_repeats_are_averaged_by_their_own_spelling(run):
    Path("runs.csv").write_text("v,a,b\n1.1,1,8\n1.10,4,2\n1.1,3,6\n1.10,6,2\n")
    line = "select runs.csv -k 2 --objectives all --average-by v --log a"
    rows = run(line).table[["v", "a", "b", "repeats"]].to_numpy().tolist()
    assert rows == [["1.1", "2", "7", "2"], ["1.10", "5", "2", "2"]]
    assert run(f"{line} -o old.csv").status == 0
    assert run(f"{line} --previous old.csv --json").json["changes"] == ["kept", "kept"]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "json"])
def test_previous_takes_any_earlier_output_and_may_replace_it(run, designs, kind):
    designs["range"] /= 7
    designs.to_csv("designs.csv", index=False)
    assert run(f"{SELECT} -k 3 --include 1,2,21 --details -o list.{kind}").status == 0
    designs = designs.astype({"cost": float})
    designs.loc[22] = "new", 2.5, 45
    designs[::-1].to_csv("designs.csv", index=False)
    done = run(f"{SELECT} -k 3 --previous list.{kind} -o list.{kind} --json")
    assert [row["kind"] for row in done.json["rows"]] == ["carbon", "new", "steel"]
    assert "Previous picks: 2 kept, 1 beaten" in done.err


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("more", ["", "--details", "--by run"])
def test_previous_reads_what_was_written_from_a_file_without_a_header(run, kind, more):
    Path("runs.dat").write_text("0 1\n0.2 0.2\n1 0\n\n2 3\n3 2\n")
    count = len(run(f"select runs.dat -k 2 {more} -o list.{kind} --json").json["rows"])
    assert f"picks: {count} kept." in run(f"select runs.dat -k 2 {more} --previous list.{kind}").err


def test_previous_knows_designs_whose_names_were_guarded_against_spreadsheets(run, designs):
    designs.assign(kind=[f"-O{n}" for n in range(len(designs))]).to_csv("designs.csv", index=False)
    line = f"{SELECT} -k 3 --average-by kind"
    run(f"{line} -o list.csv")
    assert "'-O" in Path("list.csv").read_text()
    assert "Previous picks: 3 kept." in run(f"{line} --previous list.csv").err


def test_numbers_that_name_a_design_stay_numbers_for_alternatives(run):
    Path("runs.csv").write_text("wall,u,v\n2,100,1\n2,100,1\n2.1,101,1\n9,102,1\n5,0,99\n")
    done = run("select runs.csv -k 2 --objectives u,v --average-by wall --alternatives 2,1")
    assert done.table.wall.tolist() == ["9"]


def test_knees_are_named_with_their_group(run):
    Path("runs.dat").write_text("2 3\n3 2\n\n0 9\n1 1\n9 0\n")
    done = run("select runs.dat -k 2 --by run --knees 1")
    assert "Knee of 2: row 3, with column 0 = 1, column 1 = 1" in done.err


def test_small_files_get_every_option(run, designs):
    designs[:9].to_csv("part1.csv", index=False)
    designs[9:].iloc[:, ::-1].to_parquet("part2.parquet", index=False)
    line = SELECT.replace("designs.csv", "part*")
    done = run(f"{line} -k 2 --by file --indicator hypervolume --report p.html --json")
    assert done.json["groups"] == done.json["files"] == ["part1.csv"] * 2 + ["part2.parquet"] * 2
    assert [own["hypervolume"] > 0 for own in done.json["per_group"]] == [True, True]
    assert "part2.parquet" in Path("p.html").read_text()
    found = run(f"{line} --knees 1 --alternatives 1,1").table
    assert found[["kind", "file", "row"]].to_numpy().tolist() == [["steel", "part2.parquet", "12"]]
    assert run(f"{line} -k 1 --by run --method ward").table.run.tolist() == ["1", "2"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-k 2 --where cost<1", "the least cost that can be had is 1"),
        ("--weights cost=1,cost=2", "each name once"),
        ("--weights cost=2,3", "each name once"),
        ("--weights mass=2", "'mass' is not among the objectives"),
        ("--near cost=cheap", "--near takes numbers"),
        ("-k 2 --versus 1,3", "a pick from 1 to 2, got 3"),
        ("-k 2 --versus 1", "two picks"),
        ("-k 2 --variables kind", "applies to --alternatives"),
        ("-k 2 --versus 1,2 --alternatives 1", "give one of them"),
        ("-k 2 --curve --knees 1", "--knees does not apply"),
        ("--weights 1,1 --previous designs.csv", "--previous needs -k"),
        ("-k 2 --previous nothing.csv", "nothing.csv"),
    ],
)
def test_mistakes(run, options, cause):
    assert cause in run(f"{SELECT} {options}").mistake


def test_answers_among_many_files_name_the_file_and_its_own_row(run):
    Path("a.txt").write_text("0 12\n12 0\n")
    Path("b.txt").write_text("0 10\n1 1\n10 0\n")
    done = run("select *.txt -k 2 --by file --weights 1,1 --knees 1")
    assert "Compromise of all groups: row 1 of b.txt, with column 0 = 1," in done.err
    assert "Knee of b.txt: row 1 of b.txt, with column 0 = 1," in done.err
