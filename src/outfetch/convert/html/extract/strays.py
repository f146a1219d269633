"""Keep what belongs to a page's main lists and stands outside their runs.

A lead story has a box of its own, and a section may have only two cards. Neither makes a run, but each is marked up as
the entries of the page's lists are.
"""

from outfetch.convert.html.blocks import Box, Layout
from outfetch.convert.html.extract.block_stats import NO_HEADING, Measures
from outfetch.convert.html.extract.entries import LABEL_SIZE, MIN_TITLE_LINK_SHARE, EntryList
from outfetch.convert.html.extract.records import box_kind

_BOXES_COMPARED = 3

_Look = tuple[str, ...]


def keep_strays(
    keep: list[bool], shown: list[EntryList], lists: list[EntryList], layout: Layout, measures: Measures
) -> None:
    """Keep each card that is in none of `lists`, and looks like an entry of those that are `shown`."""
    blocks = layout.blocks
    lengths: dict[_Look, int] = {}
    title_at = measures.title_at or 0
    for each in [each for each in shown if each.end > title_at]:
        for entry in (each.entries[0], each.entries[-1]):
            if look := _look(blocks[entry.title].box):
                lengths[look] = max(lengths.get(look, 0), entry.end - entry.start)
    # A lead story may share only its heading's tag, so that counts among the lists and not after them.
    headings = {look[0].partition(".")[0]: length for look, length in lengths.items()}
    links = set()
    listed = {index for each in lists for index in each.blocks}
    for index in range(min(title_at, shown[0].start), len(blocks)):
        if index in listed or measures.link_shares[index] <= MIN_TITLE_LINK_SHARE:
            continue
        box = blocks[index].box
        is_headline = measures.levels[index] < NO_HEADING and measures.sizes[index] >= LABEL_SIZE
        is_lead = is_headline and index < shown[-1].end and box.tag in headings
        if length := lengths.get(_look(box)) or (is_lead and headings[box.tag]):
            keep[index] = True
            _keep_box_around(box, length, keep)
        elif keep[index] and box.link and box.link not in links:
            links.add(box.link)
            # One link around several lines is a card by itself.
            while box.parent and box.parent.link == box.link:
                box = box.parent
            keep[box.start : box.end] = [True] * (box.end - box.start)


def _look(box: Box | None) -> _Look:
    """The tag and first class of a title's box and of those around it, or nothing if they have no class."""
    kinds: list[str] = []
    while box and len(kinds) < _BOXES_COMPARED:
        kinds.append(box_kind(box.tag, box.names))
        box = box.parent
    return () if all(kind.endswith(".") for kind in kinds) else tuple(kinds)


def _keep_box_around(box: Box, max_blocks: int, keep: list[bool]) -> None:
    while box.parent and box.parent.end - box.parent.start <= max_blocks:
        box = box.parent
    if box.end - box.start <= max_blocks:
        keep[box.start : box.end] = [True] * (box.end - box.start)
