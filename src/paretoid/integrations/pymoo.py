"""Selection inside pymoo: of survivors, of a bounded archive, and from a whole run."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

from paretoid.arrays import Floats, Ints
from paretoid.extras import require
from paretoid.selection import ParetoArchive, Selection, select
from paretoid.selection.options import Options

require("pymoo", "pymoo")

from pymoo.core.algorithm import Algorithm  # noqa: E402
from pymoo.core.callback import Callback, CallbackCollection  # noqa: E402
from pymoo.core.individual import Individual  # noqa: E402
from pymoo.core.survival import Survival  # noqa: E402
from pymoo.operators.survival.rank_and_crowding.metrics import (  # noqa: E402
    get_crowding_function,
)
from pymoo.util.archive import Truncation  # noqa: E402
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting  # noqa: E402

_THINNING_OPTIONS = ("method", "indicator", "effort", "representative", "scale", "ref", "n_jobs")


class RepresentativeTruncation(Truncation):  # type: ignore[misc]
    """Cut an archive down with `select`: `MultiObjectiveArchive(truncation=...)`.

    Args:
        keep_extremes: Keep the best solution in each objective, if there is room for them all.
            Without them, a front that is thinned again and again shrinks.
        **options: `method`, `indicator`, `effort`, `representative`, `scale`, `ref` and `n_jobs`,
            as for `paretoid.select`.

    Examples:
        >>> import numpy as np
        >>> from pymoo.core.population import Population
        >>> line = Population.new(F=np.array([[x, 8.0 - x] for x in (0, 1, 3, 4, 5, 7, 8)]))
        >>> RepresentativeTruncation()(line, 3).get("F").tolist()
        [[0.0, 8.0], [4.0, 4.0], [8.0, 0.0]]
    """

    def __init__(self, *, keep_extremes: bool = True, **options: Any) -> None:
        if unknown := sorted(set(options) - set(_THINNING_OPTIONS)):
            raise ValueError(f"{unknown[0]} is not among {', '.join(_THINNING_OPTIONS)}")
        Options(1, keep_extremes=keep_extremes, **options).checked()
        self.keep_extremes, self.options = keep_extremes, options

    def __call__(self, sols: Any, k: int, random_state: Any = 0) -> Any:
        return sols[self.positions(sols.get("F"), k, random_state)]

    def positions(self, values: Floats, k: int, random_state: Any) -> Ints:
        """Return k rows, as pymoo expects: repeats, then rows that are not finite, fill any gap."""
        finite = np.isfinite(values).all(axis=1)
        order = np.argsort(~finite, kind="stable")
        if len(values) <= k or not finite.any():
            return order[:k]
        picks = select(
            values,
            k,
            feasible=finite,
            pareto_filter=False,
            keep_extremes=self.keep_extremes and k >= values.shape[1],
            random_state=random_state,
            **self.options,
        ).indices
        return np.concatenate([np.sort(picks), order[~np.isin(order, picks)]])[:k]


class RepresentativeSurvival(Survival):  # type: ignore[misc]
    """Keep whole ranks while they fit, and `select` from the next: `NSGA2(survival=...)`.

    Feasible solutions come first, then the others by their violation. Survivors get the `rank` and
    `crowding` that NSGA-II's tournament reads. The options are those of `RepresentativeTruncation`.

    Examples:
        >>> from pymoo.algorithms.moo.nsga2 import NSGA2
        >>> from pymoo.optimize import minimize
        >>> from pymoo.problems import get_problem
        >>> algorithm = NSGA2(pop_size=20, survival=RepresentativeSurvival())
        >>> len(minimize(get_problem("zdt1"), algorithm, ("n_gen", 5), seed=1).pop)
        20
    """

    def __init__(self, *, keep_extremes: bool = True, **options: Any) -> None:
        super().__init__(filter_infeasible=True)
        self.truncation = RepresentativeTruncation(keep_extremes=keep_extremes, **options)
        self.opt: Any = []  # the last first rank, which NSGA-III reports as its result

    def _do(
        self, problem: Any, pop: Any, *_: Any, n_survive: int, random_state: Any = 0, **__: Any
    ) -> Any:
        values = pop.get("F").astype(float)
        values[np.isnan(values).any(axis=1)] = np.inf  # a failed evaluation ranks last
        survivors: list[int] = []
        for rank, front in enumerate(NonDominatedSorting().do(values, n_stop_if_ranked=n_survive)):
            room = n_survive - len(survivors)
            kept = front[self.truncation.positions(values[front], room, random_state)]
            finite, crowding = np.isfinite(values[kept]).all(axis=1), np.zeros(len(kept))
            crowding[finite] = get_crowding_function("cd").do(values[kept[finite]])
            pop[kept].set("rank", rank, "crowding", crowding)
            survivors.extend(kept)
            if rank == 0:
                self.opt = pop[kept]
        return pop[survivors]


class FrontRecorder(Callback):  # type: ignore[misc]
    """Keep every feasible, non-dominated solution of a run: `minimize(..., callback=recorder)`.

    It sees each solution that is evaluated, whether or not it survives. Of solutions with the same
    objectives it keeps the first.

    Examples:
        >>> from pymoo.algorithms.moo.nsga2 import NSGA2
        >>> from pymoo.optimize import minimize
        >>> from pymoo.problems import get_problem
        >>> recorder = FrontRecorder()
        >>> _ = minimize(get_problem("bnh"), NSGA2(20), ("n_gen", 5), seed=1, callback=recorder)
        >>> picks = recorder.select(3)
        >>> list(picks.rows), recorder.X[picks.indices].shape
        (['x1', 'x2', 'f1', 'f2'], (3, 2))

    References:
        Blank and Deb, "pymoo: Multi-Objective Optimization in Python", IEEE Access 8, 2020.

        Chen, Ishibuchi and Shang, "Clustering-Based Subset Selection in Evolutionary
        Multiobjective Optimization", 2021, on selecting from all the solutions of a run.
    """

    def __init__(self) -> None:
        super().__init__()
        self._archive = ParetoArchive()

    @property
    def X(self) -> Any:
        """The solutions' variables, a row each."""
        return np.array(self._archive.rows)

    @property
    def F(self) -> Floats:
        """The solutions' objectives, a row each."""
        return self._archive.values

    def select(self, k: int | None = None, **options: Any) -> Selection:
        """Select from the solutions, with the options of `paretoid.select`.

        Positions refer to `X` and `F`. Rows hold the variables, as `x1`, `x2` and so on unless
        they have names, and then the objectives `f1`, `f2` and so on.
        """
        if not len(self._archive):
            raise ValueError(
                "no feasible solution was recorded. If the recorder was given to the algorithm, "
                "minimize ran a copy of it, which is result.algorithm.callback"
            )
        variables = pd.DataFrame(rows := self._archive.rows)
        if not isinstance(rows[0], dict):
            variables = variables.rename(columns=lambda at: f"x{at + 1}")
        values = pd.DataFrame(self.F, columns=self._archive.objectives)
        options = {"objectives": range(-values.shape[1], 0), **options}
        return select(pd.concat([variables, values], axis=1), k, **options)

    def _update(self, algorithm: Any) -> None:
        # MOEA/D shows a callback only its generation's last child, so listen to the evaluator too.
        heard = _listener_of(algorithm.evaluator).read()
        solutions = dict.fromkeys([*heard, *_solutions(algorithm.off)])
        good = [s for s in solutions if np.size(s.F) and np.isfinite(s.F).all() and s.feas]
        self._archive.add([s.F for s in good], [s.X for s in good])


