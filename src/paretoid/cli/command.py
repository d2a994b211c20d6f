"""The `paretoid select` that is running, spelt for the reader of its report to run again."""

import os
import shlex
from pathlib import Path
from typing import Any

import typer

from paretoid.selection.result.rerun import WHOLE_ARCHIVE

# What the page adds by itself, what names particular picks, and where and how the work is done.
_LEFT_OUT = {
    *("include", "zoom", "versus", "alternatives", "variables", "within"),
    *("output", "details", "as_json", "plot", "report", "n_jobs", "scheduler", "progress"),
}
_FILES = "file", "join", "previous"


def shell_command(context: typer.Context) -> tuple[str, str]:
    """Return the command for a POSIX shell, and where to run it.

    A report is mailed, so the command names no folder above its files or the working directory.
    """
    given = {name: _listed(value) for name, value in context.params.items()}
    paths = [Path(path).absolute() for name in _FILES for path in given[name] if path != "-"]
    folder = Path.cwd()
    if not all(path.is_relative_to(folder) for path in paths):
        folder = Path(os.path.commonpath([path.parent for path in paths]))
        while set(str(folder)) & set("*?[") and not folder.is_dir():
            folder = folder.parent
    for name in _FILES:
        given[name] = [path if path == "-" else _from(folder, path) for path in given[name]]

    words = ["paretoid", "select", *given["file"]]
    for option in context.command.params:
        name, value = str(option.name), context.params.get(str(option.name))
        if name in _LEFT_OUT or name == "file" or value == option.default:
            continue
        if isinstance(value, bool):
            words.append((option.opts if value else option.secondary_opts)[0])
        else:
            words += [word for item in given.get(name, []) for word in (option.opts[0], str(item))]
    if given["file"] == ["-"]:
        note = "Run it in a shell, with the same input piped in."
    else:
        note = f"Run it in a shell, in the folder that holds {given['file'][0]}."
    return shlex.join(words), note + f" {WHOLE_ARCHIVE}" * bool(given["zoom"])


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _from(folder: Path, path: str) -> str:
    relative = Path(path).absolute().relative_to(folder).as_posix()
    return f"./{relative}" if relative.startswith("-") else relative
