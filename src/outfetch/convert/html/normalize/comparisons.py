"""Finds two versions of a file side by side, in a table that does not call itself a diff."""

import re
from collections.abc import Sequence
from itertools import pairwise

from outfetch.convert.html.dom import Element, Node, Text
from outfetch.convert.html.dom_helpers import Classes, class_of, elements

_CHANGES = ("replace", "change", "modified", "insert", "delete", "added", "removed")
_CHANGE = re.compile(rf"(?<![a-z])(?:{'|'.join(_CHANGES)})")
_MAX_DIGITS = 9


def mark_comparisons(tables: list[Element], classes: Classes) -> None:
    """Give each such table what a diff in two columns has: its name, cells for the numbers, and signs."""
    if not tables:
        return
    cells = [each for each in classes.containing(*_CHANGES) if each.tag == "td"]
    for table in filter(None, dict.fromkeys([cell.closest("table") for cell in cells])):
        rows = [list(elements(row)) for part in elements(table) if part.tag == "tbody" for row in elements(part)]
        rows = [row for row in rows if any(cell.tag == "td" for cell in row)]
        if len({len(row) for row in rows}) == 1 and _is_comparison(rows):
            table.add_class("diff")
            for row in rows if len(rows[0]) == 2 else ():
                for cell, sign in zip(row, "-+", strict=True):
                    _split_off_number(cell, sign)


def _is_comparison(rows: list[list[Element]]) -> bool:
    """Whether two columns of text have line numbers: in columns of their own, or at the start of each cell."""
    columns = list(zip(*rows, strict=True))
    if len(columns) == 2:
        if not all(len(cell) and type(cell[0]) is Element for row in rows for cell in row):
            return False
        has_code = any(cell.text.strip() != cell[0].text.strip() for row in rows for cell in row)
        return has_code and all(_count_lines([cell[0] for cell in column]) for column in columns)
    if len(columns) == 3:  # One column of numbers may rank anything.
        return all("diff" in class_of(cell) for cell in rows[0]) and _count_lines(columns[0])
    has_same_line = len(columns) == 4 and any(row[1].text == row[3].text and row[1].text.strip() for row in rows)
    return has_same_line and _count_lines(columns[0]) and _count_lines(columns[2])


def _count_lines(numbers: Sequence[Node]) -> bool:
    """Whether these count upward, mostly by one. A blank stands where this side has no line."""
    texts = [text for each in numbers if (text := each.text.strip())]
    if not all(text.isdecimal() and len(text) <= _MAX_DIGITS for text in texts):
        return False
    steps = [int(later) - int(earlier) for earlier, later in pairwise(texts)]
    return min(steps, default=1) > 0 and steps.count(1) * 2 >= len(steps)


def _split_off_number(cell: Element, sign: str) -> None:
    number = cell[0].extract()
    cell.insert_before(Element("td", None, [number]))
    if len(cell) and type(first := cell[0]) is Text:
        first.data = first.data.removeprefix(" ")
    if number.text.strip() and _CHANGE.search(class_of(cell)):
        cell.attrs["data-sign"] = sign
