"""Recognise a page of a manual, and keep all of it but the navigation.

A manual's content is full of what marks boilerplate elsewhere: short lines, lists of links and repeated phrases.
Its pages carry no advertisements or recommendations, so the model has nothing to add and is not asked.
"""

import re
from itertools import accumulate
from operator import mul

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import Box, Layout
from outfetch.convert.html.dom import Element, Tree
from outfetch.convert.html.extract import boilerplate
from outfetch.convert.html.extract.block_stats import NO_HEADING, Measures
from outfetch.convert.html.extract.landmarks import MAIN
from outfetch.convert.html.extract.tokens import name_words

_GENERATORS = re.compile(site_markup.MANUAL_GENERATORS.pattern, re.IGNORECASE)
_STYLE_SHEETS = re.compile(site_markup.MANUAL_STYLE_SHEETS.pattern)
_NOT_RELATIVE = re.compile(r"\w+:|/|[^#]*\?")
_SIBLING_PAGE_OR_PLACE = re.compile(r"[\w.][\w./-]{0,200}\.html?(?:#|$)|#\w")
_FROM_ELSEWHERE = ":is(script,img,iframe):is([src^=http],[src^='/']),link[rel=stylesheet]:is([href^=http],[href^='/'])"
_SAMPLED_LINKS = 60
_MIN_LINKS = 2
_MIN_LINKS_WITHOUT_CODE = 5
_MAX_IMAGES = 5

_NAVIGATION_NAMES = frozenset(("navbar", "sidebar", "breadcrumb", "breadcrumbs", *site_markup.MANUAL_MENUS))
_FOOTER_NAMES = frozenset(("footer", *site_markup.MANUAL_FOOTERS))
# The added names count only above the title. Below it, they may name a chapter's own menu or related pages.
_TOP_NAMES = _NAVIGATION_NAMES | {"nav", "navigation", "menu", "tabs", "related", "toolbar", "skip"}
_MAX_FOOTER_SIZE = 600
_REGION_SHARE = 0.9


def is_manual(tree: Tree, generator: str, *, may_be_thread: bool) -> bool:
    """Whether a documentation generator made the page."""
    if _GENERATORS.search(generator):
        return True
    sheets = [link.attr("href") or "" for link in tree.select("link[rel=stylesheet]")]
    if any(map(_STYLE_SHEETS.search, sheets)):
        return True
    if may_be_thread:
        return False
    # A manual is built to be served from anywhere, so it names its own files by relative paths.
    has_own_style = not all(_NOT_RELATIVE.match(sheet.partition("?")[0]) for sheet in sheets)
    has_code = _has_code(tree)
    is_bare = not sheets and tree.select_one("script,iframe") is None
    if not (has_own_style or has_code or is_bare) or tree.select_one("base[href]"):
        return False
    links = tree.select("a[href]")
    sample = [link.attr("href") or "" for link in links[:: len(links) // _SAMPLED_LINKS + 1]]
    if has_own_style:
        relative = sum(not _NOT_RELATIVE.match(address) for address in sample)
        return relative >= max(len(sample) / 2, _MIN_LINKS) and (has_code or len(tree.select("img")) <= _MAX_IMAGES)
    inner = sum(bool(_SIBLING_PAGE_OR_PLACE.match(address)) for address in sample)
    return inner >= max(len(sample) / 2, _MIN_LINKS if has_code else _MIN_LINKS_WITHOUT_CODE)


def is_standalone(tree: Tree) -> bool:
    """Whether the page has code, and needs no file from outside its folder. Documentation is built that way."""
    return _has_code(tree) and tree.select_one(_FROM_ELSEWHERE) is None


def _has_code(tree: Tree) -> bool:
    return next(tree.iter_elements(("pre", "code", "tt")), None) is not None


def marked_main(body: Element) -> Element | None:
    """The region that the generator marks as the content, unless the title stands outside it."""
    mains = body.select(MAIN)
    if not mains or not mains[0].text.strip() or (len(mains) > 1 and mains[0] not in mains[-1].ancestors):
        return None
    return mains[0] if mains[0].select_one("h1") or not body.select_one("h1") else None


def manual_content(layout: Layout, measures: Measures) -> list[bool]:
    count = len(layout.blocks)
    keep = [True] * count
    first_heading = next((index for index, level in enumerate(measures.levels) if level < NO_HEADING), 0)
    title_at = first_heading if measures.title_at is None else measures.title_at
    dropped_from = count
    for box in layout.boxes[-2::-1]:
        if box.names and box.start < dropped_from and _is_navigation(box, measures, title_at):
            keep[box.start : box.end] = [False] * (box.end - box.start)
            dropped_from = box.start
    return keep if any(keep) else [True] * count


def fill_reference(keep: list[bool], layout: Layout, measures: Measures) -> None:
    """For documentation from an unknown generator: treat the box around the kept blocks as a manual, and keep it."""
    kept = [0, *accumulate(map(mul, keep, measures.sizes))]
    title_at = measures.title_at
    region = next(
        box
        for box in layout.boxes
        if kept[box.end] - kept[box.start] >= _REGION_SHARE * kept[-1]
        and (title_at is None or box.start <= title_at < box.end)
    )
    start = keep.index(True) if title_at is None else title_at
    end = region.end
    if region.parent is None:
        end = len(keep) - keep[::-1].index(True)
    whole = manual_content(layout, measures)
    for box in layout.boxes:
        if (
            box.names
            and start < box.start < end
            and kept[box.end] == kept[box.start]
            and boilerplate.is_named(box, measures)
            and not box.element.matches(site_markup.SIDEBAR_NOTES.selector)
        ):
            whole[box.start : box.end] = [False] * (box.end - box.start)
    for index in range(max(start, region.start), end):
        keep[index] |= whole[index] and not boilerplate.is_control(measures.texts[index])


def _is_navigation(box: Box, measures: Measures, title_at: int) -> bool:
    start, end = box.start, box.end
    if start <= title_at < end:
        return False
    if end == len(measures.sizes) and measures.size(start, end) < _MAX_FOOTER_SIZE:
        names = name_words(box.names)
        if not _FOOTER_NAMES.isdisjoint(names) and box.tag != "section" and "section" not in names:
            return True
    if measures.link_share(start, end) <= 0.5:
        return False
    if end <= title_at:
        return not _TOP_NAMES.isdisjoint(name_words(box.names))
    if box.element.matches(site_markup.SIDEBAR_NOTES.selector):
        return False
    # A section's id is made of its heading's words, so only classes count.
    return not _NAVIGATION_NAMES.isdisjoint(name_words(box.names.partition("#")[0])) and box.tag != "aside"
