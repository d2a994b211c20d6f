"""The clusters of one answer in words and numbers: what each is, and its typical values."""

from collections import Counter
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from paretoid.arrays import Floats
from paretoid.report.notation import Notation
from paretoid.views import AnswerView, heading, title

_MOST_TRAITS, _LONGEST = 3, 60  # typical values beside a description, and their characters
_MIDDLING = 0.25  # of the way from a typical value to the nearer of the highest and the lowest


class Feature(NamedTuple):
    """A column's typical value in all the rows, and in each cluster."""

    label: str
    overall: str
    values: list[str]
    signs: list[str]  # "▲", "▼" or "●" where it sets the cluster apart


class Profile(NamedTuple):
    features: list[Feature]
    total: int  # how many features there are
    traits: list[list[Feature]]  # for each cluster, those that set it apart most
    terms: list[
        str
    ]  # for each cluster of sparse rows, the typical terms that its description lacks


def by_telling(answer: AnswerView, names: list[Hashable]) -> list[Hashable]:
    """Order columns by how much they set the clusters apart, and otherwise as they come."""
    merit: Counter[Hashable] = Counter()
    for distinctive in answer.profile["distinctive"]:
        for rank, name in enumerate(distinctive):
            merit[name] += 1_000 // (rank + 1)
    return sorted(names, key=lambda name: -merit[name])


def profile_of(
    answer: AnswerView, overall: pd.DataFrame, names: list[Hashable], most: int
) -> Profile:
    """Return the `most` telling of the columns `names`, in their own order."""
    clusters = answer.profile.iloc[: len(answer.sizes)]
    profiled = set(clusters.columns[~clusters.columns.duplicated(keep=False)][4:])
    names = [name for name in names if heading(name) in profiled]
    distinctive, known = clusters["distinctive"].tolist(), set(names)
    strongest = [[name for name in own if name in known][:_MOST_TRAITS] for own in distinctive]
    kept = set(by_telling(answer, names)[:most])
    needed = kept.union(*strongest)
    features = {
        name: _feature(name, clusters[heading(name)], overall[heading(name)].iloc[0], distinctive)
        for name in names
        if name in needed
    }
    return Profile(
        [feature for name, feature in features.items() if name in kept],
        len(names),
        [[features[name] for name in own] for own in strongest],
        [] if profiled else list(map(_more_terms, distinctive, clusters["description"])),
    )


def _more_terms(terms: list[Hashable], description: str) -> str:
    return ", ".join(map(title, terms)).removeprefix(description).removeprefix(", ")


def _feature(name: Hashable, values: pd.Series, overall: Any, distinctive: list[Any]) -> Feature:
    is_telling = [name in own for own in distinctive]
    if values.dtype.kind != "f":
        texts = ["" if pd.isna(value) else _brief(str(value)) for value in (overall, *values)]
        return Feature(title(name), texts[0], texts[1:], ["●" * own for own in is_telling])
    numbers = np.array([overall, *values], float)
    texts = list(map(Notation.of(numbers, spare=0).spell, numbers))
    signs = _directions(numbers[1:], numbers[0])
    return Feature(title(name), texts[0], texts[1:], np.where(is_telling, signs, "").tolist())


def _directions(values: Floats, overall: float) -> list[str]:
    """Mark each value high or low, unless it is near `overall`, with others far on both sides."""
    room = np.minimum(np.fmax.reduce(values) - values, values - np.fmin.reduce(values))
    lead, least = values - overall, _MIDDLING * room
    return list(np.select([lead > least, -lead > least], ["▲", "▼"], "●"))


def _brief(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
