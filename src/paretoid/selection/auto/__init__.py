"""Our own search for the lowest IGD or IGD+."""

from paretoid.selection.auto.search import search

__all__ = ["search"]
