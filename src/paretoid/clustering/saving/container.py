"""A model's file: an uncompressed ZIP archive of one JSON description and plain arrays.

Nothing that is read is trusted. No more is allocated than the file's size warrants, and a `Part`
checks each value as it hands it out.
"""

import hashlib
import io
import json
import math
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from paretoid.arrays import Floats, Ints

FORMAT, VERSION = "paretoid model", 1
DESCRIPTION = "model.json"
LARGEST = float(np.finfo(np.float64).max)
LEAST = math.ulp(0.0)  # the least positive number

_TYPES = {"f": ("<f8", "<f4"), "i": ("<i8",)}

Shape = tuple[int | None, ...]  # None stands for any length


class DamageError(ValueError):
    """The file is a model's, but breaks a rule of the format."""


def write(path: Path, description: dict[str, Any]) -> None:
    """Write nested dicts, lists, numbers, text and arrays.

    An array that occurs twice is stored once, and the same description gives the same bytes.
    """
    members: dict[bytes, tuple[str, bytes]] = {}

    def store(array: NDArray[Any]) -> str:
        kind = "<i8" if array.dtype.kind in "iub" else f"<f{array.dtype.itemsize}"
        npy.write_array(buffer := io.BytesIO(), np.asarray(array, kind, "C"), (1, 0), False)
        content = buffer.getvalue()
        key = hashlib.sha256(content).digest()
        return members.setdefault(key, (f"{len(members)}.npy", content))[0]

    head = {"format": FORMAT, "version": VERSION}
    text = json.dumps(head | description, indent=1, allow_nan=False, default=store)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (DESCRIPTION, text.encode()), *members.values():
            archive.writestr(zipfile.ZipInfo(name), content)


@contextmanager
def opened(path: str | Path, name: str) -> Iterator["Part"]:
    """Give the description. A `DamageError` in the block becomes an error that gives its `name`."""
    with Path(path).open("rb") as file:
        foreign = f"{name} is not a model that Paretoid saved"
        if file.read(2) != b"PK":
            raise ValueError(foreign)
        try:
            with _reading("its list of contents"):
                archive = zipfile.ZipFile(file)
            if DESCRIPTION not in archive.namelist():
                raise ValueError(foreign)
            members = _Members(archive, file.seek(0, io.SEEK_END))
            content = members.content(DESCRIPTION)
            with _reading(DESCRIPTION):
                description = json.loads(content)
            if not isinstance(description, dict) or description.get("format") != FORMAT:
                raise ValueError(foreign)
            root = Part(description, members, "")
            if (version := root.whole("version", 1)) > VERSION:
                raise ValueError(
                    f"{name} has format version {version}, and this Paretoid reads up to "
                    f"{VERSION}: upgrade to a newer Paretoid"
                )
            yield root
        except DamageError as error:
            raise ValueError(f"{name} is a damaged model file: {error}") from None


@contextmanager
def _reading(what: str) -> Iterator[None]:
    """On bad bytes, the parsers of ZIP, JSON and NumPy's headers raise errors of many types."""
    try:
        yield
    except Exception as error:
        raise DamageError(f"{what} cannot be read ({str(error)[:100]})") from None


class _Members:
    def __init__(self, archive: zipfile.ZipFile, size: int) -> None:
        self._archive, self._size = archive, size

    def content(self, name: str) -> bytes:
        with _reading(name[:40]):
            member = self._archive.getinfo(name)
            if member.compress_type != zipfile.ZIP_STORED:
                raise ValueError("it is compressed")
            if max(member.file_size, member.compress_size) > self._size:
                raise ValueError("it claims to be larger than the file")
            return self._archive.read(member)  # which checks its CRC

    def array(self, name: str, kind: str) -> NDArray[Any]:
        """NumPy's own reader would allocate whatever the header claims."""
        stream = io.BytesIO(content := self.content(name))
        with _reading(name[:40]):
            if npy.read_magic(stream) != (1, 0):
                raise ValueError("it is not in version 1.0 of NumPy's format")
            shape, is_fortran, dtype = npy.read_array_header_1_0(stream)
            if is_fortran or dtype.str not in _TYPES[kind]:
                raise ValueError(f"it must be in C order, of type {' or '.join(_TYPES[kind])}")
            values = np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape)
        return values.astype(np.int64 if kind == "i" else np.float64)


