"""Select k representative solutions from a Pareto archive."""

from paretoid.selection.curve import indicator_curve
from paretoid.selection.interface import select
from paretoid.selection.result import Selection
from paretoid.selection.table import CellError

__all__ = ["CellError", "Selection", "indicator_curve", "select"]
