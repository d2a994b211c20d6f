"""A command's input file, and the columns that its options name."""

import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from paretoid import tables
from paretoid.cli.options import Reading
from paretoid.cli.screen import say
from paretoid.selection.candidates.table import InputTable as Columns
from paretoid.tables import Table
from paretoid.views import counted


@contextmanager
def opened(
    file: str | list[str], reading: Reading, *, is_many: bool = False, sparse: bool = False
) -> Iterator[Table]:
    """Read the file. What was passed over is said, or else joins the error that ends the block."""
    if file == "-" and sys.stdin.isatty():
        raise ValueError("- stands for standard input, but nothing is piped in")
    if is_many:
        from paretoid.tables.many import read_together

        table: Table = read_together(file, **reading.keywords())
    else:
        table = tables.read(str(file), sparse=sparse, **reading.keywords())
    try:
        yield table
    except ValueError as error:
        for note in table.notes:
            error.add_note(note)
        raise


def introduce(table: Table) -> None:
    """Say what was read."""
    rows, columns = (table.cells if table.sparse is None else table.sparse).shape
    header = "" if table.named or table.lines is None else ", no header"
    say(f"{table.source}: {counted(rows, 'row')}, {counted(columns, 'column')}{header}")
    say(*(f"  {note}" for note in table.notes))


def listed(table: Table, text: str) -> list[str | int]:
    """Split an option's value into names, patterns and positions. A name may hold commas."""
    names = {str(name).casefold() for name in table.cells.columns if isinstance(name, str)}
    parts = unicodedata.normalize("NFC", text).split(",")
    items: list[str | int] = []
    while parts:
        joined = [" ".join(",".join(parts[:end]).split()) for end in range(1, len(parts) + 1)]
        end = max((end for end, name in enumerate(joined) if name.casefold() in names), default=0)
        name, parts = joined[end], parts[end + 1 :]
        items.append(int(name) if name.isdecimal() and name not in names else name)
    return items


def find(table: Table, option: str, text: str, *, one: bool = False) -> list[Any]:
    """Return the columns that an option names, by the same rules as `select`."""
    found = Columns(table.cells).find(option, listed(table, text))
    if one and len(found) > 1:
        raise ValueError(f"{option} takes one column, but {text!r} names {len(found)}")
    return list(table.cells.columns[found])
