"""Search by a committee's consensus, unless some partition stands clear by its gaps."""

import math

import numpy as np
from scipy.special import entr

from paretoid.clustering.choice.criteria import FEATURES, log_product
from paretoid.clustering.choice.dips import has_dips
from paretoid.clustering.choice.partitions import ALIKE, agreement
from paretoid.clustering.pareto.candidates import Candidate, distinct, proposed, put_first
from paretoid.clustering.pareto.committee import Committee
from paretoid.clustering.pareto.workspace import Workspace
from paretoid.clustering.structure.gaussians import cluster_sizes

# How much worse than the consensus a partition from outside the committee scores: if it is sharp
# or was learnt from labels, and otherwise.
OUTSIDER, STRAY = 3.5, 7.0
# Clusters stand clear with a normalised cut, over the entropy, below the first, and a mean log
# depth above the second. Gaps must be deeper to overrule categories, which they do not see.
CLEAR_CUT, CLEAR_DEPTH, DEPTH_AGAINST_CATEGORIES = 0.004, -0.6, 0.0
MOST_HIDDEN = 8  # clusters that are looked for within those that stand clear
BALANCED = 0.5  # the entropy of sizes, as a share of the most possible, that specks do not reach


def by_consensus(
    space: Workspace, committee: Committee, low: int, learnt: list[Candidate]
) -> list[Candidate]:
    """Return the scored candidates."""
    high, survey = committee.high, space.survey
    found = committee.candidates({candidate.k for candidate in learnt[:1] if candidate.k <= high})
    has_numbers = not survey.has_categories or survey.views is not survey.joint
    if has_numbers:
        found += proposed({"path": space.built_in.path}, low, high, space.workers)
    candidates = distinct([*sorted(found, key=lambda c: c.score), *learnt], low, high)
    least = candidates[0].score if candidates[0].score < math.inf else 0
    candidates = [
        c
        if c.score < math.inf
        else c._replace(
            score=least + (OUTSIDER if c.guesses is not None or _is_sharp(space, c) else STRAY)
        )
        for c in candidates
    ]
    if (
        has_numbers
        and (clear := _clearest(space, candidates))
        and _overrules(space, clear, candidates[0])
    ):
        candidates = put_first(clear, candidates)
    is_table = has_numbers and survey.coordinates.form == "table"
    if low < high and is_table and _is_sharp(space, candidates[0]):
        # The gaps between clusters that stand clear dwarf those between any that touch, and
        # stretch the columns' scales. A mixture is misled by neither.
        coarse = candidates[0]
        if likeliest := committee.likeliest(
            range(coarse.k + 1, min(high, coarse.k + MOST_HIDDEN) + 1)
        ):
            finer = space.split_at_dips(coarse, likeliest, high)
            candidates = candidates if finer is coarse else put_first(finer, candidates)
    return candidates + committee.coarser(candidates[0])


def _is_sharp(space: Workspace, candidate: Candidate) -> bool:
    """Tell whether a candidate cuts very little of the graph, and is more than specks."""
    entropy = _entropy(space, candidate)
    is_balanced = entropy >= BALANCED * math.log(candidate.k)
    return is_balanced and space.graph.normalised_cut(candidate.labels) < CLEAR_CUT * entropy


def _entropy(space: Workspace, candidate: Candidate) -> float:
    sizes = cluster_sizes(space.sample.weights, candidate.labels)
    return float(entr(sizes / sizes.sum()).sum())


def _clearest(space: Workspace, candidates: list[Candidate]) -> Candidate | None:
    """Return the candidate with the least product of criteria, among any that stand clear."""
    sharp = [
        candidate
        for candidate in candidates
        if candidate.guesses is None
        and space.graph.normalised_cut(candidate.labels) < CLEAR_CUT * math.log(candidate.k)
    ]
    if not sharp:
        return None
    criteria = space.criteria(sharp)
    least = DEPTH_AGAINST_CATEGORIES if space.survey.has_categories else CLEAR_DEPTH
    cuts, depths = criteria[FEATURES]["normalised cut"], criteria[FEATURES]["depth"]
    scores = np.where(
        (cuts < math.log(CLEAR_CUT)) & (depths > least), log_product(criteria), np.inf
    )
    return sharp[scores.argmin()] if scores.min() < np.inf else None


def _overrules(space: Workspace, clear: Candidate, agreed: Candidate) -> bool:
    """Tell whether a partition that stands clear is better than the consensus."""
    survey = space.survey
    if clear.k == agreed.k:
        if agreement(clear.labels, agreed.labels) >= ALIKE:
            return False
        if survey.has_categories and agreed.proposal.fit:
            # If Gaussians can follow these gaps, the likelihood can judge, categories included.
            fit = survey.gaussians.fit_to(clear.labels)
            if agreement(fit.labels, clear.labels) >= ALIKE:
                return fit.likelihood > agreed.proposal.fit.likelihood
    if _entropy(space, clear) < BALANCED * math.log(clear.k):
        # Specks are the answer only if what is left has no clusters of its own.
        return space.is_one_cloud(
            np.flatnonzero(clear.labels == np.bincount(clear.labels).argmax())
        )
    return clear.k >= agreed.k or not has_dips(survey, agreed.labels, clear.labels)
