"""Representative trials of an Optuna study."""

import math
from typing import Any

import pandas as pd

from paretoid.extras import require
from paretoid.selection import Selection, select

require("optuna", "optuna")

from optuna.study import Study, StudyDirection  # noqa: E402
from optuna.trial import FrozenTrial, TrialState  # noqa: E402


def select_trials(study: Study, k: int | None = None, **options: Any) -> list[FrozenTrial]:
    """Return k trials that represent the study's Pareto front. See `select_from_study`."""
    trials = study.get_trials()
    return [trials[at] for at in _select(study, trials, k, options).indices]


def select_from_study(study: Study, k: int | None = None, **options: Any) -> Selection:
    """Select among the complete, feasible trials whose values are finite.

    The input has a row for every trial, so positions are trial numbers. Its columns are `number`,
    `state`, `finite`, `violation` (the largest constraint), `values_0` or `values_<metric name>`
    and so on, `params_<name>` and `user_attrs_<name>`.

    Args:
        study: It supplies the objectives, their directions and the constraints.
        k: How many trials to pick.
        **options: Any others of `paretoid.select`. As in Optuna, `tolerance` is 0 by default.
    """
    return _select(study, study.get_trials(deepcopy=False), k, options)


def _select(
    study: Study, trials: list[FrozenTrial], k: int | None, options: dict[str, Any]
) -> Selection:
    if taken := sorted({"objectives", "maximise", "constraints"} & set(options)):
        raise ValueError(f"{taken[0]} comes from the study, and cannot be given")
    if not trials:
        raise ValueError("the study has no trials")
    names = [f"values_{name}" for name in study.metric_names or range(len(study.directions))]
    table = pd.DataFrame([_row(trial, names) for trial in trials])
    where = options.pop("where", None) or []
    return select(
        table,
        k,
        objectives=names,
        maximise=[direction == StudyDirection.MAXIMIZE for direction in study.directions],
        constraints="violation",
        where=["state==COMPLETE", "finite==True", *([where] if isinstance(where, str) else where)],
        **{"tolerance": 0, **options},
    )


def _row(trial: FrozenTrial, names: list[str]) -> dict[str, Any]:
    is_complete = trial.state == TrialState.COMPLETE
    values = trial.values if is_complete else [math.nan] * len(names)
    limits = [math.inf if math.isnan(limit) else limit for limit in trial.constraints.values()]
    return {
        "number": trial.number,
        "state": trial.state.name,
        "finite": all(map(math.isfinite, values)),
        "violation": max(limits, default=0.0) if is_complete else 0.0,
        **dict(zip(names, values, strict=True)),
        **{f"params_{name}": value for name, value in trial.params.items()},
        **{f"user_attrs_{name}": value for name, value in trial.user_attrs.items()},
    }
