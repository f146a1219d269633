"""Keep the entries that form no run: the only result of a search, or releases whose notes differ in length."""

import re

from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.extract.block_stats import Measures
from outfetch.convert.html.extract.entries import MIN_TITLE_LINK_SHARE, link_in
from outfetch.convert.html.extract.subject import Subject

# What follows the page's own path in the address of a numbered thing, such as 7 or tag/v1.2.
_NUMBERED = re.compile(r"(?:tag/[^?#]+|\d+/?)$")
_MAX_BLOCKS = 6
_BLOCKS_AFTER = 3


def keep_lone_entries(keep: list[bool], layout: Layout, measures: Measures, subject: Subject) -> None:
    """Keep each link that has the words searched for, or leads to a numbered page below this one, with its details."""
    words = [word for word in subject.search.split() if ":" not in word]
    for index, share in enumerate(measures.link_shares if words or subject.folder else ()):
        if share <= MIN_TITLE_LINK_SHARE or keep[index]:
            continue
        text = measures.texts[index]
        if text.isdigit():  # A pager's
            continue
        is_found = bool(words) and all(word in text.lower() for word in words)
        link = link_in(layout.blocks[index]) if is_found or _is_below(index, layout, subject.folder) else None
        # A link that holds the search itself sorts or narrows it.
        if link and "?" not in (link.attr("href") or "?").replace("?id=", ""):
            _keep_with_details(index, keep, layout, measures)


def _is_below(index: int, layout: Layout, folder: str) -> bool:
    link = link_in(layout.blocks[index]) if folder else None
    return link is not None and bool(_NUMBERED.match((link.attr("href") or "").partition(folder)[2]))


def _keep_with_details(index: int, keep: list[bool], layout: Layout, measures: Measures) -> None:
    box = layout.blocks[index].box
    while box.parent and box.parent.end - box.parent.start <= _MAX_BLOCKS:
        box = box.parent
    keep[index] = True
    if box.end - box.start <= _MAX_BLOCKS:
        keep[box.start : box.end] = [True] * (box.end - box.start)
    # A date may stand outside the title's box.
    for after in range(index + 1, min(index + 1 + _BLOCKS_AFTER, len(keep))):
        keep[after] |= measures.link_shares[after] < 1 and any(map(str.isdigit, measures.texts[after]))
