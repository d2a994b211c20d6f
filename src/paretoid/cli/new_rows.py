"""A file's rows as a fitted model takes them, and the columns that it gives them."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from paretoid.arrays import Ints
from paretoid.cli import feature_cells as cells
from paretoid.cli.destinations import Destinations, added
from paretoid.cli.screen import say
from paretoid.cli.source import find, introduce
from paretoid.clustering.data.schema import MOST_LEVELS, Schema, is_empty
from paretoid.tables import Table
from paretoid.views import counted

_FEW_CLUSTERS, _MOST_CLUSTERS, _MOST_MEMBERSHIPS = 10, 128, 20_000_000
# An outlier score needs each row's neighbours, which for more would take longer than the fit.
_MOST_SCORED_ROWS, _MOST_SCORED_CELLS = 100_000, 5_000_000
_MOST_SIZES = 20  # that a summary lists


def has_room_for_memberships(rows: float, k: int) -> bool:
    """Tell whether the output gets a column of memberships for each of k clusters."""
    return k <= _FEW_CLUSTERS or (k <= _MOST_CLUSTERS and rows * k <= _MOST_MEMBERSHIPS)


def is_quick_to_score(X: Any) -> bool:
    """Tell whether the rows are few enough to get outlier scores that were not asked for."""
    return bool(X.shape[0] <= _MOST_SCORED_ROWS and X.size <= _MOST_SCORED_CELLS)


class Unseen(NamedTuple):
    """A column's cells whose categories are new to a model."""

    column: Any
    cells: int
    example: str


class Wanted(NamedTuple):
    """Which of a file's columns are features, and how they are read.

    Attributes:
        categories: For each such column, the spellings that stay text even if they look like
            numbers. With None, all do.
        complete: Whether an empty cell is an error.
        layout: The columns of the frame that the model takes, or None if it takes a matrix.
    """

    names: list[Any]
    categories: Mapping[Any, Collection[str] | None]
    complete: bool
    layout: list[Any] | None

    def features(self, table: Table) -> Any:
        """Return the rows as a model takes them."""
        own = _own_names(table, self.names)
        if missing := [name for name in self.names if name not in own]:
            lacking, held = (", ".join(map(repr, some))[:300] for some in (missing, table.cells))
            raise ValueError(
                f"{table.source} lacks the column{'s' * (len(missing) > 1)} {lacking}, which the "
                f"model needs; it has {held or 'only a sparse matrix'}"
            )
        if not self.names:
            return table.sparse
        if self.layout is None and cells.holds_vectors(table, self.names[0]):
            return cells.vectors_in(table, self.names[0])
        frame = pd.DataFrame({name: self._column(table, name, own[name]) for name in self.names})
        return frame.to_numpy(float) if self.layout is None else frame.reindex(columns=self.layout)

    def vectors(self, table: Table) -> list[Any]:
        """Return the columns that mean nothing by themselves, and so are not written back."""
        is_wide = len(self.names) > cells.WIDEST_ARRAY and not table.named
        is_one = len(self.names) == 1 and cells.holds_vectors(table, self.names[0])
        return self.names if self.layout is None and (is_wide or is_one) else []

    def unseen(self, X: Any) -> tuple[Unseen, ...]:
        """Return the categories in `features` that the model has not met, and takes for empty."""
        found = []
        for name, known in self.categories.items():
            if known is None or len(known) >= MOST_LEVELS:  # it may have met rarer ones
                continue
            codes = Schema([name], {0: list(known)}, {}).cells(X[[name]])[:, 0]
            counts = X[name][np.isnan(codes)].dropna().astype(str).value_counts()
            if len(counts := counts.loc[[not is_empty(text) for text in counts.index]]):
                found.append(Unseen(name, int(counts.sum()), counts.index[0]))
        return tuple(found)

    def _column(self, table: Table, name: Any, own: Any) -> Any:
        values = table.values[own]
        if name not in self.categories:
            if values.dtype.kind in "mM":
                return values
            return cells.numbers_in(table, own, complete=self.complete, advice="mend it")
        # One file may hold only the codes 01 and 02 of a column that was text, or the reverse.
        text, spellings = table.text(own), self.categories[name]
        text = text.mask(text == "")
        if truths := _other_truths(spellings or ()):
            text = text.replace(truths)
        if spellings is None or values.dtype.kind not in "biufmM":
            return text
        return values.astype(object).mask(values.isna() | text.isin(spellings), text.astype(object))


def _other_truths(known: Collection[str]) -> dict[str, str]:
    """Map other spellings of true and false to the known ones: a sheet's True is TRUE in a CSV."""
    return {
        other: word
        for word in known
        if word.lower() in ("true", "false")
        for other in {word.lower(), word.upper(), word.title()} - set(known)
    }


def _own_names(table: Table, names: list[Any]) -> dict[Any, Any]:
    """Return the table's column for each name that it has, in any letter case that is clear."""
    ours = Counter(str(name).casefold() for name in names)
    theirs = Counter(str(column).casefold() for column in table.cells)
    columns = {str(column).casefold(): column for column in table.cells}
    return {
        name: name if name in table.cells else columns[key]
        for name in names
        if name in table.cells or ours[key := str(name).casefold()] == theirs[key] == 1
    }


