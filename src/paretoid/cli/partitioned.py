"""`paretoid cluster` and `predict` on many files: each is labelled and written where it lives."""

import errno
import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from paretoid import tables
from paretoid.checks import one_of
from paretoid.cli.destinations import added
from paretoid.cli.new_rows import Tally, Wanted, has_room_for_memberships, new_columns
from paretoid.cli.options import Reading
from paretoid.cli.patterns import Sources, is_for_each
from paretoid.clustering.saving.loaded import SavedModel
from paretoid.views import counted
from paretoid.workers import thread_count

if TYPE_CHECKING:
    from paretoid.tables.many import File, Files


def files_of(given: Sources, reading: Reading) -> "Files":
    from paretoid.tables.many import read_many

    return read_many(given.file, **reading.keywords())


def refuse(options: Mapping[str, Any]) -> None:
    """Refuse any of these options that was given."""
    for name in (name for name, value in options.items() if value):
        raise ValueError(f"{name} needs all the rows in memory, not in partitions")


def features_in(wanted: Wanted, file: "File") -> Any:
    """Return a partition's features. It may have no rows."""
    return np.empty((0, 0)) if file.table is None else wanted.features(file.table)


class Outputs(NamedTuple):
    """A file for each partition. In `template`, * stands for the input's name."""

    folder: Path
    template: str | None  # None keeps each input's format
    inputs: list[str]

    @classmethod
    def at(cls, output: Path | None, inputs: list[str]) -> Self:
        """Check `--output` before any work is done."""
        if output is None or not is_for_each(output):
            raise ValueError(
                "files in partitions get an output each: give -o a folder, or a name with * for "
                "the input's, as in -o 'labelled/*.parquet'"
            )
        folder, template = (output.parent, output.name) if "*" in output.name else (output, None)
        if template is not None:
            one_of("the extension of --output", output.suffix.lower(), tables.FORMATS)
        if not folder.parent.is_dir():
            raise OSError(errno.ENOENT, "its folder does not exist", str(folder))
        if folder.exists() and not folder.is_dir():
            raise OSError(errno.ENOTDIR, "it is no folder", str(folder))
        return cls(folder, template, inputs)

    def names(self, files: "Files") -> list[str]:
        """Return each partition's output. Parts of one file are told apart by their first row."""
        places = [files.place(at) for at in range(len(files))]
        parts = Counter(name for name, _ in places)
        common = os.path.commonpath([Path(name).absolute().parent for name in parts])
        names = []
        for name, first_row in places:
            path = Path(name).absolute().relative_to(common)
            stem = "-".join(path.with_suffix("").parts) + f"-{first_row:012}" * (parts[name] > 1)
            suffix = path.suffix if path.suffix.lower() in tables.FORMATS else ".csv"
            names.append((self.template or f"*{suffix}").replace("*", stem))
        for name, count in Counter(map(str.casefold, names)).most_common(1):
            if count > 1:
                raise ValueError(f"{count} inputs would be written to {self.folder / name}")
        taken = {_identity(Path(path)) for path in (*self.inputs, *parts)}
        for target in (self.folder / name for name in names):
            if target.exists() and _identity(target) in taken:
                raise ValueError(f"--output would overwrite the input {target}: give another name")
            if target.exists() and (target.is_dir() or not os.access(target, os.W_OK)):
                raise OSError(errno.EACCES, "it is read-only, or a folder", str(target))
        return names

    def write(self, files: "Files", model: Any, wanted: Wanted, *, marked: bool) -> Tally:
        """Label and write every partition. No output is replaced unless all have been written."""
        import dask

        from paretoid.selection.distributed.partitions import merged

        names = self.names(files)
        shared = dask.delayed(SavedModel(model._model(), n_jobs=1), traverse=False)
        self.folder.mkdir(exist_ok=True)
        with _staging(self.folder) as drafts:
            tasks = [
                files.task(partial(_label, wanted, marked, drafts / name), at, shared)
                for at, name in enumerate(names)
            ]
            tally: Tally = merged(_total, tasks).compute(
                optimize_graph=False, num_workers=thread_count(model.n_jobs)
            )
            for name, has_rows in zip(names, tally.written, strict=True):
                if has_rows:
                    (drafts / name).replace(self.folder / name)
        return tally

    def written(self, files: "Files") -> str:
        return f"Wrote the outputs of {counted(len(files), 'partition')} to {self.folder}"


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """Give a hidden folder for drafts, and remove it even while tasks are still writing there."""
    with TemporaryDirectory("", ".paretoid-", folder, True) as name:
        (drafts := Path(name).absolute() / "drafts").mkdir()
        for path in drafts.parent, drafts:
            path.chmod(folder.stat().st_mode)  # workers may run as other users
        try:
            yield drafts
        finally:
            with suppress(OSError):  # when one task fails the others go on, but find no folder
                drafts.rename(drafts.with_name("closed"))


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _label(wanted: Wanted, marked: bool, path: Path, file: "File", _: int, model: Any) -> Tally:
    from paretoid.clustering.distributed import naming

    k = model.n_clusters_
    if file.table is None:
        return Tally(np.zeros(k + 1, np.int64), 0, (False,))
    X, shares = wanted.features(file.table), has_room_for_memberships(math.inf, k)
    with naming(file):
        new = new_columns(model, X, shares=shares, scores=False, marked=marked)
    tables.write(added(file.table.rows().drop(columns=wanted.vectors(file.table)), new), path)
    return Tally.of(new, k, wanted.unseen(X) if marked else ())


def _total(*tallies: Tally) -> Tally:
    sizes, unfamiliar, written, unseen = zip(*tallies, strict=True)
    return Tally(np.sum(sizes, axis=0), sum(unfamiliar), sum(written, ()), sum(unseen, ()))
