"""The web report of a clustering."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.plots.layout import Axis, central_rows, cluster_planes, example_rows
from paretoid.plots.palette import ARCHIVE, COLOURS, INK, RULE, colours, ink_on
from paretoid.report import figures
from paretoid.report.figures import Marker, Scatter
from paretoid.report.pages import listing, page
from paretoid.report.profiles import Profile, by_telling, profile_of
from paretoid.report.sheet import Column, Sheet
from paretoid.report.terms import DISTANCES
from paretoid.views import AnswersView, AnswerView, counted, title

_MOST_COLUMNS, _MOST_IN_TABLES = 100, 8
_MOST_NUMBERED, _MOST_LISTED = 300, 3_000  # clusters on the picture, and in the table
_PROFILE_CELLS, _OTHER_PROFILE_CELLS, _MOST_PROFILED = 6_000, 1_500, 200
_ANSWER_BYTES, _CLUSTER_BYTES = 10, 1_200  # for each row that is drawn, and for each cluster
OPACITIES = 0.3, 0.5, 0.8  # of rows whose certainty is doubtful, below a half, and above
_PLANES = {
    "component": ("Components", "are the directions in which the standardised rows differ most."),
    "neighbour layout": (
        "A neighbour layout",
        "puts rows close together if they are alike. Its numbers and the widths of its gaps "
        "mean nothing.",
    ),
}


class _Answer(NamedTuple):
    """An answer as the page shows it."""

    view: AnswerView
    name: str
    heading: str
    colours: list[str]
    listed: list[int]  # its clusters, unless there are thousands
    typical: Ints  # each cluster's row among those drawn, or -1
    profile: Profile


def clustering_page(view: AnswersView, path: str | Path | None = None) -> str:
    """Return a page that explains a fitted model's answers, and write it to `path` if given.

    The page works offline and is under 10 MB.
    """
    sheet, planes = Sheet.of(view.source, view.picture.rows), cluster_planes(view.picture)
    return page("clustering", partial(_fields, view, sheet, planes), path)


def _fields(
    view: AnswersView, sheet: Sheet, planes: list[tuple[Floats, list[str]]], room: int
) -> dict[str, Any]:
    picture, front = view.picture, view.picture.front
    sheet, notes = _with_room(view, sheet, room // 2)
    derived, (x, y) = _axes(view, sheet, planes)
    sizes = [
        _ANSWER_BYTES * len(picture.rows) + _CLUSTER_BYTES * len(a.sizes) for a in view.answers
    ]
    count = max(int(np.searchsorted(np.cumsum(sizes), room // 2)), 1)
    most_listed = min(_MOST_LISTED, room // 2 // _CLUSTER_BYTES)
    answers = [_answer(view, at, planes[0][0], most_listed) for at in range(count)]
    if count < len(view.answers):
        notes.append(f"The page has room for {count} of the {len(view.answers)} different answers.")
    if len(picture.rows) < len(front.labels):
        notes.insert(
            0,
            f"The page holds a sample of {len(picture.rows):,} of the {len(front.labels):,} rows, "
            "with the most doubtful rows and outliers among them. Sizes are of all the rows.",
        )

    scores = np.array([answer.view.scores for answer in answers])
    fits = [
        Column.derived(name, own, Axis.over(name, own)._replace(name=name))
        for name, own in zip(front.distances, np.minimum(scores, 1e300).T, strict=True)
    ]
    axes, opposed = [*sheet.columns, *derived], _most_opposed(scores)
    tabled = [column for column in sheet.columns if column is not sheet.id]
    telling = list(map(str, by_telling(view.answers[0], view.features)))[:_MOST_IN_TABLES]
    tabled = [column for column in tabled if column.name in telling]
    data = {
        "sheet": sheet.data(),
        "tabled": [_position(sheet.columns, column) for column in tabled],
        "derived": [column.data() for column in derived],
        "plane": [None if own is None else _position(axes, own) for own in (x, y)],
        "answers": list(map(_data, answers)),
        "fits": [column.data() for column in fits],
        "opposed": opposed,
        "opacities": OPACITIES,
        "mostNumbered": _MOST_NUMBERED,
        "tones": {"archive": ARCHIVE, "other": COLOURS[0], "ink": INK, "outside": RULE},
    }
    distances = dict.fromkeys([*front.distances, *(answer.view.distance for answer in answers)])
    every = range(len(answers))
    return {
        "data": data,
        "title": front.title,
        "view": view,
        "front": front,
        "source": view.source,
        "sheet": sheet,
        "tabled": tabled,
        "answers": answers,
        "fits": fits,
        "notes": notes + view.notes,
        "distances": [(name, DISTANCES[name]) for name in distances if name in DISTANCES],
        "planes": [
            _PLANES[name] for name in _PLANES if any(c.label.startswith(name) for c in derived)
        ],
        "levels": sorted(
            (at for at in every if answers[at].view.level is not None),
            key=lambda at: answers[at].view.level or 0,
        ),
        "solutions": sorted(
            every,
            key=lambda at: (
                at > 0,
                not answers[at].view.is_runner_up,
                answers[at].view.solutions or [len(front.scores)],
            ),
        ),
        "undrawn": _undrawn(answers[0], x, y),
        "picture": _picture(answers[0], x, y),
        "front_plot": _front(answers, [fits[at] for at in opposed]),
    }


def _position(columns: list[Column], column: Column) -> int:
    return [own is column for own in columns].index(True)


def _with_room(view: AnswersView, sheet: Sheet, room: int) -> tuple[Sheet, list[str]]:
    """Keep the id and the most telling features. Other columns are none of the page's business."""
    ranks = {str(name): at for at, name in enumerate(by_telling(view.answers[0], view.features))}
    features = [column for column in sheet.columns if column.name in ranks and not column.is_index]
    identifier = sheet.id if sheet.id and sheet.id.size < room / 2 else None
    if identifier and identifier.name == "strongest terms":
        identifier = None
    kept = {id(column) for column in sheet.columns if column is identifier}
    for column in sorted(features, key=lambda column: ranks[column.name])[:_MOST_COLUMNS]:
        if column.size <= room:
            kept.add(id(column))
            room -= column.size
    lost, notes = [column.label for column in features if id(column) not in kept], []
    if lost:
        notes.append(
            f"The page holds the rows' values in the {len(features) - len(lost):,} of "
            f"{len(features):,} columns that tell most, and not in {listing(lost, 4)}."
        )
    return Sheet([c for c in sheet.columns if id(c) in kept], identifier, sheet.places), notes


