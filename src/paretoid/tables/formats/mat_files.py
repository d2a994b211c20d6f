"""The variables in a MATLAB .mat file, as SciPy and mat-io load them."""

import re
import zlib
from contextlib import nullcontext
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from paretoid.tables.errors import choose, read_as
from paretoid.tables.limits import within_limit
from paretoid.tables.loading import Bytes

_HEADER = 128  # bytes, which end in where objects are kept, the version and the byte order
_VERSION_7_3 = b"\0\2IM", b"\2\0MI"
_COMPRESSED = 15  # the type of such an element


def variables(data: Bytes, wanted: str | None) -> tuple[dict[str, Any], dict[str, str]]:
    """Load the variable wanted, or the only plain matrix, or else all; and describe each."""
    import scipy.io

    # mat-io reads only from a path. Importing it sets this option, which pandas 2 must get back.
    is_old = pd.__version__.startswith("2.")
    restoring = pd.option_context("future.infer_string", True) if is_old else nullcontext()
    with restoring, TemporaryDirectory() as folder:
        import matio

        (path := Path(folder, "copy.mat")).write_bytes(data)
        with read_as("a .mat file"):
            listed = matio.whosmat(path)
            plain = [
                n for n in listed if re.fullmatch(r"double|single|u?int\d+", f"{listed[n][1]}")
            ]
            names = [name for name in plain if len(size := listed[name][0]) == 2 and min(size) > 1]
            if wanted is not None:
                names = [choose("sheet", "variable", re.split(r"[.({]", wanted)[0], list(listed))]
            elif names:
                names = [choose("sheet", "numeric variable", None, names)]
            names = names or list(listed)
            within_limit("cells", sum(prod(listed[name][0]) for name in names))
            is_hdf = data[124:_HEADER] in _VERSION_7_3
            skipped = {at: name for at, name in enumerate(listed) if name not in names}
            within_limit("bytes", _hdf_size(path, skipped) if is_hdf else _size(data, skipped))
            # Only mat-io reads objects and version 7.3, but it cuts short text saved as UTF-8.
            has_objects = data[116:124].strip(b" \0") and not set(names) <= set(plain)
            load: Any = matio.load_from_mat if is_hdf or has_objects else scipy.io.loadmat
            loaded = load(path, variable_names=list(names))
    kinds = {name: f"{'×'.join(map(str, size))} {kind}" for name, (size, kind) in listed.items()}
    flags = {name: loaded[name] != 0 for name in names if listed[name][1] == "logical"}
    return {name: loaded[name] for name in names if name in loaded} | flags, kinds


def _size(data: Bytes, skipped: dict[int, str]) -> int:
    """Return the unpacked bytes of the elements, each of which starts with its type and size."""
    if b"\0" in data[:4]:  # version 4, which has no compression
        return len(data)
    order: Any = "little" if data[126:_HEADER] == b"IM" else "big"
    sizes, at = [], _HEADER
    while len(tag := data[at : at + 8]) == 8:
        is_packed = int.from_bytes(tag[:4], order) == _COMPRESSED
        inner = zlib.decompressobj().decompress(data[at + 8 : at + 1024], 8) if is_packed else tag
        sizes.append(int.from_bytes(inner[4:], order))
        at += 8 + int.from_bytes(tag[4:], order)
    return sum(size for number, size in enumerate(sizes) if number not in skipped)


def _hdf_size(path: Path, skipped: dict[int, str]) -> int:
    """Return the unpacked bytes of version 7.3's arrays, those that cells refer to included."""
    import h5py

    sizes = []

    def count(name: str, item: Any) -> None:
        if name.partition("/")[0] not in skipped.values():
            sizes.append(getattr(item, "nbytes", 0))

    with h5py.File(path) as file:
        file.visititems(count)
    return sum(sizes)
