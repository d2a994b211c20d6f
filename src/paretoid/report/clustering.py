"""The web report of a clustering."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from paretoid.arrays import Floats
from paretoid.plots.layout import Axis, cluster_planes
from paretoid.plots.palette import ARCHIVE, COLOURS, INK, RULE
from paretoid.report.answers import answer_data, shown_answer
from paretoid.report.column import Column
from paretoid.report.pages import listing, page
from paretoid.report.partitions import (
    MOST_NUMBERED,
    OPACITIES,
    draw_front,
    draw_picture,
    most_opposed,
    picture_axes,
    undrawn,
)
from paretoid.report.profiles import by_telling
from paretoid.report.sheet import Sheet
from paretoid.report.terms import DISTANCES
from paretoid.views import AnswersView

_MOST_COLUMNS, _MOST_IN_TABLES = 100, 8
_MOST_LISTED = 3_000  # clusters
_ANSWER_BYTES, _CLUSTER_BYTES = 10, 1_200  # for each row that is drawn, and for each cluster
_PLANES = {
    "component": ("Components", "are the directions in which the standardised rows differ most."),
    "neighbour layout": (
        "A neighbour layout",
        "puts rows close together if they are alike. Its numbers and the widths of its gaps "
        "mean nothing.",
    ),
}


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
    derived, (x, y) = picture_axes(view, sheet, planes)
    sizes = [
        _ANSWER_BYTES * len(picture.rows) + _CLUSTER_BYTES * len(a.sizes) for a in view.answers
    ]
    count = max(int(np.searchsorted(np.cumsum(sizes), room // 2)), 1)
    most_listed = min(_MOST_LISTED, room // 2 // _CLUSTER_BYTES)
    answers = [shown_answer(view, at, planes[0][0], most_listed) for at in range(count)]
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
    axes, opposed = [*sheet.columns, *derived], most_opposed(scores)
    tabled = [column for column in sheet.columns if column is not sheet.id]
    telling = list(map(str, by_telling(view.answers[0], view.features)))[:_MOST_IN_TABLES]
    tabled = [column for column in tabled if column.name in telling]
    data = {
        "sheet": sheet.data(),
        "tabled": list(map(sheet.columns.index, tabled)),
        "derived": [column.data() for column in derived],
        "plane": [None if own is None else axes.index(own) for own in (x, y)],
        "answers": list(map(answer_data, answers)),
        "fits": [column.data() for column in fits],
        "opposed": opposed,
        "opacities": OPACITIES,
        "mostNumbered": MOST_NUMBERED,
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
        "undrawn": undrawn(answers[0], x, y),
        "picture": draw_picture(answers[0], x, y),
        "front_plot": draw_front(answers, [fits[at] for at in opposed]),
    }


def _with_room(view: AnswersView, sheet: Sheet, room: int) -> tuple[Sheet, list[str]]:
    """Keep the id and the most telling features. Other columns are none of the page's business."""
    ranks = {str(name): at for at, name in enumerate(by_telling(view.answers[0], view.features))}
    features = [column for column in sheet.columns if column.name in ranks and not column.is_index]
    identifier = sheet.id if sheet.id and sheet.id.size < room / 2 else None
    kept = {identifier}
    for column in sorted(features, key=lambda column: ranks[column.name])[:_MOST_COLUMNS]:
        if column.size <= room:
            kept.add(column)
            room -= column.size
    lost, notes = [column.label for column in features if column not in kept], []
    if lost:
        notes.append(
            f"The page holds the rows' values in the {len(features) - len(lost):,} of "
            f"{len(features):,} columns that tell most, and not in {listing(lost, 4)}."
        )
    return Sheet([c for c in sheet.columns if c in kept], identifier, sheet.places), notes
