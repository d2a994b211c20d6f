"""The tuned numbers of the search, for each effort."""

from typing import NamedTuple

import numpy as np

from paretoid.selection.search.problem import SubsetProblem

EVERY = 1 << 30


class Cooling(NamedTuple):
    """One run of annealing, on neighbourhoods drawn around the picks that it starts from.

    A row's margin is how much farther its second pick is than its first, averaged over its
    cluster. Costs are in units of a typical cluster's summed margin over the root of its size,
    which is how much neighbouring rows differ as its pick.
    """

    candidates: int = EVERY  # for each pick, how many rows offer swaps
    slack: float = 0  # how many margins the neighbourhoods reach beyond the second pick
    temperature: float = 0  # at first, as a cost; it falls evenly to 0
    sweeps: int = 0
    patience: float = 1  # a swap candidate whose best swap costs c rests for c / patience sweeps
    trim: float = 0.5  # see `reach_of`
    settled: float = 0.005  # of the cost: a sweep at temperature 0 that gains no more is the last


class AutoSettings(NamedTuple):
    """The defaults are the normal effort."""

    coolings: tuple[Cooling, ...] = (Cooling(EVERY, 0.05, 0.22, 5, 0.5),)
    descent: Cooling = Cooling(6, trim=1, settled=0.03)  # rough, from the seeds, to compare starts
    starts: int = 24  # divided by k: few picks have few but deep local optima, and cost little
    plus_trials: int = 8  # draws for each seed under IGD+, where a costly row is seldom a good pick
    min_candidates: int = 128  # however few the picks, since so many cost next to nothing
    cap: float = 0.5  # in margins beyond its neighbourhood: what a row with no pick in reach costs
    large_fall: float = 0.85  # a cost below this share of the old one calls for a new cooling
    max_loss: float = 3  # times a pick's mean cost: picks at knees are dear to lose, but not hot
    max_cold_sweeps: int = 20
    wide_trim: float = 0.85  # a cooling's least from 20 objectives on, where boxes are mostly empty

    # Not every row is a swap candidate.
    fineness: float = 0.1  # of the mean distance: rows that lie closer are thinned to this,
    thinning_rows: int = 32  # if each pick has more rows than this
    full_contrast: float = 0.175  # second over first distances, less 1; below it, only hubs matter

    # Sweeps that are long enough to repay it run on two threads.
    halving_entries: int = 25_000
    halving_picks: int = 32
    halving_objectives: int = 4  # with fewer, picks drift far, and a plane would hold them up

    # Few points are annealed on their whole distance matrix, which is quicker than listing it.
    matrix_points: int = 256
    tiny_points: int = 32  # a user can check so few by eye, so they get twice the starts
    matrix_rows: int = 16  # sweeps grow with the rows for each pick, up to this many
    matrix_temperature: float = 0.08  # times the root of that: crowded picks have little choice
    matrix_patience: float = 0.5
    matrix_sweeps: int = 1  # for each of those rows but one

    # Many points are annealed on a sample, and the picks are then refined on a larger one.
    sample_rows: int = 100  # for each pick
    larger_rows: int = 1500
    larger_cells: int = 1800  # or rows times objectives, if that is more: narrow rows cost little
    min_picks: int = 16  # fewer picks are cheap, so they get the samples of this many
    full_size: int = 4000  # k times the objectives, beyond which there is an `economy`
    least_share: float = 0.35  # of the effort, that it leaves
    sorting_picks: int = 0  # from this k on, sort the points first, which makes samples even
    median_rounds: int = 60  # of k-medians
    nearest_rows: int = 24  # to each median, which may become its pick
    polish: Cooling | None = Cooling(sweeps=1)  # swaps among those rows

    # An exact medoid can take quadratic time, so only the most promising rows are measured.
    medoid_cells: int = 200_000_000
    min_medoid_trials: int = 24


SETTINGS = {
    "fast": AutoSettings(
        coolings=(Cooling(24, 0, 0.1, 4, 0.4),),
        starts=8,
        sample_rows=40,
        larger_rows=300,
        sorting_picks=300,
        median_rounds=12,
        nearest_rows=16,
        polish=None,
    ),
    "normal": AutoSettings(),
    "best": AutoSettings(
        coolings=(Cooling(EVERY, 0.3, 0.3, 60, 0.3, 0.2), Cooling(EVERY, 0.3, 0.15, 60, 0.2, 0.2)),
        wide_trim=0,
        fineness=0.02,
        full_contrast=0.1,
        starts=200,
        full_size=40_000,
        matrix_sweeps=10,
        sample_rows=200,
        larger_rows=5000,
        median_rounds=150,
        nearest_rows=48,
        polish=Cooling(EVERY, 0.2, 0.02, 20, 0.2),
    ),
}


def economy(problem: SubsetProblem) -> float:
    """Return the share of the first sample and of the nearest rows that very many picks get.

    They get its square of the rounds of k-medians, which gain little when each has few rows.
    """
    settings = settings_of(problem)
    share = (settings.full_size / (problem.k * problem.points.shape[1])) ** 0.5
    return min(max(float(share), settings.least_share), 1)


def trim_of(problem: SubsetProblem, cooling: Cooling) -> float:
    """Return the cooling's trim, which rises to `wide_trim` between 10 and 20 objectives."""
    if problem.plus or not cooling.trim:
        return 0
    most = max(cooling.trim, settings_of(problem).wide_trim)
    return float(np.interp(problem.points.shape[1], (10, 20), (cooling.trim, most)))


def settings_of(problem: SubsetProblem) -> AutoSettings:
    """Return the settings for the effort that was asked for."""
    effort = problem.options.effort
    # IGD+ can hinge on a few rows at knees, which small samples and a light cooling miss.
    return SETTINGS["normal" if problem.plus and effort == "fast" else effort]
