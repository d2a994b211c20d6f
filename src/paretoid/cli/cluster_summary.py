"""`paretoid cluster`: the summary's lines about the columns, the levels and the clusters."""

from typing import Any

import pandas as pd

from paretoid.cli.features import Features
from paretoid.views import counted, heading, title

_MOST_LISTED = 40  # columns in a line, and clusters
_MOST_TYPICAL = 4


def column_lines(
    features: Features, model: Any, kinds: dict[Any, str], left_out: dict[str, str]
) -> list[str]:
    """Say how each feature was read, and why each other column was left out."""
    if features.are_vectors:
        source = f", in {features.names[0]}" if len(features.names) == 1 else ""
        lines = [f"Features: vectors of {features.X.shape[1]:,} numbers{source}, not written back"]
    elif "haversine" in (getattr(model, "distances", None) or ()):
        lines = ["Features: {} (latitude), {} (longitude)".format(*features.names)]
    else:
        lines = [f"Features: {_listing(list(kinds))}"]
        for kind in dict.fromkeys(kinds.values() if set(kinds.values()) != {"number"} else ()):
            lines.append(f"  {kind}: {_listing([name for name in kinds if kinds[name] == kind])}")
    if left_out:
        lines.append(f"Left out: {_listing([f'{name} ({why})' for name, why in left_out.items()])}")
    return lines


def level_lines(levels: list[dict[str, Any]]) -> list[str]:
    """List the levels, if there is a choice."""
    return [f"Levels, for --level: {level_listing(levels)}"] * (len(levels) > 1)


def level_listing(levels: list[dict[str, Any]]) -> str:
    """Give each level's number and its k, telling apart those with the same k."""
    return "; ".join(f"{i}: {_level(at, levels[:i])}" for i, at in enumerate(levels))


def _level(level: dict[str, Any], earlier: list[dict[str, Any]]) -> str:
    again = ", divided another way" * any(other["k"] == level["k"] for other in earlier)
    return f"k = {level['k']}{again}{' (this one)' * level['chosen']}"


def cluster_lines(profile: pd.DataFrame, stability: Any) -> list[str]:
    """Describe the largest clusters, each with its typical values in the columns that matter."""
    clusters = profile.drop(index=-1, errors="ignore")
    largest = clusters["size"].nlargest(_MOST_LISTED).index.sort_values()
    lines = []
    for label, cluster in clusters.astype(object).loc[largest].iterrows():
        head = f"Cluster {label}, {_size(cluster)}"
        lines.append(f"{head}: {cluster['description']}" if cluster["description"] else head)
        typical = {name: cluster.get(heading(name)) for name in _named_first(cluster)}
        spelt = [f"{title(name)} = {_spell(v)}" for name, v in typical.items() if pd.notna(v)]
        if spelt:
            lines.append(f"  typical: {', '.join(spelt[:_MOST_TYPICAL])}")
        if stability is not None:
            lines.append(f"  stability: {stability[label]:.2f}, {stability.reading[label]}")
    if more := len(clusters) - len(largest):
        lines.append(f"and {counted(more, 'smaller cluster')}: --json has them all")
    if stability is not None and more:
        tally = stability.reading.value_counts()
        lines.append(f"Stability of all: {', '.join(f'{w} {n:,}' for w, n in tally.items())}")
    if -1 in profile.index:
        lines.append(f"Noise, labelled -1: {_size(profile.loc[-1])}")
    return lines


def _named_first(cluster: Any) -> list[Any]:
    """Return the distinctive columns, those of the description before any that repeat them."""
    words = f" {cluster['description']} ".replace(", ", " , ").replace("; ", " ; ")
    return sorted(cluster["distinctive"], key=lambda name: f" {title(name)} " not in words)


def _size(cluster: Any) -> str:
    share = cluster["share"]
    return f"{counted(cluster['size'], 'row')} ({share:.{0 if share >= 0.01 else 2}%})"


def _spell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 10_000 <= abs(value) < 1e15 else f"{value:.4g}"
    return str(value)


def _listing(items: list[Any]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(map(str, items[:_MOST_LISTED])) + f" and {more:,} more" * (more > 0)
