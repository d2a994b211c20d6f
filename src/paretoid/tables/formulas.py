"""Which cells a spreadsheet would run as formulas when it opens a text file."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

_STARTS_FORMULA = r"\s*[-+=@]"
_UNIT = r" ?[\pL°%‰$€£]+[\d²³]?([/·]\pL+[\d²³]?)*"
# Signs alone, and signed numbers with a unit, have no function, reference or operator to run.
_HARMLESS = rf"[-+=@\s]*|\s*[-+]([$€£]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?({_UNIT})*|(?i:inf|nan))\s*"


def needing_apostrophe(text: pa.Array) -> pa.Array:
    """Return a mask of the cells that an apostrophe must precede for them to stay text."""
    with suppress(pa.ArrowInvalid):  # a column of numbers, found sooner than by any pattern
        pc.cast(text[:10], pa.float64()), pc.cast(text, pa.float64())
        return pa.repeat(False, len(text))
    runs = pc.match_substring_regex(text, f"^{_STARTS_FORMULA}")
    if pc.any(runs).as_py():
        runs = pc.and_not(runs, pc.match_substring_regex(text, f"^({_HARMLESS})$"))
        guarded = pc.unique(with_apostrophe(text.filter(runs)))
        if pc.any(pc.is_in(text, guarded)).as_py():  # =1 must not become the column's own '=1
            runs = pc.or_(runs, pc.match_substring_regex(text, f"^'+{_STARTS_FORMULA}"))
    return runs.fill_null(False)


def with_apostrophe(text: pa.Array) -> pa.Array:
    """Put an apostrophe before every cell."""
    return pc.utf8_replace_slice(text, 0, 0, "'")
