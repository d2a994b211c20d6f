"""Medoid sets as vectors of real genes."""

from typing import NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints


class Encoding(NamedTuple):
    """A gene in [0, points) for each of `high` medoids; its floor is the medoid's point.

    If low < high, a last gene in [low, high + 1) says how many of them count.
    """

    points: int
    low: int
    high: int

    def bounds(self) -> tuple[Floats, Floats]:
        """Return the least value of each gene, and the value that it stays below."""
        lower, upper = np.zeros(self.high), np.full(self.high, float(self.points))
        if self.low == self.high:
            return lower, upper
        return np.append(lower, self.low), np.append(upper, self.high + 1)

    def write(self, genome: Floats, medoids: Ints) -> None:
        """Make a genome stand for `medoids`."""
        genome[: len(medoids)] = medoids + 0.5
        genome[self.high :] = len(medoids) + 0.5

    def read(self, genomes: Floats) -> tuple[Ints, Ints]:
        """Return each genome's ascending medoids, padded with `points`, and their number.

        This repairs the genomes: the genes that count are sorted, so that the operators compare
        like with like, and a repeated medoid moves to the next free point.
        """
        sizes = np.full(len(genomes), self.high)
        if self.low < self.high:
            sizes = np.minimum(genomes[:, -1].astype(np.int64), self.high)
        slots = np.arange(self.high)
        active = slots < sizes[:, None]
        genes = np.sort(np.where(active, genomes[:, : self.high], self.points), axis=1)
        wanted = genes.astype(np.int64)
        spare = (self.points - sizes)[:, None]
        medoids = np.minimum(np.maximum.accumulate(wanted - slots, axis=1), spare) + slots
        np.copyto(genomes[:, : self.high], genes - wanted + medoids, where=active)
        return np.where(active, medoids, self.points), sizes
