"""Fill a template. The user's text reaches a page only escaped, or as JSON."""

import json
import posixpath
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from paretoid.checks import one_of
from paretoid.drafts import replacing
from paretoid.plots import palette
from paretoid.views import counted

MOST_BYTES = 10_000_000
_DATA_BYTES = 8_000_000  # the rest is for the markup, the styles and the script
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)


def render(template: str, **fields: Any) -> str:
    """Return the template with its fields filled."""
    return _environment().get_template(template).render(**fields)


def page(name: str, fields: Callable[[int], dict[str, Any]], path: str | Path | None) -> str:
    """Return a page under `MOST_BYTES`, and write it to `path` if there is one.

    `fields` fills the template with about so many bytes of data. If the page is too large all the
    same, it is asked again for less.
    """
    if path is not None:
        one_of("the page's extension", Path(path).suffix.lower(), (".html", ".htm"))
    assets = {"script": _script(f"{name}/main.js"), "styles": _styles()}
    for halvings in range(8):
        html = render(f"{name}.html", **assets, **fields(_DATA_BYTES >> halvings))
        if len(html.encode()) < MOST_BYTES:
            break
    else:
        raise ValueError("the names of the columns and groups are too long for a page of 10 MB")
    if path is not None:
        with replacing(path) as draft:
            draft.write_text(html, "utf-8")
    return html


def to_json(data: Any, **_: Any) -> str:
    """Return compact JSON of anything that holds arrays."""
    return json.dumps(
        data,
        separators=(",", ":"),
        ensure_ascii=False,
        allow_nan=False,
        default=lambda array: array.tolist(),
    )


def listing(items: list[str], most: int = 8) -> str:
    """Return the first few items, and how many more there are."""
    return ", ".join(items[:most]) + f" and {len(items) - most:,} more" * (len(items) > most)


@cache
def _script(entry: str) -> str:
    """Join a module and all that it imports, each once and after its own imports.

    A page that is one file cannot import, so the modules share one scope.
    """
    sources: dict[str, str] = {}

    def add(name: str) -> None:
        text = _asset(name)
        for target in _IMPORT.findall(text):
            if (other := posixpath.normpath(f"{name}/../{target}")) not in sources:
                add(other)
        sources[name] = re.sub(r"^export ", "", _IMPORT.sub("", text), flags=re.MULTILINE)

    add(entry)
    return "\n".join(sources.values())


def _styles() -> str:
    return "\n".join(_asset(f"styles/{name}.css") for name in ("page", "tables", "plots", "print"))


def _asset(name: str) -> str:
    return files("paretoid.report").joinpath("assets", *name.split("/")).read_text("utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("paretoid.report"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_function"] = to_json
    environment.filters |= {
        "counted": counted,
        "whole": "{:,}".format,
        "percent": lambda share: f"{100 * share:.2f}%",
        "ink": palette.ink_on,
        "listing": listing,
    }
    return environment
