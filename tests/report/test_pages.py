import json
import re
from html import unescape

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import paretoid


def data_of(html):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])


def test_a_million_rows_give_a_small_page_that_says_what_was_sampled():
    points = np.random.default_rng(0).random((1_000_000, 2))
    picks = paretoid.select(points, 5, pareto_filter=False, effort="fast")
    html = picks.to_html()
    data = data_of(html)
    assert len(html.encode()) < 10_000_000
    assert f"random sample of {len(data['labels']):,} of the 1,000,000 candidates" in html
    assert data["counts"] == picks.counts.tolist()
    np.testing.assert_allclose(data["axes"][0]["values"], points[data["positions"], 0], atol=1e-7)


def test_long_cells_cannot_swell_the_page():
    frame = pd.DataFrame({"a": range(60), "b": range(60, 0, -1), "log": "<é>" * 10_000})
    html = paretoid.select(frame, 60, objectives=["a", "b"]).to_html()
    assert len(html.encode()) < 10_000_000
    assert f"only the first {len(data_of(html)['rows'])} of the 60 picks" in html


def test_a_page_is_saved_only_as_a_page(tmp_path):
    picks = paretoid.select(np.eye(3), 2)
    assert picks.to_html(tmp_path / "a.html") == (tmp_path / "a.html").read_text("utf-8")
    with pytest.raises(ValueError, match="html"):
        picks.to_html(tmp_path / "a.csv")


def test_the_notebook_card_has_a_picture_and_no_markup_of_the_users():
    frame = pd.DataFrame({"<b>a": [1, 2], "b": [2, 1], "name": ["<script>", "x"]})
    card = paretoid.select(frame, 2, objectives=[0, 1])._repr_html_()
    assert "data:image/png;base64,iVBOR" in card
    assert "&lt;script&gt;" in card
    assert "<script" not in card
    assert "<b>" not in card
    assert not plt.get_fignums()


def test_a_fitted_model_shows_its_reason_in_a_notebook():
    model = paretoid.FMFCMDM(2, population=12, generations=1)
    assert "on the front" not in model._repr_mimebundle_()["text/html"]
    card = model.fit([[0], [1], [7]])._repr_mimebundle_()["text/html"]
    assert "on the front" in card
    assert model.reason_ in unescape(card)
