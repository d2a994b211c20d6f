"""A model's different answers, each described and with its doubtful rows, for the report."""

import hashlib
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from paretoid.arrays import Floats, Ints
from paretoid.clustering.appraisal.methods import profile_of, stability_of
from paretoid.clustering.appraisal.profile import Profile
from paretoid.clustering.appraisal.stability import RESAMPLES, Stability
from paretoid.clustering.choice.partitions import matched
from paretoid.clustering.data.reader import as_table
from paretoid.clustering.outliers import NOISE
from paretoid.clustering.prediction.methods import is_partitioned
from paretoid.clustering.view import Drawn, Offer, front_view, require_training_rows
from paretoid.views import AnswersView, AnswerView, Ratings, Source, counted, sampled, title

DOUBTFUL = 0.2  # the certainty below which a row could as well be in another cluster
MOST_DRAWN = 10_000
_MOST_ANSWERS, _MOST_TRIED, _FEWEST_TRIED = 24, 100, 4
_TRIED_CELLS = 20_000_000  # each answer labels every row, so a large fit offers fewer
# Rows are rated, and clusters described, from so many cells: the chosen answer's, and another's.
_CELLS, _OTHER_CELLS = 30_000_000, 500_000
_KEPT, _OTHER_KEPT = 1_000, 100  # of the most doubtful rows, and of the outliers
_RESAMPLED_CELLS = 200_000  # a larger X gets stability only if asked
_TERMS_OF_A_ROW = 8


class _Answer(NamedTuple):
    offers: list[Offer]  # all those that give this partition
    labels: Ints


class _Rated(NamedTuple):
    """The rows that one figure singles out, the most extreme first, among so many."""

    rows: Ints
    among: int


