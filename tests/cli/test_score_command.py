from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import paretoid

SCORE = "score runs.csv --objectives f*"
FRONT = pd.DataFrame({"f1": [0, 0.5, 1], "f2": [4, 1.5, 0]})


@pytest.fixture
def runs(run):
    rng, rows = np.random.default_rng(0), []
    for name, gap in ("slow", 0.5), ("007", 0), ("7", 1):
        for seed in range(1, 6):
            x = rng.random(6)
            rows += [(name, seed, f, 4 * (1 - f) + gap) for f in x + gap]
    table = pd.DataFrame(rows, columns=["algorithm", "run", "f1", "f2"]).round(4)
    table["f2"] = (table.f2 + table.algorithm.map({"slow": 3, "007": 0, "7": 6})).round(4)
    table.to_csv("runs.csv", index=False)
    return table


def expected(table, k=None, **options):
    return paretoid.score(table, k, objectives="f*", by=["algorithm", "run"], **options)


def assert_same(result, scores):
    assert np.allclose(result.table[list(scores)].astype(float), scores, rtol=1e-9, atol=0)


def test_a_row_for_each_run_and_a_summary(run, runs):
    result = run(f"{SCORE} --by algorithm,run")
    assert_same(result, expected(runs))
    assert result.table["algorithm"].unique().tolist() == ["slow", "007", "7"]
    assert "Scored 15 sets against their joint front" in result.err
    assert "rank-sum test against slow" in result.err


def test_options_reach_the_library(run, runs):
    options = "-k 3 --indicator r2 --maximise f2 --scale none --ref 3,-1 --where run<4"
    result = run(f"{SCORE} --by algorithm,run {options} --indicators hypervolume,IGD+")
    keywords = {"indicator": "r2", "maximise": "f2", "scale": None, "ref": [3, -1]}
    assert_same(
        result, expected(runs[runs.run < 4], 3, indicators=["hypervolume", "igd+"], **keywords)
    )
    assert list(result.table) == ["algorithm", "run", "hypervolume", "igd+"]
    assert "With only 3 runs" in result.err


def test_sets_are_filtered_only_if_asked(run):
    Path("set.txt").write_text("0 0\n1 1\n")
    assert run("score set.txt --json").json["rows"][0]["energy"] > 0
    assert run("score set.txt --json --pareto-filter").json["rows"][0]["energy"] == 0


def test_an_accent_names_one_group_however_it_is_encoded(run):
    Path("runs.csv").write_text("name,f1,f2\ncaf\u00e9,0,1\ncafe\u0301,1,0\n", "utf-8")
    assert run(f"{SCORE} --by name").table["name"].tolist() == ["caf\u00e9"]


def test_summary_json_and_picture(run, runs):
    summary = run(f"{SCORE} --by algorithm,run --summary --baseline 007 --plot s.svg").table
    assert summary["igd_mark"].tolist() == ["-", "=", "-"]
    assert Path("s.svg").stat().st_size
    figures = run(f"{SCORE} --by algorithm,run --json").json
    assert [row["igd_mark"] for row in figures["summary"]] == ["=", "+", "-"]
    assert (len(figures["rows"]), figures["hypervolume_exact"]) == (15, True)


def test_a_run_without_a_row_is_listed(run, runs):
    result = run(f"{SCORE} --by algorithm,run --where f1<1 --json")
    assert "scored as the worst" in result.err
    assert [(row["hypervolume"], row["igd"]) for row in result.json["rows"][-5:]] == [
        (0, "inf")
    ] * 5


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("front.txt", lambda name: np.savetxt(name, FRONT)),
        ("front.npy", lambda name: np.save(name, FRONT)),
        ("front.csv", lambda name: FRONT[["f2", "f1"]].rename(columns=str.upper).to_csv(name)),
        ("front.csv", lambda name: FRONT.to_csv(name, sep=";", decimal=",", index=False)),
        ("front.xlsx", lambda name: FRONT.assign(note="x").to_excel(name, index=False)),
        ("front.parquet", FRONT.to_parquet),
        ("front*.txt", lambda _: [np.savetxt(f"front{i}.txt", FRONT[i : i + 1]) for i in range(3)]),
    ],
)
def test_the_reference_in_any_form(run, runs, name, write):
    write(name)
    assert_same(
        run(f"{SCORE} --by algorithm,run --reference {name}"), expected(runs, reference=FRONT)
    )


def test_the_reference_has_reading_options_of_its_own(run, runs):
    with pd.ExcelWriter("all.xlsx") as book:
        runs.to_excel(book, sheet_name="runs", index=False)
        FRONT.to_excel(book, sheet_name="front", index=False)
    line = "score all.xlsx --sheet runs --objectives f* --by algorithm,run --reference all.xlsx"
    assert "give --reference-reading sheet=" in run(line).mistake
    assert_same(run(f"{line} --reference-reading sheet=front"), expected(runs, reference=FRONT))


def test_a_reference_of_trials_gives_its_complete_values(run):
    rows = "number,values_0,values_1,state\n0,0,1,COMPLETE\n1,,,FAIL\n2,1,0,COMPLETE\n"
    Path("trials.csv").write_text(rows)
    Path("set.txt").write_text("1 1\n")
    figures = run("score set.txt --reference trials.csv --json").json
    assert (figures["reference_rows"], figures["rows"][0]["igd"]) == (2, 1)


