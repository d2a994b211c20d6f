"""The `distances` option."""

from collections.abc import Mapping
from typing import Any

from paretoid.checks import one_of
from paretoid.clustering.choice.criteria import FEATURES
from paretoid.clustering.data.reader import Reader
from paretoid.clustering.prediction.labeller import Intake
from paretoid.clustering.prediction.measures import METRICS, PRECOMPUTED, Metric
from paretoid.clustering.proposers.built_in import NAMES


def named(distances: Any) -> dict[str, Any]:
    """Return the option by name: None if built in, or else a `Metric`, function or matrix."""
    if distances is None:
        return dict.fromkeys(NAMES)
    entries = list(distances) if isinstance(distances, list | tuple) else [distances]
    if not entries:
        raise ValueError("distances must hold at least one distance, got none")
    result: dict[str, Any] = {}
    for position, entry in enumerate(entries):
        if isinstance(entry, str):
            name = one_of("each name in distances", entry, (*NAMES, *METRICS, PRECOMPUTED))
            entry = METRICS.get(name)
            if name == PRECOMPUTED and len(entries) > 1:
                raise ValueError(
                    "'precomputed' makes X the matrix, so it stands alone: "
                    "to mix a matrix with other distances, put the matrix itself in the list"
                )
        else:
            name = getattr(entry, "__name__", "") if callable(entry) else "matrix"
            name = name if name.isidentifier() else "custom"
            if name in (*result, *NAMES, PRECOMPUTED, FEATURES):
                name = f"{name} {position}"
        result[name] = entry
    return result


def intake_for(reader: Reader, wanted: Mapping[str, Any], training_rows: int) -> Intake:
    """Set up the intake for the `named` distances."""
    own = {name: entry for name, entry in wanted.items() if name not in NAMES}
    metrics = {name: entry for name, entry in own.items() if isinstance(entry, Metric)}
    embedding = next(
        (n for n, metric in metrics.items() if metric.embed and len(wanted) == 1), None
    )
    strict = next((n for n in own if n not in metrics or not metrics[n].takes_tables), None)
    matrices = [n for n, entry in own.items() if n not in metrics and not callable(entry)]
    return Intake(reader, embedding, strict, matrices, training_rows)
