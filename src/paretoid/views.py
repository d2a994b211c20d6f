"""Plain data that results hand to pictures and reports, which know nothing else about them."""

from collections.abc import Callable, Hashable
from typing import Any, Literal, NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints


def _by_position(rows: Ints) -> dict[str, Any]:
    return {"row": rows}


class Source(NamedTuple):
    """The input, from which a report takes whole rows.

    Attributes:
        take: Gives rows as an array or a data frame. A result from Dask cannot, and has None.
        places: Gives where rows are to be found: their `row` from 0, and any `file`, `line` or
            `sheet_row`.
        numbers: Gives the same rows with numbers as numbers, if `take` gives a file's own text.
    """

    take: Callable[[Ints], Any] | None
    places: Callable[[Ints], dict[str, Any]] = _by_position
    numbers: Callable[[Ints], Any] | None = None
    name: str = ""
    notes: tuple[str, ...] = ()  # what was passed over in reading


class SelectionView(NamedTuple):
    """Picks among the rows of an archive, or of a sample of one."""

    objectives: list[str]
    maximise: list[bool]
    logs: tuple[int, ...]  # the objectives that get a log axis
    values: Floats  # each row's objectives, in the input's units and signs
    labels: Ints  # each row's pick, or -1 if it is no candidate
    picks: Ints  # each pick's row
    best: int | None  # the compromise's row
    groups: list[str] | None  # each pick's group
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


class Rerun(NamedTuple):
    """How to select again: a command or a call, to which a report adds bounds and included rows.

    Attributes:
        head: The whole command, or the call up to its last argument, but for those two.
        tail: The rest of the call.
        reaches: Tells whether `where` can compare the column of that name.
        gaps: For such a column of numbers, gives the cells that are none, which must be ruled out
            before it is compared by size.
    """

    language: Literal["shell", "python"]
    head: str
    tail: str
    where: list[str]
    include: list[int]
    note: str
    reaches: Callable[[str], bool]
    gaps: Callable[[str], list[str]]


class DecisionView(NamedTuple):
    """A selection with all that a reader needs to decide on it."""

    selection: SelectionView
    source: Source
    columns: list[int]  # each objective's position in the input
    by: str | None  # the column that holds the groups, if one does
    is_front: bool  # whether dominated rows are no candidates
    weights: Floats | None  # how many candidates each row stands for, if the rows are a sample
    preference: dict[str, dict[str, float]]  # any "weights" and "levels" of the compromise
    knees: Ints | None  # their rows, if they were looked for
    earlier: list[tuple[Floats, str, int | None]]  # values, fate, and its own row or its heir's
    rerun: Rerun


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
    features: list[Hashable]
    layout: Floats | None  # their places in a layout of the neighbour graph
    is_wide: bool  # whether only that can show them
    certainty: Floats  # the lead of each one's largest membership over its second, 0 to 1


class Ratings(NamedTuple):
    """A figure from 0 to 1 for each row that is drawn, and the rows that it singles out."""

    values: Floats
    limit: float  # beyond which a row is singled out
    found: int  # how many are
    among: int  # of so many rows that were rated


class AnswerView(NamedTuple):
    """One way to cluster the rows: the chosen answer, a level, or a solution on the front."""

    solutions: list[int]  # all those on the front that give this partition
    level: int | None
    is_runner_up: bool
    distance: str
    kind: str  # what its clusters are like, in words
    scores: Floats  # as in `FrontView`
    sizes: Ints
    noise: int
    moved: float  # the share of the rows that it places otherwise than the chosen answer
    matches: Ints  # for each cluster, the chosen one that it is most like, or a new number
    profile: Any  # a data frame, as from `profile`
    traits: list[dict[Hashable, str]]  # of each cluster, by column: high, low, empty or other
    labels: Ints  # of the rows that are drawn
    certainty: Ratings
    outlier_scores: Ratings


class AnswersView(NamedTuple):
    """A clustering with all that a reader needs to understand it, and its other answers."""

    picture: ClusteringView
    source: Source
    answers: list[AnswerView]  # the chosen one is first
    features: list[Hashable]  # the columns that were clustered
    left_out: dict[str, str]  # why, by column
    overall: Any  # the profile of all rows as one cluster
    stability: list[tuple[float, str]] | str  # each chosen cluster's, or why it is not known
    warnings: list[str]
    notes: list[str]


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


def title(name: Hashable) -> str:
    """Return what descriptions and reports call a column."""
    return name if isinstance(name, str) else f"column {name}"


def heading(name: Hashable) -> Hashable:
    """Return the profile's column that holds the typical values of the input's column `name`."""
    return f"typical {name}" if name in ("size", "share", "description", "distinctive") else name


def group_name(group: Hashable) -> str:
    """Return a group's value of `by` in words. It is a tuple if `by` has several keys."""
    return ", ".join(map(str, group)) if isinstance(group, tuple) else str(group)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"
