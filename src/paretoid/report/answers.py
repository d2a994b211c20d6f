"""One answer of a clustering as its page names, colours and lists it."""

from typing import Any, NamedTuple

import numpy as np

from paretoid.arrays import Floats, Ints
from paretoid.plots.layout import central_rows, example_rows
from paretoid.plots.palette import colours, ink_on
from paretoid.report.profiles import Profile, profile_of
from paretoid.views import AnswersView, AnswerView, Ratings, counted

_PROFILE_CELLS, _OTHER_PROFILE_CELLS, _MOST_PROFILED = 6_000, 1_500, 200


class Answer(NamedTuple):
    """An answer as the page shows it."""

    view: AnswerView
    name: str
    heading: str
    colours: list[str]
    listed: list[int]  # its clusters, unless there are thousands
    typical: Ints  # each cluster's row among those drawn, or -1
    profile: Profile


def shown_answer(view: AnswersView, at: int, places: Floats, most_listed: int) -> Answer:
    answer, picture = view.answers[at], view.picture
    k, palette = len(answer.sizes), colours(int(answer.matches.max()) + 1)
    listed = np.sort(np.argsort(-answer.sizes, kind="stable")[:most_listed]).tolist()
    most = min((_OTHER_PROFILE_CELLS if at else _PROFILE_CELLS) // k, _MOST_PROFILED)
    return Answer(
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


def marker_text(answer: AnswerView, name: str) -> str:
    """Return a solution's number or, for an answer that is not on the front, its level."""
    if answer.solutions and " by " not in name:
        return str(answer.solutions[0])
    return "R" if answer.level is None else f"L{answer.level}"


def answer_data(answer: Answer) -> dict[str, Any]:
    view = answer.view
    doubtful, outliers = _singled_out(view)
    return {
        "name": answer.name,
        "heading": answer.heading,
        "isRunnerUp": view.is_runner_up,
        "marker": marker_text(view, answer.name),
        "colours": answer.colours,
        "inks": list(map(ink_on, answer.colours)),
        "sizes": view.sizes,
        "noise": view.noise,
        "typical": answer.typical,
        "labels": view.labels,
        "certainty": _hundredths(view.certainty),
        "scores": _hundredths(view.outlier_scores),
        "limit": round(100 * view.certainty.limit),
        "doubtful": doubtful,
        "outliers": outliers,
    }


def _hundredths(ratings: Ratings) -> Ints:
    """Round to the nearest, but never onto the limit, which would hide a value's side of it."""
    rounded, limit = np.round(100 * ratings.values), round(100 * ratings.limit)
    side = np.sign(ratings.values - ratings.limit)
    return np.where(rounded == limit, limit + side, rounded).astype(int)


def _singled_out(answer: AnswerView) -> tuple[Ints, Ints]:
    """Return the doubtful rows and the outliers among those drawn, the most extreme first."""
    certainty, scores = answer.certainty, answer.outlier_scores
    doubtful = np.flatnonzero((certainty.values < certainty.limit) & (answer.labels >= 0))
    outliers = np.flatnonzero(scores.values > scores.limit)
    return (
        doubtful[np.argsort(certainty.values[doubtful], kind="stable")],
        outliers[np.argsort(-scores.values[outliers], kind="stable")],
    )
