"""Pictures of results. Each function draws on the Matplotlib axes given, or on new ones."""

from typing import Protocol

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from paretoid.plots.indicators import plot_comparison, plot_curve
from paretoid.plots.scores import plot_scores
from paretoid.plots.style import save

__all__ = [
    "plot_clustering",
    "plot_comparison",
    "plot_curve",
    "plot_front",
    "plot_scores",
    "plot_selection",
    "save",
]


class _Picks(Protocol):
    def plot(self, ax: Axes | None) -> Axes: ...


class _Model(Protocol):
    def plot(self, X: ArrayLike, ax: Axes | None) -> Axes: ...
    def plot_front(self, ax: Axes | None) -> Axes: ...


def plot_selection(picks: _Picks, ax: Axes | None = None) -> Axes:
    """Draw the picks over the candidates, as `picks.plot(ax)` does.

    Examples:
        >>> ax = plot_selection(paretoid.select([[0, 2], [1, 1], [2, 0]], 2))
    """
    return picks.plot(ax)


def plot_clustering(model: _Model, X: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw the rows X that `model` was fitted on, by cluster, as `model.plot(X, ax)` does.

    Examples:
        >>> X, _ = paretoid.datasets.shape("separated1", 60)
        >>> ax = plot_clustering(paretoid.ParetoClustering(3).fit(X), X)
    """
    return model.plot(X, ax)


def plot_front(model: _Model, ax: Axes | None = None) -> Axes:
    """Draw the solutions that a fitted model chose from, as `model.plot_front(ax)` does.

    Examples:
        >>> X, _ = paretoid.datasets.shape("separated1", 60)
        >>> ax = plot_front(paretoid.ParetoClustering(3).fit(X))
    """
    return model.plot_front(ax)
