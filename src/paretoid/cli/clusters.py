"""`paretoid cluster`: the estimator, and its answer as rows, figures and words."""

import sys
from typing import Any

import numpy as np

import paretoid
from paretoid.checks import one_of
from paretoid.cli.destinations import Destinations, added
from paretoid.cli.features import Features
from paretoid.cli.screen import say, show
from paretoid.cli.source import introduce
from paretoid.tables import Table

_ESTIMATORS = {"pareto": "ParetoClustering", "fmfcmdm": "FMFCMDM"}
_MOST_PROFILED = 12


def estimator(method: str, settings: dict[str, Any]) -> Any:
    """Return the estimator that `--method` names, refusing options that it does not have."""
    model = getattr(paretoid, _ESTIMATORS[one_of("--method", method.lower(), _ESTIMATORS)])()
    for name in settings.keys() - model.get_params().keys():
        raise ValueError(f"--{name} does not apply to --method {method}")
    return model.set_params(**settings)


def send_clusters(table: Table, features: Features, model: Any, to: Destinations) -> None:
    """Say what was found, and write each row with its cluster and memberships."""
    X, k = features.X, model.n_clusters_
    sizes = np.bincount(model.labels_, minlength=k)
    profile = X.groupby(model.labels_).median().reindex(range(k))
    introduce(table)
    names = list(map(str, X.columns))
    say(f"Features: {', '.join(names[:40])}" + f" and {len(names) - 40} more" * (len(names) > 40))
    if features.left_out:
        say("Left out: " + ", ".join(f"{name} ({why})" for name, why in features.left_out.items()))
    say(model.reason_, "", "Sizes and medians:")
    shown = profile.iloc[:, :_MOST_PROFILED].rename_axis("cluster")
    shown.insert(0, "rows", sizes, allow_duplicates=True)
    show(shown, sys.stderr)

    def figures() -> dict[str, Any]:
        return {
            "n_clusters": k,
            "distance": model.distance_,
            "reason": model.reason_,
            "columns": names,
            "left_out": features.left_out,
            "sizes": sizes,
            "medians": profile.to_numpy(),
            "medoid_indices": model.medoid_indices_,
            "labels": model.labels_,
            "memberships": model.memberships_,
        }

    shares = {f"membership_{j}": model.memberships_[:, j] for j in range(k)}
    rows = added(table.rows(), {"cluster": model.labels_} | shares).rename_axis("row")
    to.send(rows, figures, lambda: model.plot(X), lambda: model.to_html(X))
