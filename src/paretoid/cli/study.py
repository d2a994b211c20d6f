"""`paretoid score`: the files of a study, the sets in them, and the reference front."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from paretoid.cli import groups
from paretoid.cli.archive import naming_cells, restated
from paretoid.cli.options import Data, Reading, numbers
from paretoid.cli.patterns import is_pattern
from paretoid.cli.screen import say
from paretoid.cli.source import opened
from paretoid.scoring.groups import worst_scores
from paretoid.scoring.reference import ReferenceCellError
from paretoid.selection.candidates.eligibility import eligible_rows
from paretoid.selection.candidates.table import InputTable
from paretoid.selection.options import Options
from paretoid.tables import Table
from paretoid.tables.errors import Option, ReadError
from paretoid.tables.stacking import Stacked
from paretoid.tables.tidying import ROW_NAMES
from paretoid.views import counted

_RULES = "where", "constraints", "tolerance", "feasible"  # by which a file may rule rows out


def matched(files: list[str]) -> tuple[list[str], bool]:
    """Return the files that the arguments name, and whether they are to be stacked."""
    if len(files) == 1 and not is_pattern(files[0], None):
        return files, False
    from paretoid.tables.many import matching

    return matching(files), True


def keys(table: Table, frame: pd.DataFrame, by: str | None, data: Data) -> list[Any]:
    """Return the keyword `by`. Without --by, each of several files is a set."""
    if by is None:
        return [groups.files_of(table, frame)] if isinstance(table, Stacked) else []
    return groups.keys(table, frame, by, data)


def with_empty_files(scores: pd.DataFrame, table: Table, paths: list[str]) -> pd.DataFrame:
    """Add the sets whose files have no rows, as those of runs that found nothing feasible have."""
    filled = set(table.files) if isinstance(table, Stacked) else set(paths)
    empty = [path for path in paths if path not in filled]
    names, own = scores.index.names, {str(name).casefold() for name in table.cells.columns}
    places = [word for word in groups.PLACES if word in names]
    if not empty or names == [None]:
        return scores
    if not (places and set(names) <= {*places, "run"} - own):
        say(f"No set is scored for {counted(len(empty), 'file')} without rows, such as {empty[0]}.")
        return scores

    def sets_of(files: list[str]) -> pd.DataFrame:
        return pd.DataFrame({word: groups.place_of(pd.Series(files), word) for word in places})

    sets, lost, place = scores.index.to_frame(index=False).astype(object), sets_of(empty), places[0]
    if "run" in names:  # after those of its place that have rows
        last = sets.groupby(place)["run"].max().reindex(lost[place], fill_value=0)
        lost["run"] = last.to_numpy(int) + lost.groupby(place).cumcount() + 1
    else:
        lost = lost[~lost[place].isin(sets_of(list(filled))[place])].drop_duplicates()
    sets = pd.concat([sets, lost[names]], ignore_index=True)
    cells = np.vstack([scores, np.tile(worst_scores(scores.columns), (len(lost), 1))])
    order = pd.Index(sets_of(paths)[place]).unique().get_indexer(pd.Index(sets[place]))
    order = order.argsort(kind="stable")
    result = pd.DataFrame(cells[order], sets.set_index(names).index[order], scores.columns)
    result.attrs = scores.attrs | {"empty_groups": scores.attrs["empty_groups"] + len(lost)}
    return result


class Reference(NamedTuple):
    """The file of the reference front, if there is one, and how to read it."""

    file: str | None
    reading: Reading

    @classmethod
    def named(cls, file: str | None, settings: list[str]) -> Self:
        """Take `settings` such as "sheet=front", each of which is an option of `Reading`."""
        known, values = [field.name for field in fields(Reading)], dict[str, Any]()
        for setting in settings:
            name, _, value = setting.partition("=")
            if name not in known or not value:
                raise ValueError(
                    f"--reference-reading takes NAME=VALUE with one of {', '.join(known)}, "
                    f"got {setting!r}"
                )
            if name == "join":
                values.setdefault(name, []).append(value)
            else:
                values[name] = numbers(name, value, int)[0] if name == "footer" else value
        return cls(file, Reading(**values))

    @property
    def paths(self) -> list[str]:
        return [] if self.file is None else matched([self.file])[0] + (self.reading.join or [])

    @contextmanager
    def opened(self, *, by_name: bool) -> Iterator[tuple[Table | None, pd.DataFrame | None]]:
        """Give the table and its front. A complaint about a cell of that names the file's line."""
        if self.file is None:
            yield None, None
            return
        is_many = is_pattern(self.file, None)
        with _own_options(), opened(self.file, self.reading, is_many=is_many) as table:
            front = _front(table, by_name and table.named)
        try:
            yield table, front
        except ReferenceCellError as error:
            with _own_options():
                raise restated(table, error, int(front.index[error.row])) from None


def _front(table: Table, by_name: bool) -> pd.DataFrame:
    """Return the rows that the table does not rule out, and the columns that may be objectives."""
    frame = table.values.reset_index(drop=True)
    if rules := {name: table.keywords[name] for name in _RULES if name in table.keywords}:
        with naming_cells(table):
            frame = frame.iloc[eligible_rows(InputTable(frame), Options(**rules)).rows]
    if not by_name and "objectives" in table.keywords:
        return frame.iloc[:, InputTable(table.values).find("", table.keywords["objectives"])]
    return frame.drop(columns=ROW_NAMES, errors="ignore")


@contextmanager
def _own_options() -> Iterator[None]:
    """Make the reader's advice name the option that applies to the reference."""

    def spell(option: Option) -> str:
        value = "none" if option == ("header", 0) else option.value
        return f"--reference-reading {option.name}={'...' if value is None else value}"

    try:
        yield
    except ReadError as error:
        error.args = (error.spelt(spell),)
        raise
