"""What a workbook's XML shows and the library does not: its unpacked size, and its formulas."""

import html
import math
import re
from xml.etree import ElementTree
from zipfile import ZipFile

from paretoid.tables.errors import ReadError
from paretoid.tables.limits import LIMITS, within_limit

# A sheet is loaded as a full grid. It may span so many cells, and so many more for each filled one.
_FREE_SPAN, _SPAN_PER_CELL = 500_000, 50
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_ROW = re.compile(rb'<row [^>]*?\br="(\d+)"')
_BEYOND_Z = re.compile(rb'r="([A-Z]{2,3})\d')
_SHARED_TEXT = re.compile(rb'\bt="s"[^>]*>\s*<(?:\w+:)?v>(\d+)')
_FORMULA_OF_ZERO = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*><f[^>]*>([^<]*)</f><v>0</v>')
_FORMULA_OF_MORE = re.compile(rb"</f><v>(?!0?</v>)")


class Package:
    """The parts of an .xlsx file."""

    def __init__(self, archive: ZipFile) -> None:
        within_limit("bytes", sum(part.file_size for part in archive.infolist()))
        self._archive = archive
        self._parts = {name.casefold().removeprefix("xl/"): name for name in archive.namelist()}
        shared = re.split(rb"<(?:\w+:)?si\b", self._part("sharedStrings.xml"))
        self._shared_lengths = list(map(len, shared[1:]))

    def check_size(self, sheet: str) -> None:
        """Refuse a sheet that would unpack to far more than it holds, before the library does so.

        It fills the grid up to the farthest cell, and copies shared text into each cell with it.
        """
        xml, lengths = self._sheet(sheet), self._shared_lengths
        if max(lengths, default=0) * xml.count(b't="s"') > LIMITS["bytes"]:
            within_limit("bytes", sum(lengths[int(text)] for text in _SHARED_TEXT.findall(xml)))
        _check_span(sheet, xml)

    def uncalculated(self, sheet: str) -> dict[tuple[int, int], str]:
        """Return the formulas by row and column, if 0 only stands in for the value of each.

        XlsxWriter, and so Polars and pandas, save them so, and ask the spreadsheet to calculate.
        """
        if b'fullCalcOnLoad="1"' not in self._part("workbook.xml"):
            return {}
        if b"</f>" not in (xml := self._sheet(sheet)) or _FORMULA_OF_MORE.search(xml):
            return {}
        return {
            (int(row) - 1, _column_number(letters) - 1): f"={html.unescape(formula.decode())}"
            for letters, row, formula in _FORMULA_OF_ZERO.findall(xml)
        }

    def _part(self, path: str) -> bytes:
        name = self._parts.get(path.casefold().removeprefix("/").removeprefix("xl/"))
        return self._archive.read(name) if name else b""

    def _sheet(self, name: str) -> bytes:
        if not (book := self._part("workbook.xml")):  # .ods and .xlsb have none
            return b""
        sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
        entry = next(sheet for sheet in sheets if sheet.get("name") == name)
        wanted = next(value for key, value in entry.items() if key.endswith("}id"))
        links = ElementTree.fromstring(self._part("_rels/workbook.xml.rels"))
        return self._part(next(link.attrib["Target"] for link in links if link.get("Id") == wanted))


def _check_span(sheet: str, xml: bytes) -> None:
    """Refuse a sheet whose filled cells are few for the rectangle from A1 that holds them."""
    if last := _ROW.match(xml, max(xml.rfind(b"<row "), 0)):  # a bound that takes little time
        width = max(map(_column_number, set(_BEYOND_Z.findall(xml))), default=26)
        if int(last[1]) * width <= _FREE_SPAN + _SPAN_PER_CELL * xml.count(b"</c>"):
            return
    places = _FILLED_CELL.findall(xml)
    ends = {  # the last cell of each column
        (letters + row).decode(): (_column_number(letters), int(row))
        for letters, row in dict(places).items()
    }
    span = math.prod(map(max, zip(*ends.values(), strict=True)))
    if span > _FREE_SPAN + _SPAN_PER_CELL * len(places):
        far = max(ends, key=lambda cell: math.prod(ends[cell]))
        raise ReadError(
            f"cell {far} of the sheet {sheet!r} lies far from the rest, and makes "
            f"{len(places):,} cells span {span:,}: delete it, even if it looks empty"
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
