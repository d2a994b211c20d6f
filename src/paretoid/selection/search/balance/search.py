"""Minimise IGD on even weights, plus a multiple of the regret.

IGD is a problem of facility location, in which each row is a client that pays its distance to the
nearest pick. A preference is one more client, which pays its least loss among the picks. So the
same annealing serves, on neighbourhoods that also list the preferences.
"""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.columns import column_range
from paretoid.geometry.lanes import WIDTH
from paretoid.geometry.medoids import least_in_cluster
from paretoid.selection.search.auto.annealing import Bills, descended, on_whole_matrix
from paretoid.selection.search.auto.search import search
from paretoid.selection.search.balance.evenness import evened
from paretoid.selection.search.balance.regret import best_rows, preferences, regrets
from paretoid.selection.search.greedy import greedy_on_sample
from paretoid.selection.search.problem import SubsetProblem
from paretoid.selection.search.sampling import sample


class BalanceSettings(NamedTuple):
    """The defaults are the normal effort."""

    exchange: float = 3  # a regret of 1% weighs as much as an IGD of this per cent of the range
    tail_exchange: float = 4  # divided by k: a far tail makes the range, and would get most picks
    preferences: int = 512
    min_rows: int = 32  # fewer get the preferences of this many
    preferences_per_pick: int = 16  # with fewer, regret weighs less, or picks would chase each one
    contenders: int = 4096  # rows among which the preferences seek their best
    offers: int = 96  # so many of those best, and as many other rows, are swap candidates
    rows: int = 384  # the sample that stands for the front,
    rows_per_pick: int = 24  # or this many
    starts: int = 8  # divided by k
    few_picks: int = 16  # up to these, or
    few_rows: int = 256  # these, one matrix holds the problem
    plain_effort: str = "fast"  # of the search by IGD that a larger problem starts from


SETTINGS = {
    "fast": BalanceSettings(preferences=128, contenders=1024, offers=32, rows=192, starts=1),
    "normal": BalanceSettings(),
    "best": BalanceSettings(
        preferences=2048,
        min_rows=4096,
        contenders=50_000,
        offers=512,
        rows=2048,
        rows_per_pick=200,
        starts=18,
        plain_effort="best",
    ),
}
_SORTED_ROWS = 5000  # so few are sorted, which makes samples even and the rows' order immaterial
_TOKEN_WEIGHT = 1e-6  # a row without weight would have no nearest pick


def auto(problem: SubsetProblem) -> Ints:
    """Return k picks, in time and memory about linear in the points."""
    problem, order, cells = _prepared(problem)
    return order[_balanced(problem, cells)]


def greedy(problem: SubsetProblem) -> Ints:
    """Add one pick at a time, for a curve. After the first few, the rest only cover."""
    problem, order, cells = _prepared(problem)
    for k in range(1, min(problem.k, BalanceSettings().few_picks) + 1):
        new = np.setdiff1d(_balanced(problem._replace(k=k), cells), problem.fixed)
        problem = problem._replace(fixed=np.append(problem.fixed, new))
    return order[greedy_on_sample(problem)]


def _prepared(problem: SubsetProblem) -> tuple[SubsetProblem, Ints, Ints]:
    """Return the problem on even weights, its points' old positions, and their cells."""
    order = np.arange(len(problem.points))
    if len(order) <= _SORTED_ROWS:
        problem, order = problem.sorted()
    weights, cells = evened(problem)
    return problem._replace(weights=weights), order, cells


def _balanced(problem: SubsetProblem, cells: Ints) -> Ints:
    """Anneal on a sample of the rows, which also holds those that the preferences like best."""
    k, options, count = problem.k, problem.options, len(problem.points)
    settings = SETTINGS[options.effort]
    # Where each pick has few rows to choose from, few preferences tell them apart.
    wanted = min(2 * WIDTH * -(-max(count, settings.min_rows) // k), settings.preferences)
    tastes, starts = preferences(problem.points.shape[1], wanted), max(settings.starts // k, 1)
    if count <= settings.few_rows:
        least, _ = best_rows(problem.shortfalls, tastes, problem.workers)
        return on_whole_matrix(problem, starts, None, _bills(problem, tastes, least))

    start, (least, favourites) = problem.fixed, _favourites(problem, cells, tastes, settings)
    if k > settings.few_picks:
        start = search(problem._replace(options=options._replace(effort=settings.plain_effort)))
    offers, shares = np.union1d(favourites, start), np.append(0, problem.weights.cumsum())
    rows, weights = sample(problem, shares, max(settings.rows, settings.rows_per_pick * k), offers)
    part = problem.restricted(rows, weights + _TOKEN_WEIGHT * weights.mean())
    if k <= settings.few_picks:
        others = np.arange(0, len(rows), max(len(rows) // settings.offers, 1))
        offers = np.union1d(rows.searchsorted(offers), others)
        return rows[on_whole_matrix(part, starts, offers, _bills(part, tastes, least))]
    part, order = part.sorted()
    places = order.argsort()[rows.searchsorted(np.append(start, offers))]
    return rows[order[descended(part, places[:k], places[k:], _bills(part, tastes, least))]]


def _bills(problem: SubsetProblem, tastes: Floats, least: Floats) -> Bills:
    """Return what the preferences pay, in the units in which the rows do."""
    settings = SETTINGS[problem.options.effort]
    low, high = column_range(problem.points, problem.workers)
    exchange = settings.tail_exchange / max(problem.k, 2) if problem.tails else settings.exchange
    share = 1 / max(len(least), settings.preferences_per_pick * problem.k)
    price = exchange * share * (high - low).max() * problem.weights.sum()
    return lambda rows: regrets(problem.shortfalls[rows], tastes, least, price)


def _favourites(
    problem: SubsetProblem, cells: Ints, tastes: Floats, settings: BalanceSettings
) -> tuple[Floats, Ints]:
    """Return the preferences' least losses, and some rows that have them: the popular ones surely.

    Of many rows, only a sample and each cell's best on average contend.
    """
    shortfalls, rows = problem.shortfalls, np.arange(len(cells))
    if len(rows) > 2 * settings.contenders:
        leaders = least_in_cluster(np.einsum("ij->i", shortfalls), cells, cells.max() + 1)
        rows = np.union1d(rows[:: len(rows) // settings.contenders], leaders[leaders < len(rows)])
        shortfalls = shortfalls[rows]
    least, best = best_rows(shortfalls, tastes, problem.workers)
    best.sort()
    return least, rows[best[:: np.count_nonzero(np.diff(best)) // settings.offers + 1]]
