"""The command's start-up, and reading, writing and drawing a million rows."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import paretoid
from benchmarks.harness import table, timed, verdict
from paretoid import plots, tables

MILLION = 1_000_000
SCRIPT = """
import sys
import pandas as pd
from sklearn.cluster import KMeans
frame = pd.read_csv(sys.argv[1])
model = KMeans(100, random_state=0).fit(frame)
frame.iloc[model.transform(frame).argmin(axis=0)].to_csv(sys.stdout, index=False)
"""


def run(data: Path | None) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        header = ["run", "ours, s", "the script, s", "ratio", "target", ""]
        table("The whole command: 10,000 × 3, k = 100", header, start_up(folder))
        header = ["work", "ours, s", "pandas, s", "ratio", "at most 1.5"]
        table("A million rows of four numbers and a name", header, files(folder))
        header = ["objectives", "picture, s"]
        table("A million rows drawn, k = 20", header, pictures(folder))


def start_up(folder: Path) -> Iterator[tuple[object, ...]]:
    path = folder / "front.csv"
    pd.DataFrame(_sphere(10_000, 3), columns=["a", "b", "c"]).to_csv(path, index=False)
    # Bytecode is kept, as after an install; the compiled kernels start from nothing.
    environment = dict(os.environ)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def seconds(arguments: list[object], lines: int | None, repeats: int = 3) -> float:
        command = [sys.executable, *map(str, arguments)]
        least, done = timed(
            lambda: subprocess.run(command, env=environment, capture_output=True, check=True),
            repeats,
        )
        assert lines is None or len(set(done.stdout.splitlines())) == lines
        return least

    script = seconds(["-c", SCRIPT, path], 101)
    yield "`--help`", seconds(["-m", "paretoid", "--help"], None), "", "", "", ""
    select = ["-m", "paretoid", "select", path, "-k", 100, "--objectives", "all"]
    for indicator in "auto", "igd":
        environment["NUMBA_CACHE_DIR"] = str(folder / indicator)
        for name, repeats, most in ("first ever", 1, 2.5), ("later", 3, 1):
            ours = seconds([*select, "--indicator", indicator], 101, repeats)
            met = f"under {most}", verdict(ours < most * script)
            yield f"{name}, `{indicator}`", ours, script, ours / script, *met


def files(folder: Path) -> Iterator[tuple[object, ...]]:
    numbers = _sphere(MILLION, 4)
    frame = pd.DataFrame(numbers, columns=["a", "b", "c", "d"])
    frame["name"] = "design-" + frame.index.astype("str")
    csv, parquet = folder / "in.csv", folder / "in.parquet"
    tables.write(frame, csv)
    tables.write(frame, parquet)
    text = csv.read_bytes()
    (folder / "in.txt").write_bytes(text.replace(b",", b" "))
    (folder / "european.csv").write_bytes(text.replace(b",", b";").replace(b".", b","))

    def race(work: str, ours: object, theirs: object, repeats: int = 5) -> tuple[object, ...]:
        (mine, _), (other, _) = timed(ours, repeats), timed(theirs, repeats)
        return work, mine, other, mine / other, verdict(mine <= 1.5 * other)

    for work, path, options in (
        ("read CSV", csv, {}),
        ("read text with spaces", folder / "in.txt", {"sep": " "}),
        ("read semicolons, decimal commas", folder / "european.csv", {"sep": ";", "decimal": ","}),
    ):
        assert np.array_equal(tables.read(path).values.iloc[:, :4], numbers)
        yield race(
            work,
            lambda path=path: tables.read(path).values,
            lambda path=path, options=options: pd.read_csv(path, engine="pyarrow", **options),
        )
    yield race(
        "read Parquet", lambda: tables.read(parquet).values, lambda: pd.read_parquet(parquet)
    )
    out = folder / "out.parquet"
    yield race("write Parquet", lambda: tables.write(frame, out), lambda: frame.to_parquet(out))
    yield race(
        "CSV to Parquet",
        lambda: tables.write(tables.read(csv).rows(), out),
        lambda: pd.read_csv(csv, engine="pyarrow").to_parquet(out),
    )
    yield race(
        "read and write CSV",
        lambda: tables.write(tables.read(csv).rows(), folder / "out.csv"),
        lambda: pd.read_csv(csv, engine="pyarrow").to_csv(folder / "out.csv", index=False),
        repeats=1,
    )
    for path, write in (
        (folder / "out.csv", lambda path: frame.to_csv(path, index=False)),
        (
            folder / "out.json",
            lambda path: frame.to_json(path, orient="records", double_precision=15),
        ),
    ):
        yield race(
            f"write {path.suffix[1:].upper()}",
            lambda path=path: tables.write(frame, path),
            lambda path=path, write=write: write(path),
            repeats=1,
        )


def pictures(folder: Path) -> Iterator[tuple[object, ...]]:
    for width in 2, 3, 8:
        picks = paretoid.select(_sphere(MILLION, width), 20, pareto_filter=False)
        picture, _ = timed(lambda picks=picks: plots.save(picks.plot(), folder / "picks.png"), 2)
        yield width, picture


def _sphere(rows: int, width: int) -> np.ndarray:
    points = np.abs(np.random.default_rng(0).normal(size=(rows, width)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)
