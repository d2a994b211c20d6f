"""The words that a reader may not know, explained where they first appear."""

import re

from paretoid.catalogue import INDICATORS

_STEPS = {
    "dominated": "another row is at least as good in every objective, and better in one",
    "Scale": "how objectives in different units were made comparable, to measure distances",
    "achievement scalarising": "it takes the candidate whose worst weighted shortfall is least",
}
DISTANCES = {
    "euclidean": "straight-line distance between rows",
    "standardised": "straight-line distance once every column has the same spread",
    "mahalanobis": "distance that allows for each cluster's own stretch and tilt",
    "path": "the longest hop on the easiest route between two rows, so that shapes hang together",
    "diffusion": "how hard it is to wander from one row to another through near neighbours",
    "cosine": "the angle between two rows, whatever their lengths",
    "manhattan": "the sum of the differences in each column",
    "haversine": "distance over the surface of the globe",
    "gower": "the mean difference over columns of numbers and of categories",
    "precomputed": "distances that were given as a matrix",
    "ED": "Euclidean distance, the straight line between two rows",
    "PD": "path distance, the longest hop on the easiest route between two rows",
    "EPD": "the sum of Euclidean distance and path distance",
    "NEPD": "the sum of Euclidean distance and path distance, each divided by its greatest value",
}


def with_meanings(summary: str) -> list[tuple[str, list[tuple[str, str]]]]:
    """Return each line of a selection's summary, with the terms that first appear in it."""
    indicators = {entry.label: entry.meaning or entry.purpose for entry in INDICATORS.values()}
    explained: set[str] = set()
    lines = []
    for line in summary.splitlines():
        # Elsewhere, a word such as "energy" is the name of a column.
        terms = _STEPS | (indicators if line.startswith(("Method", "Quality")) else {})
        is_ours = line.startswith(("Dropped", "Scale", "Method", "Quality"))
        places = {
            term: found.start()
            for term in terms.keys() - explained
            if is_ours and (found := re.search(rf"(?<![\w+]){re.escape(term)}(?![\w+])", line))
        }
        explained.update(places)
        lines.append(
            (line, [(term, terms[term]) for term in sorted(places, key=places.__getitem__)])
        )
    return lines
