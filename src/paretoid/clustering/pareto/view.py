"""The rows of a `ParetoClustering` as pictures show them: by their numbers, or their neighbours."""

from typing import Any

import numpy as np

from paretoid.arrays import Floats
from paretoid.clustering import view
from paretoid.clustering.data.coordinates import MOST_AXES, NARROW
from paretoid.clustering.data.reader import as_table
from paretoid.clustering.data.rows import Dense
from paretoid.clustering.pareto.workspace import Workspace
from paretoid.clustering.prediction.measures import PRECOMPUTED
from paretoid.clustering.structure.graph import MOST_NEIGHBOURS
from paretoid.views import ClusteringView

_START_AXES, _START_STEPS = 8, 100
_NONE = np.empty(0, bool)


def pareto_view(model: Any, X: Any) -> ClusteringView:
    """Return the view of the training rows X. A layout places those that the search saw."""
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
        rows = view.rows_to_draw(front, np.arange(len(front.labels)))
    else:
        places = np.full(len(front.labels), -1)  # of each distinct row, in the sample
        places[solutions.inverse[space.sample.positions]] = np.arange(len(space.sample.weights))
        rows = view.rows_to_draw(front, np.flatnonzero(places[solutions.inverse] >= 0))
        layout = _layout(space)[places[solutions.inverse[rows]]]
    points = cells.features[rows[:, None], np.array(columns[:MOST_AXES], int)]
    return view.clustering_view(model, rows, points, [names[j] for j in columns], layout)


def _layout(space: Workspace) -> Floats:
    if space.has_features and not space.customs:
        graph, start = space.survey.joint[-1].graph, space.survey.points
    else:  # noise that random walks have smoothed varies slowly along the graph
        graph = space.graph
        start = np.random.default_rng(0).normal(size=(len(graph.near), _START_AXES))
        for _ in range(_START_STEPS):
            start = (start + graph.walk @ start) / 2
    return view.flat_layout(*graph.nearest(MOST_NEIGHBOURS), start)
