"""NumPy's .npy files, and SciPy's sparse matrices in .npz files."""

import io
import re
from math import prod
from mmap import mmap
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from paretoid.tables.cells import with_typed_text
from paretoid.tables.errors import ReadError, read_as
from paretoid.tables.limits import within_limit
from paretoid.tables.loading import Bytes

NPZ_START = re.compile(rb"PK\x03\x04.{26}\w+\.npy", re.DOTALL)  # a zip's first entry


def npy(path: str, data: Bytes) -> pd.DataFrame:
    """Return the array, which may have named fields. A large file is mapped, and not copied."""
    with read_as("a .npy file"):
        if isinstance(data, mmap):
            return array_frame(np.asarray(np.load(path, mmap_mode="c", allow_pickle=False)))
        return array_frame(np.load(io.BytesIO(data), allow_pickle=False))


def sparse_npz(data: Bytes) -> Any:
    """Return the matrix that `scipy.sparse.save_npz` wrote, in compressed rows."""
    from scipy.sparse import csr_array, load_npz

    with read_as("a sparse matrix"):
        entries = ZipFile(file := io.BytesIO(data)).infolist()
        within_limit("bytes", sum(entry.file_size for entry in entries))
        if "format.npy" not in (entry.filename for entry in entries):
            raise ReadError(
                "an .npz file must be from scipy.sparse.save_npz: save a dense array as .npy"
            )
        file.seek(0)
        matrix = load_npz(file)
        if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
            raise ReadError(f"a table of real numbers is needed, got {matrix.dtype} {matrix.shape}")
        within_limit("cells", max(matrix.shape))
        if hasattr(matrix, "check_format"):  # SciPy's loops trust the indices
            matrix.check_format(full_check=True)
        return csr_array(matrix)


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
