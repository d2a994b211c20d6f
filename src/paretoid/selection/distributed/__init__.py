"""Selection from an archive in many partitions, on Dask. Only summaries travel."""

from paretoid.selection.distributed.partitions import Partitions, Source
from paretoid.selection.distributed.result import DistributedSelection
from paretoid.selection.distributed.rounds import select_distributed

__all__ = ["DistributedSelection", "Partitions", "Source", "select_distributed"]