class Part:
    """An object of the description."""

    def __init__(self, fields: dict[str, Any], members: _Members, place: str) -> None:
        self._fields, self._members, self._place = fields, members, place

    def require(self, condition: Any, key: str, rule: str) -> None:
        if not condition:
            raise DamageError(f"{self._place}{key} {rule}")

    def has(self, key: str) -> bool:
        """Tell whether a field that may be null is not."""
        self.require(key in self._fields, key, "is missing")
        return self._fields[key] is not None

    def part(self, key: str) -> "Part":
        return Part(self._get(key, dict, "an object"), self._members, f"{self._place}{key}.")

    def parts(self, key: str) -> list["Part"]:
        items = self._list(key, dict, "objects")
        return [Part(x, self._members, f"{self._place}{key}[{i}].") for i, x in enumerate(items)]

    def flag(self, key: str) -> bool:
        return bool(self._get(key, bool, "true or false"))

    def text(self, key: str, choices: Collection[str] | None = None) -> str:
        text: str = self._get(key, str, "text")
        self.require(choices is None or text in choices, key, f"cannot be {text[:40]!r}")
        return text

    def texts(self, key: str) -> list[str]:
        return self._list(key, str, "texts")

    def names(self, key: str) -> list[str] | list[int]:
        """Return a list of texts, or one of whole numbers."""
        is_numbered = any(type(item) is int for item in self._get(key, list, "a list"))
        return self._list(key, int if is_numbered else str, "texts or of whole numbers")

    def whole(self, key: str, least: int, most: int = 2**62) -> int:
        value: int = self._get(key, int, "a whole number")
        self.require(least <= value <= most, key, f"must be from {least} to {most}")
        return value

    def number(self, key: str, least: float = -LARGEST, most: float = LARGEST) -> float:
        value = self._fields.get(key)
        value = value if type(value) is int else self._get(key, float, "a number")
        self.require(least <= value <= most, key, f"must be from {least:g} to {most:g}")
        return float(value)

    def floats(
        self,
        key: str,
        shape: Shape,
        least: float = -LARGEST,
        most: float = LARGEST,
        *,
        gaps: bool = False,
    ) -> Floats:
        """Return an array of values from `least` to `most`, or with `gaps` also NaN."""
        values = self._array(key, "f", shape)
        allowed = ((least <= values) & (values <= most)) | (gaps & np.isnan(values))
        self.require(allowed.all(), key, f"must hold values from {least:g} to {most:g}")
        return values

    def positions(self, key: str, length: int | None, count: int) -> Ints:
        """Return a vector of positions among `count` things."""
        values = self._array(key, "i", (length,))
        self.require(((values >= 0) & (values < count)).all(), key, f"must lie in 0 to {count - 1}")
        return values

    def _array(self, key: str, kind: str, shape: Shape) -> NDArray[Any]:
        values = self._members.array(self._get(key, str, "the name of an array"), kind)
        fits = values.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, values.shape, strict=True)
        )
        self.require(fits, key, f"must have shape {shape}, not {values.shape}".replace("None", "n"))
        # An empty array could claim any length for its other axes.
        self.require(values.size or values.ndim == 1 or None not in shape, key, "must not be empty")
        return values

    def _list(self, key: str, kind: type, words: str) -> list[Any]:
        items: list[Any] = self._get(key, list, f"a list of {words}")
        self.require(all(type(item) is kind for item in items), key, f"must be a list of {words}")
        return items

    def _get(self, key: str, kind: type, words: str) -> Any:
        self.require(self.has(key) and type(self._fields[key]) is kind, key, f"must be {words}")
        return self._fields[key]
