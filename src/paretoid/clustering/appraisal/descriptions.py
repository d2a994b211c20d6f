"""A few words for each cluster, from its strongest traits."""

from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np
from scipy.stats import rankdata

from paretoid.arrays import Floats, Ints
from paretoid.clustering.appraisal.traits import Column, Trait, traits

MOST_TRAITS = 3
WEAKEST = 0.15  # the strength below which a trait is not worth naming
CHANCE = 1.7  # the Kolmogorov-Smirnov statistic that chance reaches once in 160 times
ALIKE = 0.85  # the rank correlation beyond which a second column repeats the first
NOTHING = "nothing stands out"


def describe(
    columns: list[Column], groups: Ints, weights: Floats, k: int
) -> tuple[list[str], list[dict[int, Trait]]]:
    """Return each of k groups' description, and its traits by column, strongest first."""
    if not columns:
        return [""] * k, [{} for _ in range(k)]
    counts: list[Any] = [
        np.bincount(groups * c.width + c.bins, weights, k * c.width).reshape(k, c.width)
        for c in columns
    ]
    sizes, stride = np.bincount(groups, minlength=k), len(groups) // 5_000 + 1

    @cache
    def unit_ranks(j: int) -> Floats:
        """Return a column's ranks, centred and of length 1, or 0 if it has no order."""
        ranks: Floats = rankdata(columns[j].bins[::stride]) * (not columns[j].levels)
        ranks -= ranks.mean()
        return ranks / (np.linalg.norm(ranks) or 1)

    def repeats(a: int, b: int) -> bool:
        return bool(abs(unit_ranks(a) @ unit_ranks(b)) > ALIKE)

    def rank(among: list[int]) -> list[dict[int, Trait]]:
        """Return, for each of these groups, the trait of each column that tells it from them."""
        found = [
            traits(column, table[among]) for column, table in zip(columns, counts, strict=True)
        ]
        ranked = []
        for size, own in zip(sizes[among], zip(*found, strict=True), strict=True):
            spread = np.sqrt(1 / max(size, 1) + 1 / max(sizes[among].sum() - size, 1))
            floor = np.clip(CHANCE * spread, WEAKEST, 0.9)
            order = np.argsort([-trait.strength for trait in own], kind="stable").tolist()
            ranked.append({j: own[j] for j in order if own[j].strength >= floor})
        return ranked

    ranked, texts, alike = rank(list(range(k))), [], defaultdict(list)
    for group, own in enumerate(ranked):
        kept: list[int] = []
        for j in own:
            if len(kept) < MOST_TRAITS and not any(repeats(i, j) for i in kept):
                kept.append(j)
        texts.append(", ".join(phrases := [own[j].phrase for j in kept]))
        alike[frozenset(phrases)].append(group)
    for twins in (twins for shared, twins in alike.items() if shared and len(twins) > 1):
        for group, own in zip(twins, rank(twins), strict=True):
            if own:
                texts[group] += f"; among such, {next(iter(own.values())).phrase}"
    return [text or NOTHING for text in texts], ranked
