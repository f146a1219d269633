"""Writes an OpenDocument chart as the table of values that it keeps, which has NaN in its gaps."""

import math
from xml.etree.ElementTree import Element

from outfetch.convert.formats.office import sheets
from outfetch.convert.formats.office.grid import Grid
from outfetch.convert.formats.office.number_formats import number_format
from outfetch.convert.formats.office.output import Block, Output, Span
from outfetch.convert.formats.office.xmltree import child, integer

# The kinds of number styles under which the stored value would read as another.
_CODES = {"date-style": "yyyy-mm-dd", "time-style": "[h]:mm:ss", "percentage-style": "General%"}
_MAX_REPEATS = 100


def chart(output: Output, root: Element) -> list[Block]:
    element = child(root, "body/chart/chart")
    title, *axes = (_text(child(each, "title")) for each in (element, *element.iter("axis")))
    words = " ".join(filter(None, (title, *(f"({axis})" for axis in axes if axis))))
    kinds = {each.get("name"): _CODES.get(each.tag, "") for each in child(root, "automatic-styles")}
    codes = {each.get("name"): kinds.get(each.get("data-style-name"), "") for each in root.iter("style")}
    across = child(element, ".//axis[@dimension='x']")
    formats = {
        0: _CODES["date-style"] if across.get("axis-type") == "date" else codes.get(across.get("style-name"), "")
    }
    names = {}
    for series in element.iter("series"):
        formats[_column(series.get("values-cell-range-address", ""))] = codes.get(series.get("style-name"), "")
        # Before a bubble's size come its y and its x.
        for domain, name in zip(reversed(series.findall("domain")), "xy", strict=False):
            names[_column(domain.get("cell-range-address", ""))] = name
    grid = Grid(output)
    for number, row in enumerate(element.iter("table-row")):
        cells = [
            cell for cell in row for _ in range(min(integer(cell.get("number-columns-repeated"), 1), _MAX_REPEATS))
        ]
        texts = {column: _shown(cell, formats.get(column, "")) for column, cell in enumerate(cells)}
        texts |= {} if number else names
        grid.put(
            number, {column: shown for column, text in texts.items() if column >= 0 and (shown := output.cell(text))}
        )
    return output.paragraph([Span(f"Chart: {words}".removesuffix(": "))]) + grid.blocks(find_titles=False)


def _column(address: str) -> int:
    """In the chart's own table, or -1 if the address is of a sheet, or names a row."""
    _, left, _, right = sheets.area(address.removeprefix("local-table."))
    return left if address.startswith("local-table.") and left == right else -1


def _shown(cell: Element, code: str) -> str:
    try:
        number = float(cell.get("value", ""))
    except ValueError:
        return " / ".join(filter(None, map(_text, cell.iter("list-item")))) or _text(cell)
    return "" if math.isnan(number) else number_format(code).number(number)


def _text(element: Element) -> str:
    return " ".join("".join(each.itertext()) for each in element.findall("p"))
