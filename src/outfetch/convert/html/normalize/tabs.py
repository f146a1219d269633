"""Puts each tab's label over its panel, and shows the panels that wait for a click."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Element, Node
from outfetch.convert.html.dom_helpers import class_of, elements, label, reveal, short_text

_TAB_CLASS = re.compile(f"(?<![a-z])(?:code|nav)?tab(?!le|ul|ind)|code-(?:group|block)|{site_markup.TAB_ROWS.pattern}")
_PANEL_CLASS = re.compile(rf"{_TAB_CLASS.pattern}|pane|content|block")
_PANEL_ITSELF = re.compile(r"tab(?:bed)?[-_]*(?:pane|content|item|block|body)|^tab$")
_TARGET_ATTRIBUTES = ("aria-controls", *site_markup.PANEL_TARGETS, "data-target", "data-tab", "href")
_LABEL_ATTRIBUTES = ("data-title", "data-label", "data-tab-title", "data-tab-name", "aria-label", "title")
_ROLES = "[role=tablist],[role=tabpanel]"
_NO_PARTS = ("script", "style", "input", "template", "link", "svg")
_MAX_LABEL_CHARS = 80
_MAX_TABS = 40


def label_panels(candidates: list[Element], body: Element) -> None:
    """`candidates` are elements that may be a row of tabs, a single tab or a panel."""
    by_id = cache(lambda: {each.attr("id"): each for each in body.select("[id]")})
    tabbed = [each for each in dict.fromkeys(candidates) if each.matches(_ROLES) or _TAB_CLASS.search(class_of(each))]
    # A row of tabs may lack a role of its own.
    tabbed += {parent: None for each in candidates if each.attr("role") == "tab" and (parent := _row_of(each))}
    labelled = {each.attr("aria-labelledby"): each for each in tabbed if each.attr("role") == "tabpanel"}
    done: set[Node] = set()
    for strip in tabbed:
        tabs = _tabs(strip) if strip not in done and strip.closest("body") else {}
        if not tabs:
            continue
        named = [by_id().get(_target(tab)) or labelled.get(tab.attr("id") or " ") for tab in tabs]
        panels = [panel for panel in named if panel is not None]
        if len(set(panels)) < len(tabs):
            panels = next((row for row in _rows_after(strip, len(tabs)) if len(row) == len(tabs)), [])
        if panels and done.isdisjoint(panels) and set(strip.ancestors).isdisjoint(panels):
            placed = [_label(panel, text) for text, panel in zip(tabs.values(), panels, strict=True)]
            done.update(panels)
            # A panel that a script fills later has only its tab to show that it exists.
            for tab in tabs if all(placed) else ():
                tab.extract()
    for panel in tabbed:
        if panel not in done and (panel.attr("role") == "tabpanel" or _PANEL_ITSELF.search(class_of(panel))):
            _label_alone(panel)


def _row_of(tab: Element) -> Element | None:
    holder = tab.parent
    return holder if isinstance(holder, Element) and not tab.closest("[role=tablist]") else None


def _tabs(strip: Element) -> dict[Element, str]:
    """The tabs in `strip` with their labels, or nothing if it is no row of tabs."""
    if strip.attr("role") == "tablist" and (marked := strip.select("[role=tab]")):
        tabs = marked
    elif short_text(strip, _MAX_LABEL_CHARS * 5) is None or strip.select_one("pre,p,table"):
        return {}
    else:
        tabs = _parts(strip)
        for _ in range(2):
            tabs = _parts(tabs[0]) if len(tabs) == 1 else tabs
        tabs = [tab for tab in tabs if tab.text.strip()]  # An empty one draws the line under the open tab.
    if not (strip.attr("role") or len(tabs) > 1) or len(tabs) > _MAX_TABS:
        return {}
    labels = {tab: _name(tab) for tab in tabs}
    is_menu = strip.attr("role") != "tablist" and strip.select_one('a[href*="/"]:not([href*="#"],[href^=javascript])')
    return labels if all(labels.values()) and not is_menu else {}


def _name(tab: Element) -> str:
    if short_text(tab, _MAX_LABEL_CHARS):
        return " ".join(tab.stripped_strings)
    # A carousel's dots are tabs too: "Slide 1 of 9".
    name = (tab.attr("aria-label") or "")[:_MAX_LABEL_CHARS]
    return "" if any(map(str.isdigit, name)) else name


def _target(tab: Element) -> str:
    """The id of the panel that a tab, or the link or button in it, opens."""
    for control in (tab, *tab.select("a,button")[:1]):
        for name in _TARGET_ATTRIBUTES:
            if value := control.attr(name):
                return value.rpartition("#")[2]
    return " "


def _rows_after(strip: Element, count: int) -> Iterator[list[Element]]:
    """Runs of siblings that may be the panels of `strip`: they follow it, or stand in a wrapper that does."""
    limit = count * 4 + 4
    for part in (strip, *elements(islice(strip.ancestors, 3))):
        following = _parts(part.next_siblings, limit)
        if not following:
            continue
        row, is_named = following, False
        for _ in range(4):
            if marked := [each for each in row if each.attr("role") == "tabpanel"]:
                yield marked
                return
            yield row if is_named else [each for each in row if _TAB_CLASS.search(class_of(each))]
            if not row:
                break
            is_named = _PANEL_CLASS.search(class_of(row[0])) is not None
            row = _parts(row[0], limit)
            is_named = is_named and all(each.tag in ("div", "section", "pre", "li", "figure") for each in row)
        if len(following) > 1 or short_text(following[0], _MAX_LABEL_CHARS) is None:
            return


def _parts(nodes: Iterable[Node], limit: int = _MAX_TABS * 4) -> list[Element]:
    """The first elements among `nodes` that may be tabs or panels."""
    return [each for each in elements(islice(nodes, limit)) if each.tag not in _NO_PARTS]


def _label_alone(panel: Element) -> None:
    """Where there is no row of tabs, a panel follows its `<label>` or names itself for a script to build the row."""
    before = next(elements(islice(panel.previous_siblings, 2)), None)
    if before is not None and before.tag == "label":
        if _label(panel, short_text(before, _MAX_LABEL_CHARS) or ""):
            before.extract()
    elif panel.tag in ("div", "section") and not panel.has_class("tab"):
        _label(panel, next(filter(None, map(panel.attr, _LABEL_ATTRIBUTES)), "")[:_MAX_LABEL_CHARS])


def _label(panel: Element, text: str) -> bool:
    """Whether the panel has content, and now stands under `text`."""
    first = next(panel.stripped_strings, None)
    if not text or (first is None and not panel.select_one("img,iframe")):
        return False
    if not panel.matches("pre,[class*=language-],[class*=highlight]"):
        reveal(panel)
    panel.attrs["role"] = "tabpanel"
    if panel.tag in ("pre", "table", "ul", "ol"):
        panel.insert_before(label(text))
    elif first != text or not panel.select_one("h2,h3,h4,h5,h6"):
        panel.insert(0, label(text))
    return True
