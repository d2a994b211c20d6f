"""Where a command's results go."""

import errno
import json
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from paretoid import tables
from paretoid.checks import one_of
from paretoid.cli.screen import say, show
from paretoid.tables.writing import PLAIN_TEXT

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass
class Destinations:
    """The files and the form that the user asked for, checked before any work is done."""

    sources: list[str]
    output: Path | None = None
    as_json: bool = False
    plot: Path | None = None
    report: Path | None = None
    save: Path | None = None

    def __post_init__(self) -> None:
        for option, path, extensions in (
            ("--output", self.output, tables.FORMATS),
            ("--plot", self.plot, (".png", ".svg", ".pdf")),
            ("--report", self.report, (".html", ".htm")),
            ("--save", self.save, None),
        ):
            if path is None:
                continue
            if any(_is_in(source, path) for source in self.sources):
                raise ValueError(f"{option} {path} would overwrite the input: give another name")
            if extensions is not None:
                one_of(f"the extension of {option}", path.suffix.lower(), extensions)
            elif path.resolve() in (
                p.resolve() for p in (self.output, self.plot, self.report) if p
            ):
                raise ValueError(f"{option} {path} is another output too: give another name")
            if not path.parent.is_dir():
                raise OSError(errno.ENOENT, "its folder does not exist", str(path))
            if path.is_dir():
                raise OSError(errno.EISDIR, "it is a folder", str(path))
            if path.exists() and not os.access(path, os.W_OK):
                raise OSError(errno.EACCES, "it is read-only", str(path))

    @property
    def has_types(self) -> bool:
        """Whether the rows go to a format that tells numbers from text."""
        return self.as_json or bool(self.output and self.output.suffix.lower() not in PLAIN_TEXT)

    def send(
        self,
        rows: pd.DataFrame,
        figures: Callable[[], dict[str, Any]],
        draw: Callable[[], "Axes"] | None = None,
        page: Callable[[], str] = str,
        save_model: Callable[[Path], None] | None = None,
    ) -> None:
        """Write every file, or none if one fails; then print. A terminal shows the rows' index."""
        notes = []
        with ExitStack() as drafts:
            if self.output:
                notes = tables.write(rows, drafts.enter_context(tables.replacing(self.output)))
            if self.plot and draw:
                import matplotlib

                from paretoid.plots import save

                matplotlib.use("agg")
                save(draw(), drafts.enter_context(tables.replacing(self.plot)))
            if self.report:
                drafts.enter_context(tables.replacing(self.report)).write_text(page(), "utf-8")
            if self.save and save_model:
                save_model(self.save)  # last, since it takes its own draft's place at once
        say(*(f"Wrote {path}" for path in (self.output, self.plot, self.report, self.save) if path))
        say(*(f"In {self.output}, {note}" for note in notes))
        try:
            self._print(rows, figures)
        except OSError as error:
            raise OSError(error.errno, error.strerror, "standard output") from None

    def _print(self, rows: pd.DataFrame, figures: Callable[[], dict[str, Any]]) -> None:
        if self.as_json:
            head = json.dumps(figures(), default=lambda array: array.tolist()).removesuffix("}")
            sys.stdout.buffer.write(f'{head}, "rows": '.encode())
            tables.write_json(rows, sys.stdout.buffer)
            sys.stdout.buffer.write(b"}\n")
        elif self.output is None and sys.stdout.isatty():
            say("")
            show(rows, sys.stdout)
        elif self.output is None:
            tables.write_csv(rows, sys.stdout.buffer)
        sys.stdout.flush()


def _is_in(source: str, path: Path) -> bool:
    """Tell whether `path` is the input file, or a Parquet file of the input folder."""
    if source != "-" and Path(source).is_dir():
        return path.suffix == ".parquet" and path.resolve().is_relative_to(Path(source).resolve())
    with suppress(OSError):
        return os.path.samestat(os.fstat(0) if source == "-" else Path(source).stat(), path.stat())
    return False


def added(rows: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    """Return `rows` with more columns. One whose name is taken gets a number: `cluster_2`."""
    taken = {str(name).casefold() for name in rows.columns}
    suffixes = (f"_{number}" if number > 1 else "" for number in range(1, len(taken) + 2))
    suffix = next(s for s in suffixes if not taken & {f"{name}{s}".casefold() for name in columns})
    if suffix:
        say(f"The new columns end in {suffix}, because the file has columns of those names.")
    more = pd.DataFrame({name + suffix: cells for name, cells in columns.items()}, rows.index)
    return pd.concat([rows, more], axis=1)
