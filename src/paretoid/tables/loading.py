"""A file's bytes, unpacked."""

import gzip
import io
import lzma
import sys
import zlib
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any, TypeAlias

from paretoid.tables.errors import ReadError
from paretoid.tables.limits import LIMITS, within_limit

Bytes: TypeAlias = bytes | mmap

_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open}
_MAPPED_FROM = 2**20  # bytes; mapping a file saves a copy of it


def mapped(path: str | Path) -> Bytes:
    """Return a file's bytes, which for a large one are only read when used."""
    size = Path(path).stat().st_size  # a pipe has none
    with Path(path).open("rb") as file:
        if size > _MAPPED_FROM:
            return mmap(file.fileno(), 0, access=ACCESS_READ)
        return file.read(size or LIMITS["bytes"] + 1)


def load(path: str | Path) -> Bytes:
    """Return the bytes of a file, or of standard input for "-", without gzip or xz."""
    data = sys.stdin.buffer.read(LIMITS["bytes"] + 1) if str(path) == "-" else mapped(path)
    within_limit("bytes", len(data))
    for magic, unpack in _PACKED.items():
        if data[:16].startswith(magic):
            try:
                data = unpack(io.BytesIO(data)).read(LIMITS["bytes"] + 1)
            except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
                raise ReadError(f"it cannot be unpacked: {error}") from error
    within_limit("bytes", len(data))
    return data
