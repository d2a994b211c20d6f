"""`ParetoArchive`: the front of all that was added, with what belongs to each solution."""

from __future__ import annotations  # so that help shows the types' names, not their expansions

from functools import partial
from threading import RLock
from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.dominance import distinct_front
from paretoid.geometry.growing_front import ALIVE, GrowingFront, growing_front, offer
from paretoid.selection.candidates.objectives import Objectives, find_objectives
from paretoid.selection.candidates.table import InputTable, as_array, is_pandas
from paretoid.selection.interface import select
from paretoid.selection.options import Directions, Options
from paretoid.selection.result.selection import Selection
from paretoid.selection.unbounded import cargo
from paretoid.workers import Workers

_BULK_ROWS = (
    2048  # a batch of more than these, and than an eighth of the archive, is filtered whole
)
_SPARE_CARGO = 256  # items of solutions since beaten that may wait, beyond one for each member


class ParetoArchive:
    """Keep every distinct, non-dominated solution of a run, and select from them at any time.

    Of solutions with the same objectives it keeps the first. It can be pickled, and fed from
    several threads. Adding a solution takes microseconds, and memory is linear in those kept.

    Args:
        maximise: A bool, a bool for each objective, or the objectives to maximise.

    Examples:
        >>> archive = paretoid.ParetoArchive()
        >>> archive.add([[0, 9], [5, 5], [9, 0]], rows=["a", "b", "c"])
        >>> archive.add([2, 2], rows="d")
        >>> len(archive), archive.rows, archive.select(1).rows
        (3, ['a', 'c', 'd'], ['d'])
    """

    def __init__(self, maximise: Directions = False) -> None:
        self._maximise, self._lock = maximise, RLock()
        self._front: GrowingFront | None = None
        self._aims = Objectives([], [], [])
        self._signs: Floats = np.empty(0)
        self._layout = ""
        self._offered = 0  # solutions so far, which numbers them
        self._cargo: list[tuple[Ints, Any]] = []  # batches of ascending numbers, with their rows
        self._cargo_size = 0

    def __len__(self) -> int:
        return 0 if self._front is None else int(self._front.counts[ALIVE])

    def __repr__(self) -> str:
        return f"<ParetoArchive of {len(self)} solutions>"

    @property
    def objectives(self) -> list[str]:
        """The objectives' names: those of the first values added, or else `f1`, `f2` and so on."""
        return list(self._aims.names)

    @property
    def values(self) -> Floats:
        """A copy of the solutions' objectives, in the order of adding and with their own signs."""
        with self._lock:
            return np.empty((0, 0)) if self._front is None else self._members()[0] * self._signs

    @property
    def rows(self) -> Any:
        """What belongs to the solutions, in that order; their values, if nothing does."""
        with self._lock:
            if not self._cargo:
                return self.values
            rows = self._tidied_cargo()
            return cargo.copied(rows, np.arange(len(rows)))

    def add(self, values: Any, rows: Any = None) -> None:
        """Add one solution or a batch. A bad batch is refused whole, and changes nothing.

        Args:
            values: One solution's objectives, or an array, lists or a data frame with those of a
                solution in each row. Named columns are matched by name.
            rows: What should come back with a pick, such as its variables: one thing for one
                solution, and for a batch a list, an array or a data frame of as many. Arrays,
                tables, lists and dictionaries are copied, inside tuples and cells too. Other
                objects are kept as they are.

        Raises:
            ValueError: If a value is not a finite number, or the batch is unlike those before it.
        """
        values, rows = _as_batch(values, rows)
        if not len(values):
            return
        with self._lock:
            aims, points = self._read(values)
            if rows is None and self._keeps_frames(values):
                rows = cargo.as_frame(values, points, aims.names)
            if self._front is None:
                self._aims, self._signs, self._layout = aims, aims.signs, cargo.layout(rows)
                self._front = growing_front(points[:0], np.arange(0))
            elif (layout := cargo.layout(rows)) != self._layout:
                raise ValueError(f"this batch has {layout}, but earlier ones had {self._layout}")
            points *= self._signs
            first, self._offered = self._offered, self._offered + len(points)
            is_bulk = len(points) > _BULK_ROWS and len(points) > len(self) // 8
            (self._merge if is_bulk else self._insert)(points, rows, first)
            if self._cargo_size > 2 * len(self) + _SPARE_CARGO:
                self._tidied_cargo()

    def select(self, k: int | None = None, **options: Any) -> Selection:
        """Select from the solutions as they are now, with the options of `paretoid.select`.

        The result's `rows` are what belongs to the picks, and its positions refer to `values`.
        Options may name the objectives, the columns of `rows` if that is a data frame, or `x1`,
        `x2` and so on if it is an array. `previous` takes an earlier result.
        """
        for name in sorted({"objectives", "maximise"} & set(options)):
            raise ValueError(f"{name} is the archive's own, so select does not take it")
        with self._lock:
            if not len(self):
                raise ValueError("the archive is empty: add some solutions first")
            values, names = self.values, self._aims.names
            rows = self._tidied_cargo() if self._cargo else values
        if isinstance(earlier := options.get("previous"), Selection):
            options["previous"] = cargo.with_names(earlier.values[earlier.indices], names)
        cells = cargo.as_table(values, names, None if rows is values else rows)
        table = InputTable(cells, partial(cargo.copied, rows))
        return select(table, k, objectives=names, maximise=self._aims.maximise, **options)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            rows = self._tidied_cargo() if self._cargo else None
            contents = {"values": self.values, "names": self._aims.names, "rows": rows}
        return {"maximise": self._aims.maximise or self._maximise, **contents}

    def __setstate__(self, state: dict[str, Any]) -> None:
        ParetoArchive.__init__(self, state["maximise"])
        if state["names"]:
            self.add(cargo.with_names(state["values"], state["names"]), state["rows"])

    def _read(self, values: Any) -> tuple[Objectives, Floats]:
        """Return a batch's objectives, and a copy of its values in their order, or refuse it."""
        aims, width = self._aims, len(self._aims.names)
        if (
            width
            and type(values) is np.ndarray
            and values.dtype.kind in "fiu"
            and values.shape[1:] == (width,)
        ):
            points = values.astype(float, order="C")
            if np.count_nonzero(np.isfinite(points)) == points.size:
                return aims, points
        table = InputTable(values)
        if not width:
            aims = _objectives_of(table, self._maximise)
        elif len(table.names) != width:
            raise ValueError(
                f"the archive has {width} objectives, but these values have {len(table.names)}"
            )
        columns = aims.columns
        is_plain = aims.names == cargo.plain_names(width) and set(aims.names) != set(table.names)
        if width and table.is_named and not is_plain:
            columns = [table.find_one("values", name) for name in aims.names]
        points = table.numbers(columns)
        if not (is_finite := np.isfinite(points)).all():
            raise table.refuse_cell(~is_finite, np.arange(len(points)), columns)
        return aims, points

    def _keeps_frames(self, values: Any) -> bool:
        """Tell whether values without rows stand for themselves, as rows of a data frame."""
        if self._front is None:
            return cargo.is_frame(values)
        return bool(self._cargo) and self._layout == cargo.frame_layout(self._aims.names)

    def _insert(self, points: Floats, rows: Any, first: int) -> None:
        """Rows are stored before their points join, so that Ctrl-C leaves no member without."""
        assert self._front is not None
        done = 0
        while done < len(points):
            if not (room := self._front.room):
                self._front = growing_front(*self._members())
                continue
            some = points[done : done + room]
            is_new = np.empty(len(some), bool)
            if rows is not None:
                offer(*self._front, some, 0, True, is_new)
                self._store(rows, done + is_new.nonzero()[0], first)
            offer(*self._front, some, first + done, False, is_new)
            done += len(some)

    def _merge(self, points: Floats, rows: Any, first: int) -> None:
        members, numbers = self._members()
        numbers = np.append(numbers, first + np.arange(len(points)))
        points = np.vstack([members, points])
        with Workers() as workers:
            kept = distinct_front(points, workers)
        if rows is not None:
            self._store(rows, kept[kept >= len(members)] - len(members), first)
        self._front = growing_front(points[kept], numbers[kept])

    def _store(self, rows: Any, positions: Ints, first: int) -> None:
        if len(positions):
            self._cargo.append((first + positions, cargo.copied(rows, positions)))
            self._cargo_size += len(positions)

    def _members(self) -> tuple[Floats, Ints]:
        assert self._front is not None
        return self._front.members()

    def _tidied_cargo(self) -> Any:
        """Keep just the members' rows, as one batch, and return that."""
        numbers, batches = zip(*self._cargo, strict=True)
        kept = self._members()[1]
        rows = cargo.taken(cargo.joined(list(batches)), np.concatenate(numbers).searchsorted(kept))
        self._cargo, self._cargo_size = [(kept, rows)], len(kept)
        return rows


def _as_batch(values: Any, rows: Any) -> tuple[Any, Any]:
    """Return values with a row for each solution, and as many `rows` or None."""
    if is_pandas(values):
        is_one = values.ndim == 1
    elif hasattr(values, "columns") or getattr(getattr(values, "dtype", None), "names", None):
        is_one = False
    else:
        values = as_array(values)
        is_one = values.ndim == 1 and len(values) > 0
    if is_one:
        values, rows = cargo.for_one(values), None if rows is None else cargo.for_one(rows)
    return values, None if rows is None else cargo.for_batch(rows, len(values))


def _objectives_of(table: InputTable, maximise: Directions) -> Objectives:
    if not table.is_named:
        names = cargo.plain_names(len(table.names))
        table = InputTable(cargo.with_names(np.zeros((1, len(names))), names))
    aims = find_objectives(table, Options(objectives="all", maximise=maximise), [])
    if len(set(aims.names)) < len(aims.names):
        raise ValueError(f"values needs a name of its own for each objective: {table.listing()}")
    return aims
