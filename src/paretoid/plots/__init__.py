"""Pictures of results. Each function draws on the Matplotlib axes given, or on new ones."""

from paretoid.plots.clustering import plot_clustering, plot_front
from paretoid.plots.selection import plot_comparison, plot_curve, plot_selection
from paretoid.plots.style import save

__all__ = [
    "plot_clustering",
    "plot_comparison",
    "plot_curve",
    "plot_front",
    "plot_selection",
    "save",
]
