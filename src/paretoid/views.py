"""Plain data that results hand to pictures and reports, which know nothing else about them."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints


class SelectionView(NamedTuple):
    """Picks among the rows of an archive, or of a sample of one."""

    objectives: list[str]
    maximise: list[bool]
    logs: tuple[int, ...]  # the objectives that get a log axis
    values: Floats  # each row's objectives, in the input's units and signs
    positions: Ints  # each row's position in the input
    labels: Ints  # each row's pick, or -1 if it is no candidate
    picks: Ints  # each pick's row
    best: int | None  # the compromise's row
    groups: list[Hashable] | None  # each pick's group
    counts: Ints  # how many candidates of the whole archive each pick stands for
    ranges: Floats  # their least and greatest values: (picks, objectives, 2)
    rows: Any  # the picks' whole rows, as an array or a data frame
    summary: str

    @property
    def candidates(self) -> int:
        return int(self.counts.sum() if len(self.picks) else (self.labels >= 0).sum())

    @property
    def title(self) -> str:
        return f"{counted(len(self.picks), 'pick')} from {counted(self.candidates, 'candidate')}"


class FrontView(NamedTuple):
    """The clusterings that a fit chose from, and the chosen one."""

    scores: Floats  # a row for each solution and a column for each distance; less is better
    distances: tuple[str, ...]
    chosen: int
    distance: str  # that which labels the rows
    reason: str
    labels: Ints  # -1 for noise
    exemplars: Ints  # each cluster's row

    @property
    def noise(self) -> int:
        return int((self.labels < 0).sum())

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels + 1, minlength=len(self.exemplars) + 1)[1:]

    @property
    def title(self) -> str:
        return f"{counted(len(self.exemplars), 'cluster')} in {counted(len(self.labels), 'row')}"


class ClusteringView(NamedTuple):
    """The rows that were clustered, or a sample of them, with the answer."""

    front: FrontView
    rows: Ints  # each one's position in the input, in order; the exemplars are among them
    points: Floats  # their columns of numbers, if they have any, with NaN for an empty cell
    features: list[str]
    layout: Floats | None  # their places in a layout of the neighbour graph
    is_wide: bool  # whether only that can show them
    # All the solutions' memberships would not fit in memory, so these take a solution's number.
    partition: Callable[[int], Ints]  # gives the labels of the whole input
    reading: Callable[[int, Ints], tuple[Ints, Floats]]  # some rows' labels and certainty, 0 to 1


def sampled(rows: Ints, most: int, labels: Ints | None = None) -> Ints:
    """Return about `most` of `rows` at random, in order. Every label keeps a few of its rows."""
    if len(rows) <= most:
        return rows
    chance = np.full(len(rows), most / len(rows))
    if labels is not None:
        sizes = np.bincount(labels[rows])
        few = min(20, most / 4 / len(sizes))
        chance = np.maximum(chance, few / sizes[labels[rows]])
    return rows[np.random.default_rng(0).random(len(rows)) < chance]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"
