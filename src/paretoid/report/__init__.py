"""Self-contained web pages of results, and their display in notebooks."""

from paretoid.report.cards import clustering_card, selection_card
from paretoid.report.clustering import clustering_page
from paretoid.report.selection import selection_page

__all__ = ["clustering_card", "clustering_page", "selection_card", "selection_page"]
