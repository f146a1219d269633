"""Reads the sheets of an OpenDocument spreadsheet. Each cell stores the text that it shows."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from xml.etree.ElementTree import Element

from outfetch.convert.formats.office import sheets
from outfetch.convert.formats.office.grid import MAX_COLUMNS, Grid
from outfetch.convert.formats.office.number_formats import general
from outfetch.convert.formats.office.odf.styles import marks
from outfetch.convert.formats.office.odf.text import ROW_GROUPS, Text
from outfetch.convert.formats.office.output import Block, flattened, in_cell
from outfetch.convert.formats.office.symbols import is_symbol_font
from outfetch.convert.formats.office.xmltree import integer, local_name, renamed

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CELL = f"{_TABLE}table-cell"
_REPEATED = f"{_TABLE}number-columns-repeated"
_STYLE = f"{_TABLE}style-name"
_FORMULA = f"{_TABLE}formula"
_ACROSS = f"{_TABLE}number-columns-spanned"
_DOWN = f"{_TABLE}number-rows-spanned"
_PARAGRAPH = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}p"
_VALUE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value"
_UNSIGNED = re.compile(r"[$€£¥￥]? ?(?=.*[1-9])[\d., ]+[%$€£¥]?")
_MAX_ROWS = 2**24


def read_sheets(text: Text, body: Element, masters: dict[str, Element]) -> Iterator[Block]:
    def listed() -> Iterator[sheets.Sheet]:
        for table in text.tree.children(body):
            if table.tag == "table":
                style = text.styles.properties("table", table.get("style-name"))
                master = masters.get(style.get("master-page-name", ""), Element(""))
                yield sheets.Sheet(
                    table.get("name", ""), style.get("display") == "false", partial(_sheet, text, table, master)
                )

    text.keeps_emphasis = False
    return sheets.workbook(text.output, listed())


def _sheet(text: Text, table: Element, master: Element) -> list[Block]:
    sheet = _Sheet(text)
    sheet.read(table)
    text.add_margins(master)
    return sheet.grid.blocks() + sheet.drawn


class _Sheet:
    def __init__(self, text: Text) -> None:
        self.grid = Grid(text.output)
        self.drawn: list[Block] = []
        self._text, self._output = text, text.output
        self._column_styles: list[str] = []
        self._is_plain: dict[str, bool] = {}
        self._row = 0
        self._comments: list[tuple[int, str, str]] = []

    def read(self, parent: Element) -> bool:
        """Returns False once the table is full. Rows keep their namespaces, which halves the time."""
        for element in self._text.tree.children(parent, rename=False):
            tag = local_name(element.tag)
            if tag == "table-row" or tag in ROW_GROUPS:
                if not (self._add_row(element) if tag == "table-row" else self.read(element)):
                    return False
            elif tag in ("shapes", "forms"):
                self.drawn += self._text.block(renamed(element))
            else:
                for column in renamed(element).iter("table-column"):
                    self._add_columns(column)
        return True

    def _add_columns(self, column: Element) -> None:
        first = len(self._column_styles)
        count = min(integer(column.get("number-columns-repeated"), 1), MAX_COLUMNS - first)
        self._column_styles += [column.get("default-cell-style-name", "")] * count
        if column.get("visibility", "visible") != "visible":
            self.grid.hidden_columns.update(range(first, first + count))

    def _add_row(self, row: Element) -> bool:
        cells, column, styles = {}, 0, self._column_styles
        for cell in row:
            repeats = integer(cell.get(_REPEATED), 1)
            if cell.tag == _CELL:
                if _ACROSS in cell.attrib or _DOWN in cell.attrib:
                    bottom, right = self._row + integer(cell.get(_DOWN), 1), column + integer(cell.get(_ACROSS), 1)
                    self.grid.merge(self._row, column, bottom - 1, right - 1)
                style = cell.get(_STYLE) or (styles[column] if 0 <= column < len(styles) else "")
                if shown := self._shown(cell, style, column):
                    for each in range(column, min(column + repeats, MAX_COLUMNS)):
                        cells[each] = shown
            column += max(repeats, 1)
        first = self._row
        self._row += min(max(integer(row.get(f"{_TABLE}number-rows-repeated"), 1), 1), _MAX_ROWS)
        for number in range(first, self._row) if cells else ():
            if row.get(f"{_TABLE}visibility", "visible") != "visible":
                self.grid.hidden_rows.add(number)
            if not self.grid.put(number, cells):
                return False
        while self._comments:
            sheets.add_comment(self._output, self.grid, first, *self._comments.pop(0))
        return True

    def _shown(self, cell: Element, style: str, column: int) -> str:
        formula, is_negative = cell.get(_FORMULA), cell.get(_VALUE, "").startswith("-")
        if len(cell) == 1 and cell[0].tag == _PARAGRAPH and not len(cell[0]) and self._changes_nothing(style):
            shown, has_text = self._output.cell((cell[0].text or "").replace("\n", " ")), True
        else:
            blocks = []
            for element in renamed(cell):
                if element.tag in ("p", "h"):
                    blocks += self._text.paragraph(element, cell=style)
                elif element.tag == "annotation":
                    words = "\n".join("".join(each.itertext()) for each in element.iter("p"))
                    self._comments.append((column, element.findtext("creator", ""), words))
                else:
                    (blocks if element.tag == "control" else self.drawn).extend(self._text.block(element))
            has_text = cell.find("p") is not None
            shown = in_cell(flattened(blocks)) or ("" if has_text else self._output.cell(_stored(cell)))
        if is_negative and _UNSIGNED.fullmatch(shown):
            shown = f"-{shown}"  # Only its colour says so.
        if formula:
            shown = sheets.with_formula(
                self._output, shown, formula.partition("=")[2], is_calculated=has_text or bool(shown)
            )
        return shown

    def _changes_nothing(self, style: str) -> bool:
        if style not in self._is_plain:
            properties = self._text.styles.properties("table-cell", style)
            self._is_plain[style] = "s" not in marks(properties) and not is_symbol_font(properties.get("font", ""))
        return self._is_plain[style]


def _stored(cell: Element) -> str:
    """The value of a cell whose program stored no text."""
    with suppress(ValueError):
        number = float(cell.get("value", ""))
        if cell.get("value-type") == "percentage":
            return f"{general(number * 100)}%"
        return f"{general(number)} {cell.get('currency', '')}"
    names = ("date-value", "time-value", "boolean-value", "string-value")
    return next(filter(None, map(cell.get, names)), "").removesuffix("T00:00:00")
