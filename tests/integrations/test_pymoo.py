import importlib
import pickle
import sys

import moocore
import numpy as np
import pytest
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.mopso_cd import MOPSO_CD
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.core.callback import CallbackCollection
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.population import Population
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Choice, Real
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.archive import MultiObjectiveArchive
from pymoo.util.ref_dirs import get_reference_directions

import paretoid
from paretoid.integrations.pymoo import (
    FrontRecorder,
    RepresentativeSurvival,
    RepresentativeTruncation,
)


def line(count, offset=0.0):
    return np.linspace([0, 1], [1, 0], count) + offset


def survivors(values, k):
    population = Population.new(F=np.array(values, float))
    return RepresentativeSurvival().do(get_problem("zdt1"), population, n_survive=k)


def test_whole_ranks_survive_and_the_last_is_selected():
    kept = survivors(np.vstack([line(23, 2), line(3, 4), line(4)]), 7)
    np.testing.assert_allclose(kept.get("F"), np.vstack([line(4), line(3, 2)]))
    assert kept.get("rank").tolist() == [0] * 4 + [1] * 3
    assert (kept.get("crowding") > 0).all()


@pytest.mark.parametrize("k", range(1, 9))
def test_exactly_k_survive_among_repeats_and_failures(k):
    values = [[np.nan, 0], [np.inf, -1], [0, 1], [0, 1], [0, 1], [1, 0], [np.inf, np.inf], [1, 0]]
    kept = survivors(values, k)
    assert len(set(kept)) == k
    assert np.isfinite(kept.get("F")).all(axis=1).sum() == min(k, 5)


@pytest.mark.parametrize("options", [{}, {"indicator": "hypervolume", "effort": "fast"}])
def test_nsga2_runs_a_constrained_problem_repeatably(options):
    def run():
        algorithm = NSGA2(pop_size=20, survival=RepresentativeSurvival(**options))
        return minimize(get_problem("tnk"), algorithm, ("n_gen", 30), seed=1)

    result = run()
    assert len(result.pop) == 20
    assert len(result.F) > 15
    assert (result.G <= 0).all()
    np.testing.assert_array_equal(result.F, run().F)


def test_nsga3_takes_the_survival_too():
    directions = get_reference_directions("das-dennis", 3, n_partitions=4)
    algorithm = NSGA3(directions, survival=RepresentativeSurvival())
    result = minimize(get_problem("dtlz2"), algorithm, ("n_gen", 5), seed=1)
    np.testing.assert_array_equal(result.F, moocore.filter_dominated(result.pop.get("F")))


def test_truncation_spreads_an_archive():
    archive = MultiObjectiveArchive(
        max_size=10, truncate_size=5, truncation=RepresentativeTruncation()
    )
    archive = archive.add(Population.new(X=line(101), F=line(101)))
    np.testing.assert_allclose(archive.get("F"), line(5), atol=0.011)


def test_an_option_that_makes_no_sense_is_refused():
    with pytest.raises(ValueError, match="maximise is not among"):
        RepresentativeSurvival(maximise=True)
    with pytest.raises(ValueError, match="'ward' cannot honour include or keep_extremes"):
        RepresentativeSurvival(method="ward")


def logged(name):
    """Return a problem, and a list that gains the objectives of each feasible evaluation."""
    problem, log = get_problem(name), []

    def note(_, out):
        feasible = (out["G"] <= 0).all(axis=1) if problem.has_constraints() else slice(None)
        log.extend(out["F"][feasible])

    problem.callback = note
    return problem, log


@pytest.mark.parametrize(
    ("name", "algorithm"),
    [
        ("tnk", NSGA2(pop_size=60)),
        ("dtlz2", MOEAD(get_reference_directions("das-dennis", 3, n_partitions=5))),
    ],
)
def test_the_recorder_keeps_the_front_of_all_evaluations(name, algorithm):
    (problem, log), recorder = logged(name), FrontRecorder()
    minimize(problem, algorithm, ("n_gen", 30), seed=1, callback=CallbackCollection(recorder))
    np.testing.assert_array_equal(recorder.F, moocore.filter_dominated(np.array(log)))
    np.testing.assert_allclose(problem.evaluate(recorder.X, return_values_of=["F"]), recorder.F)
    picks = recorder.select(5)
    np.testing.assert_array_equal(picks.indices, paretoid.select(recorder.F, 5).indices)
    np.testing.assert_array_equal(picks.rows, np.hstack([recorder.X, recorder.F])[picks.indices])


@pytest.mark.parametrize("given_to", ["minimize", "the algorithm"])
def test_every_recorder_sees_what_is_evaluated_during_set_up(given_to):
    problem, log = logged("dtlz2")
    options = {"callback": CallbackCollection(FrontRecorder(), FrontRecorder())}
    ours, theirs = (options, {}) if given_to == "minimize" else ({}, options)
    result = minimize(problem, MOPSO_CD(pop_size=30, **theirs), ("n_gen", 2), seed=1, **ours)
    assert len(log) == 90
    assert moocore.is_nondominated(np.array(log))[:30].any()
    for recorder in result.algorithm.callback.callbacks:
        np.testing.assert_array_equal(recorder.F, moocore.filter_dominated(np.array(log)))


def test_a_run_without_a_recorder_is_left_alone():
    assert NSGA2().setup(get_problem("zdt1")).evaluator.callback is None


def test_the_recorder_follows_ask_and_tell_through_a_checkpoint():
    algorithm, told = NSGA2(pop_size=10, callback=FrontRecorder()), []
    algorithm.setup(get_problem("zdt1"), seed=1)
    for _ in range(4):
        population = algorithm.ask()
        told.extend(get_problem("zdt1").evaluate(population.get("X")))
        algorithm.tell(population.set("F", np.array(told[-len(population) :])))
        algorithm = pickle.loads(pickle.dumps(algorithm))
    np.testing.assert_array_equal(algorithm.callback.F, moocore.filter_dominated(np.array(told)))


class Mixed(ElementwiseProblem):
    def __init__(self):
        super().__init__(
            vars={"size": Real(bounds=(0, 1)), "kind": Choice(options=["a", "b"])}, n_obj=2
        )

    def _evaluate(self, x, out):
        out["F"] = [x["size"], 1 - x["size"] + (x["kind"] == "b")]


def test_named_variables_keep_their_names():
    recorder, algorithm = FrontRecorder(), MixedVariableGA(20, survival=RepresentativeSurvival())
    minimize(Mixed(), algorithm, ("n_gen", 4), seed=1, callback=recorder)
    rows = recorder.select(3).rows
    assert list(rows) == ["size", "kind", "f1", "f2"]
    assert rows["size"].tolist() == rows["f1"].tolist()


def test_an_empty_recorder_says_where_its_copy_is():
    with pytest.raises(ValueError, match=r"result\.algorithm\.callback"):
        FrontRecorder().select(3)


@pytest.mark.parametrize("extra", ["pymoo", "optuna"])
def test_a_missing_extra_is_named(extra, monkeypatch):
    monkeypatch.setitem(sys.modules, extra, None)
    monkeypatch.delitem(sys.modules, f"paretoid.integrations.{extra}", raising=False)
    with pytest.raises(ModuleNotFoundError, match=rf"paretoid\[{extra}\]"):
        importlib.import_module(f"paretoid.integrations.{extra}")
