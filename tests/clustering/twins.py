"""F-MFCMDM written straight from its description, on dense matrices, in vectorised NumPy."""

import numpy as np
from scipy.spatial.distance import cdist


def dense_distances(X):
    """Return the Euclidean and the path matrix, filling the second as Prim's tree grows."""
    E = cdist(X, X)
    P = np.zeros_like(E)
    inside = np.zeros(len(X), bool)
    reach, source = np.append(0.0, np.full(len(X) - 1, np.inf)), np.zeros(len(X), int)
    for _ in X:
        v = np.where(inside, np.inf, reach).argmin()
        P[v, inside] = P[inside, v] = np.maximum(reach[v], P[source[v], inside])
        inside[v] = True
        source[E[v] < reach] = v
        reach = np.minimum(reach, E[v])
    return E, P


def combinations(E, P):
    return {"ED": E, "PD": P, "EPD": E + P, "NEPD": E / E.max() + P / P.max()}


def memberships(costs, m):
    """Return (clusters, rows) memberships from costs of that shape."""
    with np.errstate(divide="ignore"):
        closeness = np.where((costs == 0).any(axis=0), costs == 0, costs ** (-1 / (m - 1)))
    return closeness / closeness.sum(axis=0)


def objective(D, medoids, m=2, p=2):
    with np.errstate(divide="ignore"):
        return (((D[medoids] ** p) ** (-1 / (m - 1))).sum(axis=0) ** (1 - m)).sum()


def kmedoids(D, medoids):
    for _ in range(100):
        labels = D[medoids].argmin(axis=0)
        labels[medoids] = range(len(medoids))
        previous, medoids = medoids, medoids.copy()
        for cluster in range(len(medoids)):
            members = np.flatnonzero(labels == cluster)
            costs = D[np.ix_(members, members)].sum(axis=1)
            if costs.min() < costs[members == medoids[cluster]]:
                medoids[cluster] = members[costs.argmin()]
        if (previous == medoids).all():
            break
    return medoids


def ranks(objectives):
    a, b = objectives[:, None], objectives[None]
    dominates = (a <= b).all(axis=2) & (a < b).any(axis=2)
    rank, left = np.zeros(len(objectives), int), np.ones(len(objectives), bool)
    while left.any():
        left &= dominates[left].any(axis=0)
        rank += left
    return rank


def survivors(objectives, count):
    distinct = np.unique(objectives, axis=0, return_index=True)[1]
    rank = np.full(len(objectives), len(objectives))
    rank[distinct] = ranks(objectives[distinct])
    crowding = np.zeros(len(objectives))
    for level in np.unique(rank[distinct]):
        front = np.flatnonzero(rank == level)
        for column in objectives[front].T:
            order, values = front[column.argsort(kind="stable")], np.sort(column)
            crowding[order[1:-1]] += (values[2:] - values[:-2]) / (np.ptp(values) or 1)
            crowding[order[[0, -1]]] = np.inf
        if (rank <= level).sum() >= count:
            break
    return np.lexsort((-crowding, rank))[:count]


def principal_line(members):
    """Return the mean, the principal axis, the range along it and the variance off it."""
    mean = members.mean(axis=0)
    if len(members) < 2:
        return mean, 0 * mean, np.zeros(2), 1.0
    values, vectors = np.linalg.eigh(np.atleast_2d(np.cov(members.T)))
    along = (members - mean) @ vectors[:, -1]
    noise = np.abs(values[:-1]).sum() / max(1, len(values) - 1)
    return mean, vectors[:, -1], np.array([along.min(), along.max()]), noise


def rm_meda(genomes, rng):
    lines = [principal_line(genome[None]) for genome in rng.permutation(genomes)[:5]]
    groups = None
    for _ in range(50):
        misfits = [
            ((genomes - mean) ** 2).sum(axis=1) - ((genomes - mean) @ axis) ** 2
            for mean, axis, _, _ in lines
        ]
        previous, groups = groups, np.argmin(misfits, axis=0)
        if np.array_equal(previous, groups):
            break
        lines = [
            principal_line(genomes[groups == c] if c in groups else lines[c][0][None])
            for c in range(len(lines))
        ]
    means, axes, ends, noise = map(np.array, zip(*lines, strict=True))
    lengths = np.ptp(ends, axis=1)
    c = rng.choice(len(lines), len(genomes), p=lengths / lengths.sum() if lengths.any() else None)
    along = rng.uniform(ends[c, 0] - lengths[c] / 4, ends[c, 1] + lengths[c] / 4)
    scatter = np.sqrt(noise[c, None]) * rng.normal(size=genomes.shape)
    return means[c] + along[:, None] * axes[c] + scatter


def differential_evolution(genomes, objectives, exploring, rng):
    count, length = genomes.shape
    r1, r2, r3 = genomes[(rng.random((count, count)) + np.eye(count)).argsort(axis=1)[:, :3].T]
    front = np.flatnonzero(ranks(objectives) == 0)
    best = genomes[front[cdist(objectives, objectives[front]).argmin(axis=1)]]
    explores = rng.random((count, 1)) < exploring
    mutants = np.where(explores, r1 + 0.5 * (r2 - r3), best + 0.5 * (r1 - r2))
    taken = rng.random((count, length)) < np.where(explores, 0.3, 0.9)
    taken[np.arange(count), rng.integers(length, size=count)] = True
    return np.where(taken, mutants, genomes)


def fmfcmdm(X, k, known, population=100, generations=50, seed=0):
    """Return the labels that fit `known` best, and the front's objectives."""
    rng, n = np.random.default_rng(seed), len(X)
    E, P = dense_distances(X)
    matrices, longest = combinations(E, P), np.array([E.max(), P.max()])

    def evaluate(genomes):
        for genome in genomes:
            while len(set(genome.astype(int))) < k:
                genome[rng.integers(k)] = rng.uniform(0, n)
        values = [[objective(D, medoids) for D in (E, P)] for medoids in genomes.astype(int)]
        return values / longest**2

    genomes = rng.uniform(0, n, (population, k))
    for i, D in enumerate([*matrices.values()] * (population // 20)):
        genomes[i] = kmedoids(D, rng.choice(n, k, replace=False)) + 0.5
    objectives = evaluate(genomes)
    for g in range(1, generations + 1):
        explored = differential_evolution(genomes, objectives, 1 - g / generations, rng)
        children, parents = np.vstack([rm_meda(genomes, rng), explored]), np.tile(genomes, (2, 1))
        children = np.where(children < 0, parents / 2, children)
        children = np.where(children >= n, (parents + n) / 2, children).clip(max=n - 0.5)
        objectives = np.vstack([objectives, evaluate(children)])
        kept = survivors(objectives, population)
        genomes, objectives = np.vstack([genomes, children])[kept], objectives[kept]

    front = ranks(objectives) == 0
    rows = np.flatnonzero(known >= 0)
    same_class = known[rows, None] == known[rows]

    def disagreements(distances):
        labels = distances[:, rows].argmin(axis=0)
        return ((labels[:, None] == labels) != same_class).sum()

    candidates = (D[medoids] for medoids in genomes[front].astype(int) for D in matrices.values())
    return min(candidates, key=disagreements).argmin(axis=0), objectives[front]
