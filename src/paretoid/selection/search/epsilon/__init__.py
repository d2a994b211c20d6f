"""Picks with a low additive epsilon: the k-centre problem under the loss max(pick − row)."""

from paretoid.selection.search.epsilon.search import auto, greedy, measure

__all__ = ["auto", "greedy", "measure"]
