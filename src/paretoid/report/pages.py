"""Fill a template. The user's text reaches a page only escaped, or as JSON."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from paretoid.arrays import Floats
from paretoid.checks import one_of
from paretoid.plots import palette
from paretoid.tables import replacing

# Plotly takes 5 MB of a page, and the whole is to stay under 10.
DATA_BYTES = 4_000_000


def render(template: str, **fields: Any) -> str:
    """Return the template with its fields filled."""
    return _environment().get_template(template).render(**fields)


def page(template: str, data: dict[str, Any], path: str | Path | None, **fields: Any) -> str:
    """Return a page whose script draws `data`, and write it to `path` if there is one."""
    plotly = files("plotly").joinpath("package_data", "plotly.min.js").read_text("utf-8")
    tones = {"archive": palette.ARCHIVE, "ink": palette.INK, "rule": palette.RULE}
    data = data | tones | {"colours": palette.COLOURS}
    html = render(template, data=data, plotly=plotly, **fields)
    if path is not None:
        one_of("the page's extension", Path(path).suffix.lower(), (".html", ".htm"))
        with replacing(path) as draft:
            draft.write_text(html, "utf-8")
    return html


def rounded(values: Floats, digits: int = 6) -> list[float]:
    """Return numbers with `digits` digits of their spread, to keep the page small."""
    spread = float(np.ptp(values)) or float(np.abs(values).max()) or 1.0
    places = digits - int(np.ceil(np.log10(spread)))
    return [round(value, places) for value in values.tolist()]


def to_json(data: Any, **_: Any) -> str:
    """Return compact JSON of anything that holds arrays."""
    return json.dumps(data, separators=(",", ":"), default=lambda array: array.tolist())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("paretoid.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.policies["json.dumps_function"] = to_json
    return environment
