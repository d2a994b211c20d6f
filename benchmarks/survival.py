"""NSGA-II's final population beside picks from its archive: the example in the manual."""

import runpy
from pathlib import Path


def run(data: Path | None) -> None:
    print()
    runpy.run_path(
        str(Path(__file__).parents[1] / "examples" / "nsga2_archive.py"), run_name="__main__"
    )
