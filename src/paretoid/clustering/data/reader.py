"""From whatever the caller passes, at fitting and afterwards, to checked `Rows`."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse

from paretoid.arrays import Floats
from paretoid.clustering.data.coordinates import MOST_AXES, NARROW
from paretoid.clustering.data.rows import Dense, Rows, Sparse

if TYPE_CHECKING:
    import pandas as pd

    from paretoid.clustering.data.schema import Schema

_CELLS_AT_ONCE = 1_000_000


class Reader(NamedTuple):
    """The training columns' names and schema. An array of numbers has a range, and no schema."""

    names: Sequence[Hashable]
    schema: "Schema | None"
    is_sparse: bool = False  # whether rows are held as sparse ones, however they come

    @property
    def used(self) -> Sequence[Hashable]:
        """The names of the columns that the rows' features hold."""
        return self.names if self.schema is None else [self.names[j] for j in self.schema.levels]

    def described(self, kinds: list[str]) -> dict[Hashable, str]:
        """Return what was done with each column, given the `kinds` of those used, if known."""
        found = dict(zip(self.used, kinds, strict=False))
        if self.schema is not None:
            found |= {self.names[j]: f"left out: {why}" for j, why in self.schema.left_out.items()}
        return {name: found[name] for name in self.names if name in found}

    def read(self, estimator: Any, X: Any, idle: Collection[Hashable] = ()) -> Rows:
        """Read new rows. A data frame's columns are found by name, if those in training had any.

        Such a frame may lack the columns that were left out, and any that are `idle`.
        """
        if hasattr(estimator, "feature_names_in_") and (frame := as_frame(X)) is not None:
            return self._rows(self._by_name(frame, idle))
        table = _table(X, as_text=bool(self.schema and self.schema.categorical.any()))
        estimator._compare_columns(table)
        return self._rows(table)

    def _by_name(self, frame: "pd.DataFrame", idle: Collection[Hashable]) -> "pd.DataFrame":
        """Return the training columns in their order."""
        if missing := [n for n in self.used if n not in frame.columns and n not in idle]:
            listing = ", ".join(map(repr, missing[:10])) + " and more" * (len(missing) > 10)
            plural = "s" * (len(missing) > 1)
            raise ValueError(f"X lacks the column{plural} {listing}, which the model needs")
        repeated = frame.columns.duplicated()
        if twice := [name for name in frame.columns[repeated] if name in self.used]:
            raise ValueError(f"X has two columns named {twice[0]!r}")
        return (frame.loc[:, ~repeated] if repeated.any() else frame).reindex(
            columns=list(self.names)
        )

    def _rows(self, table: Any) -> Rows:
        if self.is_sparse:
            matrix = csr_array(table).astype(np.float64)
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
            if not np.isfinite(matrix.data).all():
                raise ValueError("a sparse X may hold neither NaN nor infinity")
            return Sparse(matrix)
        cells: Any = table.toarray() if isinstance(table, csr_array) else table
        categorical = np.zeros(cells.shape[1], bool)
        if self.schema is not None:
            import pandas as pd

            cells, categorical = self.schema.cells(pd.DataFrame(cells)), self.schema.categorical
        elif not isinstance(cells, np.ndarray):
            from paretoid.clustering.data.schema import Schema

            cells = Schema(self.names, dict.fromkeys(range(len(self.names))), {}).cells(cells)
        _refuse_infinity(cells, self.used)
        return Dense(cells, categorical)


def as_table(X: Any, categorical: Any) -> Any:
    """Return training rows as a data frame, a sparse matrix or an array of numbers."""
    is_declared = categorical is not None and categorical is not False and np.size(categorical) > 0
    return _table(X, as_text=is_declared)


def fit_reader(
    estimator: Any, table: Any, categorical: Any, weights: Floats | None
) -> tuple[Reader, Rows]:
    """Record the columns of `table` on `estimator`, and return its reader and its rows."""
    from sklearn.utils.validation import validate_data

    validate_data(estimator, table, reset=True, skip_check_array=True)
    is_sparse = isinstance(table, csr_array) and table.shape[1] > MOST_AXES
    reader = Reader(column_names(table, table.shape[1]), None, is_sparse)
    if hasattr(table, "columns"):
        from paretoid.clustering.data.schema import infer_schema

        schema = infer_schema(table, _positions(categorical, reader.names), weights)
        if not schema.levels:
            listing = ", ".join(f"{reader.names[j]} ({why})" for j, why in schema.left_out.items())
            raise ValueError(f"no column of X is left to cluster: {listing}")
        reader = reader._replace(schema=schema)
    return reader, reader._rows(table)


