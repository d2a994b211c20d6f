"""A column of the input as a page holds it: its cells as text, its kind, and any numbers."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from paretoid.arrays import Floats
from paretoid.column_types import as_numbers
from paretoid.plots.layout import Axis, tame_range
from paretoid.report.figures import axis_data
from paretoid.report.notation import Notation
from paretoid.tables import formulas
from paretoid.tables.cells import TEXT, text_of
from paretoid.tables.tidying import ROW_NAMES
from paretoid.views import title

_VERBATIM = "string", "boolean", "integer", "mixed-integer", "date", "datetime", "empty"
_ISO_DATE = r"^(\d{4}-\d\d-\d\d([T ]\d.*)?)?$"
_NO_NAME = r"^(-?\d+ days|\d\d?:\d\d|[\[({]|(?i:true|false)$|$)"
_LONGEST_SHOWN = 60  # characters
_ESCAPE_BYTES = 5  # more, for each character that JSON in a page must escape


@dataclass(eq=False)
class Column:
    """A column's cells as text, with their values if they are numbers.

    Attributes:
        name: As the input has it; `label` is what the page calls it.
        leading: So many first rows must be told apart when their numbers are written.
        objective: Its position among the objectives, if it is one.
        is_verbatim: Whether `where` knows a cell by this text, as it does not a list or a duration.
    """

    name: str
    label: str
    cells: pa.Array
    numbers: Floats | None
    leading: int = 0
    objective: int | None = None
    given_axis: Axis | None = None
    is_index: bool = False
    is_position: bool = False
    is_verbatim: bool = True

    @classmethod
    def of(cls, name: Any, cells: pd.Series, numbers: pd.Series | None = None) -> Self:
        """Read a column. `numbers` has it as a file's reader understood it."""
        text = (
            pa.chunked_array([text_of(cells)])
            .combine_chunks()
            .cast(pa.large_string())
            .fill_null("")
        )
        known = cells if numbers is None or cells.dtype == TEXT else numbers
        values: Any = None
        if known.dtype.kind in "iuf":
            values = known.to_numpy(float, na_value=np.nan)
        elif known.dtype != TEXT and numbers is None and (parsed := as_numbers(text)) is not None:
            values = parsed.to_numpy(zero_copy_only=False).astype(float)
        if values is not None and (
            not np.isfinite(values).any()
            or (known.dtype.kind in "iu" and np.nanmax(np.abs(values)) >= 2**53)
        ):
            values = None  # a script could not tell such long integers apart
        is_verbatim = (
            values is not None
            or pd.api.types.infer_dtype(cells.dropna().astype(object)) in _VERBATIM
        )
        is_position = isinstance(name, int | np.integer)
        label = title(name) if is_position else "row name" if name == ROW_NAMES else str(name)
        return cls(
            str(name),
            label,
            text,
            values,
            is_position=is_position,
            is_verbatim=is_verbatim,
        )

    @classmethod
    def derived(cls, label: str, values: Floats, axis: Axis | None = None) -> Self:
        """Return a column of numbers that the input does not have."""
        notation = Notation.of(values)
        cells = [notation.spell(value).replace("−", "-") for value in values.tolist()]
        return cls(label, label, pa.array(cells, pa.large_string()), _parsed(cells), 0, None, axis)

    @cached_property
    def kind(self) -> Literal["number", "date", "text"]:
        if self.numbers is not None:
            return "number"
        is_dated = pc.all(pc.match_substring_regex(self.cells, _ISO_DATE)).as_py()
        return "date" if is_dated and pc.any(pc.not_equal(self.cells, "")).as_py() else "text"

    @property
    def is_words(self) -> bool:
        """Whether it is text that could name things, as lengths of time and lists could not."""
        return (
            self.kind == "text"
            and not pc.all(pc.match_substring_regex(self.cells, _NO_NAME)).as_py()
        )

    @cached_property
    def notation(self) -> Notation:
        return Notation() if self.numbers is None else Notation.of(self.numbers, self.leading)

    @cached_property
    def axis(self) -> Axis:
        """The axis that it was given, or one that leaves wild values at the edge."""
        if self.given_axis is not None:
            return self.given_axis
        assert self.numbers is not None
        ends = np.array(tame_range(self.numbers[np.isfinite(self.numbers)]))
        return Axis.over(self.label, ends)._replace(name=self.label)

    @property
    def hint(self) -> str:
        """What a reader must know of its axis."""
        axis, numbers = self.axis, np.asarray(self.numbers)
        if self.given_axis is not None:
            return re.sub(" ?[←→] ?", "", axis.hint)
        return "far values are drawn at the edge" * bool(
            ((numbers < axis.low) | (numbers > axis.high)).any()
        )

    @property
    def places(self) -> Floats:
        """Where each row lies on the axis, from 0 to 1, or NaN."""
        return np.asarray(
            self.axis.place(np.clip(np.asarray(self.numbers), self.axis.low, self.axis.high))
        )

    @property
    def size(self) -> int:
        """About how many bytes of a page it takes."""
        escapes = pc.sum(pc.count_substring_regex(self.cells, r"""[<>&'"\\\x00-\x1f]""")).as_py()
        letters = pc.sum(pc.binary_length(self.cells)).as_py()
        marks = 1 if self._is_plain else 20 if self.kind == "number" else 3
        return int((letters or 0) + _ESCAPE_BYTES * (escapes or 0) + marks * len(self.cells))

    @property
    def heading(self) -> str:
        """What a saved file calls it. A bare position would be read back as a row of data."""
        return f"column {self.name}" if self.is_position else self.name

    def shown(self, row: int) -> str:
        """Return a cell as tables show it: a number in the column's notation, and text in brief."""
        if self.numbers is not None and not np.isnan(self.numbers[row]):
            return self.notation.spell(self.numbers[row])
        text: str = self.cells[row].as_py()
        return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"

    def data(self) -> dict[str, Any]:
        """Return what the script's `Column` is made from."""
        cells, named = self.cells.to_pylist(), pa.array([self.name], pa.large_string())
        guarded = formulas.needing_apostrophe(pa.concat_arrays([named, self.cells]))
        result: dict[str, Any] = {
            "name": self.name,
            "heading": self.heading,
            "label": self.label,
            "kind": self.kind,
            "cells": "|".join(cells) if self._is_plain else cells,
            "guarded": np.flatnonzero(guarded.to_numpy(zero_copy_only=False)) - 1,
            "objective": self.objective,
        }
        if self.numbers is not None:
            result |= self.notation._asdict() | {"axis": axis_data(self.axis, self.hint)}
            if not self._is_plain:
                result["spelt"] = "|".join(map(repr, self.numbers.tolist()))
        return result

    @cached_property
    def _is_plain(self) -> bool:
        """Whether the cells can be joined by a bar and, if they are numbers, read by a script."""
        if pc.any(pc.match_substring(self.cells, "|")).as_py():
            return False
        if self.numbers is None:
            return True
        with suppress(pa.ArrowInvalid):
            parsed = pc.cast(pc.if_else(pc.equal(self.cells, ""), None, self.cells), pa.float64())
            return np.allclose(parsed.to_numpy(zero_copy_only=False), self.numbers, 1e-6, 0, True)
        return False


def _parsed(cells: list[str]) -> Floats:
    return np.array([cell or "nan" for cell in cells], float)
