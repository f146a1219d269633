"""Reads Excel's binary workbook, which has the parts of an xlsx with records in place of XML."""

import struct
from collections.abc import Iterator
from functools import partial
from io import BufferedReader
from typing import IO

from outfetch.convert.formats.office import sheets
from outfetch.convert.formats.office.binary.container import number, utf16
from outfetch.convert.formats.office.binary.xls_records import packed_number
from outfetch.convert.formats.office.grid import MAX_COLUMNS, Grid
from outfetch.convert.formats.office.number_formats import BUILT_IN, number_format
from outfetch.convert.formats.office.ooxml.xlsx import add_ticks, drawn
from outfetch.convert.formats.office.output import Block, Output
from outfetch.convert.formats.office.package import Package, Relationships
from outfetch.convert.formats.office.sheets import ERRORS, Font, RichText, Sheet, Style

_SHEET = 156
_OPTIONS = 153
_STRING = 19
_FONT = 43
_FORMAT = 44
_STYLE = 47
_CELL_STYLES = 617
_ROW = 0
_COLUMNS = 60
_MERGE = 176
_LINK = 494
_MARGINS = 479
_AUTHOR = 632
_COMMENT = 635
_COMMENT_TEXT = 637
# The kinds of cells. Most have a second for the result of a formula.
_PACKED = 2
_ERROR = (3, 11)
_BOOLEAN = (4, 10)
_NUMBER = (5, 9)
_TEXT = (6, 8)
_SHARED = 7
_RICH = 62
_CELLS = frozenset((*range(2, 12), _RICH))


def read_xlsb(package: Package, part: str, output: Output) -> Iterator[Block]:
    relationships, records = package.relationships(part), list(_records(package, part))
    book = _Workbook(package, relationships, output, any(kind == _OPTIONS and data[0] & 1 for kind, data in records))
    listed = []
    for data in (data for kind, data in records if kind == _SHEET):
        identifier, name = _texts(data, 8, 2)
        listed.append(Sheet(name, bool(data[0]), partial(book.sheet, relationships.target(identifier))))
    return sheets.workbook(output, listed)


class _Workbook:
    def __init__(self, package: Package, relationships: Relationships, output: Output, from_1904: bool) -> None:
        self._package, self._output = package, output
        self._fonts: dict[int, Font] = {}
        self._styles: dict[int, Style] = {}
        codes = dict(BUILT_IN)
        for kind, data in _records(package, relationships.first("styles")):
            if kind == _FORMAT:
                codes[number(data)] = _texts(data, 2)[0]
            elif kind == _FONT:
                self._fonts[len(self._fonts)] = sheets.font(
                    _texts(data, 21)[0], is_struck=bool(data[2] & 8), script=data[6]
                )
            elif kind == _CELL_STYLES:
                self._styles.clear()  # Those before were the named styles.
            elif kind == _STYLE:
                format = number_format(codes.get(number(data, 2), ""), from_1904)
                self._styles[len(self._styles)] = sheets.style(format, self._fonts.get(number(data, 4)))
        records = _records(package, relationships.first("sharedStrings"))
        self._strings = [self._string(data) for kind, data in records if kind == _STRING]

    def sheet(self, part: str) -> Iterator[Block]:
        output, grid, relationships = self._output, Grid(self._output), self._package.relationships(part)
        row, plain = 0, Style()
        cells: dict[int, str] = {}
        for kind, data in _records(self._package, part):
            if kind in _CELLS:
                if text := sheets.shown(
                    output, self._held(kind, data[8:]), self._styles.get(number(data, 4, 3), plain)
                ):
                    cells[min(number(data, 0, 4), MAX_COLUMNS)] = text
            elif kind in (_ROW, _MERGE, _LINK):
                grid.put(row, cells)
                cells = {}
            if kind == _ROW:
                row = number(data, 0, 4)
                grid.hidden_rows.update([row] * bool(data[11] & 0x10))
            elif kind == _COLUMNS and data[16] & 1:
                grid.hidden_columns.update(range(number(data, 0, 4), min(number(data, 4, 4), MAX_COLUMNS) + 1))
            elif kind == _MERGE:
                grid.merge(*_area(data))
            elif kind == _LINK and (target := relationships.target(_texts(data, 16)[0])):
                sheets.add_link(output, grid, _area(data), f"{target}#{_texts(data, 16, 2)[1]}".removesuffix("#"))
            elif kind == _MARGINS:
                for label, code in zip(("Header", "Footer") * 3, _texts(data, 2, 6), strict=True):
                    sheets.add_margin(output, label, code)
        grid.put(row, cells)
        self._comments(relationships.first("comments"), grid)
        for each in relationships.all("vmlDrawing"):
            add_ticks(output, grid, self._package.xml(each))
        yield from grid.blocks()
        yield from drawn(self._package, relationships, output)

    def _held(self, kind: int, data: bytes) -> float | str | RichText:
        if kind == _PACKED:
            return packed_number(number(data, 0, 4, signed=True))
        if kind in _NUMBER:
            return float(struct.unpack_from("<d", data)[0])
        if kind == _SHARED:
            return self._strings[number(data, 0, 4)]
        if kind in _TEXT:
            return _texts(data, 0)[0]
        if kind in _BOOLEAN:
            return "TRUE" if data[0] else "FALSE"
        return ERRORS.get(data[0], "#N/A") if kind in _ERROR else self._string(data)

    def _string(self, data: bytes) -> str | RichText:
        (text,), offset = _texts(data, 1), 5 + 2 * number(data, 1, 4)
        if not data[0] & 1:
            return text
        runs = struct.iter_unpack("<HH", data[offset + 4 : offset + 4 + 4 * number(data, offset, 4)])
        return sheets.rich_text(text, [(start, self._fonts.get(font)) for start, font in runs])

    def _comments(self, part: str, grid: Grid) -> None:
        authors: dict[int, str] = {}
        comment = bytes(20)
        for kind, data in _records(self._package, part):
            if kind == _AUTHOR:
                authors[len(authors)] = _texts(data, 0)[0]
            elif kind == _COMMENT:
                comment = data
            elif kind == _COMMENT_TEXT:
                author = authors.get(number(comment, 0, 4), "")
                sheets.add_comment(self._output, grid, *_area(comment[4:])[:2], author, _texts(data, 1)[0])


def _records(package: Package, part: str) -> Iterator[tuple[int, bytes]]:
    if part in package:
        source = BufferedReader(package.open(part))  # type: ignore[type-var]
        while source.peek(1):
            yield _varying(source), source.read(_varying(source))


def _varying(source: IO[bytes]) -> int:
    """A number in seven bits a byte."""
    total = 0
    for shift in (0, 7, 14, 21):
        (byte,) = source.read(1)
        total |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return total


def _texts(data: bytes, offset: int, count: int = 1) -> list[str]:
    """Strings in a row, each after its length. That of a missing one is -1."""
    texts = []
    for _ in range(count):
        end = offset + 4 + 2 * max(number(data, offset, 4, signed=True), 0)
        texts.append(utf16(data[offset + 4 : end]))
        offset = end
    return texts


def _area(data: bytes) -> tuple[int, int, int, int]:
    top, bottom, left, right = struct.unpack_from("<4I", data)
    return top, left, bottom, right
