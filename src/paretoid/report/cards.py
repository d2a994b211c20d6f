"""Results in a notebook: a picture, a table and a summary, as HTML with no script."""

import base64
import io

import pandas as pd
from matplotlib.axes import Axes

from paretoid.plots import save
from paretoid.plots.clustering import draw_front
from paretoid.plots.selection import draw_selection
from paretoid.report.pages import render
from paretoid.report.sheet import as_frame
from paretoid.views import FrontView, SelectionView


def selection_card(view: SelectionView) -> str:
    """Return the picks over their archive, with their rows."""
    rows = as_frame(view.rows).set_axis(range(1, len(view.picks) + 1)).rename_axis(columns="pick")
    rows.insert(0, "stands for", view.counts, allow_duplicates=True)
    return _card(draw_selection(view), rows, view.summary)


def clustering_card(front: FrontView) -> str:
    """Return a fitted model's front, with its clusters and the reason for them."""
    rows = pd.DataFrame({"rows": front.sizes, "exemplar": front.exemplars})
    if front.noise:
        rows = pd.concat([rows, pd.DataFrame({"rows": front.noise, "exemplar": ""}, ["noise"])])
    return _card(draw_front(front), rows.rename_axis(columns="cluster"), front.reason)


def _card(ax: Axes, rows: pd.DataFrame, summary: str) -> str:
    save(ax, picture := io.BytesIO(), dpi=110)
    encoded, title = base64.b64encode(picture.getvalue()).decode(), ax.get_title("left")
    table = rows.to_html(max_rows=30, max_cols=20, border=0)
    return render("card.html", picture=encoded, title=title, table=table, summary=summary)
