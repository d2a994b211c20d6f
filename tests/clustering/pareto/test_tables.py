"""Tables as people bring them: text, flags, counts, amounts and empty cells."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

from paretoid import ParetoClustering


def blobs(rows=600, seed=0, gap=5.0):
    X, y = make_blobs(rows, centers=[[0, 0], [gap, 0], [gap / 2, gap]], random_state=seed)
    return pd.DataFrame(X, columns=["x", "y"]), y


def related(y, share, rng, levels=("north", "east", "south")):
    return np.take(levels, np.where(rng.random(len(y)) < share, y, rng.integers(3, size=len(y))))


def customers(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    table, y = blobs(rows, seed)
    table["spend"] = np.exp(rng.normal(3 + 1.5 * y, 0.6))
    table["region"] = related(y, 0.7, rng)
    table["member"] = rng.random(rows) < 0.1 + 0.4 * y
    table["name"] = [f"C{i:05}" for i in range(rows)]
    table["customer_id"] = rng.permutation(rows)
    table["note"] = [f"called about order {i} and asked again" for i in range(rows)]
    table["country"] = "NZ"
    table["children"] = rng.poisson(1.2, rows)
    for name in "x", "spend", "region":
        table[name] = table[name].mask(rng.random(rows) < 0.05)
    return table, y


@pytest.mark.parametrize("n_clusters", [3, "auto"])
def test_a_customer_table_is_read_as_it_is(n_clusters):
    table, y = customers()
    model = ParetoClustering(n_clusters).fit(table)
    assert ari(y, model.labels_) > 0.93
    assert model.columns_ == {
        "x": "number",
        "y": "number",
        "spend": "skewed amount, by its logarithm",
        "region": "category",
        "member": "category",
        "name": "left out: an id",
        "customer_id": "left out: an id",
        "note": "left out: free text",
        "country": "left out: constant",
        "children": "left out: a count unrelated to the other columns",
    }
    assert "name (an id)" in model.reason_
    assert np.array_equal(model.predict(table), model.labels_)
    assert np.array_equal(model.predict_proba(table[7:8]), model.memberships_[7:8])


def test_arrow_tables_object_arrays_and_any_row_order_give_the_same():
    table, _ = customers()
    table = table[["x", "y", "spend", "region", "member"]]
    expected = ParetoClustering(3).fit(table).labels_
    for same in pa.table(table), table.to_numpy(object), table.astype({"region": "category"}):
        assert np.array_equal(ParetoClustering(3).fit(same).labels_, expected)
    assert np.array_equal(ParetoClustering(3).fit(table[::-1]).labels_[::-1], expected)


def test_new_rows_may_have_empty_cells_and_unseen_categories():
    (table, y), (new, classes) = customers(), customers(200, seed=1)
    model = ParetoClustering(3).fit(table.dropna())
    new.loc[::2, "region"] = "overseas"
    new.loc[::3, "y"] = np.nan
    known = y[table.notna().all(axis=1)]
    assert ari(np.r_[known, classes], np.r_[model.labels_, model.predict(new)]) > 0.9


def test_a_row_of_empty_cells_is_unfamiliar_and_has_even_memberships():
    table, _ = blobs(200, gap=8)
    model = ParetoClustering(3).fit(table)
    new = pd.DataFrame({"x": [np.nan, np.nan, 0], "y": [np.nan, 8, np.nan]})
    assert model.unfamiliar(new).tolist() == [True, False, False]
    assert model.predict_proba(new)[0] == pytest.approx(1 / 3)
    assert model.predict_proba(new).argmax(axis=1).tolist() == model.predict(new).tolist()


@pytest.mark.parametrize("filled", [3, 30, 80])
def test_a_mostly_empty_column_of_numbers_is_left_out(filled):
    table, y = blobs(200, gap=8)
    table["rare"] = pd.Series(np.random.default_rng(0).normal(50, 20, filled))
    model = ParetoClustering().fit(table)
    assert model.columns_["rare"] == "left out: mostly empty"
    assert ari(y, model.labels_) > 0.98


def test_mostly_empty_columns_stay_if_they_hold_most_of_the_values():
    X, _ = make_blobs(200, n_features=10, random_state=0)
    X[:, 1:][np.random.default_rng(0).random((200, 9)) < 0.6] = np.nan
    assert set(ParetoClustering(3).fit(pd.DataFrame(X)).columns_.values()) == {"number"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["flag", "count", "rating", "category"])
def test_an_unrelated_column_neither_shatters_nor_takes_over(kind, seed):
    (table, y), rng = blobs(seed=seed), np.random.default_rng(seed + 10)
    table["other"] = {
        "flag": rng.integers(2, size=len(y)),
        "count": rng.poisson(1.5, len(y)),
        "rating": rng.integers(1, 6, len(y)),
        "category": rng.choice(list("abcd"), len(y)),
    }[kind]
    for n_clusters in 3, "auto":
        assert ari(y, ParetoClustering(n_clusters).fit(table).labels_) > 0.93


@pytest.mark.parametrize("seed", range(3))
def test_a_related_category_helps(seed):
    table, y = blobs(900, seed, gap=2.6)
    alone = ari(y, ParetoClustering(3).fit(table).labels_)
    table["region"] = related(y, 0.7, np.random.default_rng(seed))
    assert ari(y, ParetoClustering(3).fit(table).labels_) > alone + 0.07


def test_categories_alone_have_classes_or_none():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=800)
    for share, k in (0.8, 3), (0, 1):
        table = pd.DataFrame({f"q{j}": related(y, share, rng) for j in range(7)})
        model = ParetoClustering().fit(table)
        assert model.n_clusters_ == k
        assert ari(y * (k > 1), model.labels_) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_skewed_amounts_are_clustered_by_their_logarithms(seed):
    Z, y = make_blobs(900, centers=2.2 * np.eye(3), cluster_std=0.55, random_state=seed)
    model = ParetoClustering().fit(20 * np.exp(Z))
    assert model.n_clusters_ == 3
    assert ari(y, model.labels_) > 0.95


def test_a_large_cluster_beside_small_ones_is_no_skewed_amount():
    X, _ = make_blobs([800, 60, 60], centers=[[5, 5], [20, 6], [35, 30]], random_state=0)
    assert set(ParetoClustering(3).fit(X).columns_.values()) == {"number"}


def test_categorical_overrules_what_is_inferred():
    table, y = blobs()
    table["code"] = np.take([7, 300, 20], y)
    table["flag"] = np.arange(len(y)) % 2
    for categorical in "code", [2], [False, False, True, False]:
        model = ParetoClustering(3, categorical=categorical).fit(table)
        assert model.columns_["code"] == "category"
    assert ParetoClustering(3, categorical=[2]).fit(table.to_numpy()).columns_[2] == "category"
    assert set(ParetoClustering(3, categorical=False).fit(table).columns_.values()) == {"number"}
    with pytest.raises(ValueError, match="no column 'cod'; the columns are x, y, code, flag"):
        ParetoClustering(3, categorical=["cod"]).fit(table)


@pytest.mark.parametrize("typed", ["1O.5", "12 kg", "oops"])
def test_a_mistyped_number_is_an_error_that_names_the_cell(typed):
    table, _ = blobs(60)
    text = table.astype({"y": object})
    text.loc[17, "y"] = typed
    with pytest.raises(ValueError, match=f"'{typed}' in row 17, column 'y'"):
        ParetoClustering(3).fit(text)
    with pytest.raises(ValueError, match=f"'{typed}' in row 17, column 'y'"):
        ParetoClustering(3).fit(table).predict(text)


def test_numbers_as_text_dates_and_repeated_words_among_numbers_are_read():
    table, y = blobs()
    table["x"] = table["x"].astype(str).mask(table.index == 3, "n/a")
    table["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(30 * y + table.index % 29, "D")
    table["doors"] = np.take(["2", "4", "5 or more"], y)
    kinds = ParetoClustering(3).fit(table).columns_
    assert kinds == {"x": "number", "y": "number", "day": "number", "doors": "category"}


def test_a_table_with_nothing_to_cluster_is_refused():
    with pytest.raises(ValueError, match=r"left to cluster: name \(an id\)"):
        ParetoClustering(2).fit(pd.DataFrame({"name": list("abcdef")}))


def test_whole_weights_are_repeats_and_no_weight_is_no_row():
    table, _ = customers(200)
    table = table[["x", "y", "spend", "region"]]
    weights = np.random.default_rng(0).integers(4, size=len(table))
    weighted = ParetoClustering(3).fit(table, sample_weight=weights)
    repeated = ParetoClustering(3).fit(table.loc[table.index.repeat(weights)])
    assert np.array_equal(weighted.memberships_, repeated.predict_proba(table))


def test_heavy_rows_draw_the_clusters():
    X = np.random.default_rng(0).random((30_000, 1))
    labels = ParetoClustering(4).fit(X, sample_weight=np.where(X[:, 0] < 0.2, 3000.5, 1)).labels_
    assert len(set(labels[X[:, 0] < 0.2])) >= 3


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1, 2], "each of 4 rows"), ([1, -1, 1, 1], "-1.0 in row 1"), ([0] * 4, "zero for every")],
)
def test_bad_weights_are_named(weights, message):
    with pytest.raises(ValueError, match=message):
        ParetoClustering(2).fit([[0], [1], [5], [6]], sample_weight=weights)
