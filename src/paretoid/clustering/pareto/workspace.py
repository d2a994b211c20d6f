"""One sample with its distances and graphs, which both ways of searching work on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from paretoid.clustering.choice.criteria import CUT_FLOOR, FEATURES, Criteria, evaluate
from paretoid.clustering.choice.dips import split_at_dips
from paretoid.clustering.choice.one_cloud import MIXTURE_AXES, MOST_ROWS, is_one_cloud
from paretoid.clustering.choice.partitions import ALIKE, agreement
from paretoid.clustering.data.coordinates import Coordinates
from paretoid.clustering.data.encoder import FEWEST_ROWS, LONE_CATEGORY
from paretoid.clustering.data.sample import Sample
from paretoid.clustering.pareto.candidates import Candidate
from paretoid.clustering.predictors import IndexSearch, Search
from paretoid.clustering.proposers.built_in import NAMES, built_in
from paretoid.clustering.proposers.connected import by_neighbours
from paretoid.clustering.proposers.custom import Custom, measure_of
from paretoid.clustering.proposers.protocol import Distance
from paretoid.clustering.structure.gaussians import Fit
from paretoid.clustering.structure.survey import Survey
from paretoid.workers import Workers


class Workspace:
    """A sample that holds at least k clusters, set up for the `wanted` distances.

    Attributes:
        survey, built_in: Set only where a built-in distance is wanted, as `has_features` tells.
        graphs: The versions of each graph on which partitions are judged.
        neighbours, graph: The search and the graph by which outliers are rated.
    """

    def __init__(
        self,
        sample: Sample,
        coordinates: Coordinates | None,
        wanted: Mapping[str, Any],
        k: int,
        rng: np.random.Generator,
        workers: Workers,
    ) -> None:
        self.sample, self.rng, self.workers = sample, rng, workers
        self.customs = {
            name: Custom(measure_of(name, entry, sample), sample, k, rng)
            for name, entry in wanted.items()
            if name not in NAMES
        }
        self.graphs = {name: [custom.graph] for name, custom in self.customs.items()}
        available: dict[str, Distance] = dict(self.customs)
        self.has_features = coordinates is not None
        if coordinates is not None:
            self.survey = Survey(sample.rows.features, sample.weights, coordinates, k, rng, workers)
            self.built_in = built_in(sample.rows.features, self.survey, rng)
            self.graphs[FEATURES] = [view.graph for view in self.survey.views]
            available |= self.built_in._asdict()
        self.distances = {name: available[name] for name in wanted}
        self.neighbours: Search
        if custom := next(iter(self.customs.values()), None):
            self.neighbours, self.graph = custom.search, custom.graph
        else:
            view = self.survey.views[0]
            self.neighbours, self.graph = IndexSearch(view.scaling, view.search), view.graph

    def criteria(
        self,
        candidates: Sequence[Candidate],
        references: Sequence[Fit] = (),
        cut_floor: float = CUT_FLOOR,
    ) -> Criteria:
        """Measure each candidate, leaving out the misfit where mixtures would cost too much."""
        fits: list[Fit] = []
        if self.has_features and self.survey.gaussians.can_afford(max(c.k for c in candidates)):
            fit_to = self.survey.gaussians.fit_to
            fits = self.workers.map(lambda c: c.proposal.fit or fit_to(c.labels), candidates)
        partitions = [candidate.labels for candidate in candidates]
        return evaluate(
            partitions, self.sample.weights, self.graphs, fits, references, self.workers, cut_floor
        )

    def is_one_cloud(self, rows: Any = np.s_[:]) -> bool:
        """Tell whether the sample, or some rows of it, has no clusters by any of the distances."""
        weights = self.sample.weights[rows]
        count = self.sample.observations * weights.sum() / len(self.sample.weights)
        if count < FEWEST_ROWS or len(weights) < 3:
            return False
        spaces = [custom.coordinates(MIXTURE_AXES)[rows] for custom in self.customs.values()]
        if self.has_features:
            coordinates = self.survey.coordinates
            if coordinates.columns is None:
                return LONE_CATEGORY in coordinates.kinds
            some = np.s_[:: len(weights) // (2 * MOST_ROWS) + 1]
            spaces = [points[some] for points in spaces]
            spaces.append(coordinates.columns(self.sample.rows[rows][some].features))
            weights = weights[some]
        return all(
            is_one_cloud(points, weights, count, self.rng, self.workers) for points in spaces
        )

    def split_at_dips(self, coarse: Candidate, mixture: Candidate, high: int) -> Candidate:
        """Split a candidate's clusters where a mixture finds dips within them, if there are any."""
        if mixture.proposal.fit is None:
            return coarse
        labels = split_at_dips(self.survey, coarse.labels, mixture.proposal.fit)
        if not coarse.k < labels.max() + 1 <= high:
            return coarse
        if mixture.k == labels.max() + 1 and agreement(mixture.labels, labels) >= ALIKE:
            return mixture
        return Candidate("path", by_neighbours(self.survey.views[-1], labels))

    def release(self) -> None:
        """Free what labelling rows does not need, and what does not pickle."""
        for custom in self.customs.values():
            custom.release()
        del self.workers
