"""Quality indicators for any sets of solutions, against one reference front and on one scale."""

from paretoid.scoring.interface import score

__all__ = ["score"]
