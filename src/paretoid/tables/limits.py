"""The largest input that is read into memory."""

from paretoid.tables.errors import ReadError

LIMITS = {"bytes": 2**31, "columns": 16_384, "cells": 250_000_000}


def within_limit(what: str, count: int) -> None:
    """Refuse `count` bytes, columns or cells if that is too many."""
    if count > LIMITS[what]:
        raise ReadError(f"it holds more than the limit of {LIMITS[what]:,} {what}")
