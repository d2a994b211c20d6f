"""Our own search for the lowest IGD or IGD+."""

from paretoid.selection.auto.search import EFFORTS, search

__all__ = ["EFFORTS", "search"]
