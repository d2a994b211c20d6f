"""Select k representative solutions from a Pareto archive."""

from paretoid.selection.candidates.table import CellError
from paretoid.selection.curve import indicator_curve
from paretoid.selection.interface import select
from paretoid.selection.result.selection import Selection

__all__ = ["CellError", "Selection", "indicator_curve", "select"]
