"""Results in a notebook: a picture, a table and a summary, as HTML with no script."""

import base64
import io
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from paretoid.plots import plot_front, plot_selection, save
from paretoid.report.pages import render
from paretoid.report.selection import as_frame

if TYPE_CHECKING:
    from paretoid.selection import Selection


def selection_card(picks: "Selection") -> str:
    """Return the picks over their archive, with their rows."""
    rows = as_frame(picks.rows).set_axis(range(1, len(picks) + 1)).rename_axis(columns="pick")
    rows.insert(0, "stands for", picks.counts, allow_duplicates=True)
    return _card(plot_selection(picks), rows, picks.summary())


def clustering_card(model: Any) -> str:
    """Return a fitted model's front, with its clusters and the reason for them."""
    sizes = np.bincount(model.labels_, minlength=model.n_clusters_)
    rows = pd.DataFrame({"rows": sizes, "exemplar": model.medoid_indices_})
    return _card(plot_front(model), rows.rename_axis(columns="cluster"), model.reason_)


def _card(ax: Axes, rows: pd.DataFrame, summary: str) -> str:
    save(ax, picture := io.BytesIO(), dpi=110)
    return render(
        "card.html",
        picture=base64.b64encode(picture.getvalue()).decode(),
        title=ax.get_title("left"),
        table=rows.to_html(max_rows=30, max_cols=20, border=0),
        summary=summary,
    )
