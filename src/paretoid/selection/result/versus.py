"""What is gained and lost from one design to another."""

from typing import TYPE_CHECKING

import numpy as np

from paretoid.arrays import Floats
from paretoid.selection.candidates.objectives import Objectives

if TYPE_CHECKING:
    import pandas as pd


def exchange(start: Floats, end: Floats, aims: Objectives) -> "pd.DataFrame":
    """Return the table of `Selection.versus`. A change from 0 has no per cent."""
    import pandas as pd

    difference = end - start
    gain = -difference * aims.signs
    columns = {
        "from": start,
        "to": end,
        "difference": difference,
        "per_cent": 100 * difference / np.where(start == 0, np.nan, np.abs(start)),
        "verdict": np.select([gain > 0, gain < 0], ["gain", "loss"], "same"),
    }
    rates = {f"per_{aims.names[j]}": np.abs(difference) / gain[j] for j in np.flatnonzero(gain > 0)}
    index = pd.Index(aims.names, name="objective")
    return pd.concat([pd.DataFrame(columns, index), pd.DataFrame(rates, index)], axis=1)
