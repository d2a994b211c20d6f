"""The reader's errors. They name its options without deciding how those are spelt."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class Option(NamedTuple):
    """A keyword of `read`, perhaps with a value to give it."""

    name: str
    value: str | int | None = None

    def __str__(self) -> str:
        return self.name if self.value is None else f"{self.name}={self.value!r}"


class ReadError(ValueError):
    """A file cannot be read as asked. The arguments are the message's parts: text and options."""

    def __str__(self) -> str:
        return self.spelt(str)

    def spelt(self, spell: Callable[[Option], str]) -> str:
        """Return the message, with each option as `spell` writes it."""
        return "".join(spell(part) if isinstance(part, Option) else part for part in self.args)


class NoRowsError(ReadError):
    """A file holds at most a header, whose `names` are given."""

    def __init__(self, *parts: str, names: Sequence[object] = ()) -> None:
        super().__init__(*parts)
        self.names = list(names)


def ask(problem: str, *answers: Option) -> ReadError:
    """Return the error for a `problem` that any of the `answers` settles."""
    parts = [part for answer in answers for part in (" or ", answer)]
    return ReadError(problem, ": give ", *parts[1:])


def choose(option: str, kind: str, wanted: str | None, names: list[str]) -> str:
    """Return the sheet, variable or study that the user named with `option`, or the only one."""
    if wanted in names:
        return wanted
    found = [name for name in names if wanted is None or name.casefold() == wanted.casefold()]
    if len(found) == 1:
        return found[0]
    if not names:
        raise ReadError(f"it has no {kind}")
    several = f"it has several {kind.replace('study', 'studie')}s"
    problem = several if wanted is None else f"it has no {kind} {wanted!r}"
    listing = ", ".join(map(repr, names[:40])) + ", ..." * (len(names) > 40)
    raise ReadError(f"{problem}: give ", Option(option), f" with one of {listing}")


@contextmanager
def read_as(kind: str) -> Iterator[None]:
    """Restate what a library raises on a damaged file, which can be of any class."""
    try:
        yield
    except (ReadError, MemoryError):
        raise
    except Exception as error:
        raise ReadError(f"it cannot be read as {kind}: {error}") from error


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the file's name before the message of a `ReadError`."""
    try:
        yield
    except ReadError as error:
        error.args = (f"{source}: ", *error.args)
        raise


def no_table_in(folder: str | Path) -> ReadError:
    """Return the refusal of a folder that is not one of Parquet files."""
    return ReadError(
        f"{folder} is a directory without Parquet files: name a file in it, or give a pattern "
        f"in quotes, such as '{Path(folder) / '*.csv'}'"
    )