class _Listener:
    """An evaluator's callback that notes the solutions, and then calls the one that it replaced."""

    def __init__(self, replaced: Callable[[Any], object] | None) -> None:
        self.replaced = replaced
        self._heard: list[Any] = []
        self._is_read = False

    def __call__(self, solutions: Any) -> None:
        if self._is_read:
            self._heard, self._is_read = [], False
        self._heard.extend(_solutions(solutions))
        if self.replaced:
            self.replaced(solutions)

    def read(self) -> list[Any]:
        """Return the latest generation's solutions, to each recorder that asks."""
        self._is_read = True
        return self._heard


def _listener_of(evaluator: Any) -> _Listener:
    listener = evaluator.callback
    if not isinstance(listener, _Listener):
        listener = evaluator.callback = _Listener(listener)
    return listener


def _records(callback: Any) -> bool:
    members = callback.callbacks if isinstance(callback, CallbackCollection) else ()
    return isinstance(callback, FrontRecorder) or any(map(_records, members))


def _listening(setup: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `Algorithm.setup` so that a run with a recorder is heard from its first evaluation.

    pymoo has no hook for this. It first calls a callback after one generation, and by then MOPSO_CD
    has discarded the swarm that it evaluated in its set-up. Other runs are left as they are.
    """

    @wraps(setup)
    def listening_setup(self: Any, *args: Any, **options: Any) -> Any:
        if _records(options.get("callback", self.callback)):
            _listener_of(options.get("evaluator", self.evaluator))
        return setup(self, *args, **options)

    return listening_setup


Algorithm.setup = _listening(Algorithm.setup)


def _solutions(given: Any) -> list[Any]:
    """pymoo passes a population, one individual or None."""
    if given is None:
        return []
    return [given] if isinstance(given, Individual) else list(given)
