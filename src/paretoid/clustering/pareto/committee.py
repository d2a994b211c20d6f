"""Cluster rows of many columns by the consensus of unlike methods.

In many dimensions a sample shows few gaps, and no criterion can be trusted to choose. k-means,
mixtures, and clusters in layouts of the neighbour graph each err in a way of their own.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import issparse

from paretoid.arrays import Floats, Ints
from paretoid.clustering.choice.partitions import ALIKE, adjusted_rand
from paretoid.clustering.choice.rating import (
    FOR_TABLES,
    FOR_WIDE_ROWS,
    Rating,
    modularity,
    silhouette,
    smoothed,
)
from paretoid.clustering.pareto.candidates import Candidate
from paretoid.clustering.pareto.workspace import Workspace
from paretoid.clustering.predictors import ByPrototypes
from paretoid.clustering.proposers.connected import by_neighbours, tree_cuts
from paretoid.clustering.proposers.protocol import Proposal, shortlist
from paretoid.clustering.structure.gaussians import Gaussians, cluster_means
from paretoid.clustering.structure.graph import NeighbourGraph
from paretoid.clustering.structure.micro_clusters import WardTree, compact, merge_ward
from paretoid.clustering.structure.neighbours import index_of
from paretoid.clustering.structure.spaces import spaces

SEARCH_BUDGET = 1e11  # rows × searched rows × axes, beyond which prototypes label the rows
SHARPNESS = 10  # from a log rating to a log score: rating 7% lower makes a close call
STEP = 1.25  # between the numbers of clusters that are rated
ALWAYS_RATED = 200  # clusters; beyond, the ratings end once they have passed their best
OWN_START_BUDGET = 2_000_000  # rows × clusters, beyond which k-means starts from a layout's pieces
MARKED_DROP = 1.8  # between the losses of successive merges, at which a coarser level lies
THINNED = 0.05  # a sample thins small clusters out most, so there k's exponent is this much higher
EXACT_UP_TO = 50  # clusters, up to which those next to the best are rated too
LEVELS, LEVEL_STEP = 4, 1.7  # how many of them are offered, and how far apart after the best two
CLUSTER_SHARE = 12  # with k open, a cluster is taken to hold one in this many rows


class Seats(NamedTuple):
    """Who votes: partitions in `Spaces`, mixtures started from them, and the likeliest mixture."""

    direct: tuple[str, ...]
    mixtures: tuple[str, ...]
    likeliest: bool


TABLE_SEATS = Seats(("directions", "smooth", "close"), ("broad", "close", "smooth"), True)
WIDE_SEATS = Seats(("smooth", "smoother", "broad", "close"), ("close", "smoother"), False)


class Verdict(NamedTuple):
    """How well one number of clusters fits.

    For a table, support is a mixture's log-likelihood a row less half of BIC's price. No k beyond
    the best supported is chosen: a layout tears repeated values into false islands.
    """

    log_rating: float
    support: float
    agreement: float  # the least between the layout's clusters and those found another way


class Committee:
    """Proposes and scores partitions of a sample of `total` rows, with `low` to `high` clusters."""

    def __init__(self, space: Workspace, low: int, high: int, total: int, *, is_auto: bool) -> None:
        """With `is_auto`, `high` comes down to what a layout's valleys make plausible."""
        self._space, self._workers, self._weights = space, space.workers, space.sample.weights
        survey, workers = space.survey, space.workers
        self._is_wide = survey.coordinates.form == "wide"
        points = survey.joint[-1].points
        self._is_thinned = self._is_wide and total > 2 * len(self._weights)
        self._by_prototypes = not issparse(points) and total * points.size > SEARCH_BUDGET
        rows = len(self._weights) // (low if low == high else CLUSTER_SHARE)
        self._spaces = made = spaces(survey, rows, space.rng, workers)
        self._tree = NeighbourGraph.of_points(
            made.broad, index_of(made.broad), low, workers
        ).reachability
        self._low, self.high = low, min(high, self._tree.most_clusters()) if is_auto else high
        self._broad, self._close = self._ward_trees([made.broad, made.close], low, self.high, None)
        (self._directions,) = self._ward_trees([made.directions], low, self.high, self._broad.micro)

    def candidates(self, wanted: Iterable[int]) -> list[Candidate]:
        """Return the consensus for the best k and any that are `wanted`, and some other answers."""
        cuts = list(tree_cuts(self._tree, 0.5, self._low, self.high))[:2]
        scores = {self._low: 0.0}
        if self._low < self.high:
            ratings = self._ratings([int(labels.max()) + 1 for labels in cuts])
            scores = {k: -SHARPNESS * ratings[k] for k in _levels(ratings)}
        best = min(scores, key=scores.__getitem__)
        found = [Candidate(*self.reading(labels)) for labels in cuts]
        for k in self._workers.track(sorted({best, *wanted}), "Seeking a consensus"):
            found += self._meet(k, scores.get(k, scores[best] + 1))
        for k, score in scores.items():
            if k != best:
                found.append(Candidate(*self.reading(self._in_layout(self._broad, k)), score))
        return found

    def reading(self, labels: Ints) -> tuple[str, Proposal]:
        """Return a distance that labels other rows after any partition of the sample."""
        view = self._space.survey.joint[-1]
        if not self._by_prototypes:
            return "diffusion", by_neighbours(view, labels, by_vote=True)
        micro = self._broad.micro
        cells, pieces = np.unique(labels * (micro.max() + 1) + micro, return_inverse=True)
        means = cluster_means(view.points, self._weights, pieces).astype(np.float32)
        owners = cells // (micro.max() + 1)
        return "euclidean", Proposal(labels, ByPrototypes(view.scaling, means, owners))

    def likeliest(self, counts: range) -> Candidate | None:
        """Return the mixture with one covariance and the best BIC, started from the layouts."""
        gaussians, mahalanobis = self._space.survey.gaussians, self._space.built_in.mahalanobis

        def fitted(task: tuple[int, WardTree]) -> tuple[float, Proposal]:
            start = gaussians.moments(task[1].kmeans(task[0], self._workers, rounds=5))
            proposal = mahalanobis.fitted(start, shared=True, rounds=15)
            assert proposal.fit
            rows = len(proposal.labels)
            is_whole = np.bincount(proposal.labels, minlength=len(start.sizes)).all()
            price = proposal.fit.parameters * math.log(rows) / 2 / rows if is_whole else math.inf
            return proposal.fit.likelihood - price, proposal

        tasks = [
            (k, tree)
            for k in counts
            if gaussians.can_afford(10 * k)
            for tree in (self._broad, self._close)
        ]
        merit, best = max(
            self._workers.map(fitted, tasks), key=lambda pair: pair[0], default=(-math.inf, None)
        )
        return Candidate("mahalanobis", best) if best and merit > -math.inf else None

    def coarser(self, answer: Candidate) -> list[Candidate]:
        """Return the answer's clusters in broader groups, if Ward's rule finds marked ones."""
        if answer.k < 2 * self._low:
            return []
        points, weights = self._spaces.directions, self._weights
        means = cluster_means(points, weights, answer.labels)
        merges = merge_ward(np.ones(answer.k), means, 1)
        k = shortlist(merges.losses, self._low, answer.k // 2)[0]
        if merges.losses[k - 2] < MARKED_DROP * merges.losses[k - 1]:
            return []
        reading = self.reading(merges.labels(answer.labels, k))
        return [
            Candidate(*reading, answer.score + 1, "each a group of finer clusters that are alike")
        ]

    def _ward_trees(
        self, spaces: list[Floats], low: int, high: int, micro: Ints | None
    ) -> list[WardTree]:
        """Build one in each space, on these micro-clusters if its own would take long."""
        micro = micro if len(self._weights) * high > OWN_START_BUDGET else None

        def build(task: tuple[Floats, int]) -> WardTree:
            rng = np.random.default_rng(task[1])
            return WardTree(task[0], self._weights, low, high, rng, self._workers, micro)

        seeds = self._space.rng.integers(2**63, size=len(spaces)).tolist()
        return self._workers.map(build, list(zip(spaces, seeds, strict=True)))

    def _ratings(self, also: list[int]) -> dict[int, float]:
        """Return the log rating of many numbers of clusters: every few, and all near the best."""
        low, high = self._low, self.high
        steps = low * STEP ** np.arange(math.log(high / low, STEP))
        grid = sorted({*steps.round().astype(int).tolist(), high, *also, *range(low, min(high, 9))})
        measured: dict[int, Verdict] = {}

        def measure(counts: list[int]) -> dict[int, float]:
            measured.update(zip(counts, self._workers.map(self._measure, counts), strict=True))
            most = max(measured, key=lambda k: (measured[k].support, k))
            return {k: found.log_rating for k, found in measured.items() if k <= most}

        ratings = measure(also) if self._is_wide and also else {}
        for start in self._workers.track(range(0, len(grid), 2), "Rating each number of clusters"):
            ratings = measure([k for k in grid[start : start + 2] if k not in measured])
            reached, best = grid[start : start + 2][-1], max(ratings, key=ratings.__getitem__)
            if reached > max(2 * max(ratings), 12) or reached > max(best, ALWAYS_RATED):
                break
        best = max(ratings, key=ratings.__getitem__)
        near = range(max(best - 2, low), min(best + 2, high, EXACT_UP_TO) + 1)
        ratings = measure([k for k in near if k not in measured])
        is_sure = measured[max(ratings, key=ratings.__getitem__)].agreement >= ALIKE
        return smoothed(ratings) if self._is_wide and not is_sure else ratings

    def _measure(self, k: int) -> Verdict:
        workers, gaussians = self._workers, self._space.survey.gaussians
        labels, direct = (t.kmeans(k, workers, rounds=5) for t in (self._broad, self._directions))
        stability, support = 1.0, 0.0
        if self._is_wide:
            stability = adjusted_rand(labels, self._close.kmeans(k, workers, rounds=5))
        else:
            fit = gaussians.fit(gaussians.moments(labels), rounds=5)
            support = fit.likelihood - fit.parameters * math.log(len(labels)) / 4 / len(labels)
        width = silhouette(self._spaces.broad, self._weights, labels, workers)
        measures = modularity(self._spaces.links, labels), width, adjusted_rand(labels, direct)
        exponents = FOR_WIDE_ROWS if self._is_wide else FOR_TABLES
        thinned = THINNED * self._is_thinned * math.log(k)
        rating = Rating(*measures, stability, k)
        log_rating = rating.log_product(exponents) + thinned
        return Verdict(log_rating, support, min(rating.agreement, stability))

    def _in_layout(self, tree: WardTree, k: int) -> Ints:
        """Return the clusters of a mixture in a layout, which unlike k-means allows any sizes."""
        labels = tree.kmeans(k, self._workers)
        least = 1e-3 * np.eye(tree.points.shape[1])
        gaussians = Gaussians(tree.points, self._weights, np.argsort(labels, kind="stable"), least)
        return (
            compact(gaussians.fit(gaussians.moments(labels)).labels)
            if gaussians.can_afford(4 * k)
            else labels
        )

    def _meet(self, k: int, score: float) -> list[Candidate]:
        """Return the members for k clusters. That with which the others agree most has `score`."""
        workers, distances = self._workers, self._space.built_in
        gaussians = self._space.survey.gaussians
        is_quick = len(self._weights) * k <= OWN_START_BUDGET
        plain = distances.standardised.best_of_many(
            k, workers, None if is_quick else self._broad.micro
        )
        found = {
            "plain": compact(plain.labels),
            "directions": self._directions.kmeans(k, workers, 50),
        }
        laid_out = workers.map(lambda tree: self._in_layout(tree, k), [self._broad, self._close])
        found |= zip(("broad", "close"), laid_out, strict=True)
        trees = self._ward_trees(self._spaces.smoothed, k, k, self._broad.micro)
        found |= zip(
            ("smooth", "smoother"),
            workers.map(lambda t: t.kmeans(k, workers, 50), trees),
            strict=True,
        )
        seats = WIDE_SEATS if self._is_wide else TABLE_SEATS
        members = [self.reading(found[name]) for name in seats.direct]
        if gaussians.can_afford(k):
            starts = list(found) if seats.likeliest else seats.mixtures

            compactness = 1 - distances.standardised.unexplained(found["directions"])

            def mixture(start: str) -> Proposal:
                return distances.mahalanobis.robustly_fitted(found[start], compactness)

            mixtures = dict(zip(starts, workers.map(mixture, starts), strict=True))
            likeliest = max(mixtures.values(), key=lambda p: p.fit.likelihood if p.fit else 0)
            voting = [likeliest] * seats.likeliest + [mixtures[name] for name in seats.mixtures]
            members = [("mahalanobis", proposal) for proposal in voting] + members
        voters = [proposal.labels for _, proposal in members]
        members.append(("standardised", plain))
        support = [
            max(np.mean([adjusted_rand(p.labels, v) for v in voters]), 0.01) for _, p in members
        ]
        lags = SHARPNESS / 2 * np.log(max(support) / np.array(support))
        kind = "on which several unlike methods agree best"
        return [
            Candidate(*m, score + lag, "" if lag else kind)
            for m, lag in zip(members, lags.tolist(), strict=True)
        ]


def _levels(ratings: dict[int, float]) -> list[int]:
    """Return the two best numbers of clusters, and the best peaks that are far from them."""
    ordered = sorted(ratings)
    heights = np.array([-np.inf, *(ratings[k] for k in ordered), -np.inf])
    peaks = np.compress((heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:]), ordered)
    chosen: list[int] = []
    for k in sorted(ratings, key=lambda k: (-ratings[k], k)):
        is_apart = all(max(k / other, other / k) > LEVEL_STEP for other in chosen)
        if len(chosen) < 2 or (is_apart and k in peaks):
            chosen.append(k)
    return chosen[:LEVELS]
