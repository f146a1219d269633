"""Keeps the ticks and crosses of a list, such as a plan's features. Without its cross, an item reads as included."""

import re
from itertools import islice
from typing import NamedTuple

from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.dom_helpers import HIDDEN, Classes, elements, is_same_kind, select_tagged
from outfetch.convert.html.normalize.icons import CROSS, FOR_SCREEN_READERS, TICK, mark_of

# In a control a cross closes something. A cell's icons are named with their table.
_ELSEWHERE = "a,button,label,summary,td,th,nav,footer,[role=button]"
_OUTSIDE_CONTROLS = ":not(a *,button *)"
_ICONS = {"i:empty": ("class",), "span:empty": ("class",), "img": ("src", "alt")}
"""Besides an `<svg>`, what may be an icon, and the attributes that would name it."""
_CLUE = re.compile(r"check|tick|yes|done|times|cross|close|cancel|minus|dash|cluded|xmark|\b(?:x|no)\b")
_UNSEEN = f"svg,{HIDDEN},{FOR_SCREEN_READERS}"
_EXCLUDED = re.compile(r"(?:^|\s)(?:\w{1,20}[-_]{1,2})?(?:excluded|not-?included|cross)(?:\s|$)")
_MAX_NAME_CHARS = 60
_MAX_WRAPPERS = 4
_MAX_ITEM_NODES = 40
_MAX_MODELS = 8


class _Item(NamedTuple):
    icon: Element
    start: Text
    is_leading: bool


def mark_checklists(body: Element, classes: Classes) -> None:
    """Start each item with its mark. Where no item is told apart from the rest, the ticks are only bullets."""
    for entry in classes.containing("cluded", "cross", where=_EXCLUDED.search):
        if entry.tag == "li" and not entry.select_one("svg,i,img") and (start := _first_shown(entry)):
            _put(CROSS, start)
    told_apart, all_ticked = {}, {}
    for holder, rows in _lists(body).items():
        # A grid of features has a picture for each, and most are ruled out by their first two.
        if not any(mark_of(icon) for icons in islice(rows.values(), 2) for icon in icons):
            continue
        items = [item for row, icons in rows.items() if (item := _item(row, icons))]
        marked = [(item, mark_of(item.icon)) for item in items] if len(items) > 1 else []
        kinds = {mark for _, mark in marked}
        others = {item.icon.html for item, mark in marked if not mark}
        is_mixed = TICK in kinds and (CROSS in kinds or len(others) == 1)
        # After the text of every item, a cross is a control that removes it.
        is_crossed_out = kinds == {CROSS} and all(item.is_leading for item in items)
        if kinds == {TICK}:
            all_ticked[holder] = marked
        elif is_mixed or is_crossed_out:
            told_apart[holder] = marked
    # The dearest plan has everything, and is written like the others.
    models = list(islice(told_apart, _MAX_MODELS))
    alike = [marked for holder, marked in all_ticked.items() if any(is_same_kind(holder, each) for each in models)]
    for marked in (*told_apart.values(), *alike):
        for item, mark in marked:
            if mark:
                item.icon.extract()
                _put(mark, item.start)


def _lists(body: Element) -> dict[Element, dict[Element, list[Element]]]:
    """The runs of siblings that have icons beside their text, by their parent. Each sibling has its icons."""
    rows: dict[Element, dict[Element, list[Element]]] = {}
    found = _icons(body)
    for icon in found if len(found) > 1 else ():
        if (row := _row_of(icon)) is not None and type(row.parent) is Element:
            rows.setdefault(row.parent, {}).setdefault(row, []).append(icon)
    return {holder: run for holder, run in rows.items() if len(run) > 1 and not holder.closest(_ELSEWHERE)}


def _icons(body: Element) -> list[Element]:
    found = select_tagged(body, f"svg{_OUTSIDE_CONTROLS}")
    for selector, attributes in _ICONS.items():
        for each in select_tagged(body, selector + _OUTSIDE_CONTROLS):
            if _CLUE.search(" ".join([(each.attr(name) or "")[-_MAX_NAME_CHARS:] for name in attributes]).lower()):
                found.append(each)
    return found


def _row_of(icon: Element) -> Element | None:
    """The nearest box with text, without the wrappers that hold nothing else."""
    name = icon.next_sibling
    own = (icon.text + (name.text if type(name) is Element and name.matches(FOR_SCREEN_READERS) else "")).strip()
    row = icon
    for _ in range(_MAX_WRAPPERS):
        parent = row.parent
        if type(parent) is not Element:
            return None
        if len(list(islice(parent.descendants, _MAX_ITEM_NODES))) == _MAX_ITEM_NODES:
            return None
        row = parent
        if row.text.strip() != own:
            break
    for _ in range(_MAX_WRAPPERS):
        parent = row.parent
        if row.tag == "li" or type(parent) is not Element or len(parent) > 3 or len(list(elements(parent))) > 1:
            break
        row = parent
    return row


def _item(row: Element, icons: list[Element]) -> _Item | None:
    shown = [icon for icon in icons if not icon.closest(f"{_ELSEWHERE},{HIDDEN}")]
    if not shown or (start := _first_shown(row)) is None:
        return None
    nodes = list(row.descendants)
    leading = [icon for icon in shown if nodes.index(icon) < nodes.index(start)]
    if leading:
        # A style sheet chooses between two icons. One after the text only opens a tooltip.
        return _Item(leading[0], start, True) if len(leading) == 1 else None
    # In a row of several columns, the icon is true of one column alone.
    is_pair = len(shown) == 1 and len(row.select("svg,:not(svg *,:has(*))")) <= 2
    return _Item(shown[0], start, False) if is_pair else None


def _first_shown(row: Element) -> Text | None:
    texts = (node for node in islice(row.descendants, _MAX_ITEM_NODES) if type(node) is Text and node.data.strip())
    return next((text for text in texts if type(text.parent) is Element and not text.parent.closest(_UNSEEN)), None)


def _put(mark: str, start: Text) -> None:
    if start.data.lstrip()[0] not in "✓✔✅✗✘✕×❌":
        start.data = f"{mark} {start.data.lstrip()}"
