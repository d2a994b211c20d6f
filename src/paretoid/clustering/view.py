"""A fitted model as the plain data that pictures and reports draw."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from paretoid.arrays import Floats, Ints
from paretoid.clustering.front import Front
from paretoid.views import ClusteringView, FrontView


class FittedOnFront(Protocol):
    front_: Front
    solution_: int
    distance_: str
    reason_: str
    labels_: Ints
    memberships_: Floats
    medoid_indices_: Ints


def front_view(model: FittedOnFront) -> FrontView:
    """Return the solutions that `model` found, and its answer."""
    if not hasattr(model, "labels_"):
        raise ValueError(f"this {type(model).__name__} is not fitted yet: call fit first")
    front, chosen = model.front_, model.solution_

    def memberships(i: int) -> Floats:
        return model.memberships_ if i == chosen else front.memberships(i)

    answer = chosen, model.distance_, model.reason_, model.labels_, model.medoid_indices_
    return FrontView(front.objectives, front.distances, memberships, *answer)


def clustering_view(model: FittedOnFront, X: ArrayLike) -> ClusteringView:
    """Return the same, with the rows X that `model` was fitted on."""
    front, points = front_view(model), np.asarray(X, dtype=float)
    if points.ndim != 2 or len(points) != len(front.labels):
        rows = len(front.labels)
        raise ValueError(f"X must be the {rows} rows that were clustered, got shape {points.shape}")
    columns = getattr(X, "columns", range(points.shape[1]))
    names = [name if isinstance(name, str) else f"feature {name}" for name in columns]
    return ClusteringView(points, names, front)
