"""`profile` and `stability`."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.exceptions import NotFittedError

from paretoid import FMFCMDM, ParetoClustering
from paretoid.clustering.appraisal import profile as profiles
from paretoid.clustering.appraisal.profile import profile
from paretoid.clustering.appraisal.stability import Stability, recovery

CLASSES = np.arange(150) % 3
RNG = np.random.default_rng(0)
BLOBS = RNG.normal(size=(150, 2)) + 15 * np.eye(3, 2)[CLASSES]


def described(**columns):
    return profile(pd.DataFrame(columns), CLASSES, 3).table["description"].tolist()


def test_numbers_are_low_middling_or_high_in_any_units():
    x = CLASSES + RNG.random(150) / 2
    for values in x, np.exp(20 * x), x * 1e-200:
        assert described(x=values, idle=RNG.random(150)) == ["low x", "middling x", "high x"]


def test_the_words_for_categories_zeros_gaps_and_dates():
    row = np.arange(150)
    region = np.where((CLASSES == 0) & (row > 30), "north", np.where(row % 2, "south", "west"))
    assert described(region=region)[0] == "region mostly north"
    assert described(member=CLASSES == 1)[:2] == ["member is False", "member is True"]
    assert described(debt=(CLASSES > 0) * RNG.random(150))[0] == "no debt"
    assert described(age=np.where(CLASSES, RNG.random(150), np.nan)) == [
        "age is empty",
        *["nothing stands out"] * 2,
    ]
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(CLASSES * 200 + row, "D")
    assert described(day=day)[::2] == ["early day", "late day"]


def test_a_repeated_column_is_ranked_but_not_named_again():
    x = CLASSES + RNG.random(150) / 2
    first = profile(pd.DataFrame({"m": x, "ft": 3.3 * x}), CLASSES, 3).table.loc[0]
    assert (first["description"], first["distinctive"]) == ("low m", ["m", "ft"])


def test_clusters_that_would_read_alike_are_told_apart():
    labels = np.repeat([0, 1, 2], [900, 40, 40])
    frame = pd.DataFrame({"x": labels + RNG.random(980) / 2})
    assert profile(frame, labels, 3).table["description"].is_unique


def test_typical_values_are_medians_and_commonest_values_of_the_training_columns():
    frame = pd.DataFrame(BLOBS, columns=["size", "y"], index=np.arange(150)[::-1])
    frame = frame.assign(zone=np.array([10, 30, 20])[CLASSES], name=[f"c{i}" for i in range(150)])
    frame.iloc[4, 1] = np.nan
    model = ParetoClustering(3, categorical="zone").fit(frame)
    found = model.profile(frame.assign(extra=1).sample(frac=1, random_state=0))
    assert list(found)[4:] == ["typical size", "y", "zone"]
    expected = frame.drop(columns="name").groupby(model.labels_).median()
    assert found.iloc[:, 4:].to_numpy().tolist() == expected.to_numpy().tolist()
    assert found["size"].tolist() == [50] * 3
    assert "zone is 20" in found["description"][model.labels_[2]]


def test_noise_one_cluster_and_a_cluster_without_rows():
    X = np.r_[BLOBS, [[90, -70]]]
    model = ParetoClustering(3, noise=True).fit(X)
    found = model.profile(X, names=["a", "b"])
    assert (found.index.tolist(), found["size"][-1]) == ([0, 1, 2, -1], (model.labels_ < 0).sum())
    assert (model.profile(X[:2])["description"] == "no rows").sum() >= 1
    assert ParetoClustering(1).fit(X).profile(X)["description"].tolist() == ["all rows"]
    with pytest.raises(ValueError, match="2 columns, but there are 1 names"):
        model.profile(X, names=["a"])


def test_a_large_table_is_described_from_a_sample(monkeypatch):
    monkeypatch.setattr(profiles, "MOST_CELLS", 500)
    labels = (np.arange(5_000) < 30).astype(int)
    found = profile((labels + RNG.random(5_000) / 2)[:, None], labels, 2).table
    assert found["size"].tolist() == [4_970, 30]
    assert found["description"].tolist() == ["low column 0", "high column 0"]


def test_top_terms_pass_over_common_and_rare_ones():
    counts = np.c_[np.ones(150), np.eye(3)[CLASSES], np.arange(150) == 0]
    found = profile(sparse.csr_array(counts), CLASSES, 3, ["the", "a", "b", "c", "once"]).table
    assert found["distinctive"].tolist() == [["a", "once"], ["b"], ["c"]]


def test_recovery_is_the_best_jaccard_index():
    labels, others = RNG.integers(-1, 4, (2, 200))
    a, b = labels == np.arange(4)[:, None, None], others == np.arange(4)[:, None]
    expected = ((a & b).sum(axis=2) / (a | b).sum(axis=2)).max(axis=1)
    np.testing.assert_allclose(recovery(labels, others, 5), [*expected, np.nan])
    assert recovery(labels, np.full(200, -1), 4).tolist() == [0] * 4


@pytest.mark.parametrize(
    ("model", "X"),
    [
        (ParetoClustering(), BLOBS),
        (FMFCMDM(3, population=12, generations=1), BLOBS),
        (ParetoClustering(3, distances="precomputed"), cdist(BLOBS, BLOBS)),
        (ParetoClustering(3, distances=[cdist(BLOBS, BLOBS)]), BLOBS),
    ],
)
def test_clusters_that_stand_apart_are_stable(model, X):
    assert model.fit(X).stability(X).min() > 0.95
    assert model.profile(BLOBS)["description"].is_unique
    assert model.profile(X)["size"].tolist() == [50] * 3


def test_slices_of_a_round_cloud_are_not_and_threads_change_nothing():
    X = np.random.default_rng(1).normal(size=(150, 6))
    one, two = (ParetoClustering(4, n_jobs=n).fit(X).stability(X) for n in (1, 2))
    assert one.tolist() == two.tolist()
    assert one.mean() < 0.7


def test_it_costs_twenty_fits_with_the_same_guidance(monkeypatch):
    weights, known = RNG.integers(1, 4, 150), np.where(np.arange(150) < 60, CLASSES, -1)
    model = ParetoClustering().fit(BLOBS, known_labels=known, sample_weight=weights)
    calls, fit = [], ParetoClustering.fit

    def spy(self, X, **given):
        rows = cdist(X, BLOBS).argmin(axis=1)
        calls.append(
            (given["sample_weight"] == weights[rows]) & (given["known_labels"] == known[rows])
        )
        return fit(self, X, **given)

    monkeypatch.setattr(ParetoClustering, "fit", spy)
    model.stability(BLOBS)
    assert [agrees.all() for agrees in calls] == [True] * 20
    with pytest.raises(ValueError, match="the 150 rows that were clustered"):
        model.stability(BLOBS[:100])


def test_the_readings_follow_the_printed_figures():
    scores = Stability([0.3, 0.55, 0.6, 0.749, 0.9])
    assert scores.reading.tolist() == [
        "dissolves",
        "doubtful",
        "a pattern",
        "stable",
        "highly stable",
    ]
    assert "highly stable" in repr(scores)


def test_what_cannot_be_appraised_says_why():
    with pytest.raises(NotFittedError):
        ParetoClustering().profile(BLOBS)
    with pytest.raises(ValueError, match="most resamples of X cannot be clustered"):
        ParetoClustering(5).fit(BLOBS[:5]).stability(BLOBS[:5])
