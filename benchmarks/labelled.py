"""The labelled sets that the clustering benchmarks use."""

from pathlib import Path

import numpy as np
import pandas as pd

from paretoid.arrays import Floats, Ints

# The clustering paper's public sets, and their files in Gagolewski's benchmark suite.
PAPER_SETS = {
    "Spiral": "sipu_spiral",
    "Flame": "sipu_flame",
    "Iris": "other_iris",
    "Glass": "uci_glass",
    "Soybean": "uci_soybean",
    "Seeds": "uci_seeds",
    "Wine": "uci_wine",
    "Liver": "uci_liver",
}


def public_names(data: Path) -> list[str]:
    names = sorted(path.name.removesuffix(".csv.gz") for path in data.glob("clusters/*.csv.gz"))
    if not names:
        raise FileNotFoundError(f"no sets in {data / 'clusters'}")
    return names


def public_set(data: Path, name: str) -> tuple[Floats, Ints]:
    """Return the features, and a row for each reference labelling, in which -1 marks noise."""
    frame = pd.read_csv(data / "clusters" / f"{name}.csv.gz")
    labels = [
        "label",
        *(column for column in frame if column.startswith("label") and column != "label"),
    ]
    return frame.drop(columns=labels).to_numpy(float), frame[labels].to_numpy().T - 1


def draw_known(classes: Ints, seed: int) -> Ints:
    """Keep a random tenth of each class's labels, and at least two; mark the rest -1."""
    rng, known = np.random.default_rng(seed), np.full(len(classes), -1)
    for label in np.unique(classes[classes >= 0]):
        rows = rng.permutation(np.flatnonzero(classes == label))
        known[rows[: max(2, round(len(rows) / 10))]] = label
    return known
