"""What the commands show on a terminal."""

import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    import pandas as pd

_ROWS_SHOWN = 200


def say(*lines: str) -> None:
    """Write to standard error."""
    for line in lines:
        print(_printable(line), file=sys.stderr)


def say_test(opening: str, baseline: object, alpha: float, runs: int) -> None:
    """Explain the marks of the rank-sum test, and warn if the runs are too few for it."""
    say(
        f"{opening} Wilcoxon rank-sum test against {baseline} at {alpha:g}: "
        "+ better, - worse, = no difference shown."
    )
    if 2 / math.comb(2 * runs, runs) > alpha:
        say(f"With only {runs} run{'s' * (runs > 1)} the marks mean little: the test needs more.")


def show(frame: "pd.DataFrame", file: TextIO) -> None:
    """Print a table for reading. Columns that do not fit the width continue below."""
    import shutil

    from paretoid.tables import as_text

    def spell(cell: Any) -> str:
        if isinstance(cell, str) and re.fullmatch(r"-?\d+\.\d{7,}([eE][-+]\d+)?", cell):
            cell = float(cell)
        return f"{cell:.6g}" if isinstance(cell, float) else _printable(str(cell))

    top = frame.iloc[: 20 if len(frame) > _ROWS_SHOWN else None]
    text = as_text(top).set_axis(top.index).set_axis(top.columns, axis=1).astype(object)
    for position, dtype in enumerate(top.dtypes):
        if dtype.kind == "f":  # which are rounded, whatever their notation
            text.isetitem(position, top.iloc[:, position].to_numpy(float, na_value=math.nan))
    top = text.map(spell).rename(columns=spell)
    top = top.rename_axis(index=None).rename_axis(columns=str(frame.index.name or ""))
    lines = top.to_string(line_width=shutil.get_terminal_size().columns, max_colwidth=40)
    encoding = file.encoding or "utf-8"
    print(lines.encode(encoding, "replace").decode(encoding), file=file)
    if len(top) < len(frame):
        print(f"and {len(frame) - len(top):,} more rows: write them all with -o", file=file)


def wants_progress(asked: bool | None, *, long: bool) -> bool:
    """Show progress if asked to, or else for a long run on a terminal."""
    return long and sys.stderr.isatty() if asked is None else asked


def compile_notice() -> AbstractContextManager[None]:
    """Explain the wait, on a terminal, if Numba has to compile something."""

    def explain() -> None:
        if sys.stderr.isatty():
            say("Compiling for this machine, which later runs will not need to do ...")

    return on_first_compile(explain)


@contextmanager
def on_first_compile(action: Callable[[], None]) -> Iterator[None]:
    """Act once, when Numba first compiles a function that it did not find in the cache."""
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        due = True

        def on_start(self, _: object) -> None:
            if self.due:
                self.due = False
                action()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


def _printable(text: str) -> str:
    """Disarm control characters, so that a file's text cannot steer the terminal."""
    return re.sub(r"[\0-\t\v-\x1f\x7f-\x9f]", " ", text)
