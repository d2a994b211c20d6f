"""A fitted model as the plain data that pictures and reports draw."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering.base.blas import one_blas_thread
from paretoid.clustering.data.coordinates import MOST_AXES, NARROW
from paretoid.clustering.data.scaling import scalings
from paretoid.clustering.front import Front
from paretoid.clustering.structure.graph import MOST_NEIGHBOURS
from paretoid.clustering.structure.layout import LayoutSettings, fuzzy_links, lay_out
from paretoid.clustering.structure.neighbours import index_of
from paretoid.views import ClusteringView, FrontView, sampled
from paretoid.workers import Workers

MOST_DRAWN = 30_000
FEWEST_LAID_OUT = 4  # distinct rows
_FLAT = LayoutSettings(dimensions=2, epochs=200, repellers=5)
ROWS_AT_ONCE = 2_000  # whose memberships are held


class FittedOnFront(Protocol):
    front_: Front
    solution_: int
    distance_: str
    reason_: str
    labels_: Ints
    medoid_indices_: Ints
    n_jobs: int | None


class Drawn(NamedTuple):
    """Which rows a picture holds: about `most` at random, and those that must be `kept`."""

    most: int | None = None
    kept: Ints = np.arange(0)

    def of(self, front: FrontView, rows: Ints) -> Ints:
        """Return a sample of `rows`, the exemplars and the rows to keep, in order."""
        some = sampled(rows, self.most or MOST_DRAWN, front.labels + 1)
        return np.unique(np.concatenate([some, front.exemplars, self.kept]))


class Offer(NamedTuple):
    """An answer that a model could give. Its functions do the work, for training rows."""

    solution: int | None  # its position on the front
    level: int | None
    is_runner_up: bool
    distance: str
    kind: str
    scores: Floats
    labels: Callable[[], Ints]
    certainty: Callable[[Ints], Floats]
    outlier_scores: Callable[[Ints], Floats]


def front_view(model: FittedOnFront) -> FrontView:
    """Return the solutions that `model` found, and its answer."""
    if not hasattr(model, "labels_"):
        raise ValueError(f"this {type(model).__name__} is not fitted yet: call fit first")
    answer = model.solution_, model.distance_, model.reason_, model.labels_, model.medoid_indices_
    return FrontView(model.front_.objectives, model.front_.distances, *answer)


def numbers_view(model: FittedOnFront, X: Any, drawn: Drawn) -> ClusteringView:
    """Return the view of a model that was fitted on the complete numbers X."""
    front, points = front_view(model), np.asarray(X, dtype=float)
    require_training_rows(front, points.shape)
    rows = drawn.of(front, np.arange(len(points)))
    points, layout = points[rows], None
    if points.shape[1] > NARROW and len(rows) >= FEWEST_LAID_OUT:
        scaled = scalings(points)[2][0](points)
        with Workers(model.n_jobs) as workers:
            near, distances = index_of(scaled)(scaled, MOST_NEIGHBOURS + 1, workers)
        layout = flat_layout(near[:, 1:], distances[:, 1:], scaled)
    names = list(getattr(X, "columns", range(points.shape[1])))
    return clustering_view(model, rows, points, names, layout)


def require_training_rows(front: FrontView, shape: tuple[int, ...]) -> None:
    """Refuse an X of this shape, unless it may be the one that was clustered."""
    if len(shape) != 2 or shape[0] != (rows := len(front.labels)):
        raise ValueError(f"X must be the {rows} rows that were clustered, got shape {shape}")


def flat_layout(near: Ints, distances: Floats, start: Floats) -> Floats:
    """Return a place in the plane for each row, given its neighbours and coordinates to start."""
    with Workers(1) as workers, one_blas_thread():
        links = fuzzy_links(near, distances)
        return lay_out(links, start, _FLAT, np.random.default_rng(0), workers)


def clustering_view(
    model: FittedOnFront, rows: Ints, points: Floats, names: list[Hashable], layout: Floats | None
) -> ClusteringView:
    """Return the view of these rows. Of wide ones, only the first columns are kept."""
    parts = model.front_.memberships_in_parts(model.solution_, rows, ROWS_AT_ONCE)
    return ClusteringView(
        front=front_view(model),
        rows=rows,
        points=points[:, :MOST_AXES].astype(np.float64),
        features=names[:MOST_AXES],
        layout=layout,
        is_wide=layout is not None and not 0 < len(names) <= MOST_AXES,
        certainty=np.concatenate(list(map(lead, parts))),
    )


def lead(memberships: Floats) -> Floats:
    """Return each row's certainty: the lead of its largest membership over its second."""
    top = np.partition(np.pad(memberships, ((0, 0), (1, 0))), -2, axis=1)[:, -2:]
    return (top[:, 1] - top[:, 0]).clip(0, 1)


def along(scores: Floats) -> list[int]:
    """Order a front's solutions so that however few are taken, they spread along it."""
    order, bits = np.argsort(scores[:, 0], kind="stable").tolist(), len(scores).bit_length()
    return [order[i] for i in sorted(range(len(order)), key=lambda i: f"{i:0{bits}b}"[::-1])]
