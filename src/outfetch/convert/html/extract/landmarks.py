"""Use what a page declares about its own parts: `<nav>`, `<footer>`, `<main>` and their ARIA roles."""

import re

from outfetch.convert.html.dom import Element

MAIN = "main,[role=main]"

_CONTENT = "main,[role=main],article,blockquote,section,figure,li"
_NAVIGATION_ROLES = frozenset(("nav", "navigation", "footer", "contentinfo", "menu", "menubar", "search", "dialog"))
_CONTENTS_NAME = re.compile(r"\b(?:toc|contents)\b", re.IGNORECASE)
_MIN_MASTHEAD_LINKS = 8
_MIN_LINKS_AROUND_MAIN = 20


def remove_navigation(body: Element, *, keep_contents: bool) -> list[Element]:
    """Remove the menus, masthead and footer, and return them.

    They are a third of a page's elements, so this also saves time. With `keep_contents`, a table of contents
    inside the content stays.
    """
    holders = _ancestors_of(body.select("h1,main,article,[role=main],[role=doc-endnotes],.footnotes"))
    removed = []
    gone: set[Element] = set()
    for element in body.select("nav,header,footer,[role]"):
        role = element.attr("role") or element.tag
        if element in holders or element in gone:
            continue
        if role in ("header", "banner"):
            if element.closest(_CONTENT) or len(element.select("a")) < _MIN_MASTHEAD_LINKS:
                continue
        elif role not in _NAVIGATION_ROLES or (
            (element.tag == "footer" or (keep_contents and _is_contents(element))) and element.closest(_CONTENT)
        ):
            continue
        gone.update(element.select("nav,header,footer,[role]"))
        removed.append(element.extract())
    return removed


def trusted_main(body: Element) -> Element | None:
    """The `<main>` that holds the title and most of the prose, where many links stand around it."""
    main = body.select_one(MAIN)
    if main is None or main.select_one("h1") is None:
        return None
    if len(body.select("a")) - len(main.select("a")) < _MIN_LINKS_AROUND_MAIN:
        return None
    inside, everywhere = (sum([len(each.text) for each in part.iter_elements("p")]) for part in (main, body))
    return main if inside * 2 >= everywhere else None


def _ancestors_of(elements: list[Element]) -> set[Element]:
    """The elements themselves and all that hold them. Each is visited once, however deep the page."""
    found: set[Element] = set()
    for element in elements:
        each: object = element
        while type(each) is Element and each not in found:
            found.add(each)
            each = each.parent
    return found


def _is_contents(element: Element) -> bool:
    return bool(_CONTENTS_NAME.search(f"{element.attr('class')} {element.attr('id')}"))
