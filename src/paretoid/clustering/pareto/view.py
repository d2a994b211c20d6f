"""The rows of a `ParetoClustering` as pictures show them: by their numbers, or their neighbours."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.clustering import view
from paretoid.clustering.base.blas import one_blas_thread
from paretoid.clustering.choice.reason import how
from paretoid.clustering.data.coordinates import MOST_AXES, NARROW
from paretoid.clustering.data.reader import as_table
from paretoid.clustering.data.rows import Dense, Rows
from paretoid.clustering.pareto.workspace import Workspace
from paretoid.clustering.prediction.measures import PRECOMPUTED
from paretoid.clustering.structure.graph import MOST_NEIGHBOURS
from paretoid.views import ClusteringView
from paretoid.workers import Workers

_START_AXES, _START_STEPS = 8, 100
_NONE = np.empty(0, bool)


def pareto_view(model: Any, X: Any, drawn: view.Drawn) -> ClusteringView:
    """Return the view of the training rows X.

    A layout places those that the search saw. Any other row that must be drawn takes the place of
    the nearest of those.
    """
    front = view.front_view(model)
    view.require_training_rows(front, as_table(X, None).shape)
    solutions, intake = model._solutions, model._labeller.intake
    read = None if PRECOMPUTED in intake.matrices else intake.reader.read(model, X)
    cells = read if isinstance(read, Dense) else Dense(np.empty((len(front.labels), 0)), _NONE)
    names = intake.reader.used[: len(cells.categorical)]
    used = [j for j, name in enumerate(names) if "left out" not in model.columns_.get(name, "")]
    columns = [j for j in used if not cells.categorical[j]]
    is_plain = 0 < len(columns) == len(used) <= NARROW
    if intake.embedding == "haversine":  # as on a map
        columns.reverse()

    space, layout = solutions.space, None
    if is_plain or space is None or len(space.sample.weights) < view.FEWEST_LAID_OUT:
        rows = drawn.of(front, np.arange(len(front.labels)))
    else:
        places = np.full(len(front.labels), -1)  # of each distinct row, in the sample
        places[solutions.inverse[space.sample.positions]] = np.arange(len(space.sample.weights))
        rows = drawn.of(front, np.flatnonzero(places[solutions.inverse] >= 0))
        places = places[solutions.inverse[rows]]
        if (unseen := places < 0).any():
            near, _ = space.neighbours(solutions.data[solutions.inverse[rows[unseen]]], 1)
            places[unseen] = near[:, 0]
        layout = _layout(space)[places]
    points = cells.features[rows[:, None], np.array(columns[:MOST_AXES], int)]
    return view.clustering_view(model, rows, points, [names[j] for j in columns], layout)


def pareto_offers(model: Any) -> list[view.Offer]:
    """Return the chosen answer, the runner-up, the levels, and then the rest of the front."""
    solutions, chosen, scores = model._solutions, model._chosen, model.front_.objectives
    on_front = [int((solutions.objectives == own).all(axis=1).argmax()) for own in scores]
    on_front[model.solution_] = chosen
    levels, leaders = solutions.levels(), solutions.ranking(2, chosen)

    def offer(i: int) -> view.Offer:
        candidate, labeller = solutions.candidates[i], cache(partial(model._labeller_for, i))

        def labels() -> Ints:
            with Workers(model.n_jobs) as workers:
                found: Ints = solutions.apply(labeller().labels, workers)
            return found

        return view.Offer(
            solution=on_front.index(i) if i in on_front else None,
            level=levels.index(i) if i in levels else None,
            is_runner_up=i in leaders[1:],
            distance=candidate.distance,
            kind=candidate.kind or how(candidate.distance),
            scores=solutions.objectives[i],
            labels=(lambda: model.labels_) if i == chosen else labels,
            certainty=partial(_rated, model, lambda rows: view.lead(labeller().memberships(rows))),
            outlier_scores=partial(_rated, model, lambda rows: labeller().outlier_scores(rows)),
        )

    rest = [on_front[i] for i in view.along(scores)]
    return [offer(i) for i in dict.fromkeys([*leaders, *levels, *rest])]


def _rated(model: Any, rate: Callable[[Rows], Floats], rows: Ints) -> Floats:
    data, distinct = model._solutions.data, model._solutions.inverse[rows]
    parts = np.split(distinct, range(view.ROWS_AT_ONCE, len(rows), view.ROWS_AT_ONCE))
    with Workers(model.n_jobs) as workers, one_blas_thread():
        return np.concatenate(workers.map(lambda part: rate(data[part]), parts))


def _layout(space: Workspace) -> Floats:
    if space.has_features and not space.customs:
        graph, start = space.survey.joint[-1].graph, space.survey.points
    else:  # noise that random walks have smoothed varies slowly along the graph
        graph = space.graph
        start = np.random.default_rng(0).normal(size=(len(graph.near), _START_AXES))
        for _ in range(_START_STEPS):
            start = (start + graph.walk @ start) / 2
    return view.flat_layout(*graph.nearest(MOST_NEIGHBOURS), start)
