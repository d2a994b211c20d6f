"""The parts of an archive, and the Dask tasks that visit them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self
from uuid import uuid4

import numpy as np

from paretoid.arrays import Ints
from paretoid.selection.candidates.table import CellError, InputTable

FAN_IN = 8  # results that one task merges, and so must hold at once


class Source:
    """One partition, where it lives."""

    def __init__(self, name: str, data: Any = None, first_row: int = 0) -> None:
        self.name, self.first_row, self._data = name, first_row, data

    def opened(self) -> Self:
        """Return the partition with its rows loaded, for one task."""
        return self

    def read(self) -> Any:
        """Return the rows as `select` takes them. There may be none."""
        return self._data

    def take(self, positions: Ints) -> Any:
        """Return whole rows for the result."""
        return InputTable(self.read()).take(positions)

    def notes(self) -> list[str]:
        """Return what was passed over in reading."""
        return []

    def complaint(self, error: CellError) -> str:
        """Say which cell is at fault."""
        return f"{self.name}, {error}"


class Partitions:
    """An archive in parts, each a `Source` or a delayed table. `header` has its columns."""

    def __init__(self, parts: Sequence[Any], header: Any) -> None:
        self._parts, self.header = list(parts), header

    def __len__(self) -> int:
        return len(self._parts)

    def to_delayed(self) -> list[Any]:
        """Return a delayed table for each part, as a Dask collection does."""
        return [self.task(_read, number) for number in range(len(self))]

    def task(self, function: Callable[..., Any], number: int, *inputs: Any, **options: Any) -> Any:
        """Return a delayed `function(source, number, *inputs)`, with the `options` of `delayed`."""
        import dask

        visit = dask.delayed(partial(_visit, function), pure=False, **options)
        key = f"{getattr(function, 'func', function).__name__}-{uuid4().hex}"
        return visit(self._parts[number], number, *inputs, dask_key_name=key)

    def place(self, number: int) -> tuple[str, int]:
        """Return the name of a partition or of its file, and where in that its rows start."""
        source = _source(self._parts[number], number)
        return source.name, source.first_row


def partitions_of(data: Any) -> Partitions:
    """Return the row blocks of a Dask array or data frame, without computing any."""
    if isinstance(data, Partitions):
        return data
    if hasattr(data, "chunks"):
        data = data[:, None] if data.ndim == 1 else data
        if data.ndim != 2:
            raise ValueError(f"the data must have rows and columns, got shape {data.shape}")
        if np.isnan(data.shape[1]):
            raise ValueError("the array's width is unknown: call its compute_chunk_sizes()")
        blocks = data.rechunk({1: -1}).to_delayed().ravel()
        return Partitions(list(blocks), np.zeros((1, data.shape[1])))
    if not hasattr(data, "dtypes") and not hasattr(data, "dtype"):
        raise ValueError(f"the data must be a Dask array or data frame, got {type(data).__name__}")
    import pandas as pd

    columns = data.columns if data.ndim == 2 else [0]
    return Partitions(data.to_delayed(), pd.DataFrame(index=[0], columns=columns))


def merged(merge: Callable[..., Any], results: Sequence[Any]) -> Any:
    """Return a delayed merge of `results`, in a tree whose shape only their number decides."""
    import dask

    step = dask.delayed(merge, pure=False)
    while len(results) > 1:
        results = [step(*results[at : at + FAN_IN]) for at in range(0, len(results), FAN_IN)]
    return results[0]


def _source(part: Any, number: int) -> Source:
    return part if isinstance(part, Source) else Source(f"partition {number}", part)


def _read(source: Source, _: int) -> Any:
    return source.read()


def _visit(function: Callable[..., Any], part: Any, number: int, *inputs: Any) -> Any:
    source = _source(part, number).opened()
    try:
        return function(source, number, *inputs)
    except CellError as error:
        raise ValueError(source.complaint(error)) from None
