"""The colours of picks, groups and clusters.

The first nine stay apart for colour-blind readers: Okabe and Ito's, then three of Paul Tol's. Each
later one is as far as can be from all before it.
"""

from functools import cache

import numpy as np

from paretoid.arrays import Floats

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

_STEPS = 24  # of red, green and blue, which give some thousands of colours to choose from
_LIGHTNESS, _LEAST_CHROMA = (32, 78), 22  # in CIELAB: clear on white, and never like the greys
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], _LUMINANCE, [0.0193, 0.1192, 0.9505]])


def colour(position: int) -> str:
    """Return the colour of a pick, group or cluster."""
    return colours(position + 1)[position]


def colours(count: int) -> list[str]:
    """Return the first `count` colours. None repeats, until there are thousands."""
    known = COLOURS if count <= len(COLOURS) else _extended(1 << int(count).bit_length())
    return [known[position % len(known)] for position in range(count)]


def ink_on(background: str) -> str:
    """Return black or white, whichever has more contrast. By WCAG that is always above 4.5."""
    luminance = float(_linear(_channels([background]))[0] @ _LUMINANCE)
    return "#000000" if (luminance + 0.05) / 0.05 > 1.05 / (luminance + 0.05) else "#FFFFFF"


@cache
def _extended(count: int) -> list[str]:
    steps = np.linspace(16, 232, _STEPS).round()
    grid = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3)
    lightness, *hue = _lab(grid).T
    is_clear = (lightness > _LIGHTNESS[0]) & (lightness < _LIGHTNESS[1])
    chroma = np.hypot(*hue)
    grid = grid[is_clear & (chroma > _LEAST_CHROMA) & (chroma < 75)]
    places, found = _lab(grid), list(COLOURS)
    gaps = ((places[:, None] - _lab(_channels(found))) ** 2).sum(axis=2).min(axis=1)
    while len(found) < count and gaps[best := gaps.argmax()] > 0:
        found.append("#{:02X}{:02X}{:02X}".format(*grid[best].astype(int)))
        gaps = np.minimum(gaps, ((places - places[best]) ** 2).sum(axis=1))
    return found


def _channels(codes: list[str]) -> Floats:
    return np.array([list(bytes.fromhex(code[1:])) for code in codes], float)


def _linear(channels: Floats) -> Floats:
    shares = channels / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def _lab(channels: Floats) -> Floats:
    x, y, z = np.cbrt(_linear(channels) @ _TO_XYZ.T / _TO_XYZ.sum(axis=1)).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])
