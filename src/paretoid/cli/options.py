"""The options that commands share, and how their values are spelt."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(panel: str | None, text: str, *names: str, metavar: str | None = None) -> Any:
    """Declare an option with its help text, under a heading of the help."""
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=panel)


def numbers(name: str, text: str, kind: type = float) -> list[Any]:
    """Return the numbers in an option's comma-separated value."""
    try:
        return [kind(item) for item in text.split(",")]
    except ValueError:
        what = "whole numbers" if kind is int else "numbers"
        raise ValueError(f"{name} takes {what} with commas between them, got {text!r}") from None


def given(**keywords: Any) -> dict[str, Any]:
    """Return the keywords that the user set, so that the library's defaults hold for the rest."""
    return {name: value for name, value in keywords.items() if value is not None}


File = Annotated[
    str,
    typer.Argument(
        metavar="FILE",
        help="Text, xlsx, Parquet, .npy or .mat, perhaps gzip or xz; - for standard input.",
    ),
]

_READ = "Reading, where a file is ambiguous"
Sheet = Annotated[
    str | None, option(_READ, "The workbook's sheet, or the .mat file's variable.", metavar="NAME")
]
Header = Annotated[
    str | None, option(_READ, "The line that names the columns, from 1, or none.", metavar="LINE")
]
Separator = Annotated[str | None, option(_READ, "One of , ; | tab space", metavar="MARK")]
Decimal = Annotated[str | None, option(_READ, "The decimal mark: . or ,", metavar="MARK")]
Encoding = Annotated[
    str | None, option(_READ, "Such as cp1252 or utf-16. Default: UTF-8.", metavar="NAME")
]

ARCHIVE = "Objectives and candidates"
Objectives = Annotated[
    str | None,
    option(ARCHIVE, "Names, patterns ('f*'), positions from 0, or all.", metavar="COLUMNS"),
]
Maximise = Annotated[
    str | None,
    option(ARCHIVE, "Objectives to maximise, all or none.", "--maximise", metavar="COLUMNS"),
]
Scale = Annotated[
    str, option(ARCHIVE, "auto, range, none, or each objective's unit.", "--scale", metavar="HOW")
]
ParetoFilter = Annotated[bool, option(ARCHIVE, "Keep only distinct non-dominated rows.")]
Feasible = Annotated[str | None, option(ARCHIVE, "Keep rows where this is true.", metavar="COLUMN")]
Constraints = Annotated[
    str | None, option(ARCHIVE, "Keep rows where these are at most 0.", metavar="COLUMNS")
]
Tolerance = Annotated[
    float | None, option(ARCHIVE, "How far above 0 a constraint may be.", metavar="X")
]
Where = Annotated[
    list[str] | None, option(ARCHIVE, "Such as 'cost<=5'. May be repeated.", metavar="BOUND")
]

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
RandomState = Annotated[
    int, option(SEARCH, "The same seed gives the same result.", "--random-state", metavar="SEED")
]
Jobs = Annotated[int | None, option(SEARCH, "Threads. Default: all cores.", metavar="N")]
Progress = Annotated[
    bool | None,
    option(SEARCH, "Default: on a terminal, for long runs.", "--progress/--no-progress"),
]
