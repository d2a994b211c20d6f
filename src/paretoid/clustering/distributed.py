"""Rows in many partitions, on Dask: a sample of them to fit on, and their labels where they live.

No task depends on where or when it runs, so one that is lost with a worker is simply run again.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import methodcaller
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints
from paretoid.clustering.data.coordinates import Scale
from paretoid.clustering.data.reader import Reader, as_table, fit_reader
from paretoid.clustering.data.rows import Rows
from paretoid.clustering.prediction.labeller import Labeller
from paretoid.clustering.predictors import in_chunks
from paretoid.geometry.nearest import nearest_in_order
from paretoid.selection.distributed.partitions import Partitions, Source, merged, partitions_of
from paretoid.selection.distributed.samples import ROWS_PER_PARTITION
from paretoid.workers import Workers

FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 20_000, 100_000, 4_000_000  # of the uniform sample
REMOTE_ROWS = 500
_SURVEYED_ROWS, _ANCHORS = 10_000, 256

Read = Callable[[Any], Any]  # from a `Source` to its features


class Drawn(NamedTuple):
    """The rows with the least `keys`, in order of their `ids`, out of all those `seen`."""

    rows: Any  # an array or a data frame, or None for no rows
    ids: Ints
    keys: Floats
    seen: int

    def take(self, places: Ints) -> Self:
        rows = self.rows.take(places, axis=0) if len(places) else None
        return self._replace(rows=rows, ids=self.ids[places], keys=self.keys[places])

    def least(self, size: int) -> Self:
        if len(self.keys) <= size:
            return self
        return self.take(np.sort(np.argpartition(self.keys, size)[:size]))


class _Survey(NamedTuple):
    """Tells how far rows lie from a uniform sample. Beyond `limit`, they are remote."""

    estimator: Any
    reader: Reader
    scaling: Scale
    anchors: Floats
    limit: float

    def squared_distances(self, rows: Rows) -> Floats:
        # To the second nearest anchor, since the nearest may be alone in a tiny group.
        return nearest_in_order(self.scaling(rows.features), self.anchors, Workers(1)).second


def draw(
    data: Any,
    model: Any,
    rng: np.random.Generator,
    workers: Workers,
    read: Read = methodcaller("read"),
) -> Drawn:
    """Return a uniform sample for `model`, with the rows that lie farthest from it added.

    It takes two passes, or one if the sample is all the rows. A group of twenty rows in fifty
    million is unlikely to be in a uniform sample, and the second pass is what finds it.
    """
    import dask

    partitions, seed = partitions_of(data), int(rng.integers(2**63))

    def gathered(visit: Callable[..., Drawn], size: int | None, label: str, *inputs: Any) -> Drawn:
        task = partial(visit, read, seed)
        tasks = [partitions.task(task, at, *inputs) for at in range(len(partitions))]
        for _ in workers.track(range(1), label):
            root = merged(partial(_merged, size), tasks)
            drawn: Drawn = root.compute(optimize_graph=False, num_workers=workers.threads)
        return drawn

    uniform = gathered(_uniform, None, "Sampling the partitions")
    if uniform.rows is None:
        raise ValueError("X has no rows in any of its partitions")
    if len(uniform.ids) == uniform.seen or (survey := _survey(uniform, model, rng)) is None:
        return uniform
    shared = dask.delayed(survey, traverse=False)
    remote = gathered(_remote, REMOTE_ROWS, "Looking for small, far groups", shared)
    both = _merged(MOST_ROWS + REMOTE_ROWS, uniform, remote)
    return both.take(np.unique(both.ids, return_index=True)[1])._replace(seen=uniform.seen)


def _sample_size(rows: Any) -> int:
    return int(np.clip(MOST_CELLS // max(rows.shape[1], 1), FEWEST_ROWS, MOST_ROWS))


def _all_of(rows: Any, number: int, seed: list[int]) -> Drawn:
    """Return a partition's rows with uniformly random keys."""
    if (count := rows.shape[0]) and rows.ndim != 2:
        raise ValueError(f"X must have rows and columns, got a partition of shape {rows.shape}")
    keys = np.random.default_rng([*seed, number]).random(count)
    return Drawn(
        rows if count else None, number * ROWS_PER_PARTITION + np.arange(count), keys, count
    )


def _uniform(read: Read, seed: int, source: Source, number: int) -> Drawn:
    return _merged(None, _all_of(read(source), number, [seed, 0]))


def _remote(read: Read, seed: int, source: Source, number: int, survey: _Survey) -> Drawn:
    drawn = _all_of(read(source), number, [seed, 1])
    if drawn.rows is None:
        return drawn
    with naming(source):
        rows = survey.reader.read(survey.estimator, drawn.rows)
    squared = in_chunks(survey.squared_distances, rows, Workers(1))
    remote = drawn.take(places := np.flatnonzero(squared > survey.limit))
    # Priority sampling, by the fourth power of distance: far groups outrank the tails of clusters.
    return remote._replace(keys=remote.keys / squared[places] ** 2).least(REMOTE_ROWS)


