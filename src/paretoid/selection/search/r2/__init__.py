"""Picks with a low R2: facility location, where each weight vector pays its least loss."""

from paretoid.selection.search.r2.search import auto, greedy, measure

__all__ = ["auto", "greedy", "measure"]