def answers_view(
    model: Any,
    X: Any,
    names: Sequence[Hashable] | None = None,
    stability: bool | Stability | None = None,
    *,
    described: bool = True,
) -> AnswersView:
    """Return what the report shows of a model and its training rows X.

    Columns that mean nothing by themselves need not be `described`.
    """
    front = front_view(model)
    X = model.sample_ if model.sample_ is not None and is_partitioned(X) else X
    table = as_table(X, getattr(model, "categorical", None))
    require_training_rows(front, table.shape)
    count, offers = table.shape[0], model._offers(X)
    width = max(table.size // count, model.n_clusters_)
    answers = _distinct(
        offers, int(np.clip(_TRIED_CELLS // (count * width), _FEWEST_TRIED, _MOST_TRIED))
    )

    samples, ratings, kept = [], [], []
    for at, ((offer, *_), labels) in enumerate(answers):
        cells, most = (_OTHER_CELLS, _OTHER_KEPT) if at else (_CELLS, _KEPT)
        samples.append(rows := sampled(np.arange(count), max(cells // width, 2_000), labels + 1))
        ratings.append(_singled_out(offer, rows, labels))
        kept += [found.rows[:most] for found in ratings[-1]]
        kept.append(np.unique(labels, return_index=True)[1])  # so that no cluster is missing
    picture = model._view(X, Drawn(MOST_DRAWN, np.concatenate(kept)))

    def profile(labels: Ints, k: int, rows: Ints) -> Profile:
        some = (
            table if len(rows) == count else (table.iloc if hasattr(table, "iloc") else table)[rows]
        )
        return profile_of(model, some if described else some[:, :0], labels[rows], k, names)

    views = []
    for at, (answer, rated) in enumerate(zip(answers, ratings, strict=True)):
        k = int(answer.labels.max()) + 1 if at else model.n_clusters_
        clusters = profile(answer.labels, k, samples[at] if at else np.arange(count))
        views.append(_view(answer, k, clusters, rated, picture.rows, front.labels))
    columns = list(getattr(table, "columns", range(table.shape[1])))
    called = dict(zip(columns, columns if names is None else names, strict=True))
    kinds = getattr(model, "columns_", {})
    left_out = {name: kind for name, kind in kinds.items() if kind.startswith("left out: ")}
    source, features = _source(model, table, list(called.values()))
    return AnswersView(
        picture=picture._replace(features=[called.get(name, name) for name in picture.features]),
        source=source,
        answers=views,
        features=features or [called[name] for name in columns if name not in left_out],
        left_out={
            title(called[n]): kind.removeprefix("left out: ") for n, kind in left_out.items()
        },
        overall=profile(np.zeros(count, int), 1, np.arange(count)).table,
        stability=_stability(model, table, stability),
        warnings=[f"The search {model._warning}."] * bool(model._warning),
        notes=_notes(model, views, len(samples[-1]) < count),
    )


def _distinct(offers: list[Offer], most_tried: int) -> list[_Answer]:
    """Label the rows by the first offers and by every level, and merge equal partitions."""
    found: dict[bytes, _Answer] = {}
    for at, offer in enumerate(offers):
        if at >= most_tried and offer.level is None:
            break
        labels = offer.labels()
        renumbered = np.where(labels < 0, -1, pd.factorize(labels)[0])
        key = hashlib.blake2b(renumbered.tobytes()).digest()
        if key in found or len(found) < _MOST_ANSWERS:
            found.setdefault(key, _Answer([], labels)).offers.append(offer)
    return list(found.values())


def _singled_out(offer: Offer, rows: Ints, labels: Ints) -> tuple[_Rated, _Rated]:
    """Return the doubtful ones among `rows`, and the outliers."""

    def beyond(excess: Floats) -> _Rated:
        found = np.flatnonzero(excess > 0)
        return _Rated(rows[found[np.argsort(-excess[found], kind="stable")]], len(rows))

    doubts = np.where(labels[rows] < 0, 0, DOUBTFUL - offer.certainty(rows))
    return beyond(doubts), beyond(offer.outlier_scores(rows) - NOISE)


def _view(
    answer: _Answer,
    k: int,
    profile: Profile,
    rated: tuple[_Rated, _Rated],
    drawn: Ints,
    chosen: Ints,
) -> AnswerView:
    offers, labels = answer
    first, (doubtful, outliers) = offers[0], rated
    matches, moved = matched(labels, k, chosen)
    noise, *sizes = np.bincount(labels + 1, minlength=k + 1).tolist()
    return AnswerView(
        solutions=list(dict.fromkeys(o.solution for o in offers if o.solution is not None)),
        level=next((offer.level for offer in offers if offer.level is not None), None),
        is_runner_up=first.is_runner_up,
        distance=first.distance,
        kind=first.kind,
        scores=first.scores,
        sizes=np.array(sizes, int),
        noise=noise,
        moved=moved,
        matches=matches,
        profile=profile.table,
        traits=profile.traits,
        labels=labels[drawn],
        certainty=Ratings(first.certainty(drawn), DOUBTFUL, len(doubtful.rows), doubtful.among),
        outlier_scores=Ratings(
            first.outlier_scores(drawn), NOISE, len(outliers.rows), outliers.among
        ),
    )


def _source(model: Any, table: Any, names: list[Hashable]) -> tuple[Source, list[Hashable]]:
    """Return the rows as a reader sees them, and their columns if those are not the table's."""
    if issparse(table):
        return Source(partial(_strongest_terms, table, names)), ["strongest terms"]
    frame = pd.DataFrame(table, copy=False)
    if model.__sklearn_tags__().input_tags.pairwise:  # distances to the other rows say nothing
        return Source(lambda rows: frame.iloc[rows, :0]), []
    return Source(lambda rows: frame.iloc[rows].set_axis(names, axis=1)), []


def _strongest_terms(matrix: Any, names: list[Hashable], rows: Ints) -> pd.DataFrame:
    some, listed = matrix[rows], []
    for start, stop in zip(some.indptr, some.indptr[1:], strict=False):
        order = np.argsort(-np.abs(some.data[start:stop].astype(float)), kind="stable")
        terms = some.indices[start:stop][order[:_TERMS_OF_A_ROW]]
        listed.append(", ".join(title(names[term]) for term in terms))
    return pd.DataFrame({"strongest terms": listed})


def _stability(
    model: Any, table: Any, asked: bool | Stability | None
) -> list[tuple[float, str]] | str:
    """Return each cluster's stability and its reading, or say why there is none."""
    advice = "Give --stability, or stability=True in Python."
    if asked is False:
        return f"Stability was not measured. {advice}"
    if not isinstance(asked, Stability):
        is_small = table.shape[0] <= model._QUICK_ROWS and table.size <= _RESAMPLED_CELLS
        if not (asked or is_small):
            return f"Stability was not measured, as it takes {RESAMPLES} more fits. {advice}"
        try:
            asked = stability_of(model, table, model.labels_)
        except ValueError as error:
            if asked:
                raise
            return f"Stability cannot be measured: {error}."
    return list(zip(asked.tolist(), asked.reading.tolist(), strict=True))


def _notes(model: Any, answers: list[AnswerView], are_sampled: bool) -> list[str]:
    notes, solutions = [], len(model.front_)
    if model.sample_ is not None:
        notes.append("These rows are the sample that was drawn from the partitions and clustered.")
    if (listed := len({i for answer in answers for i in answer.solutions})) < solutions:
        notes.append(f"The page holds {listed} of the front's {counted(solutions, 'solution')}.")
    if are_sampled and len(answers) > 1:
        notes.append("Answers other than the chosen one are described from a sample of the rows.")
    return notes
