"""Rewrite a web server's directory index as a table, with each file's whole name and its link.

nginx and Apache set the index in a `<pre>`, which would be written as code with no links, and cut long names at `..>`.
"""

import re
from urllib.parse import unquote

from outfetch.convert.html.dom import Element, Text

_CUT = "..>"
_DETAILS = re.compile(r"\s*(\d[\w-]{7,10} \d\d:\d\d(?::\d\d)?)?\s*(\S*)\s*(.*)", re.DOTALL)
_COLUMNS = ("Name", "Last modified", "Size", "Description")


def rewrite_directory_index(body: Element, title: str) -> bool:
    """Rewrite `body` in place if it is an index, and say whether it is."""
    listings = [pre for pre in body.iter_elements("pre") if not pre.select_one("pre") and pre.select_one("a[href]")]
    is_titled = title.startswith("Index of /")
    found = [(pre, rows) for pre in listings if (rows := _rows(pre, is_titled=is_titled))]
    if not found and not is_titled:
        return False
    for link in body.select("a[href]"):
        _restore_name(link)
    for pre, rows in found:
        pre.replace_with(_table(rows))
    return True


def _rows(pre: Element, *, is_titled: bool) -> list[tuple[Element, tuple[str, ...]]]:
    """Each link with the date, size and description after it, if the lines are of that form."""
    rows: list[tuple[Element, tuple[str, ...]]] = []
    for link in pre.iter_elements("a"):
        if (link.attr("href") or "?").startswith("?"):  # Apache's headings sort the index.
            continue
        after = link.next_sibling
        found = _DETAILS.match(after.data.partition("\n")[0] if type(after) is Text else "")
        details = tuple(part.strip() for part in found.groups("")) if found else ()
        if not any(details[:1]) and len(rows) > 1 and not is_titled:
            return []
        rows.append((link, details))
    dated = sum(bool(details[0]) for _, details in rows)
    return rows if dated * 2 >= len(rows) or (is_titled and len(rows) == 1) else []


def _restore_name(link: Element) -> None:
    text = link.text
    if text.endswith(_CUT):
        path = (link.attr("href") or "").partition("?")[0]
        name = unquote(path.rstrip("/").rpartition("/")[2]) + "/" * path.endswith("/")
        # The cut may fall inside a character.
        if name.startswith(text.removesuffix(_CUT).rstrip("\ufffd")):
            link.text = name


def _table(rows: list[tuple[Element, tuple[str, ...]]]) -> Element:
    columns = _COLUMNS if any(details[-1] for _, details in rows) else _COLUMNS[:-1]
    lines = [Element("tr", None, [Element("th", None, [Text(name)]) for name in columns])]
    for link, details in rows:
        cells = [link.extract(), *map(Text, details[: len(columns) - 1])]
        lines.append(Element("tr", None, [Element("td", None, [cell]) for cell in cells]))
    return Element("table", None, lines)
