"""The options that commands share, and how their values are spelt."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from paretoid.catalogue import INDICATORS, METHODS


def option(panel: str | None, text: str, *names: str, metavar: str | None = None) -> Any:
    """Declare an option with its help text, under a heading of the help."""
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=panel)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Return `command` as Typer takes it: each dataclass argument becomes an option per field."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        part.name: part.annotation for part in parameters if is_dataclass(part.annotation)
    }
    takes_context = any(part.name == "context" for part in parameters)

    def run(context: typer.Context, **values: Any) -> None:
        if context.args:
            raise ValueError(
                f"there is an extra argument, {context.args[0]!r}. For many files, give one "
                "pattern in quotes, such as 'runs/*.csv'."
            )
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values, **{"context": context} if takes_context else {})

    flat = [inspect.signature(run).parameters["context"]]
    for part in (part for part in parameters if part.name != "context"):
        is_group = part.name in groups
        flat += inspect.signature(part.annotation).parameters.values() if is_group else [part]
    signature = inspect.Signature([part.replace(kind=part.KEYWORD_ONLY) for part in flat])
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__annotations__ = {part.name: part.annotation for part in flat}
    run.__signature__ = signature  # type: ignore[attr-defined]
    return run


def numbers(name: str, text: str, kind: type = float) -> list[Any]:
    """Return the numbers in an option's comma-separated value."""
    try:
        return [kind(item) for item in text.split(",")]
    except ValueError:
        what = "whole numbers" if kind is int else "numbers"
        raise ValueError(f"{name} takes {what} with commas between them, got {text!r}") from None


def per_objective(name: str, text: str) -> list[float] | dict[str, float]:
    """Return an option's numbers: one for each objective in turn, or some as name=value."""
    if "=" not in text:
        return numbers(name, text)
    pairs = re.findall(r"\s*(.+?)\s*=([^=,]+)(?:,|$)", text)
    if (
        len(pairs) != text.count("=")
        or "," in text.rpartition("=")[2]
        or len(dict(pairs)) < len(pairs)
    ):
        raise ValueError(f"{name} takes each name once, as in cost=2,mass=1, got {text!r}")
    return {key: numbers(name, value)[0] for key, value in pairs}


def flag(keyword: str) -> str:
    return f"--{keyword.replace('_', '-')}"


def given(**keywords: Any) -> dict[str, Any]:
    """Return the keywords that the user set, so that the library's defaults hold for the rest."""
    return {name: value for name, value in keywords.items() if value is not None}


File = Annotated[
    str,
    typer.Argument(
        metavar="FILE",
        help="Text, ARFF, xlsx, Parquet, .npy, .mat or an Optuna study; - for standard input.",
    ),
]

_READ = "Reading"


@dataclass(frozen=True)
class Reading:
    """The keywords of `tables.read`, as they are typed."""

    join: Annotated[
        list[str] | None,
        option(_READ, "A file whose rows belong beside FILE's. May be repeated.", metavar="FILE"),
    ] = None
    sheet: Annotated[
        str | None,
        option(_READ, "The workbook's sheet, or the .mat file's variable.", metavar="NAME"),
    ] = None
    study: Annotated[
        str | None, option(_READ, "The Optuna study, if there are several.", metavar="NAME")
    ] = None
    header: Annotated[
        str | None,
        option(_READ, "The line that names the columns, from 1, or none.", metavar="LINE"),
    ] = None
    footer: Annotated[
        int | None, option(_READ, "How many rows at the foot are no data.", metavar="ROWS")
    ] = None
    separator: Annotated[str | None, option(_READ, "One of , ; | tab space", metavar="MARK")] = None
    decimal: Annotated[str | None, option(_READ, "The decimal mark: . or ,", metavar="MARK")] = None
    encoding: Annotated[
        str | None, option(_READ, "Such as cp1252 or utf-16. Default: UTF-8.", metavar="NAME")
    ] = None

    def files(self, first: str) -> list[str]:
        """Return all the input files."""
        return [first, *(self.join or [])]

    def keywords(self) -> dict[str, Any]:
        """Return the options that were given, as `tables.read` takes them."""
        header = "0" if self.header == "none" else self.header
        if header is not None and not header.isdecimal():
            raise ValueError(f"--header takes a line number or none, got {header!r}")
        return given(**vars(self) | {"header": header and int(header), "join": self.join or None})


_DATA = "Objectives and candidates"


