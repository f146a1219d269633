"""Keep the short blocks that matter most. The model was fitted on word counts, so it undervalues them.

They are the title, the lead under it, a document's number, a price, a table of data, a listing's file name, and the
heading or question over a kept text.
"""

import re
from itertools import compress, islice

from outfetch.convert.html.blocks import Block, Box, Layout
from outfetch.convert.html.extract import boilerplate
from outfetch.convert.html.extract.block_stats import NO_HEADING, Measures
from outfetch.convert.html.extract.file_lists import starts_with_file_name
from outfetch.convert.html.extract.products import PRICE

_TERM_TAGS = frozenset(("dt", "summary", "legend", "caption"))
# An official Chinese document is cited by this, as in 国发〔2025〕7号.
_DOCUMENT_NUMBER = re.compile(r"[〔\[【]\d{4}[〕\]】] ?第?\d{1,4} ?[号號]")
_BLOCKS_NEAR_TITLE = 40
_MAX_PRICE_SIZE = 60
_BLOCKS_OVER_TITLE = 12
_MAX_PRICES = 2
_BLOCKS_OVER_LISTING = 3
_MIN_LIST_ITEMS = 3
# A block scored under this is not brought back: the model is sure, or a rule has set its score to zero.
_POSSIBLE = 0.02


def keep_essentials(keep: list[bool], probabilities: list[float], layout: Layout, measures: Measures) -> None:
    title_at = measures.title_at
    for index in range(title_at or 0, len(keep)):
        if measures.prose[index] and not layout.blocks[index].nodes and probabilities[index] > _POSSIBLE:
            keep[index] = True
    _keep_lone_rows(keep, layout)
    _keep_file_names(keep, layout, measures)
    if title_at is not None:
        _keep_opening(title_at, keep, probabilities, layout, measures)
    _keep_headings(keep, layout, measures)


def _keep_lone_rows(keep: list[bool], layout: Layout) -> None:
    """One row cannot be told from layout, except by having the classes of a table of data that is kept."""
    tables = {block.box.names for block in compress(layout.blocks, keep) if block.box.tag == "table"} - {""}
    for box in layout.boxes if tables else ():
        if box.tag == "table" and box.names in tables and len(list(islice(box.element.iter_elements("tr"), 2))) == 1:
            keep[box.start : box.end] = [True] * (box.end - box.start)


def _keep_file_names(keep: list[bool], layout: Layout, measures: Measures) -> None:
    """The file that a listing or a diff is from is named over it, with perhaps a few buttons between."""
    for at in [at for at in compress(range(len(keep)), keep) if layout.blocks[at].box.tag == "pre"]:
        for index in reversed(range(max(at - _BLOCKS_OVER_LISTING, 0), at)):
            if keep[index]:
                break
            if not measures.prose[index] and starts_with_file_name(measures.texts[index].split()[-1].split("/")[-1]):
                keep[index] = True
                break


def _keep_opening(
    title_at: int, keep: list[bool], probabilities: list[float], layout: Layout, measures: Measures
) -> None:
    near = range(title_at + 1, min(title_at + _BLOCKS_NEAR_TITLE, len(keep)))
    text_at = next((index for index in near if keep[index] and measures.prose[index]), None)
    is_over_text = text_at is not None and not measures.link_shares[title_at]
    if measures.levels[title_at] < 3 and (measures.title_is_sure or is_over_text):
        keep[title_at] = True
    plain = [index for index in near if probabilities[index] > _POSSIBLE and measures.link_shares[index] < 0.5]
    prices = [
        index for index in plain if measures.sizes[index] < _MAX_PRICE_SIZE and PRICE.search(measures.texts[index])
    ]
    for index in prices[:_MAX_PRICES]:
        keep[index] = True
    for index in plain if keep[title_at] and text_at else ():
        box = layout.blocks[index].box
        if index >= (text_at or 0) or keep[index] or _is_in_boilerplate(box, title_at, measures):
            continue
        if box.tag == "li" and (items := box.parent) and items.start > title_at and _is_plain_list(items, measures):
            keep[items.start : items.end] = [True] * (items.end - items.start)
        elif measures.prose[index] or (index == title_at + 1 and measures.levels[index] < NO_HEADING):
            keep[index] = True
    for index in range(max(title_at - _BLOCKS_OVER_TITLE, 0), text_at) if text_at else ():
        keep[index] |= not measures.link_shares[index] and bool(_DOCUMENT_NUMBER.search(measures.texts[index]))


def _is_in_boilerplate(box: Box, title_at: int, measures: Measures) -> bool:
    """Whether a box between this one and the title's own is a picture, a form or named as boilerplate."""
    while box.parent and box.start > title_at:
        if box.tag in ("figure", "form") or "caption" in box.names or boilerplate.is_named(box, measures):
            return True
        box = box.parent
    return False


def _is_plain_list(box: Box, measures: Measures) -> bool:
    """Key points and ingredients, unlike a row of buttons, have several words to an item."""
    count = box.end - box.start
    is_wordy = count >= _MIN_LIST_ITEMS and measures.size(box.start, box.end) > count * 20
    return is_wordy and measures.link_share(box.start, box.end) < 0.5


def _keep_headings(keep: list[bool], layout: Layout, measures: Measures) -> None:
    levels = measures.levels
    for index in range(len(keep) - 2, -1, -1):
        if (
            keep[index + 1]
            and not keep[index]
            and (levels[index + 1] > levels[index] or _is_term(layout.blocks[index]))
        ):
            group = layout.blocks[index].box
            while group.end - group.start == 1 and group.parent:
                group = group.parent
            keep[index] = group.end > index + 1 and not boilerplate.is_label(measures.texts[index])


def _is_term(block: Block) -> bool:
    """Whether the block is a term, a question or a lead-in, which is a heading in all but its tag."""
    return block.box.tag in _TERM_TAGS or block.text[-1] in "?？:："
