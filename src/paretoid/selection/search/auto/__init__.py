"""Our own search for the lowest IGD or IGD+."""

from paretoid.selection.search.auto.search import search

__all__ = ["search"]
