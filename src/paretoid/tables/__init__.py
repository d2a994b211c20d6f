"""Read tables as people save them, and write results back."""

from paretoid.drafts import replacing
from paretoid.tables.reading import read
from paretoid.tables.table import Table
from paretoid.tables.writing import FORMATS, as_text, write, write_csv, write_json

__all__ = ["FORMATS", "Table", "as_text", "read", "replacing", "write", "write_csv", "write_json"]