def _axes(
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


def _answer(view: AnswersView, at: int, places: Floats, most_listed: int) -> _Answer:
    answer, picture = view.answers[at], view.picture
    k, palette = len(answer.sizes), colours(int(answer.matches.max()) + 1)
    listed = np.sort(np.argsort(-answer.sizes, kind="stable")[:most_listed]).tolist()
    most = min((_OTHER_PROFILE_CELLS if at else _PROFILE_CELLS) // k, _MOST_PROFILED)
    return _Answer(
        view=answer,
        name=_name(answer, view.answers[0]),
        heading=f"{counted(k, 'cluster')} in {counted(len(picture.front.labels), 'row')}",
        colours=[palette[match] for match in answer.matches],
        listed=listed,
        typical=_examples(answer, places) if at else example_rows(picture, places),
        profile=profile_of(answer, view.overall, view.features, most if len(listed) == k else 0),
    )


def _examples(answer: AnswerView, places: Floats) -> Ints:
    """Return a central row of each cluster, and one that is not singled out if there is any."""
    usual, k = answer.labels.copy(), len(answer.sizes)
    usual[np.concatenate(_singled_out(answer))] = -1
    central = central_rows(usual, k, places)
    return np.where(central >= 0, central, central_rows(answer.labels, k, places))


def _name(answer: AnswerView, chosen: AnswerView) -> str:
    """Name an answer as Python and the command line number it."""
    if not answer.solutions:
        return "Another answer" if answer.level is None else f"Level {answer.level}"
    if answer.level is not None:
        return f"Level {answer.level}, solution {answer.solutions[0]}"
    is_read_otherwise = chosen.level is None and answer.distance != chosen.distance
    return f"Solution {answer.solutions[0]}" + f" by {answer.distance}" * is_read_otherwise


def _marker_text(answer: AnswerView, name: str) -> str:
    """Return a solution's number or, for an answer that is not on the front, its level."""
    if answer.solutions and " by " not in name:
        return str(answer.solutions[0])
    return "R" if answer.level is None else f"L{answer.level}"


def _undrawn(answer: _Answer, x: Column | None, y: Column | None) -> str:
    gaps = int(np.isnan(sum(axis.places for axis in (x, y) if axis is not None)).sum())
    notes = [f"Not drawn, for an empty cell: {counted(gaps, 'row')}."] * bool(gaps)
    if len(answer.colours) > _MOST_NUMBERED:
        notes.append(f"The {_MOST_NUMBERED} largest clusters are numbered.")
    return " ".join(notes)


def _data(answer: _Answer) -> dict[str, Any]:
    view = answer.view
    doubtful, outliers = _singled_out(view)
    return {
        "name": answer.name,
        "heading": answer.heading,
        "isRunnerUp": view.is_runner_up,
        "marker": _marker_text(view, answer.name),
        "colours": answer.colours,
        "inks": list(map(ink_on, answer.colours)),
        "sizes": view.sizes,
        "noise": view.noise,
        "typical": answer.typical,
        "labels": view.labels,
        "certainty": np.floor(100 * view.certainty.values).astype(int),
        "scores": np.ceil(100 * view.outlier_scores.values).astype(int),
        "limit": round(100 * view.certainty.limit),
        "doubtful": doubtful,
        "outliers": outliers,
    }


def _singled_out(answer: AnswerView) -> tuple[Ints, Ints]:
    """Return the doubtful rows and the outliers among those drawn, the most extreme first."""
    certainty, scores = answer.certainty, answer.outlier_scores
    doubtful = np.flatnonzero((certainty.values < certainty.limit) & (answer.labels >= 0))
    outliers = np.flatnonzero(scores.values > scores.limit)
    return (
        doubtful[np.argsort(certainty.values[doubtful], kind="stable")],
        outliers[np.argsort(-scores.values[outliers], kind="stable")],
    )


def _picture(answer: _Answer, x: Column | None, y: Column | None) -> Scatter:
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
        for label in np.argsort(-view.sizes, kind="stable")[:_MOST_NUMBERED].tolist()
        if np.isfinite(across[row := answer.typical[label]] + up[row])
    ]
    ticks = [{"at": (j + 1.5) / (k + 1), "label": str(j)} for j in range(0, k, -(-k // 20))]
    upright = (
        {"name": "cluster", "hint": "", "ticks": ticks}
        if y is None
        else figures.axis_data(y.axis, y.hint)
    )
    return Scatter(figures.axis_data(x.axis, x.hint), upright, layers, markers)


def _front(answers: list[_Answer], fits: list[Column]) -> Scatter:
    """Return the solutions by two distances, or by the only one."""
    across, up = fits[0].places, fits[1].places if fits[1:] else np.full(len(answers), 0.5)
    markers = []
    for answer, x, y in reversed(list(zip(answers, across, up, strict=True))):
        kinds = ["star"] * (answer is answers[0]) + ["knee"] * answer.view.is_runner_up
        markers += [Marker(kind, x, y) for kind in kinds]
        markers.append(Marker("disc", x, y, _marker_text(answer.view, answer.name), COLOURS[0]))
    first, *second = (figures.axis_data(column.axis, column.hint) for column in fits)
    return Scatter(first, second[0] if second else None, [], markers)


def _most_opposed(scores: Floats) -> list[int]:
    """Return the two distances that disagree most about the answers' order, or the only one."""
    ranks = scores.argsort(axis=0).argsort(axis=0)
    gaps = np.abs(ranks[:, :, None] - ranks[:, None, :]).sum(axis=0) - np.eye(scores.shape[1])
    return list(dict.fromkeys(int(j) for j in np.unravel_index(gaps.argmax(), gaps.shape)))
