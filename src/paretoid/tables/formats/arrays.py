"""NumPy's .npy files."""

import io
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from paretoid.tables.cells import with_typed_text
from paretoid.tables.errors import ReadError, read_as
from paretoid.tables.limits import within_limit
from paretoid.tables.loading import Bytes


def npy(data: Bytes) -> pd.DataFrame:
    """Return the array, which may have named fields."""
    with read_as("a .npy file"):
        return array_frame(np.load(io.BytesIO(data), allow_pickle=False))


def array_frame(array: NDArray[Any]) -> pd.DataFrame:
    """Return a vector, a matrix or an array of named fields as a frame of the same types."""
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufV":
        raise ReadError(f"a table of real numbers is needed, got {array.dtype} {array.shape}")
    within_limit("columns", prod(array.shape[1:]))
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype.names is None:
        return pd.DataFrame(array, copy=False)
    fields = {name: array[name] for name in array.dtype.names}
    texts = {name: np.char.decode(part) for name, part in fields.items() if part.dtype.kind == "S"}
    return with_typed_text(pd.DataFrame(fields | texts))
