"""Reads a workbook of Excel 5 to 2003."""

import re
import struct
from collections.abc import Iterator
from functools import partial

from outfetch.convert.formats.office import sheets
from outfetch.convert.formats.office.binary.container import Container, code_page, number, utf16
from outfetch.convert.formats.office.binary.xls_records import Cursor, Record, packed_number, records
from outfetch.convert.formats.office.errors import encrypted
from outfetch.convert.formats.office.grid import Grid
from outfetch.convert.formats.office.number_formats import BUILT_IN, number_format
from outfetch.convert.formats.office.output import HOW_TO_SEE, Block, Output, Span
from outfetch.convert.formats.office.sheets import ERRORS, Font, RichText, Sheet, Style
from outfetch.convert.formats.office.symbols import TICKED, UNTICKED

NO_RESULTS = f"A sheet has formulas, but no stored result for any, so their cells are empty. To see them, {HOW_TO_SEE}."

_PASSWORD = 0x2F
_CODE_PAGE = 0x42
_FROM_1904 = 0x22
_FONT = 0x31
_FORMAT = 0x41E
_STYLE = 0xE0
_SHEET = 0x85
_STRINGS = 0xFC
_SHARED = 0xFD
_NUMBER = 0x203
_PACKED = 0x27E
_PACKED_ROW = 0xBD
_BOOLEAN = 0x205
_FORMULA = 0x06
_RESULT = 0x207
_LABELS = (0x204, 0xD6)
_CELLS = frozenset((_SHARED, _NUMBER, _PACKED, _PACKED_ROW, _BOOLEAN, _FORMULA, *_LABELS))
_ROW = 0x208
_COLUMNS = 0x7D
_MERGES = 0xE5
_LINK = 0x1B8
_COMMENT = 0x1C
_DRAWING = 0xEC
_OBJECT = 0x5D
_OBJECT_TEXT = 0x1B6
_MARGINS = {0x14: "Header", 0x15: "Footer"}
# The kinds of sheets, and of objects.
_CHART_SHEET, _PROGRAM = 2, 6
_CHART = 5
_PICTURE = 8
_TICKS = (11, 12)
_NOTE = 25
_ANCHOR = re.compile(b"\x10\xf0\x12\0\0\0..(.{16})", re.DOTALL)
_TICK_STATE = b"\x12\0\x08\0"
_URL = re.compile(b"\xe0\xc9\xea\x79\xf9\xba\xce\x11.{8}(....)", re.DOTALL)
# In a formula, whose operators follow their operands: a string, and HYPERLINK after a second string or a cell.
_STRING = b"\x17"
_CALLS_HYPERLINK = re.compile(rb"(?:[\x24\x44].{4})?(?:\x19\x40..)*[\x22\x42\x62][\x01\x02]\x67\x01", re.DOTALL)


def read_xls(container: Container, output: Output) -> Iterator[Block]:
    book = _Workbook(container.read("Workbook") or container.read("Book"), output)
    return sheets.workbook(output, book.sheets)


