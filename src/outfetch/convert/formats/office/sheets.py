"""What the readers of workbooks share: a cell's look, and a sheet's links, comments and margins."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from outfetch.convert.characters import one_line
from outfetch.convert.formats.office.grid import MAX_COLUMNS, Grid
from outfetch.convert.formats.office.number_formats import NumberFormat, number_format
from outfetch.convert.formats.office.output import MARKDOWN, PLAIN, Block, Marks, Output, Span, in_cell, marks_of
from outfetch.convert.formats.office.symbols import in_font, is_symbol_font

HIDDEN_SHEET = "(hidden sheet)"
UNCALCULATED = "A cell that starts with = has a formula whose result the file does not store."
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}

_HYPERLINK = re.compile(r'HYPERLINK\(\s*"((?:[^"]|"")+)"\s*(?:[,;]\s*"((?:[^"]|"")*)"\s*\)|[,;)])', re.IGNORECASE)
_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d{1,7})")
# In a header: a font, a size, a colour, or a letter for a part of the page, a mark or a value such as the page number.
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|\d+|K[0-9A-Fa-f+-]{6}|.)', re.DOTALL)


class Font(NamedTuple):
    marks: Marks = PLAIN
    """Only those that change the meaning. Bold and italic cells are left plain."""
    name: str = ""
    """Only that of a font of symbols."""


class Style(NamedTuple):
    format: NumberFormat = number_format("General")
    font: Font | None = None
    """None if it changes nothing."""


RichText = Sequence[tuple[str, Font | None]]
"""Runs of text. One with no font has the cell's."""


class Sheet(NamedTuple):
    name: str
    is_hidden: bool
    read: Callable[[], Iterable[Block]]


def font(name: str, *, is_struck: bool, script: int) -> Font:
    """`script` is 1 for a superscript and 2 for a subscript."""
    return Font(marks_of(s=is_struck, sup=script == 1, sub=script == 2), name if is_symbol_font(name) else "")


def rich_text(text: str, starts: Sequence[tuple[int, Font | None]]) -> RichText:
    """`starts` has the place in `text` at which each font begins."""
    places = [(0, None), *starts, (len(text), None)]
    return [(text[start:end], font) for (start, font), (end, _) in pairwise(places)]


def style(format: NumberFormat, font: Font | None) -> Style:
    return Style(format, None if font == Font() else font)


def workbook(output: Output, sheets: Iterable[Sheet]) -> Iterator[Block]:
    """A heading and the blocks of each sheet that holds anything."""
    hidden = total = 0
    for sheet in sheets:
        total += 1
        if sheet.is_hidden and not output.is_full:
            hidden += 1
            continue
        name = output.inline([Span(one_line(sheet.name))])
        blocks = [*sheet.read(), *output.afterword()]
        if blocks:
            yield Block(f"{name} {HIDDEN_SHEET}" if sheet.is_hidden else name, "heading", 2)
            yield from blocks
    if hidden:
        output.only_in_full(f'Hidden sheets are left out: {hidden} of {total}. format="full" has them.')


def shown(output: Output, value: float | str | RichText, style: Style) -> str:
    """A cell's text."""
    if isinstance(value, float):
        value = style.format.number(value)
    elif style.format.changes_text and isinstance(value, str):
        value = style.format.text(value)
    if isinstance(value, str):
        if not style.font:
            return output.cell(value)
        value = [(value, None)]
    runs = ((text, font or style.font or Font()) for text, font in value)
    return in_cell(output.inline([Span(in_font(text, font.name), font.marks) for text, font in runs]))


def with_formula(output: Output, text: str, formula: str, *, is_calculated: bool) -> str:
    """A formula's result, as a link if it makes one. A program that writes a workbook may leave it to be calculated."""
    link = _HYPERLINK.search(formula) if is_calculated else _HYPERLINK.match(formula)
    href, label = (each.replace('""', '"') for each in link.groups("")) if link else ("", "")
    if is_calculated:
        return linked(output, text, href) if href and text else text
    if href:
        return linked(output, output.cell(label), href)
    output.note(UNCALCULATED)
    return output.cell(f"={formula or '(a shared formula)'}")


def add_control(output: Output, grid: Grid, anchor: Sequence[int], text: str) -> None:
    """`anchor` has the column and an offset, then the row and an offset, of two corners."""
    column, _, top, _, _, _, bottom, _ = anchor
    row = (top + bottom) // 2
    grid.change(row, {column: f"{grid.row(row).get(column, '')} {output.cell(text)}".strip()})


def linked(output: Output, text: str, href: str) -> str:
    """A cell's text as a link."""
    return output.inline([Span(text, MARKDOWN, href)]) if text else in_cell(output.inline([Span(href, PLAIN, href)]))


def add_link(output: Output, grid: Grid, area: tuple[int, int, int, int], href: str) -> None:
    top, left, bottom, right = area
    for row in range(top, min(bottom, top + 1000) + 1):
        cells = {column: text for column, text in grid.row(row).items() if left <= column <= right}
        grid.change(row, {column: linked(output, text, href) for column, text in cells.items() if "](" not in text})


def add_comment(output: Output, grid: Grid, row: int, column: int, author: str, text: str) -> None:
    """The table shows no cell's address, so the comment quotes its cell and the first of its row."""
    cells = grid.row(row)
    quoted = dict.fromkeys(filter(None, (cells[min(cells)] if cells else "", cells.get(column))))
    text = text.removeprefix(f"{author}:") if author else text
    about = f"{address(row, column)}: {', '.join(quoted)}".removesuffix(": ")
    output.comment(author, output.inline([Span(text)]), about)


def add_margin(output: Output, name: str, code: str) -> None:
    shows = {"&&": "&", "&L": " ", "&C": " ", "&R": " "}
    output.margin(name, output.paragraph([Span(_MARGIN_CODE.sub(lambda found: shows.get(found[0], ""), code))]))


def area(reference: str) -> tuple[int, int, int, int]:
    """The first row and column, then the last, of a range such as "B2:C7"."""
    corners = [(int(row) - 1, column_index(letters)) for letters, row in _REFERENCE.findall(reference.upper())]
    return (*corners[0], *corners[-1]) if corners else (0, -1, 0, -1)


def column_index(letters: str) -> int:
    number = 0
    for letter in letters[:3].upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return min(number, MAX_COLUMNS) - 1


def address(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"
