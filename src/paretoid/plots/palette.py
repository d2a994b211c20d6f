"""Colours that stay apart for colour-blind readers: Okabe and Ito's, then three of Paul Tol's."""

COLOURS = [
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
    "#332288",
    "#999933",
    "#882255",
]
INK, MUTED, ARCHIVE, RULE = "#1F2933", "#616E7C", "#9AA5B1", "#E4E7EB"
STAR = "#F0E442"


def colour(position: int) -> str:
    """Return the colour of a pick, group or cluster."""
    return COLOURS[position % len(COLOURS)]
