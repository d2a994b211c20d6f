"""An argument that stands for many files, and the Dask cluster that reads them."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from paretoid.cli.options import Reading
from paretoid.extras import require

_SMALL_BYTES = 50_000_000  # on disk; so much is read whole, and gets every option


def are_small(paths: list[str]) -> bool:
    """Tell whether the files together are few enough bytes to be one table in memory."""
    return sum(Path(path).stat().st_size for path in paths) <= _SMALL_BYTES


def is_pattern(file: str, scheduler: str | None) -> bool:
    """Tell whether the argument stands for the files that match it."""
    return scheduler is not None or bool(set(file) & set("*?[") and not Path(file).exists())


def connected(scheduler: str | None) -> Any:
    """Return a context in which Dask runs on that cluster, or else on this machine's threads."""
    if scheduler is None:
        return nullcontext()
    require("dask", "dask", "distributed")
    from distributed import Client

    return Client(scheduler)


class Sources(NamedTuple):
    """A command's input."""

    file: str
    paths: list[str]
    is_pattern: bool
    scheduler: str | None

    def are_partitions(self, output: Path | None) -> bool:
        """Tell whether each file is handled by itself, rather than all as one table in memory."""
        if not (self.is_pattern or Path(self.file).is_dir()):
            return False
        is_large = self.is_pattern and not are_small(self.paths)
        return is_large or self.scheduler is not None or is_for_each(output)


def sources(file: str, reading: Reading, scheduler: str | None) -> Sources:
    """Return the files that the argument names."""
    if not is_pattern(file, scheduler):
        return Sources(file, reading.files(file), False, None)
    from paretoid.tables.many import matching

    return Sources(file, matching(file), True, scheduler)


def is_for_each(output: Path | None) -> bool:
    """Tell whether `--output` is a folder or a name with *, and so gives a file for each input."""
    return output is not None and ("*" in output.name or output.is_dir() or not output.suffix)
