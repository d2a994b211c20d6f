"""Plain data that results hand to pictures and reports, which know nothing else about them."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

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
    memberships: Callable[[int], Floats]  # of a solution; all at once would not fit in memory
    chosen: int
    distance: str  # that which labels the rows
    reason: str
    labels: Ints
    exemplars: Ints  # each cluster's row

    @property
    def title(self) -> str:
        return f"{counted(len(self.exemplars), 'cluster')} in {counted(len(self.labels), 'row')}"


class ClusteringView(NamedTuple):
    """The rows that were clustered, with the answer."""

    points: Floats
    features: list[str]
    front: FrontView


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"
