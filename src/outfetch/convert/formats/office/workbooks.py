"""An xlsx workbook's sheets, and a streaming reader for large ones.

anydoc holds about 1.8 KB for each cell, so it would pass the worker's memory cap at 200,000 cells. This reader gives
values as they are stored, apart from dates.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple
from xml.etree.ElementTree import Element, iterparse

from outfetch.convert.formats.office.package import Package

LARGE_XML_BYTES = 3_000_000
_WORKBOOK, _STRINGS = "xl/workbook.xml", "xl/sharedStrings.xml"
_MAX_COLUMNS = 16384
# ECMA-376, 18.8.30, with those of the East Asian locales.
_BUILT_IN_DATES = {*range(14, 23), *range(27, 37), *range(45, 48), *range(50, 59)}
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|General')


class Sheet(NamedTuple):
    name: str
    part: str
    hidden: bool


def sheets(package: Package) -> list[Sheet]:
    targets = package.targets(_WORKBOOK)
    return [
        Sheet(
            sheet.get("name", ""),
            next((targets.get(value, "") for key, value in sheet.items() if key.endswith("}id")), ""),
            sheet.get("state", "visible") != "visible",
        )
        for sheet in package.xml(_WORKBOOK).iterfind(".//{*}sheet")
    ]


def is_large(package: Package) -> bool:
    parts = (_STRINGS, *(sheet.part for sheet in sheets(package)))
    return sum(package.sizes.get(part, 0) for part in parts if part.endswith(".xml")) > LARGE_XML_BYTES


def markdown_lines(package: Package, shown: Iterable[Sheet]) -> Iterator[str]:
    """A heading and a table for each sheet."""
    values = _Values(package)
    for sheet in shown:
        if sheet.part not in package.sizes:
            continue
        yield f"\n## {sheet.name}\n"
        with package.open(sheet.part) as part:
            stated = re.search(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)', part.read(4096))
        width = 0
        for row in _elements(package, sheet.part, "}row"):
            if not any(cells := values.of_row(row)):
                continue
            is_first = not width
            width = width or max(len(cells), min(_column(stated[1].decode()) + 1, 100) if stated else 0)
            yield f"| {' | '.join(cells + [''] * (width - len(cells)))} |"
            if is_first:
                yield "|" + " --- |" * width


class _Values:
    def __init__(self, package: Package) -> None:
        self._strings = list(map(_text, _elements(package, _STRINGS, "}si"))) if _STRINGS in package.sizes else []
        styles = package.xml("xl/styles.xml")
        dates = {str(number) for number in _BUILT_IN_DATES} | {
            each.get("numFmtId")
            for each in styles.iterfind("{*}numFmts/*")
            if re.search("[ymdhs]", _LITERAL.sub("", each.get("formatCode", "")), re.IGNORECASE)
        }
        formats = styles.iterfind("{*}cellXfs/*")
        self._date_styles = {str(index) for index, each in enumerate(formats) if each.get("numFmtId") in dates}
        settings = package.xml(_WORKBOOK).find("{*}workbookPr")
        from_1904 = settings is not None and settings.get("date1904") in ("1", "true")
        self._epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)

    def of_row(self, row: Element) -> list[str]:
        cells: list[str] = []
        for cell in row:
            if value := self._of_cell(cell):
                cells += [""] * (_column(cell.get("r", "")) - len(cells))
                cells.append(value.replace("|", r"\|").replace("\r", "").replace("\n", "<br>"))
            elif cell.get("r") is None:
                cells.append("")
        return cells

    def _of_cell(self, cell: Element) -> str:
        if not len(cell):
            return ""
        kind, last = cell.get("t", "n"), cell[-1]
        if kind == "inlineStr":
            return _text(last)
        value = last.text or ""
        if cell[0].tag.endswith("}f") and (last is cell[0] or (not value and kind == "n")):  # It was never calculated.
            return f"={cell[0].text or ''}"
        if kind == "b":
            return "TRUE" if value == "1" else "FALSE"
        with suppress(ValueError, OverflowError, IndexError):
            if kind == "s":
                return self._strings[int(value)]
            if kind == "n" and cell.get("s") in self._date_styles:
                moment = self._epoch + timedelta(seconds=round(float(value) * 86400))
                return str(moment.time()) if float(value) < 1 else str(moment).removesuffix(" 00:00:00")
            if kind == "n" and len(value) > 16:
                return f"{float(value):.15g}"  # As Excel shows it, without the binary rounding error.
        return value


def _elements(package: Package, part: str, tag_end: str) -> Iterator[Element]:
    with package.open(part) as source:
        for _, element in iterparse(source):
            if element.tag.endswith(tag_end):
                yield element
                element.clear()


def _text(string: Element) -> str:
    """Plain or in runs, and without a phonetic guide."""
    return "".join(["".join(child.itertext()) for child in string if child.tag.endswith(("}t", "}r"))])


def _column(reference: str) -> int:
    """The index of the column of a cell such as "AB7"."""
    number = 0
    for letter in reference.rstrip("0123456789")[:3]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return min(number, _MAX_COLUMNS) - 1
