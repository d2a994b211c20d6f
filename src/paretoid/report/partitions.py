"""A clustering's rows and its front as the page first shows them, and as they stay unscripted."""

import numpy as np

from paretoid.arrays import Floats
from paretoid.plots.palette import ARCHIVE, COLOURS
from paretoid.report import figures
from paretoid.report.answers import Answer, marker_text
from paretoid.report.column import Column
from paretoid.report.figures import Marker, Scatter
from paretoid.report.sheet import Sheet
from paretoid.views import AnswersView, counted, title

MOST_NUMBERED = 300  # clusters
OPACITIES = 0.3, 0.5, 0.8  # of rows whose certainty is doubtful, below a half, and above


def picture_axes(
    view: AnswersView, sheet: Sheet, planes: list[tuple[Floats, list[str]]]
) -> tuple[list[Column], list[Column | None]]:
    """Return the coordinates that are no columns, and the first two axes. None is the cluster."""
    picture, derived, pairs = view.picture, [], []
    held = {column.name: column for column in sheet.columns if column.kind == "number"}
    for places, names in planes:
        pair: list[Column | None] = []
        if places is picture.layout or len(picture.features) > 2:
            derived += (
                own := [Column.derived(*axis) for axis in zip(names, places.T, strict=True)]
            )
            pair += own
        elif not picture.features:
            derived.append(Column.derived("row", picture.rows.astype(float)))
            pair.append(derived[-1])
        for name, values in zip(picture.features * (not pair), picture.points.T, strict=False):
            if str(name) not in held:  # such as dates, which were clustered as seconds
                is_time = any(own.name == str(name) for own in sheet.columns)
                derived.append(Column.derived(title(name) + ", in seconds" * is_time, values))
            pair.append(held.get(str(name)) or derived[-1])
        pairs.append([*pair, None][:2])
    return derived, pairs[0]


def draw_picture(answer: Answer, x: Column | None, y: Column | None) -> Scatter:
    """Return the chosen answer as the page first shows it, and as it stays without a script."""
    assert x is not None
    view, k = answer.view, len(answer.colours)
    labels, across = view.labels, x.places
    up = (labels + 1.5) / (k + 1) if y is None else y.places
    size, certainty = figures.dot_size(len(labels)), view.certainty
    shades = np.digitize(certainty.values, [certainty.limit, 0.5])
    layers = [figures.dots(across[labels < 0], up[labels < 0], ARCHIVE, size, 0.6)]
    for label, shade in np.unique(np.column_stack([labels, shades])[labels >= 0], axis=0):
        own = (labels == label) & (shades == shade)
        layers.append(
            figures.dots(across[own], up[own], answer.colours[label], size, OPACITIES[shade])
        )
    markers = [
        Marker(
            "disc" if k <= 30 else "tag", across[row], up[row], str(label), answer.colours[label]
        )
        for label in np.argsort(-view.sizes, kind="stable")[:MOST_NUMBERED].tolist()
        if np.isfinite(across[row := answer.typical[label]] + up[row])
    ]
    ticks = [{"at": (j + 1.5) / (k + 1), "label": str(j)} for j in range(0, k, -(-k // 20))]
    upright = (
        {"name": "cluster", "hint": "", "ticks": ticks}
        if y is None
        else figures.axis_data(y.axis, y.hint)
    )
    return Scatter(figures.axis_data(x.axis, x.hint), upright, layers, markers).set_apart()


def undrawn(answer: Answer, x: Column | None, y: Column | None) -> str:
    gaps = int(np.isnan(sum(axis.places for axis in (x, y) if axis is not None)).sum())
    notes = [f"Not drawn, for an empty cell: {counted(gaps, 'row')}."] * bool(gaps)
    if len(answer.colours) > MOST_NUMBERED:
        notes.append(f"The {MOST_NUMBERED} largest clusters are numbered.")
    return " ".join(notes)


def draw_front(answers: list[Answer], fits: list[Column]) -> Scatter:
    """Return the solutions by two distances, or by the only one."""
    across, up = fits[0].places, fits[1].places if fits[1:] else np.full(len(answers), 0.5)
    markers = []
    for answer, x, y in zip(answers, across, up, strict=True):
        kinds = ["star"] * (answer is answers[0]) + ["knee"] * answer.view.is_runner_up
        markers += [Marker(kind, x, y) for kind in kinds]
        markers.append(Marker("disc", x, y, marker_text(answer.view, answer.name), COLOURS[0]))
    first, *second = (figures.axis_data(column.axis, column.hint) for column in fits)
    return Scatter(first, second[0] if second else None, [], markers).set_apart()


def most_opposed(scores: Floats) -> list[int]:
    """Return the two distances that disagree most about the answers' order, or the only one."""
    ranks = scores.argsort(axis=0).argsort(axis=0)
    gaps = np.abs(ranks[:, :, None] - ranks[:, None, :]).sum(axis=0) - np.eye(scores.shape[1])
    return list(dict.fromkeys(int(j) for j in np.unravel_index(gaps.argmax(), gaps.shape)))
