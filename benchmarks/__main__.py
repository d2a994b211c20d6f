"""Run the benchmarks. Each is a module or package here with a `run(data)` that prints tables."""

import argparse
import platform
from importlib import import_module
from pathlib import Path

from paretoid.workers import usable_cores

NAMES = [
    "selection",
    "regret",
    "published",
    "hypervolume",
    "indicators",
    "scoring",
    "pareto_filter",
    "live_archive",
    "partitions",
    "dask_cluster",
    "large",
    "shapes",
    "survival",
    "clustering",
    "clustering_speed",
    "prediction",
    "dask_clustering",
    "real_sets",
    "wide_speed",
    "fmfcmdm",
    "baselines",
    "command_line",
    "reports",
    "studies.selection",
    "studies.clustering",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; default: all")
    parser.add_argument("--data", type=Path, help="the public sets; default: generated data")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no benchmark named {', '.join(sorted(unknown))}")
    print(f"{platform.machine()}, {usable_cores()} cores, Python {platform.python_version()}")
    for name in options.names or NAMES:
        print(f"\n## {name}")
        import_module(f"benchmarks.{name}").run(options.data)


if __name__ == "__main__":
    main()
