"""The paper's Figures 4 to 7: a front, and three of its solutions decoded four ways."""

from pathlib import Path

from matplotlib.figure import Figure
from sklearn.metrics import rand_score

from paretoid import FMFCMDM
from paretoid.arrays import Floats, Ints
from paretoid.clustering.evolution.space import COMBINATIONS

MARKS = {"A": "tab:red", "B": "tab:green", "C": "tab:blue"}


def draw_front(model: FMFCMDM, X: Floats, y: Ints, title: str, path: Path) -> None:
    """Show both ends of the front, and between them the answer, or the middle if that is an end."""
    front, last = model.front_, len(model.front_) - 1
    shown = 0, model.solution_ if 0 < model.solution_ < last else last // 2, last
    figure = Figure(figsize=(10.5, 5.6), layout="constrained")
    left, right = figure.subfigures(1, 2, width_ratios=(1, 2.3))
    ax = left.subplots()
    ax.scatter(*front.objectives.T, s=12, color="0.6")
    ax.set(title=title, xlabel="Euclidean objective", ylabel="path objective", box_aspect=1.3)
    for row, i, (mark, colour) in zip(right.subplots(3, 4), shown, MARKS.items(), strict=True):
        ax.scatter(*front.objectives[i], s=50, color=colour, label=mark)
        medoids = X[model.front_medoids_[i]]
        for panel, distance in zip(row, COMBINATIONS, strict=True):
            labels = front.partition(i, distance)
            chosen = (i, distance) == (model.solution_, model.distance_)
            panel.scatter(*X.T, s=4, c=labels, cmap="tab10", vmin=0, vmax=10, linewidths=0)
            panel.scatter(*medoids.T, s=16, color="black", marker="x", linewidths=1)
            text = f"{distance}, Rand {rand_score(y, labels):.3f}" + " (chosen)" * chosen
            panel.set_title(text, fontsize=8, fontweight="bold" if chosen else "normal")
            panel.set(xticks=[], yticks=[])
            panel.set_aspect("equal", "datalim")
        row[0].set_ylabel(f"{mark}: k = {len(medoids)}", color=colour)
    ax.legend()
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90)