def column_names(X: Any, count: int) -> Sequence[Hashable]:
    """Return a table's column names as a list, or a range for the `count` columns of an array."""
    return list(X.columns) if hasattr(X, "columns") else range(count)


def as_frame(X: Any) -> "pd.DataFrame | None":
    """Return a table from pandas, polars or Arrow as a pandas frame, and None for anything else."""
    if not hasattr(X, "columns"):
        return None
    frame: pd.DataFrame = X if hasattr(X, "iloc") else X.to_pandas()
    if not frame.size:
        raise ValueError(f"X must have rows and columns, got shape {frame.shape}")
    return frame


def _table(X: Any, *, as_text: bool) -> Any:
    """Return a data frame, a sparse matrix, or an array of numbers in their own precision."""
    if (frame := as_frame(X)) is not None:
        return frame
    if isinstance(X, Mapping) and not issparse(X):
        raise ValueError("X is a mapping: make a table of it with pandas.DataFrame")
    if is_sparse := bool(issparse(X)):
        if as_text:
            raise ValueError(
                "categorical does not apply to a sparse X, whose cells are all numbers"
            )
        if X.ndim == 2 and X.shape[1] <= NARROW:
            raise ValueError(f"a sparse X needs more than {NARROW} columns: pass X.toarray()")
    else:
        X = np.ma.filled(X.astype(float), np.nan) if np.ma.isMaskedArray(X) else X
        cells = np.asarray(X)
        is_text = cells.dtype.kind in "OSUT" and any(isinstance(c, str | bytes) for c in cells.flat)
        if cells.ndim == 1 and cells.size:
            _refuse_flat(cells[0], is_text=is_text)
        if cells.ndim == 2 and cells.size and (as_text or is_text):
            import pandas as pd

            return pd.DataFrame(np.asarray(X, dtype=object) if is_text else cells).infer_objects()
        X = cells.view(np.uint8) if cells.dtype == bool else cells
        if X.ndim == 2 and X.size and X.dtype.kind in "iuf":
            return X
    from sklearn.utils.validation import check_array

    checked = check_array(X, accept_sparse="csr", ensure_all_finite=False, input_name="X")
    return csr_array(checked) if is_sparse else checked


def _refuse_flat(first: Any, *, is_text: bool) -> None:
    """Explain an X of one dimension, where scikit-learn would blame a cell for being no number."""
    if isinstance(first, Mapping):
        raise ValueError("X holds dictionaries: make a table of it with pandas.DataFrame")
    if isinstance(first, list | tuple | np.ndarray):
        raise ValueError("X holds a vector in each cell: make rows of them with numpy.stack")
    if is_text:
        raise ValueError(
            "X must have rows and columns, but is one row or column with text: take a table's "
            "row as X.iloc[[i]] and its column as X[[name]], and turn documents into vectors first"
        )


def _positions(categorical: Any, names: Sequence[Hashable]) -> list[int]:
    """Return the columns that `categorical` gives by name, by position or as a mask."""
    if categorical is None or categorical is False:
        return []
    keys = [categorical] if np.ndim(categorical) == 0 else list(categorical)
    if len(keys) == len(names) and all(isinstance(key, bool | np.bool_) for key in keys):
        return np.flatnonzero(keys).tolist()
    for key in keys:
        is_position = isinstance(key, int | np.integer) and -len(names) <= key < len(names)
        if isinstance(key, bool | np.bool_) or not (key in names or is_position):
            listing = ", ".join(map(str, names[:40]))
            raise ValueError(f"categorical: there is no column {key!r}; the columns are {listing}")
    return [names.index(key) if key in names else key % len(names) for key in keys]


def _refuse_infinity(cells: Floats, names: Sequence[Hashable]) -> None:
    step = max(_CELLS_AT_ONCE // cells.shape[1], 1)
    for start in range(0, len(cells) * (cells.dtype.kind == "f"), step):
        if (faults := np.isinf(cells[start : start + step])).any():
            row, column = np.argwhere(faults)[0]
            value = cells[start + row, column]
            raise ValueError(f"X has {value} in row {start + row}, column {names[column]!r}")
