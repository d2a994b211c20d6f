"""The RM-MEDA operator: model the population as a few noisy line segments, and sample them."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.geometry.jit import helper, kernel

MAX_ROUNDS = 50
EXTENSION = 0.25  # of a segment's length, at each end
_POWER_STEPS = 12  # in each round; they carry on from the previous round's axis


class Segments(NamedTuple):
    means: Floats
    axes: Floats  # the principal direction of each group, or 0 if it has no extent
    ends: Floats  # the least and the greatest position of a member along the axis
    noise: Floats  # the mean variance in the other directions
    groups: Ints  # the segment of each genome


def rm_meda(genomes: Floats, models: int, rng: np.random.Generator) -> Floats:
    """Return as many children as there are genomes."""
    means, axes, ends, noise, _ = local_pca(genomes, rng.permutation(len(genomes))[:models])
    lengths = ends[:, 1] - ends[:, 0]
    odds = np.cumsum(lengths if lengths.any() else np.ones(len(lengths)))
    chosen = np.searchsorted(odds[:-1], odds[-1] * rng.random(len(genomes)), side="right")
    along = ends[chosen, 0] + lengths[chosen] * rng.uniform(-EXTENSION, 1 + EXTENSION, len(chosen))
    scatter = np.sqrt(noise)[chosen, None] * rng.standard_normal(genomes.shape)
    children: Floats = means[chosen] + along[:, None] * axes[chosen] + scatter
    return children


def local_pca(genomes: Floats, starts: Ints) -> Segments:
    """Fit a line to each group and move each genome to its nearest line, until none moves."""
    means = genomes[starts]
    ends, noise = np.zeros((len(starts), 2)), np.ones(len(starts))
    segments = Segments(means, np.zeros_like(means), ends, noise, np.full(len(genomes), -1))
    _alternate(genomes, segments, np.empty_like(genomes), np.empty(genomes.shape[1]))
    return segments


@kernel
def _alternate(genomes: Floats, segments: Segments, members: Floats, pull: Floats) -> None:
    for _ in range(MAX_ROUNDS):
        moved = False
        for i in range(len(genomes)):
            nearest, least = 0, np.inf
            for model in range(len(segments.means)):
                squared, along = 0.0, 0.0
                for gene in range(len(pull)):
                    offset = genomes[i, gene] - segments.means[model, gene]
                    squared += offset * offset
                    along += offset * segments.axes[model, gene]
                if squared - along * along < least:
                    nearest, least = model, squared - along * along
            moved |= segments.groups[i] != nearest
            segments.groups[i] = nearest
        if not moved:
            return
        for model in range(len(segments.means)):
            _fit(genomes, segments, model, members, pull)


@helper
def _fit(genomes: Floats, segments: Segments, model: int, members: Floats, pull: Floats) -> None:
    """Fit one segment to its group. A group of one keeps a noise of 1, and no axis."""
    mean, axis = segments.means[model], segments.axes[model]
    size = 0
    for i in range(len(genomes)):
        if segments.groups[i] == model:
            for gene in range(len(mean)):
                members[size, gene] = genomes[i, gene]
            size += 1
    for gene in range(len(mean) if size else 0):
        total = 0.0
        for i in range(size):
            total += members[i, gene]
        mean[gene] = total / size
        for i in range(size):
            members[i, gene] -= mean[gene]
    _turn(axis, members[:size], pull)
    low, high, residual = 0.0, 0.0, 0.0
    for i in range(size):
        along = _dot(members[i], axis)
        low, high = min(low, along), max(high, along)
        residual += _dot(members[i], members[i]) - along * along
    segments.ends[model, 0], segments.ends[model, 1] = low, high
    freedom = (size - 1) * max(1, len(mean) - 1)
    segments.noise[model] = max(residual, 0.0) / freedom if size > 1 else 1.0


@helper
def _turn(axis: Floats, members: Floats, pull: Floats) -> None:
    """Turn the axis towards the principal direction of centred members, by power iteration."""
    for _ in range(_POWER_STEPS):
        unset = _dot(axis, axis) == 0
        for gene in range(len(axis)):
            pull[gene] = 0.0
        for i in range(len(members)):
            along = 1.0 / (1 + i) if unset else _dot(members[i], axis)
            for gene in range(len(axis)):
                pull[gene] += along * members[i, gene]
        norm = np.sqrt(_dot(pull, pull))
        cosine = _dot(pull, axis) / norm
        for gene in range(len(axis)):
            axis[gene] = pull[gene] / norm if norm > 0 else 0.0
        if cosine > 1 - 1e-6:
            return


@helper
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for gene in range(len(a)):
        total += a[gene] * b[gene]
    return total
