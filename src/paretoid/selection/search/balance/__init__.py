"""The default picks, which cover the front evenly and leave little regret."""

from paretoid.selection.search.balance.regret import curve, measure
from paretoid.selection.search.balance.search import auto, greedy

__all__ = ["auto", "curve", "greedy", "measure"]
