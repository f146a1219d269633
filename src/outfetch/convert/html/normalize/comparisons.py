"""Finds two versions of a file side by side, in a table with no column for the line numbers."""

import re
from itertools import pairwise

from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.dom_helpers import Classes, class_of, elements

_CHANGE = re.compile(r"(?<![a-z])(?:replaced?|changed?|modified|insert(?:ed)?|deleted?|added|removed)(?![a-z])")
_MAX_DIGITS = 9


def mark_comparisons(tables: list[Element], classes: Classes) -> None:
    """Give each such table what a diff in two columns has: its name, cells for the numbers, and signs."""
    if not tables:
        return
    parts = ("replace", "change", "modified", "insert", "delete", "added", "removed")
    cells = [each for each in classes.containing(*parts) if each.tag == "td"]
    for table in filter(None, dict.fromkeys([cell.closest("table") for cell in cells])):
        rows = [list(elements(row)) for part in elements(table) if part.tag == "tbody" for row in elements(part)]
        rows = [row for row in rows if any(cell.tag == "td" for cell in row)]
        if all(len(row) == 2 for row in rows) and all(map(_has_line_numbers, zip(*rows, strict=True))):
            table.add_class("diff")
            for row in rows:
                for cell, sign in zip(row, "-+", strict=True):
                    _split_off_number(cell, sign)


def _has_line_numbers(column: tuple[Element, ...]) -> bool:
    """Whether each cell starts with an element for its number, which is blank where this side has no line."""
    if not all(len(cell) and type(cell[0]) is Element for cell in column):
        return False
    texts = [text for cell in column if (text := cell[0].text.strip())]
    if not all(text.isdecimal() and len(text) <= _MAX_DIGITS for text in texts):
        return False
    steps = [int(later) - int(earlier) for earlier, later in pairwise(texts)]
    has_code = any(cell.text.strip() != cell[0].text.strip() for cell in column)
    return not texts or (has_code and min(steps, default=1) > 0 and steps.count(1) * 2 >= len(steps))


def _split_off_number(cell: Element, sign: str) -> None:
    number = cell[0].extract()
    cell.insert_before(Element("td", None, [number]))
    if len(cell) and type(first := cell[0]) is Text:
        first.data = first.data.removeprefix(" ")
    if number.text.strip() and _CHANGE.search(class_of(cell)):
        cell.attrs["data-sign"] = sign
