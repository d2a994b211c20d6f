"""Random clustering problems with known classes, on which the clustering's constants are set.

Each function draws its own size, shape and difficulty. Class -1 marks background noise.
"""

import numpy as np
import pandas as pd
from scipy.stats import special_ortho_group

from paretoid.arrays import Floats, Ints

Labelled = tuple[Floats, Ints]


def _classes(rng: np.random.Generator, k: int, most: int = 2500) -> Ints:
    rows = max(int(np.exp(rng.uniform(np.log(150), np.log(most)))), 30 * k)
    shares = rng.dirichlet(np.full(k, rng.choice([3, 30]))) + 0.1 / k
    return rng.choice(k, rows, p=shares / shares.sum())


def _centres(rng: np.random.Generator, k: int, d: int, gap: float) -> Floats:
    """Place each centre at least `gap` from the others, and about that far from one of them."""
    centres = np.zeros((1, d))
    while len(centres) < k:
        step = rng.normal(size=d)
        reach = gap * (rng.uniform(2, 3) if rng.random() < 0.15 else rng.uniform(1, 1.3))
        new = rng.choice(centres) + step / np.linalg.norm(step) * reach
        if np.linalg.norm(centres - new, axis=1).min() >= gap:
            centres = np.vstack([centres, new])
    return centres


def blobs(rng: np.random.Generator, d: int | None = None) -> Labelled:
    """Clusters that touch or stand clear: round or stretched, with light or heavy tails."""
    d = d or rng.choice([2, 2, 3, 4, 6, 10, 16, 30])
    k = rng.choice([2, 2, 3, 3, 4, 5, 6, 8, 12])
    y = _classes(rng, k)
    X, stretch = rng.normal(size=(len(y), d)), rng.choice([0, 0.3, 0.6])
    if rng.random() < 0.3:
        X *= np.sqrt(4 / rng.chisquare(6, (len(y), 1)))
    for c in range(k):
        widths = np.exp(stretch * (rng.normal(size=d) - 1))
        X[y == c] = X[y == c] * widths @ special_ortho_group.rvs(d, random_state=rng)
    return X + _centres(rng, k, d, rng.uniform(3.2, 6.5))[y], y


def patches(rng: np.random.Generator) -> Labelled:
    """Evenly filled squares or discs of unequal density, which nearly touch or stand clear."""
    k = rng.integers(3, 9)
    y = _classes(rng, k, most=700)
    X = rng.uniform(-1, 1, (len(y), 2))
    if rng.random() < 0.5:
        X *= (np.abs(X).max(axis=1) / np.linalg.norm(X, axis=1))[:, None] * 1.15
    return X * rng.uniform(0.75, 1.05, (k, 1))[y] + _centres(rng, k, 2, rng.uniform(2.4, 2.9))[y], y


def curved(rng: np.random.Generator) -> Labelled:
    """Blobs of few dimensions, bent into more columns by a random network, with noise."""
    Z, y = blobs(rng, rng.choice([3, 4, 6]))
    hidden = np.tanh(
        (Z - Z.mean(axis=0)) @ rng.normal(0, 0.25, (Z.shape[1], 40)) + rng.normal(size=40)
    )
    X = hidden @ rng.normal(size=(40, rng.choice([6, 10, 20, 40])))
    return X + rng.normal(0, rng.uniform(0.03, 0.3) * X.std(axis=0).mean(), X.shape), y


def amounts(rng: np.random.Generator) -> Labelled:
    """Blobs in which most columns are skewed, in units of their own."""
    X, y = blobs(rng, rng.choice([3, 4, 6, 10]))
    skewed = rng.random(X.shape[1]) < 0.8
    X[:, skewed] = np.exp(X[:, skewed] / X.std(axis=0).mean() * rng.uniform(0.7, 1.5))
    return X * 10 ** rng.uniform(0, 3, X.shape[1]), y


