"""Representative trials of an Optuna study."""

from typing import Any

import numpy as np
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
    `values_0` or `values_<metric name>` and so on, and `params_<name>`.

    Args:
        study: It supplies the objectives, their directions and the constraints.
        k: How many trials to pick.
        **options: Any others of `paretoid.select`.
    """
    return _select(study, study.get_trials(deepcopy=False), k, options)


def _select(
    study: Study, trials: list[FrozenTrial], k: int | None, options: dict[str, Any]
) -> Selection:
    if taken := sorted({"objectives", "maximise", "feasible"} & set(options)):
        raise ValueError(f"{taken[0]} comes from the study, and cannot be given")
    width = len(study.directions)
    values = np.full((len(trials), width), np.nan)
    for row, trial in zip(values, trials, strict=True):
        if trial.state == TrialState.COMPLETE and all(c <= 0 for c in trial.constraints.values()):
            row[:] = trial.values
    usable = np.isfinite(values).all(axis=1)
    if not usable.any():
        raise ValueError(
            f"none of the study's {len(trials)} trials is complete, feasible and finite"
        )

    names = [f"values_{name}" for name in study.metric_names or range(width)]
    table = pd.DataFrame(values, columns=names)
    table.insert(0, "number", [trial.number for trial in trials])
    table = table.join(pd.DataFrame([trial.params for trial in trials]).add_prefix("params_"))
    maximise = [direction == StudyDirection.MAXIMIZE for direction in study.directions]
    return select(table, k, objectives=names, maximise=maximise, feasible=usable, **options)
