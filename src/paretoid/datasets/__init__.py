"""Generated data: Pareto fronts to select from, and shapes to cluster."""

from paretoid.datasets.fronts import FRONTS, even_front, front
from paretoid.datasets.shapes import SHAPES, shape

__all__ = ["FRONTS", "SHAPES", "even_front", "front", "shape"]