def _merged(size: int | None, *parts: Drawn) -> Drawn:
    """Return the `size` rows of least keys, by default as many as a uniform sample has."""
    count, filled = sum(part.seen for part in parts), [p for p in parts if p.rows is not None]
    if not filled:
        return parts[0]._replace(seen=count)
    tables, ids, keys, _ = zip(*filled, strict=True)
    together = Drawn(_stacked(tables), np.concatenate(ids), np.concatenate(keys), count)
    return together.least(size or _sample_size(together.rows))


def _stacked(tables: tuple[Any, ...]) -> Any:
    if len(tables) == 1:
        return tables[0]
    if not hasattr(tables[0], "columns"):
        return np.concatenate(tables)
    import pandas as pd

    for table in tables:
        if odd := set(table.columns) ^ set(tables[0].columns):
            raise ValueError(f"only some partitions have the column {min(odd, key=str)!r}")
    return pd.concat(tables)


def _survey(uniform: Drawn, model: Any, rng: np.random.Generator) -> _Survey | None:
    """Spread anchors over the uniform sample, or return None if its rows are all alike."""
    blank, categorical = type(model)(), getattr(model, "categorical", None)
    reader, rows = fit_reader(blank, as_table(uniform.rows, categorical), categorical, None)
    distinct = rng.permutation(rows.distinct()[0])[:_SURVEYED_ROWS]
    if (count := len(distinct)) < 2:
        return None
    scaling = rows[distinct].coordinates(np.ones(count), count, "infer").standardised
    survey = _Survey(blank, reader, scaling, scaling(rows[distinct[:_ANCHORS]].features), 0)
    squared = in_chunks(survey.squared_distances, rows, Workers(1))
    limit = 2**2 * float(np.quantile(squared, 0.99))
    # Far groups that the sample holds already get anchors too, and so crowd out no smaller one.
    known = rng.permutation(np.flatnonzero(squared > limit))[:_ANCHORS]
    anchors = scaling(rows[np.append(distinct[:_ANCHORS], known)].features)
    return survey._replace(anchors=anchors, limit=limit)


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Say which partition an error in the block is about."""
    try:
        yield
    except ValueError as error:
        start = f" from row {source.first_row}" * bool(source.first_row)
        raise ValueError(f"{source.name}{start}: {error}") from None


def lazily(model: Any, method: Callable[[Labeller, Rows], NDArray[Any]], data: Any) -> Any:
    """Return `method` of every row, not yet computed: a Dask array, or for a frame a Dask frame."""
    import dask
    import dask.array as da

    partitions: Partitions = partitions_of(data)
    shared, empty = dask.delayed(model, traverse=False), _no_result(model, method)
    if hasattr(data, "map_partitions"):
        meta = _indexed(method, empty, data._meta.index)
        return data.map_partitions(partial(_of_frame, method), shared, meta=meta)
    counts = [np.nan] * len(partitions)
    if hasattr(data, "chunks") and len(data.chunks[0]) == len(counts):
        counts = data.chunks[0]
    tasks = [partitions.task(partial(_of_source, method), at, shared) for at in range(len(counts))]
    blocks = [
        da.from_delayed(task, (count, *empty.shape[1:]), empty.dtype)
        for task, count in zip(tasks, counts, strict=True)
    ]
    return da.concatenate(blocks)


# What each method of a `Labeller` gives: its name as a column, and its type.
_RESULTS: dict[str, tuple[str, type]] = {
    "labels": ("cluster", np.int64),
    "memberships": ("membership", np.float64),
    "outlier_scores": ("score", np.float64),
    "unfamiliar": ("unfamiliar", bool),
}


def _no_result(model: Any, method: Any) -> NDArray[Any]:
    shape = (0, model.n_clusters_) if method.__name__ == "memberships" else (0,)
    return np.empty(shape, _RESULTS[method.__name__][1])


def _of_rows(method: Any, model: Any, rows: Any) -> Any:
    return model._on_new_rows(method, rows, None) if len(rows) else _no_result(model, method)


def _of_source(method: Any, source: Source, _: int, model: Any) -> Any:
    rows = source.read()
    with naming(source):
        return _of_rows(method, model, rows)


def _of_frame(method: Any, frame: Any, model: Any) -> Any:
    return _indexed(method, _of_rows(method, model, frame), frame.index)


def _indexed(method: Any, values: NDArray[Any], index: Any) -> Any:
    import pandas as pd

    name = _RESULTS[method.__name__][0]
    if values.ndim == 1:
        return pd.Series(values, index, name=name)
    return pd.DataFrame(values, index).add_prefix(f"{name}_")
