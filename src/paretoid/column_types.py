"""What a column of text holds: numbers, dates, or only text.

This is the one place that decides, for the files that are written and for `where`.
"""

import re
from collections.abc import Hashable, Iterable
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    import pyarrow as pa

# The spellings that a double stands for: not 007, +44, 12E3 or an id of sixteen digits.
_WHOLE = r"0|-?[1-9]\d{0,14}"
_REAL = "|".join(
    [r"-?0\.?|-?0?\.0*\d{1,17}", r"-?\d(\.\d{1,18}[eE][-+]?|[eE][-+])\d{1,3}"]
    + [rf"-?[1-9]\d{{{whole}}}(\.\d{{0,{16 - whole}}})?" for whole in range(15)]
)
_STARTS_LIKE_A_NUMBER = r"^[-+]?\.?\d"
_SPELLINGS = 20_000  # of a column in many files, so many distinct cells are compared between them
_FEW = 100  # cells, which Python matches in less time than Arrow takes to compile a pattern

_DAY_AND_TIME = re.compile(
    r"((?:\w{1,9}[-./, ]+){2}\d{1,4})(?:[T ,]+(\d\d?):(\d\d.*?) ?([AP]M)?)?", re.IGNORECASE
)
_YEAR_FIRST_OR_MONTH_NAMED = "%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y"
_DAY_FIRST, _MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")
_ID = re.compile(
    r"(.*[ _.-])?(id|uuid|guid)|id[ _.-].*|(?-i:.*[a-z]I[dD])|#|no\.?|nr\.?|index|idx|row"
    r"|unnamed: 0",
    re.IGNORECASE,
)


def is_named_like_an_id(name: Hashable) -> bool:
    """Tell whether a column has a name such as id, customer_id or index."""
    return bool(_ID.fullmatch(str(name)))


def as_numbers(text: "pa.Array") -> "pa.Array | None":
    """Return a column of text as integers or doubles, or None if that would change a cell.

    Empty cells become null. Trailing zeros do not count, unless they are all that tells two cells
    apart, as with the versions 1.1 and 1.10.
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    if pc.any(is_empty := pc.equal(text, "")).as_py():
        text = pc.if_else(is_empty, None, text)
    if not len(filled := text.drop_null()):
        return None
    with suppress(pa.ArrowInvalid):  # a cell of several lines
        if _all_match(filled, _WHOLE):
            return pc.cast(text, pa.int64())
        if _all_match(filled, _REAL) and not _all_match(filled, r"-?\d+"):  # not -0 beside 0
            numbers = pc.cast(text, pa.float64())
            return numbers if _is_one_to_one(filled, numbers.drop_null()) else None
    return None


def is_text(text: "pa.Array") -> bool:
    """Tell whether a column is text even in its cells that look like numbers.

    Words among numbers, such as n/a for a failed run, do not make it so. Codes such as 007 do.
    """
    import pyarrow.compute as pc

    if as_numbers(text) is not None:
        return False
    numbers = text.filter(pc.match_substring_regex(text, _STARTS_LIKE_A_NUMBER))
    return len(numbers) > 0 and as_numbers(numbers) is None


class Spellings(NamedTuple):
    """What the parts of a column must know of each other, for all to get the same type."""

    cells: "pa.Array"  # the first of the distinct ones
    has_codes: bool  # whether any part is text by itself

    @classmethod
    def of(cls, text: "pa.Array") -> Self:
        return cls(_first_distinct(text), is_text(text))

    @classmethod
    def merged(cls, *parts: Self) -> Self:
        import pyarrow as pa

        cells = _first_distinct(pa.chunked_array([part.cells for part in parts]))
        return cls(cells, any(part.has_codes for part in parts))

    @property
    def is_text(self) -> bool:
        return self.has_codes or is_text(self.cells)

    @property
    def are_numbers(self) -> bool:
        """Whether all are, with no word or empty cell among them."""
        return (numbers := as_numbers(self.cells)) is not None and not numbers.null_count


def as_dates(cells: Iterable[str]) -> dict[str, datetime]:
    """Return the cells that are dates, each with its time, reading the whole column in one way.

    Raises:
        ValueError: Nothing shows whether the day or the month comes first.
    """
    dates, others = {}, []
    for cell in dict.fromkeys(cells):
        try:
            dates[cell] = datetime.fromisoformat(cell)
        except ValueError:
            others.append(cell)
    day_first, month_first = (
        _dates(others, (*_YEAR_FIRST_OR_MONTH_NAMED, *order))
        for order in (_DAY_FIRST, _MONTH_FIRST)
    )
    if len(day_first) == len(month_first) and day_first != month_first:
        cell = next(cell for cell in others if day_first.get(cell) != month_first.get(cell))
        raise ValueError(f"{cell!r} is ambiguous: the day or the month may come first")
    return dates | max(day_first, month_first, key=len)


def _first_distinct(text: "pa.Array") -> "pa.Array":
    """Return a copy, since a slice would hold on to all the others."""
    import pyarrow as pa

    return pa.concat_arrays([text.drop_null().unique()[:_SPELLINGS]])


def _dates(cells: list[str], formats: tuple[str, ...]) -> dict[str, datetime]:
    """Return the cells whose day has one of `formats`, whatever marks separate its parts."""

    @cache
    def iso_day(text: str) -> str:
        for form in formats:
            with suppress(ValueError):
                return datetime.strptime(re.sub(r"[-./, ]+", " ", text), form).date().isoformat()
        return ""

    dates = {}
    for cell in cells:
        if parts := _DAY_AND_TIME.fullmatch(cell.strip()):
            day, hour, minutes, half = parts.groups("")
            hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour or 0)
            with suppress(ValueError):
                dates[cell] = datetime.fromisoformat(f"{iso_day(day)}T{hours:02}:{minutes or '00'}")
    return dates


def _all_match(text: "pa.Array", pattern: str) -> bool:
    """Match many cells as the lines of one text, which is four times as fast as one by one."""
    import pyarrow.compute as pc

    if not all(map(re.compile(pattern, re.ASCII).fullmatch, text[:_FEW].to_pylist())):
        return False
    if len(text) <= _FEW:
        return True
    lines = end_to_end(text, "\n")
    return bool(pc.match_substring_regex(lines, f"^({pattern})(\n({pattern}))*$")[0].as_py())


def _is_one_to_one(text: "pa.Array", numbers: "pa.Array") -> bool:
    """Tell whether distinct cells are distinct numbers, none beyond the range of a double."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.compute as pc

    values = np.asarray(numbers)
    if np.isinf(values).any():
        return False
    if not values.all() and not _all_match(text.filter(values == 0), r"[-0.]+([eE][-+]?\d+)?"):
        return False
    bits = np.sort(values.view(np.int64))  # by which -0.0 is not 0.0
    repeats = bits[1:][bits[1:] == bits[:-1]]
    if not len(repeats):
        return True
    if 10 * len(repeats) < len(bits):  # hashing all the text would take most of the time
        text = text.filter(pc.is_in(values.view(np.int64), pa.array(repeats)))
    return bool(len(pc.unique(text)) == len(text) - len(repeats))


def end_to_end(text: "pa.Array", separator: str) -> "pa.Array":
    """Return an array of one text: all the cells, joined."""
    import pyarrow as pa
    import pyarrow.compute as pc

    cells = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
    whole = pa.LargeListArray.from_arrays([0, len(cells)], cells)
    return pc.binary_join(whole, pa.scalar(separator, cells.type))