def shapes(rng: np.random.Generator) -> Labelled:
    """Rings, spirals, waves or arcs in the plane, some beside blobs and some among noise."""
    kind, k = rng.integers(4), rng.choice([2, 2, 3, 4])
    y = rng.integers(k, size=rng.integers(200, 900) * k)
    t = rng.random(len(y))
    if kind == 0:
        y = rng.choice(k, len(y), p=np.arange(1, k + 1) / (k * (k + 1) / 2))
        Z = (y + 1) * np.exp(2j * np.pi * t)
    elif kind == 1:
        turns = np.sqrt(0.06 + t) * 1.1
        Z = k * turns * np.exp(2j * np.pi * (turns + y / k))
    elif kind == 2:
        Z = 6 * t + 1j * (1.3 * y + 0.6 * np.sin(9 * t))
    else:
        Z = 2 * (np.exp(1j * np.pi * (t + y % 2)) + 1.15 * y + 0.5j * (y % 2))
    X = np.c_[Z.real, Z.imag] + rng.normal(0, rng.uniform(0.04, 0.15), (len(y), 2))
    for extra in range(rng.choice([0, 0, 1, 2])):
        centre = X.max(axis=0) + np.array([1.5, -2.5 * extra])
        X = np.vstack([X, rng.normal(centre, 0.35, (200, 2))])
        y = np.append(y, [k + extra] * 200)
    return with_noise(rng, X, y, rng.choice([0, 0, 0.04, 0.1]))


def with_noise(rng: np.random.Generator, X: Floats, y: Ints, share: float) -> Labelled:
    """Add a `share` more rows, spread evenly over the bounding box."""
    noise = rng.uniform(X.min(axis=0), X.max(axis=0), (int(share * len(X)), X.shape[1]))
    return np.vstack([X, noise]), np.append(y, np.full(len(noise), -1))


def table(rng: np.random.Generator) -> tuple[pd.DataFrame, Ints]:
    """Measurements beside categories, flags and counts, related or not, with empty cells."""
    X, y = amounts(rng) if rng.random() < 0.3 else blobs(rng, rng.choice([2, 3, 5, 8]))
    kept = rng.choice([0, X.shape[1] // 2, X.shape[1], X.shape[1]])
    frame = pd.DataFrame(X[:, :kept]).add_prefix("x")
    for j in range(rng.integers(0, 5) + (kept < X.shape[1]) * rng.integers(5, 15)):
        odds = rng.dirichlet(np.full(rng.choice([2, 2, 3, 4, 6]), 0.6), y.max() + 1)
        frame[f"related{j}"] = (rng.random((len(y), 1)) > odds.cumsum(axis=1)[y]).sum(1)
        frame[f"related{j}"] = frame[f"related{j}"].map("abcdefg".__getitem__)
    for j in range(rng.integers(1, 5)):
        cells = rng.poisson(1.2, len(y)) if j % 2 else rng.choice(list("abcd"[: 2 + j]), len(y))
        frame[f"unrelated{j}"] = cells
    return frame.mask(rng.random(frame.shape) < rng.choice([0, 0.03, 0.1])), y


def cloud(rng: np.random.Generator) -> Labelled:
    """One cluster: Gaussian, uniform in a box or a ball, Student's t, lognormal or exponential."""
    shape = rng.choice([100, 300, 1000, 1000, 4000]), rng.choice([1, 2, 2, 3, 5, 10, 20, 50])
    X, kind = rng.normal(size=shape), rng.integers(8)
    mixing = np.eye(shape[1]) + rng.choice([0, 0, 1]) * rng.normal(
        0, shape[1] ** -0.5, shape[1:] * 2
    )
    radii = rng.random((len(X), 1)) ** (1 / shape[1]) / np.linalg.norm(X, axis=1, keepdims=True)
    X = [
        X @ mixing,
        rng.random(shape) @ mixing,
        X * radii @ mixing,
        X / np.sqrt(rng.chisquare(3, (len(X), 1))) @ mixing,
        rng.standard_t(3, shape),
        np.exp(X @ mixing),
        rng.exponential(size=shape),
        (3 * X @ mixing).round(),
    ][kind]
    return X, np.zeros(len(X), np.int64)


def topics(rng: np.random.Generator, rows: int, k: int, columns: int = 384) -> Labelled:
    """Unit vectors as a text encoder gives them: topics of unequal size, in broader subjects."""
    shares = rng.lognormal(0, 0.8, k)
    y = rng.choice(k, rows, p=shares / shares.sum())
    subjects = rng.normal(size=(max(k // 10, 1), columns))
    centres = (0.6 * rng.choice(subjects, k) + 0.8 * rng.normal(size=(k, columns))).astype("f4")
    X = np.empty((rows, columns), np.float32)
    for start in range(0, rows, 10_000):
        part = centres[y[start : start + 10_000]]
        part += rng.standard_normal(part.shape, np.float32)
        X[start : start + 10_000] = part / np.linalg.norm(part, axis=1, keepdims=True)
    return X, y


FAMILIES = {
    family.__name__: family for family in (blobs, curved, amounts, shapes, table, cloud, patches)
}
