"""Select k representative solutions from a Pareto archive."""

from paretoid.selection.candidates.table import CellError
from paretoid.selection.curve import indicator_curve
from paretoid.selection.interface import select
from paretoid.selection.result.selection import Selection
from paretoid.selection.unbounded.archive import ParetoArchive

__all__ = ["CellError", "ParetoArchive", "Selection", "indicator_curve", "select"]