def wanted_by(model: Any, table: Table, columns: str | None = None) -> Wanted:
    """Find a model's features in a table. `columns` names them for a model that had no names."""
    intake = model._labeller.intake
    reader, complete = intake.reader, intake.strict is not None
    if set(intake.matrices) - {"precomputed"}:
        raise ValueError("this model needs matrices of distances too: call its predict in Python")
    if not isinstance(reader.names, range):
        if columns is not None:
            known = ", ".join(map(str, reader.used))[:300]
            raise ValueError(f"--columns does not apply, since the model knows its own: {known}")
        levels = {} if reader.schema is None else reader.schema.levels
        categories = {reader.names[j]: found for j, found in levels.items() if found is not None}
        absent = model._labeller.idle - set(_own_names(table, list(reader.used)))
        names = [name for name in reader.used if name not in absent]
        return Wanted(names, categories, complete, list(reader.names))
    if table.sparse is not None:
        return Wanted([], {}, complete, None)
    offered = list(table.cells) if columns is None else find(table, "--columns", columns)
    vectors = [name for name in offered if cells.holds_vectors(table, name)]
    if len(vectors) > 1 or (not vectors and len(offered) != len(reader.names)):
        raise ValueError(
            f"the model takes {counted(len(reader.names), 'column')} without names, or one column "
            f"of such vectors, not {len(offered):,}: give them in order with --columns"
        )
    return Wanted(vectors or offered, {}, complete, None)


class Tally(NamedTuple):
    """The rows in noise and in each cluster, the unfamiliar ones, and which partitions had any."""

    sizes: Ints
    unfamiliar: int
    written: tuple[bool, ...] = (True,)
    unseen: tuple[Unseen, ...] = ()

    @classmethod
    def of(cls, new: Mapping[str, Any], k: int, unseen: tuple[Unseen, ...] = ()) -> "Tally":
        sizes = np.bincount(new["cluster"] + 1, minlength=k + 1)
        return cls(sizes, int(np.sum(new.get("unfamiliar", 0))), unseen=unseen)

    def lines(self) -> list[str]:
        noise, *sizes = self.sizes.tolist()
        listing = "; ".join(f"{j}: {size:,}" for j, size in enumerate(sizes[:_MOST_SIZES]))
        more = f" and {len(sizes) - _MOST_SIZES:,} more" * (len(sizes) > _MOST_SIZES)
        lines = [f"Labelled {counted(noise + sum(sizes), 'row')}. By cluster: {listing}{more}"]
        if noise:
            lines.append(f"Noise, labelled -1: {counted(noise, 'row')}")
        if self.unfamiliar:
            lines.append(
                f"Unlike any training row, so marked unfamiliar: {counted(self.unfamiliar, 'row')}"
                ". Such a label means little; if there are many, check the units."
            )
        for column in dict.fromkeys(part.column for part in self.unseen):
            parts = [part for part in self.unseen if part.column == column]
            count, example = counted(sum(p.cells for p in parts), "cell"), parts[0].example[:60]
            lines.append(
                f"New to the model, so taken as empty: {count} of {column}, such as {example!r}"
            )
        return lines


def new_columns(model: Any, X: Any, *, shares: bool, scores: bool, marked: bool) -> dict[str, Any]:
    """Return each row's cluster and, as asked, its memberships, outlier score and mark."""
    new = {"cluster": model.predict(X)}
    if shares:
        new |= {f"membership_{j}": column for j, column in enumerate(model.predict_proba(X).T)}
    if scores or model._labeller.noise:
        new["outlier_score"] = -model.score_samples(X)
    if marked:
        new["unfamiliar"] = model.unfamiliar(X)
    return new


def send_labels(table: Table, model: Any, wanted: Wanted, to: Destinations) -> None:
    """Say how the rows fell, and write each with its new columns."""
    X, k = wanted.features(table), model.n_clusters_
    shares = has_room_for_memberships(X.shape[0], k)
    new = new_columns(model, X, shares=shares, scores=is_quick_to_score(X), marked=True)
    tally = Tally.of(new, k, wanted.unseen(X))
    introduce(table)
    say(*tally.lines())
    if not shares:
        say(f"Memberships are not written, since {k:,} clusters would need a column each.")
    if "outlier_score" not in new:
        say("For so large an input, outlier scores are written only by a model with noise.")

    def figures() -> dict[str, Any]:
        memberships = [new[f"membership_{j}"] for j in range(k * shares)]
        return {
            "n_clusters": k,
            "distance": model.distance_,
            "columns": list(map(str, wanted.names)),
            "sizes": tally.sizes[1:],
            "noise": tally.sizes[0],
            "labels": new["cluster"],
            "memberships": np.column_stack(memberships) if shares else None,
            "outlier_scores": new.get("outlier_score"),
            "unfamiliar": new["unfamiliar"],
        }

    to.send(
        added(table.rows().drop(columns=wanted.vectors(table)), new).rename_axis("row"), figures
    )
