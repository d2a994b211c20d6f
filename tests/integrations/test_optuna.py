import math

import optuna
import pytest

import paretoid
from paretoid.integrations.optuna import select_from_study, select_trials

CAN_SET_CONSTRAINTS = hasattr(optuna.Trial, "set_constraint")  # in Optuna 4 a sampler saves them


def objective(trial):
    x, y = trial.suggest_float("x", 0, 1), trial.suggest_float("y", 0, 1)
    if trial.number % 7 == 0:
        raise optuna.TrialPruned
    if trial.number % 11 == 0:
        raise ZeroDivisionError
    trial.set_user_attr("odd", trial.number % 2)
    if CAN_SET_CONSTRAINTS:
        trial.set_constraint("floor", 0.3 - x)
    return x, math.sqrt(x) - 0.1 * y


@pytest.fixture(scope="module")
def study():
    sampler = optuna.samplers.RandomSampler(seed=0)
    if not CAN_SET_CONSTRAINTS:
        with pytest.warns(optuna.exceptions.ExperimentalWarning):
            sampler = optuna.samplers.NSGAIISampler(
                population_size=150,
                seed=0,
                constraints_func=lambda trial: [0.3 - trial.params["x"]],
            )
    study = optuna.create_study(directions=["minimize", "maximize"], sampler=sampler)
    study.optimize(objective, n_trials=150, catch=ZeroDivisionError)
    study.ask()  # still running
    return study


def test_the_candidates_are_optunas_best_trials(study):
    assert len(study.best_trials) > 10
    assert select_trials(study, 1000) == sorted(study.best_trials, key=lambda t: t.values[0])


def test_trials_match_a_plain_selection_from_the_best(study):
    best = study.best_trials
    plain = paretoid.select([trial.values for trial in best], 4, maximise=[False, True])
    assert select_trials(study, 4) == [best[at] for at in plain.indices]


def test_rows_carry_numbers_and_parameters(study):
    picks = select_from_study(study, 3, where=["params_x<=0.7", "user_attrs_odd==1"])
    assert list(picks.rows)[4:] == [
        "values_0",
        "values_1",
        "params_x",
        "params_y",
        "user_attrs_odd",
    ]
    assert picks.dropped["outside state==COMPLETE"] == 22 + 12 + 1  # pruned, failed, running
    assert picks.rows["user_attrs_odd"].all()
    assert picks.rows["number"].tolist() == picks.indices.tolist()
    assert picks.rows["params_x"].between(0.3, 0.7).all()


def test_constraints_saved_by_a_sampler_and_infinite_values():
    study = optuna.create_study(directions=["minimize", "minimize"])
    for values, limits in ([0, 0], [-1, 1e-12]), ([1, 2], [0, 0]), ([0, math.inf], [0, 0]):
        attributes = {"constraints": limits}
        study.add_trial(optuna.trial.create_trial(values=values, system_attrs=attributes))
    assert [trial.number for trial in select_trials(study, 3)] == [1]
    assert [trial.number for trial in select_trials(study, 3, tolerance=1e-9)] == [0]


def test_a_trial_without_its_constraints_counts_as_in_optuna():
    study = optuna.create_study(directions=["minimize", "minimize"])
    for values, attributes in ([0, 1], {}), ([1, 0], {"constraints": [0]}):
        study.add_trial(optuna.trial.create_trial(values=values, system_attrs=attributes))
    assert select_trials(study, 3) == study.best_trials


@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
def test_one_named_objective():
    study = optuna.create_study(direction="maximize")
    study.set_metric_names(["accuracy"])
    study.add_trials([optuna.trial.create_trial(value=value) for value in (0.1, 0.9, 0.5)])
    assert select_from_study(study, 2).rows["values_accuracy"].tolist() == [0.9]


def test_mistakes_are_named(study):
    with pytest.raises(ValueError, match="has no trials"):
        select_trials(optuna.create_study(), 2)
    with pytest.raises(ValueError, match="maximise comes from the study"):
        select_trials(study, 2, maximise=True)


def test_earlier_trials_stay_picked(study):
    earlier = select_trials(study, 4, method="farthest")
    assert sorted(select_trials(study, 4, previous=earlier)) == sorted(earlier)


def test_earlier_trials_stand_for_their_designs():
    study = optuna.create_study(directions=["minimize", "minimize"])
    sizes = {"size": optuna.distributions.IntDistribution(0, 8)}
    for luck in 0.25, -0.25:
        for size in range(9):
            values = [size + luck, 8 - size + luck]
            study.add_trial(
                optuna.trial.create_trial(values=values, params={"size": size}, distributions=sizes)
            )
    earlier = tuple(study.trials[1:4])
    picks = select_from_study(study, 3, average_by="params_size", previous=earlier)
    assert picks.indices.tolist() == [1, 2, 3]
    assert "beaten" not in picks.summary()


def test_earlier_trials_must_have_values(study):
    assert select_trials(study, 3, previous=[]) == select_trials(study, 3)
    with pytest.raises(ValueError, match="previous needs complete trials with 2 values"):
        select_trials(study, 3, previous=study.trials[:2])


def test_a_trial_that_did_not_finish_needs_no_flag():
    study = optuna.create_study(directions=["minimize", "minimize"])
    for values, fits in ([0, 0], False), ([1, 2], True), ([2, 1], True):
        study.add_trial(optuna.trial.create_trial(values=values, user_attrs={"fits": fits}))
    study.ask()
    picks = select_from_study(study, 3, feasible="user_attrs_fits")
    assert picks.indices.tolist() == [1, 2]
    assert picks.dropped == {"infeasible": 1, "outside state==COMPLETE": 1}
