"""Where a table starts among the top rows of a file or sheet, and what its columns are called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import multimode
from typing import NamedTuple, TypeAlias

from paretoid.tables.errors import NoRowsError, Option, ReadError, ask
from paretoid.tables.limits import within_limit
from paretoid.tables.numbers import NO_VALUE, NUMBER, QUANTITY, UNIT

Rows: TypeAlias = dict[int, list[str]]  # trimmed cells by line number, without the empty rows

_NO_HEADER = Option("header", 0)


class Layout(NamedTuple):
    """The top of a table."""

    names: list[str] | None
    start: int  # the rows begin after this many lines
    width: int
    numeric: list[int]  # the positions of the columns of numbers
    notes: list[str]


def usual(counts: Iterable[int]) -> int:
    """Return the commonest count, or the largest of several."""
    return max(multimode(counts))


def is_comment(cells: Sequence[str]) -> bool:
    """Tell a comment from a row whose first cell, such as #3 or #N/A, happens to start with #."""
    if cells[0].startswith("//"):
        return not any(map(NUMBER.fullmatch, cells[1:]))
    if not cells[0].startswith("#") or NO_VALUE.fullmatch(cells[0]):
        return False
    return not any(map(NUMBER.fullmatch, cells[1:])) or cells[0].lstrip("#").startswith(" ")


def are_units(cells: Iterable[str]) -> bool:
    """Tell whether cells are all units, such as kg, [m/s] or $, or else dashes or empty."""
    words = [cell for cell in cells if cell and not NO_VALUE.fullmatch(cell)]
    return bool(words) and all(UNIT.fullmatch(word) and not is_amount(word) for word in words)


def is_amount(cell: str) -> bool:
    """Tell a number, or a try at one, from a word. The unit 1/s is a word."""
    return bool(QUANTITY.match(cell)) and not re.match(r"1/\D", cell)


def find_layout(rows: Rows, header: int | None, *, spaced: bool = False) -> Layout:
    """Return the layout, given the header's line, 0 for no header, or None to look for it.

    A row is only skipped, or taken for names, if it has no number where the others have. In text
    that is `spaced`, as optimisers write it, a first row of 0 1 is data.
    """
    content = {line: cells for line, cells in rows.items() if not is_comment(cells)}
    if not content:
        raise NoRowsError("it has no rows")
    body = list(content.values())[len(content) // 2 :]
    width = usual(len(cells) for cells in body)
    within_limit("columns", width)
    quantities = Counter(
        j for cells in body for j, cell in enumerate(cells) if QUANTITY.match(cell)
    )
    numeric = [j for j in range(width) if 2 * quantities[j] >= len(body)]

    def values_in(line: int) -> int:
        return sum(map(_is_value, _at(content[line], numeric)))

    first = max(content, key=values_in)
    if header is None:
        header = _find_header(rows, first, numeric, spaced) if numeric else first
    if header:
        if header not in rows:
            raise ReadError(Option("header", header), ": that line is empty, or far from the top")
        start, names = header, _names(rows[header])
        reach = usual(_reach(cells) for cells in body)
        if len(names) < reach:
            raise ReadError(
                f"line {header} has {len(names)} names but the rows have {reach} cells: "
                "name every column, or give ",
                Option("separator"),
                " or ",
                Option("header"),
            )
        width = len(names)
    else:
        start, names = min(line for line in content if values_in(line) or not numeric) - 1, None
    skipped = [line for line in content if line <= start and line != header]
    notes = [f"skipped line {line} above the table: {_show(rows[line])}" for line in skipped]
    return Layout(names, start, width, numeric, notes)


def _find_header(rows: Rows, first: int, numeric: list[int], spaced: bool) -> int:
    """Return the header's line, or 0. Line `first` is the first with all its numbers."""
    width = len(rows[first])
    # A comment can be the header only right above the rows, with a name for each column.
    above = [
        line
        for line, cells in rows.items()
        if line < first and (not is_comment(cells) or (line + 1, len(cells)) == (first, width))
    ]
    for line in [*above, first][:1]:
        if not rows[line][0] and rows[line][1:] == [str(j) for j in range(width - 1)]:
            return line  # pandas' names for unnamed columns, after its unnamed index
    worded = [line for line in above if not all(map(_is_value, _at(rows[line], numeric) or [""]))]
    if not worded:
        if _may_be_names(rows, first, numeric) and not (spaced and rows[first][0] == "0"):
            problem = f"line {first}, {_show(rows[first])}, may be names or data"
            raise ask(problem, Option("header", first), _NO_HEADER)
        return 0
    merit = {line: (_reach(rows[line]) <= width, len(_words(rows[line]))) for line in worded}
    line = max(worded, key=lambda line: (merit[line], line))
    if any(map(NUMBER.fullmatch, _at(rows[line], numeric))):
        problem = f"line {line}, {_show(rows[line])}, mixes words and numbers"
        raise ask(problem, Option("header", line), _NO_HEADER)
    if merit.get(line - 1) == merit[line]:
        if are_units(_at(rows[line], numeric)):
            return line - 1
        both = f"{line - 1}, {_show(rows[line - 1])}, or line {line}, {_show(rows[line])}"
        raise ask(
            f"the names may be in line {both}", Option("header", line - 1), Option("header", line)
        )
    leftmost = next(j for j, cell in enumerate(rows[first], 1) if cell)
    if not _reach(rows[line]) <= leftmost < _reach(rows[first]):  # or else it is a title
        return line
    if width == 2 and "".join(rows[first]).isdigit():  # or one name, over decimal commas
        raise ask(f"line {line} may be a title", _NO_HEADER, Option("separator", ";"))
    return 0


def _may_be_names(rows: Rows, first: int, numeric: list[int]) -> bool:
    """Tell whether a first row reads 0, 1, 2 or 2020, 2021, 2022, as those below it do not."""
    cells = _at(rows[first], numeric)
    if not all(map(NUMBER.fullmatch, cells)):
        below = [_at(row, numeric) for line, row in rows.items() if line > first][:1]
        named = not any(NUMBER.fullmatch(cell) or NO_VALUE.fullmatch(cell) for cell in cells)
        return named and any(NUMBER.fullmatch(cell) for row in below for cell in row)
    if len(cells) < 2 or not re.fullmatch(r"0|(19|20)\d\d", cells[0]):
        return False
    whole = all(cell.isdigit() for row in rows.values() for cell in _at(row, numeric))
    counts_up = cells == [str(int(cells[0]) + j) for j in range(len(cells))]
    return counts_up and not (whole and cells[0] == "0")


def _is_value(cell: str) -> bool:
    return bool(QUANTITY.match(cell) or NO_VALUE.fullmatch(cell))


def _words(cells: list[str]) -> set[str]:
    return {cell for cell in cells if cell and not _is_value(cell)}


def _at(cells: list[str], positions: list[int]) -> list[str]:
    """Return the filled cells among `positions`."""
    return [cells[j] for j in positions if j < len(cells) and cells[j]]


def _reach(cells: list[str]) -> int:
    """Return the position, from 1, of the last filled cell."""
    return max(j for j, cell in enumerate(cells, 1) if cell)


def _show(cells: list[str]) -> str:
    return repr(" | ".join(cells[: _reach(cells)])[:60])


def _names(cells: list[str]) -> list[str]:
    names = [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in cells]
    names[0] = names[0].removeprefix("# ")
    return names


def distinct(names: list[str]) -> list[str]:
    """Return `names`, unless one is repeated."""
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise ReadError(
            f"two columns are named {repeated[0]!r}: rename one, or give ", Option("header")
        )
    return names