def test_files_folders_and_empty_lines_separate_runs(run, runs):
    for (name, seed), own in runs.groupby(["algorithm", "run"]):
        Path(name).mkdir(exist_ok=True)
        np.savetxt(f"{name}/{seed}.txt", own[["f1", "f2"]])
        with Path(f"{name}.dat").open("a") as file:
            file.write(Path(f"{name}/{seed}.txt").read_text() + "\n")
    scores = expected(runs)
    result = run("score slow.dat 007.dat 7.dat --by file,run")
    assert_same(result, scores)
    assert result.table["run"].tolist() == list("12345") * 3
    assert_same(run("score slow/*.txt 007/*.txt 7/*.txt slow/1.txt"), scores)
    result = run("score */*.txt --by folder,file --summary")
    assert result.table[["folder", "runs", "igd_mark"]].to_numpy().tolist() == [
        ["007", "5", "="],
        ["7", "5", "-"],
        ["slow", "5", "-"],
    ]
    assert len(run("score */*.txt --by none").table) == 1
    assert "5 runs, which --by run would score apart" in run("score 7.dat").err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--reference bad.csv", "bad.csv, line 3, column 'f2': 'x' is not a number"),
        ("--reference other.csv", "reference has no column for the objective 'f2'"),
        ("--reference missing.csv", "missing.csv: No such file"),
        ("--reference bad.csv -o bad.csv", "would overwrite the input"),
        ("--reference bad.csv --reference-reading tab", "takes NAME=VALUE"),
        ("--reference-reading sheet=a", "applies to --reference"),
        ("--by algorithm,seed", "--by: there is no column 'seed'"),
        ("--by algorithm,run --baseline x", "baseline must be one of slow, 007, 7"),
        ("--summary", "a summary needs sets"),
        ("--indicator igd", "needs -k; to choose the columns, use --indicators"),
        ("--alpha 2", "alpha must lie between"),
    ],
)
def test_mistakes(run, runs, options, message):
    Path("bad.csv").write_text("f1,f2\n0,1\n1,x\n2,0\n")
    Path("other.csv").write_text("f1,g\n0,1\n")
    assert message in run(f"{SCORE} {options}").mistake


@pytest.fixture
def folders(run):
    for path, text in {"a/1": "", "a/2": "0 1\n", "b/1": "1 0\n", "c/1": "# none\n"}.items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(f"{path}.txt").write_text(text)


@pytest.mark.parametrize("by", ["", "--by folder,file", "--by file,run"])
def test_an_empty_file_is_a_run_that_found_nothing(run, folders, by):
    result = run(f"score */*.txt {by}")
    assert [Path(file).parent.name for file in result.table["file"]] == list("aabc")
    assert result.table["hypervolume"].astype(float).tolist() == pytest.approx([0, 0.11, 0.11, 0])
    assert np.isinf(result.table["igd"].astype(float)).tolist() == [True, False, False, True]
    assert "No row is left of 2 sets" in result.err


def test_a_folder_is_empty_only_if_all_its_files_are(run, folders):
    result = run("score */*.txt --by folder")
    assert result.table["folder"].tolist() == list("abc")
    assert result.table["hypervolume"].astype(float).tolist() == pytest.approx([0.11, 0.11, 0])
    assert "No set is scored for 2 files without rows" in run("score */*.txt --by run").err


def test_a_folder_for_each_run_is_grouped_by_its_parent(run, runs):
    for (name, seed), own in runs.groupby(["algorithm", "run"]):
        Path(f"{name}/{seed}").mkdir(parents=True)
        np.savetxt(f"{name}/{seed}/FUN.tsv", own[["f1", "f2"]], delimiter="\t")
    study = "score slow/*/FUN.tsv 007/*/FUN.tsv 7/*/FUN.tsv"
    assert_same(run(f"{study} --by parent,folder"), expected(runs))
    assert run(f"{study} --by parent,run").table["run"].tolist() == list("12345") * 3
    assert "or parent,folder for" in run(f"{study} --by folder,file").err
    Path("7/2/FUN.tsv").write_text("")
    summary = run(f"{study} --by parent,folder --summary").table
    assert summary["parent"].tolist() == ["slow", "007", "7"]
    assert summary["runs"].tolist() == ["5"] * 3
    assert np.isinf(summary["igd"].astype(float)).tolist() == [False, False, True]


def test_an_empty_file_counts_among_the_runs_of_its_folder(run, folders):
    scores = run("score */*.txt --by folder,run").table
    assert (scores["folder"] + scores["run"]).tolist() == ["a1", "a2", "b1", "c1"]
    assert scores["hypervolume"].astype(float).tolist() == pytest.approx([0.11, 0, 0.11, 0])


@pytest.mark.parametrize("files", ["a", "a b"])
def test_a_folder_of_text_files_needs_a_pattern(run, folders, files):
    assert "a is a directory without Parquet files" in run(f"score {files}").mistake


def test_the_files_of_a_parquet_folder_are_not_pooled_under_by_file(run, runs):
    runs.to_parquet("study", partition_cols=["algorithm", "run"])
    options = "--objectives f1,f2 --by file"
    assert "--by file needs a pattern" in run(f"score study {options}").mistake
    assert len(run(f"score study/**/*.parquet {options}").table) == 15
