"""Drop what says nothing in a kept region: buttons, icons, copies, closing lines, and a last heading with no text."""

from itertools import compress

from outfetch.convert.html.blocks import Box, Layout
from outfetch.convert.html.dom_helpers import LABEL_CLASS
from outfetch.convert.html.extract import boilerplate
from outfetch.convert.html.extract.block_stats import NO_HEADING, Measures

_MAX_CONTROL_SIZE = 13
_MIN_DUPLICATE_SIZE = 60
# A page often holds a passage twice, for wide screens and for narrow ones. Text that repeats more often is meant to.
_MAX_COPIES = 3
_CLOSING_BLOCKS = 8


def drop_leftovers(keep: list[bool], layout: Layout, measures: Measures) -> None:
    blocks, sizes, texts, levels = layout.blocks, measures.sizes, measures.texts, measures.levels
    kept = list(compress(range(len(keep)), keep))
    if len(kept) > 1 and levels[kept[-2]] == NO_HEADING > levels[kept[-1]] and kept[-1] < len(keep) - 1:
        keep[kept[-1]] = bool(blocks[kept[-1]].link_chars)
    places: dict[str, list[int]] = {}
    for index in kept:
        if levels[index] < NO_HEADING:
            continue
        if sizes[index] > _MIN_DUPLICATE_SIZE:
            places.setdefault(texts[index], []).append(index)
        elif sizes[index] <= _MAX_CONTROL_SIZE and boilerplate.is_control(texts[index]):
            box = blocks[index].box
            keep[index] = box.tag in ("li", "pre", "dt", "summary") or LABEL_CLASS in box.names
    for first, *copies in places.values():
        for index in copies if len(copies) < _MAX_COPIES else ():
            # Reference pages repeat themselves on purpose, in listings and in the entries of one list.
            keep[index] = not blocks[index].nodes or _is_parallel(blocks[first].box, blocks[index].box)


def drop_closing_lines(keep: list[bool], layout: Layout) -> None:
    """For an article, once its teasers are gone."""
    for index in list(compress(range(len(keep)), keep))[1:][-_CLOSING_BLOCKS:]:
        block = layout.blocks[index]
        keep[index] = not (block.nodes and boilerplate.is_closing_line(block.text))


def _is_parallel(one: Box, other: Box) -> bool:
    """Whether two boxes are marked up alike, all the way to the box that holds both."""
    left: Box | None = one
    right: Box | None = other
    while left and right and left is not right:
        if left.tag != right.tag or left.names.partition("#")[0] != right.names.partition("#")[0]:
            return False
        left, right = left.parent, right.parent
    return left is right
