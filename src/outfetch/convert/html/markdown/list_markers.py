"""Numbers the items of an ordered list as a browser does, so that "see (b)" still finds its item."""

import re

from outfetch.convert.html.dom import Element
from outfetch.convert.html.dom_helpers import class_of, elements
from outfetch.convert.html.style_sheets import StyleSheets

_STYLE = re.compile(r"(lower|upper)[-_]?(alpha|latin|roman)|list-style(?:-type)?:decimal")
_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"),
    (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_MAX_ROMAN = 3999


def item_markers(ordered_list: Element, styles: StyleSheets) -> dict[Element, str]:
    """Each item's number or letter."""
    items = [child for child in elements(ordered_list) if child.tag == "li"]
    step = 1 if ordered_list.attr("reversed") is None else -1
    number = _number(ordered_list.attr("start"), 1 if step == 1 else len(items))
    kind = _kind(ordered_list, styles)
    markers = {}
    for item in items:
        number = _number(item.attr("value"), number)
        is_own = item.attr("type") or item.attr("style")
        markers[item] = _marker(number, (is_own and _kind(item, styles)) or kind)
        number += step
    return markers


def _number(text: str | None, default: int) -> int:
    return int(text) if text and len(text) < 10 and text.strip().isdecimal() else default


def _kind(element: Element, styles: StyleSheets) -> str:
    """The value of `type` that says how this list or item is numbered, or ""."""
    found = _STYLE.findall(f"{class_of(element)} {styles.declared(element)}")
    if not found:
        return (element.attr("type") or "").strip()
    case, system = found[-1]
    letter = "1" if not system else "i" if system == "roman" else "a"
    return letter.upper() if case == "upper" else letter


def _marker(number: int, kind: str) -> str:
    marker = ""
    if kind in ("a", "A") and number > 0:
        while number:
            number, letter = divmod(number - 1, 26)
            marker = chr(ord("a") + letter) + marker
    elif kind in ("i", "I") and 0 < number <= _MAX_ROMAN:
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            marker += letters * count
    else:
        return str(number)
    return marker.upper() if kind.isupper() else marker
