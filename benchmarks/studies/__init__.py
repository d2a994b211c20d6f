"""The experiments of both papers, each repeatable with one command."""
