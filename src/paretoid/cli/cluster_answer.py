"""`paretoid cluster`: a fitted model's answer as rows, figures and words."""

import sys
from typing import Any

import numpy as np
import pandas as pd

from paretoid.cli.destinations import Destinations, added
from paretoid.cli.features import Features
from paretoid.cli.screen import say, show
from paretoid.cli.source import introduce
from paretoid.tables import Table
from paretoid.views import counted

_MOST_LISTED = 40  # columns in a line of the summary
_MOST_PROFILED = 12
_FEW_CLUSTERS, _MOST_CLUSTERS, _MOST_MEMBERSHIPS = 10, 128, 20_000_000
# An outlier score needs each row's neighbours, which for more would take longer than the fit.
_MOST_SCORED_ROWS, _MOST_SCORED_CELLS = 100_000, 5_000_000


def has_room_for_memberships(rows: int, k: int) -> bool:
    """Tell whether the output gets a column of memberships for each of k clusters."""
    return k <= _FEW_CLUSTERS or (k <= _MOST_CLUSTERS and rows * k <= _MOST_MEMBERSHIPS)


def send_clusters(table: Table, features: Features, model: Any, to: Destinations) -> None:
    """Say what was found, and write each row with its cluster, memberships and outlier score."""
    X, k, labels = features.X, model.n_clusters_, model.labels_
    kinds, left_out = _columns(features, model)
    sizes = np.bincount(labels + 1, minlength=k + 1)[1:]
    introduce(table)
    _say_columns(features, model, kinds, left_out)
    say(model.reason_)
    if len(levels := _levels(model)) > 1:
        spelt = (
            f"{i}: k = {at['k']}" + " (this one)" * at["chosen"] for i, at in enumerate(levels)
        )
        say(f"Levels, for --level: {'; '.join(spelt)}")
    if noise := int((labels < 0).sum()):
        say(f"Noise, labelled -1: {counted(noise, 'row')}")
    say("", "Sizes and medians:")
    shown = _medians(features, model, list(kinds)[:_MOST_PROFILED]).dropna(axis=1, how="all")
    shown.insert(0, "rows", sizes, allow_duplicates=True)
    show(shown.rename_axis("cluster"), sys.stderr)

    shares = model.memberships_ if has_room_for_memberships(len(labels), k) else None
    scores = _outlier_scores(model, X)
    new = {"cluster": labels}
    if shares is None:
        say(f"Memberships are not written, since {k:,} clusters would need a column each.")
    else:
        new |= {f"membership_{j}": shares[:, j] for j in range(k)}
    if scores is not None:
        new["outlier_score"] = scores

    def figures() -> dict[str, Any]:
        medians = _medians(features, model, list(kinds)).to_numpy(float)
        return {
            "n_clusters": k,
            "distance": model.distance_,
            "reason": model.reason_,
            "columns": list(map(str, kinds)),
            "kinds": list(kinds.values()),
            "left_out": left_out,
            "levels": levels,
            "sizes": sizes,
            "noise": noise,
            "medians": np.where(np.isnan(medians), None, medians),  # type: ignore[call-overload]
            "medoid_indices": model.medoid_indices_,
            "labels": labels,
            "memberships": shares,
            "outlier_scores": scores,
        }

    rows = table.rows().drop(columns=features.names if features.are_vectors else [])
    rows = added(rows, new).rename_axis("row")
    to.send(rows, figures, lambda: model.plot(X), lambda: model.to_html(X))


def _columns(features: Features, model: Any) -> tuple[dict[Any, str], dict[str, str]]:
    """Return how each feature was read, and why each other column was left out."""
    if features.are_vectors:
        return dict.fromkeys(features.names, "vector"), features.left_out
    kinds, left_out = {}, dict(features.left_out)
    for name in features.names:
        kind = getattr(model, "columns_", {}).get(name, "number")
        if kind.startswith("left out: "):
            left_out[str(name)] = kind.removeprefix("left out: ")
        else:
            kinds[name] = kind
    return kinds, left_out


def _say_columns(
    features: Features, model: Any, kinds: dict[Any, str], left_out: dict[str, str]
) -> None:
    if features.are_vectors:
        source = f", in {features.names[0]}" if len(features.names) == 1 else ""
        say(f"Features: vectors of {features.X.shape[1]:,} numbers{source}, not written back")
    elif "haversine" in (getattr(model, "distances", None) or ()):
        say("Features: {} (latitude), {} (longitude)".format(*features.names))
    else:
        say(f"Features: {_listing(list(kinds))}")
        for kind in dict.fromkeys(kinds.values() if set(kinds.values()) != {"number"} else ()):
            say(f"  {kind}: {_listing([name for name in kinds if kinds[name] == kind])}")
    if left_out:
        say(f"Left out: {_listing([f'{name} ({why})' for name, why in left_out.items()])}")


def _listing(items: list[Any]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(map(str, items[:_MOST_LISTED])) + f" and {more:,} more" * (more > 0)


def _levels(model: Any) -> list[dict[str, Any]]:
    return model.levels_.to_dict("records") if hasattr(model, "levels_") else []


def _medians(features: Features, model: Any, names: list[Any]) -> pd.DataFrame:
    """Return each cluster's medians, with NaN for categories and vectors."""
    numbers = pd.DataFrame(index=range(len(model.labels_)))
    if not features.are_vectors:
        numbers = pd.DataFrame(features.X).drop(columns=features.categorical)
        numbers = numbers.select_dtypes("number", exclude="timedelta").astype(float)
    return numbers.groupby(model.labels_).median().reindex(range(model.n_clusters_), columns=names)


def _outlier_scores(model: Any, X: Any) -> Any:
    """Return them, unless the method has none or they are costly and were not asked for."""
    if not hasattr(model, "noise"):
        return None
    if model.noise or (X.shape[0] <= _MOST_SCORED_ROWS and X.size <= _MOST_SCORED_CELLS):
        return model.outlier_scores_
    say("For so large an input, outlier scores are written only with --noise.")
    return None