class _Workbook:
    def __init__(self, stream: bytes, output: Output) -> None:
        self.stream, self.output = stream, output
        self.encoding = "" if number(stream, 4) >= 0x600 else "cp1252"
        self.sheets: list[Sheet] = []
        self.strings: list[str | RichText] = []
        self._fonts: dict[int, Font] = {}
        codes, styles, from_1904 = dict(BUILT_IN), [], False
        for record in records(stream, 0):
            kind, data, _ = record
            if kind == _PASSWORD:
                raise encrypted()
            if kind == _CODE_PAGE and self.encoding:
                self.encoding = code_page(number(data))
            elif kind == _FROM_1904:
                from_1904 = bool(number(data))
            elif kind == _FONT:
                # No font has the number 4.
                font = sheets.font(
                    self.at(record, 14).text(1), is_struck=bool(number(data, 2) & 8), script=number(data, 8)
                )
                self._fonts[len(self._fonts) + (len(self._fonts) >= 4)] = font
            elif kind == _FORMAT:
                codes[number(data)] = self.at(record, 2).text(1 if self.encoding else 2)
            elif kind == _STYLE:
                styles.append((number(data, 2), number(data)))
            elif kind == _SHEET:
                self._add_sheet(record)
            elif kind == _STRINGS:
                cursor = self.at(record, 8)
                while cursor and len(self.strings) < number(data, 4, 4):
                    self.strings.append(self.string(cursor))
        self.styles = {
            index: sheets.style(number_format(codes.get(code, ""), from_1904), self._fonts.get(font))
            for index, (code, font) in enumerate(styles)
        }

    def at(self, record: Record, offset: int = 0) -> Cursor:
        return Cursor(record, offset, self.encoding)

    def string(self, cursor: Cursor) -> str | RichText:
        text, runs = cursor.rich_text(cursor.number())
        return sheets.rich_text(text, [(start, self._fonts.get(font)) for start, font in runs]) if runs else text

    def _add_sheet(self, record: Record) -> None:
        name, (state, kind) = self.at(record, 6).text(1), record.data[4:6]
        if kind == _CHART_SHEET:
            self.output.objects += 1
        elif kind != _PROGRAM:
            self.sheets.append(Sheet(name, bool(state & 3), partial(_read_sheet, self, number(record.data, 0, 4))))


def _read_sheet(book: _Workbook, offset: int) -> list[Block]:
    sheet = _Sheet(book)
    for record in records(book.stream, offset):
        sheet.add(record)
    return sheet.blocks()


