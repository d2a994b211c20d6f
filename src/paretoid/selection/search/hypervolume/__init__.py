"""Selection for hypervolume: exact up to five objectives, and estimated along rays beyond."""

from paretoid.selection.search.hypervolume.measuring import is_exact, measure
from paretoid.selection.search.hypervolume.swaps import greedy, search

__all__ = ["greedy", "is_exact", "measure", "search"]
