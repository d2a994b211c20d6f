"""FuzzyCMeans against scikit-fuzzy, from the same start and for the same rounds."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import skfuzzy

from benchmarks.harness import table, timed, verdict
from paretoid.baselines import FuzzyCMeans

ROWS = 100_000
CASES = (2, 3, 2, 20), (2, 10, 2, 20), (10, 10, 1.5, 20), (50, 5, 2, 20), (50, 5, 2, 100)


def run(data: Path | None) -> None:
    header = [
        "features",
        "k",
        "m",
        "rounds",
        "ours, s",
        "scikit-fuzzy, s",
        "speed-up",
        "≥ 5",
        "largest difference",
    ]
    table(f"Fuzzy c-means: {ROWS:,} rows", header, _rows())


def _rows() -> Iterator[list[object]]:
    rng = np.random.default_rng(0)
    for features, k, m, most in CASES:
        centres = rng.normal(0, 4, (k, features))
        X = centres[rng.integers(k, size=ROWS)] + rng.normal(size=(ROWS, features))
        start = rng.dirichlet(np.ones(k), ROWS)
        peer = partial(skfuzzy.cmeans, X.T, k, m, error=0, maxiter=most, init=start.T)
        theirs, (_, memberships, *_, rounds, _) = timed(peer, repeats=2)
        ours, model = timed(partial(FuzzyCMeans(k, m=m, init=start, max_iter=rounds, tol=0).fit, X))
        difference = np.abs(model.memberships_ - memberships.T).max()
        assert difference < 1e-6, difference
        times = ours, theirs, theirs / ours, verdict(theirs >= 5 * ours)
        yield [features, k, m, rounds, *times, difference]
