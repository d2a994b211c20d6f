"""Selection for hypervolume: exact up to five objectives, and estimated along rays beyond."""

from paretoid.selection.search.hypervolume.measuring import is_exact, measure
from paretoid.selection.search.hypervolume.swaps import auto, greedy

__all__ = ["auto", "greedy", "is_exact", "measure"]
