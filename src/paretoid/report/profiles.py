"""The clusters of one answer in words and numbers: what each is, and its typical values."""

from collections import Counter
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from paretoid.report.notation import Notation
from paretoid.views import AnswerView, heading, title

_MOST_TRAITS, _LONGEST = 3, 60  # typical values beside a description, and their characters
_SIGNS = {"high": "▲", "low": "▼", "empty": "●", "other": "●"}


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
        name: _feature(name, clusters[heading(name)], overall[heading(name)].iloc[0], answer.traits)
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


def _feature(
    name: Hashable, values: pd.Series, overall: Any, traits: list[dict[Hashable, str]]
) -> Feature:
    if values.dtype.kind == "f":
        numbers = np.array([overall, *values], float)
        usual, *texts = map(Notation.of(numbers, spare=0).spell, numbers)
    else:
        usual, *texts = ("" if pd.isna(own) else _brief(str(own)) for own in (overall, *values))
    kinds = [own.get(name, "") for own in traits[: len(texts)]]
    texts = ["empty" if kind == "empty" else text for kind, text in zip(kinds, texts, strict=True)]
    return Feature(title(name), usual, texts, [_SIGNS.get(kind, "") for kind in kinds])


def _brief(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