class _Sheet:
    def __init__(self, book: _Workbook) -> None:
        self._book, self._output = book, book.output
        self._grid = Grid(book.output)
        self._row = 0
        self._cells: dict[int, str] = {}
        self._formula = b""
        self._results: set[bool] = set()  # Whether each formula has one.
        self._shape = b""
        self._anchor: tuple[int, ...] = (0,) * 8
        self._comments: dict[int, str] = {}
        self._drawn: list[Block] = []

    def blocks(self) -> list[Block]:
        self._end_row(0)
        if self._results == {False}:
            self._output.note(NO_RESULTS)
        return self._grid.blocks() + self._drawn

    def add(self, record: Record) -> None:
        (kind, data, _), grid = record, self._grid
        if kind in _CELLS:
            self._add_cell(record)
        elif kind == _RESULT and self._formula:
            self._put(self._formula, self._book.string(self._book.at(record)))
        elif kind == _ROW:
            grid.hidden_rows.update([number(data)] * bool(number(data, 12) & 0x20))
        elif kind == _COLUMNS and number(data, 8) & 1:
            grid.hidden_columns.update(range(number(data), min(number(data, 2), 255) + 1))
        elif kind == _MERGES:
            for offset in range(2, len(data) - 7, 8):
                grid.merge(*_area(data, offset))
        elif kind in _MARGINS and data:
            sheets.add_margin(self._output, _MARGINS[kind], self._book.at(record).text(1 if self._book.encoding else 2))
        elif kind == _LINK and (href := _target(data)):
            self._end_row(0)
            sheets.add_link(self._output, grid, _area(data, 0), href)
        elif kind in (_DRAWING, _OBJECT, _OBJECT_TEXT, _COMMENT):
            self._end_row(0)
            self._add_drawing(record)

    def _add_cell(self, record: Record) -> None:
        kind, data, _ = record
        if kind == _SHARED:
            index = number(data, 6, 4)
            self._put(data, self._book.strings[index] if index < len(self._book.strings) else "")
        elif kind == _PACKED:
            self._put(data, packed_number(number(data, 6, 4, signed=True)))
        elif kind == _PACKED_ROW:
            for index, offset in enumerate(range(4, len(data) - 7, 6)):
                self._put(data, packed_number(number(data, offset + 2, 4, signed=True)), index)
        elif kind in _LABELS:
            self._put(data, self._book.string(self._book.at(record, 6)))
        elif kind == _BOOLEAN:
            self._put(data, _constant(data[6], is_error=bool(data[7])))
        elif kind == _NUMBER or data[12:14] != b"\xff\xff":
            self._results.update([True] * (kind == _FORMULA))
            self._put(data, struct.unpack_from("<d", data, 6)[0])
        else:
            # A result that is text comes in the next record.
            self._formula = data
            self._put(data, _constant(data[8], is_error=data[6] == 2) if data[6] in (1, 2) else "")
            self._results.update([data[6] != 3] * (data[6] != 3 or number(data, 2) not in self._cells))

    def _put(self, cell: bytes, held: float | str | RichText, index: int = 0) -> None:
        """`cell` starts with its row and its column. `index` counts the cells of a record that has several."""
        if (row := number(cell)) != self._row:
            self._end_row(row)
        text = sheets.shown(self._output, held, self._book.styles.get(number(cell, 4 + 6 * index)) or Style())
        if cell is self._formula and cell[22:23] == _STRING and not self._book.encoding:
            text = self._linked(text, cell[22 : 22 + number(cell, 20)])
        if text:
            self._cells[number(cell, 2) + index] = text

    def _linked(self, text: str, formula: bytes) -> str:
        cursor = Cursor(Record(_FORMULA, formula, []), 1)
        href, rest = cursor.text(1), cursor.take(len(formula))
        cursor = Cursor(Record(_FORMULA, rest, []), 1)
        label, rest = (cursor.text(1), cursor.take(len(rest))) if rest[:1] == _STRING else ("", rest)
        return (
            sheets.linked(self._output, text or self._output.cell(label), href)
            if _CALLS_HYPERLINK.fullmatch(rest)
            else text
        )

    def _end_row(self, next_row: int) -> None:
        self._grid.put(self._row, self._cells)
        self._row, self._cells = next_row, {}

    def _add_drawing(self, record: Record) -> None:
        """A shape's place comes first, then its kind, then its text."""
        (kind, data, more), output, encoding = record, self._output, self._book.encoding
        if kind == _OBJECT:
            self._shape = data
            output.objects += number(data, 4) == _CHART
            output.pictures += number(data, 4) == _PICTURE
        elif kind == _COMMENT:
            author = "" if encoding else self._book.at(record, 8).text()
            text = self._book.at(record, 4).text() if encoding else self._comments.get(number(data, 6), "")
            sheets.add_comment(output, self._grid, number(data), number(data, 2), author, text)
        elif kind == _OBJECT_TEXT:
            text = Cursor(record, len(data)).rich_text(number(data, 10))[0] if number(data, 10) else ""
            if number(self._shape, 4) == _NOTE:
                self._comments[number(self._shape, 6)] = text
            elif number(self._shape, 4) in _TICKS:
                tick = TICKED if number(self._shape.partition(_TICK_STATE)[2]) == 1 else UNTICKED
                sheets.add_control(output, self._grid, self._anchor, f"{tick} {text}")
            else:
                self._drawn += output.paragraph([Span(text)])
        for anchor in _ANCHOR.findall(b"".join((data, *more)))[-1:]:
            self._anchor = struct.unpack("<8H", anchor)


def _constant(code: int, *, is_error: bool) -> str:
    return ERRORS.get(code, "#N/A") if is_error else "TRUE" if code else "FALSE"


def _area(data: bytes, offset: int) -> tuple[int, int, int, int]:
    top, bottom, left, right = struct.unpack_from("<4H", data, offset)
    return top, left, bottom, right


def _target(link: bytes) -> str:
    """The address of a link, if it leads to the web."""
    if not (found := _URL.search(link, 32)):
        return ""
    end = found.end() + number(found[1], 0, 4)
    address, place = (utf16(each).partition("\0")[0] for each in (link[found.end() : end], link[end + 4 :]))
    return f"{address}#{place}" if place and number(link, 28) & 8 else address