@dataclass(frozen=True)
class Data:
    """The keywords of `select` that describe an archive, as they are typed."""

    objectives: Annotated[
        str | None,
        option(_DATA, "Names, patterns ('f*'), positions from 0, or all.", metavar="COLUMNS"),
    ] = None
    maximise: Annotated[
        str | None,
        option(
            _DATA,
            "Objectives to maximise, all or none.",
            "--maximise",
            "--maximize",
            metavar="COLUMNS",
        ),
    ] = None
    scale: Annotated[
        str, option(_DATA, "auto, range, none, or each objective's unit.", "--scale", metavar="HOW")
    ] = "auto"
    log: Annotated[
        str | None, option(_DATA, "Objectives in which ratios matter.", "--log", metavar="COLUMNS")
    ] = None
    average_by: Annotated[
        str | None,
        option(_DATA, "Average the rows that share these, as repeats.", metavar="COLUMNS"),
    ] = None
    pareto_filter: Annotated[
        bool | None,
        option(
            _DATA,
            "Keep only distinct non-dominated rows. Default: for picks.",
            "--pareto-filter/--no-pareto-filter",
        ),
    ] = None
    feasible: Annotated[
        str | None, option(_DATA, "Keep rows where this is true.", metavar="COLUMN")
    ] = None
    constraints: Annotated[
        str | None, option(_DATA, "Keep rows where these are at most 0.", metavar="COLUMNS")
    ] = None
    tolerance: Annotated[
        float | None, option(_DATA, "How far above 0 a constraint may be.", metavar="X")
    ] = None
    where: Annotated[
        list[str] | None, option(_DATA, "Such as 'cost<=5'. May be repeated.", metavar="BOUND")
    ] = None


_COLUMNS = "Columns"


@dataclass(frozen=True)
class Columns:
    """The part that each column plays in a clustering, as it is typed."""

    columns: Annotated[
        str | None,
        option(_COLUMNS, "The features. Default: all but ids and classes.", metavar="COLUMNS"),
    ] = None
    exclude: Annotated[
        str | None, option(_COLUMNS, "Columns that are no features.", metavar="COLUMNS")
    ] = None
    categorical: Annotated[
        str | None,
        option(_COLUMNS, "Categories, whatever they hold; or none.", metavar="COLUMNS"),
    ] = None
    known_labels: Annotated[
        str | None,
        option(_COLUMNS, "Some rows' classes; empty or -1 is unknown.", metavar="COLUMN"),
    ] = None
    sample_weight: Annotated[
        str | None, option(_COLUMNS, "How much each row counts.", metavar="COLUMN")
    ] = None
    terms: Annotated[
        Path | None,
        option(_COLUMNS, "A sparse matrix's column names, one on each line.", metavar="FILE"),
    ] = None


_ASK = "Questions"


@dataclass(frozen=True)
class Questions:
    """What to ask of a selection, as it is typed."""

    zoom: Annotated[
        int | None,
        option(_ASK, "Select again among what this pick, from 1, stands for.", metavar="PICK"),
    ] = None
    weights: Annotated[
        str | None,
        option(_ASK, "One compromise: cost=2 or 2,1. Without -k, the result.", metavar="NUMBERS"),
    ] = None
    knees: Annotated[
        int | None, option(_ASK, "The sharpest knees. Without -k, the result.", metavar="N")
    ] = None
    versus: Annotated[
        str | None, option(_ASK, "What is gained and lost between two picks.", metavar="PICK,PICK")
    ] = None
    alternatives: Annotated[
        str | None,
        option(_ASK, "N unlike rows (3) that do nearly as well as a pick.", metavar="PICK[,N]"),
    ] = None
    variables: Annotated[
        str | None, option(_ASK, "The columns in which alternatives differ.", metavar="COLUMNS")
    ] = None
    within: Annotated[
        float | None,
        option(_ASK, "How much worse they may be, of each range. Default: 0.05.", metavar="X"),
    ] = None


WRITE = "Output"
Output = Annotated[
    Path | None,
    option(WRITE, "Write .csv, .tsv, .xlsx, .parquet or .json.", "--output", "-o", metavar="FILE"),
]
Json = Annotated[bool, option(WRITE, "Print the result and its figures as JSON.", "--json")]
Plot = Annotated[Path | None, option(WRITE, "Draw to .png, .svg or .pdf.", metavar="FILE")]
Report = Annotated[
    Path | None, option(WRITE, "Write an .html page that works offline.", metavar="FILE")
]

SEARCH = "Search"
_PURPOSES = ", ".join(f"{name} ({indicator.purpose})" for name, indicator in INDICATORS.items())
MethodName = Annotated[str | None, option(SEARCH, f"{', '.join(METHODS)}.", metavar="NAME")]
Effort = Annotated[str | None, option(SEARCH, "fast, normal or best.", metavar="NAME")]
IndicatorName = Annotated[str | None, option(SEARCH, f"{_PURPOSES}.", metavar="NAME")]
Ref = Annotated[str | None, option(SEARCH, "The hypervolume's reference point.", metavar="NUMBERS")]
RandomState = Annotated[
    int, option(SEARCH, "The same seed gives the same result.", "--random-state", metavar="SEED")
]
Jobs = Annotated[int | None, option(SEARCH, "Threads. Default: all cores.", metavar="N")]
Scheduler = Annotated[
    str | None,
    option(SEARCH, "Run on this Dask cluster, which sees the files too.", metavar="ADDRESS"),
]
Progress = Annotated[
    bool | None,
    option(SEARCH, "Default: on a terminal, for long runs.", "--progress/--no-progress"),
]
