"""Rows that people add around a table's data: units below the header, totals and footnotes."""

from paretoid.tables.errors import Option, ReadError, ask
from paretoid.tables.header import are_units, is_amount
from paretoid.tables.numbers import NO_VALUE, QUANTITY
from paretoid.tables.table import Table
from paretoid.tables.totals import MAX_FOOTER, Verdict, find_totals, row_text


def rows_aside(table: Table, numeric: list[int], footer: int | None) -> dict[int, str]:
    """Return the rows that are no data, with what each is.

    `numeric` are the columns of numbers, and `footer` the rows to skip at the foot, if it is given.
    """
    count, found = len(table.cells), {}
    if count > 1 and table.named:
        top = row_text(table, 0)
        if _holds_units([top[j] for j in numeric]):
            found[0] = "a row of units"
    if footer is not None:
        if footer and footer >= count:
            raise ReadError(Option("footer", footer), f" leaves none of the {count} rows")
        return found | dict.fromkeys(range(count - footer, count), "the footer")
    if count < 3:
        return found
    end = count
    while end > max(2, count - MAX_FOOTER) and _is_footnote(table, end - 1, numeric):
        end -= 1
        found[end] = "a footnote"
    start, verdict = find_totals(table, end)
    if verdict == Verdict.PERHAPS:
        assert table.lines is not None
        shown = " | ".join(row_text(table, start))[:60]
        problem = f"line {table.lines[start]}, {shown!r}, may be data or a statistic of the rest"
        raise ask(problem, Option("footer", count - end), Option("footer", count - start))
    if verdict == Verdict.YES:
        found |= dict.fromkeys(range(start, end), "a row of totals or other statistics")
    return found


def _holds_units(cells: list[str]) -> bool:
    """Tell whether cells are known units, or words that differ, as those of a failed run do not."""
    words = {cell for cell in cells if cell and not NO_VALUE.fullmatch(cell)}
    return are_units(words) or (len(words) > 1 and not any(map(is_amount, words)))


def _is_footnote(table: Table, row: int, numeric: list[int]) -> bool:
    """Tell whether a row is one text, which has a colon or stands apart from the rows above."""
    first, *rest = row_text(table, row)
    if len(numeric) < 2 or any(rest) or QUANTITY.match(first) or NO_VALUE.fullmatch(first):
        return False
    return ": " in first or bool(table.runs[row] > table.runs[row - 1])
