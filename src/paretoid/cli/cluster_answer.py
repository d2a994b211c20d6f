"""`paretoid cluster`: a fitted model's answer as rows and figures."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from paretoid.cli.cluster_summary import cluster_lines, column_lines, level_lines
from paretoid.cli.destinations import Destinations, added
from paretoid.cli.features import Features
from paretoid.cli.new_rows import has_room_for_memberships, is_quick_to_score
from paretoid.cli.screen import say
from paretoid.cli.source import introduce
from paretoid.clustering.appraisal.methods import categories_of, stability_of
from paretoid.clustering.appraisal.profile import profile
from paretoid.tables import Table


def summarise(features: Features, model: Any, *, with_stability: bool) -> tuple[Any, Any]:
    """Say what was found. Return the clusters' profile, and their stability if it is wanted."""
    clusters = _profile(features, model)
    stability = stability_of(model, features.X, model.labels_) if with_stability else None
    say(*column_lines(features, model, *_columns(features, model)))
    say(model.reason_, *level_lines(_levels(model)), "", *cluster_lines(clusters, stability))
    return clusters, stability


def send_clusters(
    table: Table, features: Features, model: Any, to: Destinations, *, with_stability: bool
) -> None:
    """Say what was found, and write each row with its cluster, memberships and outlier score."""
    X, k, labels = features.X, model.n_clusters_, model.labels_
    kinds, left_out = _columns(features, model)
    introduce(table)
    clusters, stability = summarise(features, model, with_stability=with_stability)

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
            "levels": _levels(model),
            "sizes": clusters["size"].iloc[:k],
            "noise": (labels < 0).sum(),
            "descriptions": clusters["description"].iloc[:k],
            "distinctive": [list(map(str, names)) for names in clusters["distinctive"].iloc[:k]],
            "stability": stability,
            "medians": np.where(np.isnan(medians), None, medians),  # type: ignore[call-overload]
            "medoid_indices": model.medoid_indices_,
            "labels": labels,
            "memberships": shares,
            "outlier_scores": scores,
        }

    def page() -> str:
        from paretoid.cli.reports import clustering_report

        return clustering_report(table, features, model, left_out, stability)

    rows = table.rows().drop(columns=features.names if features.are_vectors else [])
    rows = added(rows, new).rename_axis("row")
    to.send(rows, figures, lambda: model.plot(X), page, model.save)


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


def _profile(features: Features, model: Any) -> pd.DataFrame:
    """Return the clusters' profile. Dense vectors have no columns worth naming, and get sizes."""
    labels, k = model.labels_, model.n_clusters_
    if features.are_vectors and not issparse(features.X):
        return profile(features.X[:, :0], labels, k).table
    return profile(features.X, labels, k, features.terms, categories_of(model)).table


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
    if model.noise or is_quick_to_score(X):
        return model.outlier_scores_
    say("For so large an input, outlier scores are written only with --noise.")
    return None
