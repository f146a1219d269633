"""Gives their own tags to the scripts and tables that a page only styles as such."""

import re

from outfetch.convert.html.dom import Element
from outfetch.convert.html.dom_helpers import class_of, elements

_SCRIPT = re.compile(r"vertical-align: ?(?:super|sub)|\b(?:super|sub)script\b")
_CELLS = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}


def restore_tags(candidates: list[Element]) -> None:
    for element in candidates:
        if element.attr("role") == "table" and element.tag != "table":
            _restore_table(element)
        elif element.tag == "span" and (style := _SCRIPT.search(f"{element.attr('style')} {class_of(element)}")):
            element.tag = "sub" if "sub" in style[0] else "sup"


def _restore_table(table: Element) -> None:
    """Only a table whose every part has its role, since the writer would skip any other."""
    groups = [part for part in elements(table) if part.attr("role") == "rowgroup"]
    rows = [row for holder in (table, *groups) for row in elements(holder) if row.attr("role") != "rowgroup"]
    tags = {cell: _CELLS.get(cell.attr("role") or "", "") for row in rows for cell in elements(row)}
    if len(rows) > 1 and all(row.attr("role") == "row" for row in rows) and all(tags.values()):
        for element, tag in (tags | dict.fromkeys(rows, "tr") | dict.fromkeys(groups, "tbody")).items():
            element.tag = tag
        table.tag = "table"
