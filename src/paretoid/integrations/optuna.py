"""Representative trials of an Optuna study."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import pandas as pd

from paretoid.extras import require
from paretoid.selection import Selection, select

require("optuna", "optuna")

from optuna.study import Study, StudyDirection  # noqa: E402
from optuna.trial import FrozenTrial, TrialState  # noqa: E402


def select_trials(study: Study, k: int | None = None, **options: Any) -> list[FrozenTrial]:
    """Return k trials that represent the study's Pareto front. See `select_from_study`.

    Examples:
        >>> import optuna
        >>> study = optuna.create_study(directions=["minimize", "maximize"])
        >>> for cost in range(9):
        ...     study.add_trial(optuna.trial.create_trial(values=[cost, 2 * cost]))
        >>> [trial.values for trial in select_trials(study, 3)]
        [[0, 0], [4, 8], [8, 16]]
    """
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
            `previous` also takes a list of trials.

    Examples:
        >>> import optuna
        >>> study = optuna.create_study(directions=["minimize", "maximize"])
        >>> for cost in range(9):
        ...     study.add_trial(optuna.trial.create_trial(values=[cost, 2 * cost]))
        >>> select_from_study(study, 1, where="values_0>=4").rows["number"].tolist()
        [6]

    References:
        Akiba, Sano, Yanase, Ohta and Koyama, "Optuna: A Next-Generation Hyperparameter Optimization
        Framework", KDD, 2019.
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
    table = _table(names, trials)
    previous = options.get("previous")
    if isinstance(previous, list | tuple) and all(isinstance(t, FrozenTrial) for t in previous):
        if any(len(trial.values or ()) != len(names) for trial in previous):
            raise ValueError(f"previous needs complete trials with {len(names)} values each")
        # In one table, a parameter that some trials lack is spelt alike in both parts.
        options["previous"] = _table(names, [*trials, *previous]).iloc[len(trials) :]
    flag = options.get("feasible")
    if isinstance(flag, str) and flag in table and table[flag].dtype == object:
        # A trial that did not finish may not have set it, and is ruled out by its state.
        table[flag] = table[flag].where(table["state"] == "COMPLETE", True)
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


def _table(names: list[str], trials: list[FrozenTrial]) -> pd.DataFrame:
    return pd.DataFrame(map(partial(_row, names), trials, _constraints(trials)))


def _constraints(trials: list[FrozenTrial]) -> list[Iterable[float]]:
    """Return each trial's constraint values, as the installed Optuna reads them."""
    if hasattr(FrozenTrial, "constraints"):
        return [trial.constraints.values() for trial in trials]
    # In Optuna 4 a sampler saves them, and a trial that lacks them, where others do not, is out.
    missing = [math.inf] if any("constraints" in trial.system_attrs for trial in trials) else []
    saved = (trial.system_attrs.get("constraints") for trial in trials)
    return [missing if values is None else values for values in saved]


def _row(names: list[str], trial: FrozenTrial, constraints: Iterable[float]) -> dict[str, Any]:
    is_complete = trial.state == TrialState.COMPLETE
    values = trial.values if is_complete else [math.nan] * len(names)
    limits = [math.inf if math.isnan(limit) else limit for limit in constraints]
    return {
        "number": trial.number,
        "state": trial.state.name,
        "finite": all(map(math.isfinite, values)),
        "violation": max(limits, default=0.0) if is_complete else 0.0,
        **dict(zip(names, values, strict=True)),
        **{f"params_{name}": value for name, value in trial.params.items()},
        **{f"user_attrs_{name}": value for name, value in trial.user_attrs.items()},
    }
