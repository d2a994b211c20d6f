"""Optimal picks along a front of two objectives."""

from paretoid.selection.search.exact.search import greedy_along_front, optimum

__all__ = ["greedy_along_front", "optimum"]
