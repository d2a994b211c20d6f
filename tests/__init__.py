"""A package, so that the benchmarks find these twins before any peer's stray `tests`."""
