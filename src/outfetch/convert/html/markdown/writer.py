"""Writes the chosen blocks of a page as Markdown, or as plain text, noting where headings and ids fall."""

import re
from collections.abc import Mapping, Sequence
from itertools import compress

from outfetch.convert.characters import one_line, without_invisible
from outfetch.convert.document import Heading
from outfetch.convert.heading_ids import plain_title
from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import HEADING_LEVELS, Block, Box, Byline, Layout
from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.link_targets import Links
from outfetch.convert.html.markdown.code_blocks import code_span, code_text, fenced, language
from outfetch.convert.html.markdown.inline import BREAK, InlineWriter, escape, link
from outfetch.convert.html.markdown.list_markers import item_markers
from outfetch.convert.html.markdown.sections import entry_titled_by, section_ends
from outfetch.convert.html.markdown.tables import write_table
from outfetch.convert.html.style_sheets import StyleSheets

MAX_GROWTH = 16
"""The content is at most this many times as long as the page's source, and its addresses half of that."""
CUT = f"The content was cut: it grew to more than {MAX_GROWTH} times the size of the page."
ADDRESSES_LEFT_OUT = 'Some links are given without their addresses, which were too long; format="raw" has them.'

_MIN_SOURCE_CHARS = 1000
_FRAMING_TAGS = frozenset(("li", "blockquote", "ul", "ol"))
_FIRST_MARKERS = frozenset(("- ", "1. ", "a. ", "A. ", "i. ", "I. ", ""))
_MAX_NESTING = 12
_MAX_CARD_BLOCKS = 12
_BLOCK_MARKUP = re.compile(r"^(?=#{1,6}(?: |$)|>|~~~|[-=]+$)", re.MULTILINE)
_BREAKS = re.compile(f"{BREAK}{{2,}}")


class _Frame:
    """A list item or a quotation: what it puts before its first line, and before the others."""

    __slots__ = ("first", "list", "rest")

    def __init__(self, first: str, rest: str, list_box: Box | None) -> None:
        self.first = first
        self.rest = rest
        self.list = list_box


# The frames around a box, and the level of the heading that it is part of.
_Setting = tuple[tuple[_Frame, ...], int]


class Writer:
    """Writes blocks as Markdown or plain text, and records the offsets of headings and anchors.

    `source_chars` is the length of the page's HTML, which bounds the content's.
    """

    def __init__(self, links: Links, plain: bool, source_chars: int, styles: StyleSheets | None = None) -> None:
        self._styles = styles or StyleSheets([], Element("body"))
        self._limit = MAX_GROWTH * max(source_chars, _MIN_SOURCE_CHARS)
        self._is_cut = False
        self.headings: list[Heading] = []
        self.anchors: dict[str, int] = {}
        self.anchor_ends: dict[str, int] = {}
        self._inline = InlineWriter(links, plain, self._limit // 2, self._styles)
        self._named: dict[str, Box] = {}
        self._plain = plain
        self._parts: list[str] = []
        self._length = self._last_start = 0
        self._frames: tuple[_Frame, ...] = ()
        self._settings: dict[Box | None, _Setting] = {None: ((), 0)}
        self._markers: dict[Element, str] = {}
        self._card_titles: dict[Element, Block] = {}
        self._images: set[str] = set()

    @property
    def content(self) -> str:
        return "".join(self._parts)

    @property
    def notes(self) -> list[str]:
        """What the bounds on growth left out."""
        lost_addresses = self._inline.address_chars < 0 or self._inline.links.too_long
        return [note for note, holds in ((CUT, self._is_cut), (ADDRESSES_LEFT_OUT, lost_addresses)) if holds]

    def write(self, layout: Layout, keep: Sequence[bool], bylines: Mapping[int, Byline] | None = None) -> None:
        """Add the blocks that `keep` marks. `bylines` has a line to put over a block, by the block's index."""
        blocks, textless = layout.blocks, layout.textless
        offsets = []
        for index, kept in enumerate((*keep, False)):
            if bylines and index in bylines:
                line, stress = bylines[index].text, "*" if bylines[index].is_comment else "**"
                self._emit(line if self._plain else f"{stress}{escape(line)}{stress}", ())
            if index in textless and (kept or not blocks or (index and keep[index - 1])):
                for block in textless[index]:
                    self._write_textless(block, index, blocks, keep)
            offsets.append(self._length)
            if kept:
                block = blocks[index]
                card = block.box.link
                if card and card not in self._card_titles:
                    ahead = compress(blocks[index : index + 8], keep[index : index + 8])
                    inside = [other for other in ahead if other.box.link is card]
                    self._card_titles[card] = max(inside, key=_fitness_as_title)
                self._write_block(block)
        self.anchor_ends |= section_ends(self._named, layout, offsets, self.headings)
        self._named.clear()

    def _write_block(self, block: Block) -> None:
        box, inline = block.box, self._inline
        is_bare = box.tag == "p" and "#" not in box.names
        frames, level = self._settings.get(box.parent if is_bare else box) or self._enter(box)
        if not block.nodes:
            self._emit(self._whole(box), frames)
            return
        if len(block.nodes) == 1 and type(block.nodes[0]) is Text and _is_simple(block.text):
            text = block.text if self._plain else escape(block.text)  # The commonest block, so it has a short cut.
        else:
            text = inline.write(block.nodes, "heading" if level else "a" if box.link else "")
        if not text:
            return
        if inline.ids and (entry := entry_titled_by(box)):
            for identifier in inline.ids:
                self._named.setdefault(identifier, entry)
        if box.link and not self._plain and self._card_titles[box.link] is block:
            target = inline.target(box.link.attr("href") or "")
            text = link(text.replace(BREAK, " "), target) if target and "](" not in text else text
        # An unclosed heading swallows the paragraphs after it.
        if level and not (box.tag == "p" and box.parent and box.parent.start < box.start):
            text = text.replace(BREAK, " ")
            title = text if self._plain else plain_title(text)
            start = self._emit(text if self._plain else f"{'#' * level} {text}", frames)
            self.headings.append(Heading(level, title, start))
            return
        if BREAK in text:
            text = _BREAKS.sub("\n\n", text).replace(BREAK, "\n")
        if not self._plain:
            if box.tag == "dt" and box.element.matches(site_markup.SIGNATURES.selector):
                text = code_span(one_line(box.element.text).rstrip("¶#").removesuffix("[source]"))
            elif text[0] in "#>~-=" or "\n" in text:
                text = _BLOCK_MARKUP.sub(r"\\", text)
        self._emit(text, frames)

    def _whole(self, box: Box) -> str:
        if box.tag == "table":
            return write_table(box.element, self._inline)
        if box.tag == "hr":
            return "" if self._plain or not self._parts or self._parts[-1] == "---" else "---"
        code = without_invisible(code_text(box.element))
        return code if self._plain or not code else fenced(code, language(box.element))

    def _write_textless(self, block: Block, index: int, blocks: list[Block], keep: Sequence[bool]) -> None:
        """An image or a rule goes with the text on either side of it, as far as that shares its box."""
        home = block.box
        while home.start == home.end and home.parent:
            home = home.parent
        wanted = (index == home.start or keep[index - 1]) and (index == home.end or keep[index])
        if not block.nodes:
            if wanted and (block.box.tag == "table" or (index < len(keep) and keep[index])):
                self._write_block(block)
            return
        text = self._inline.write(block.nodes, "a" if block.box.link else "").replace(BREAK, " ")
        if (
            home.start == index - 1 == home.end - 1
            and keep[home.start]
            and blocks[home.start].box.tag in HEADING_LEVELS
        ):
            self._place_ids(self._last_start)  # A permalink that follows its heading, in a wrapper of the two.
        if not wanted or not text or text in self._images:
            return
        self._images.add(text)
        if blocks and _is_thumbnail(text, block, blocks[max(index - 2, 0) : index + 4], home):
            return
        self._emit(text, (self._settings.get(block.box) or self._enter(block.box))[0])

    def _enter(self, innermost: Box) -> _Setting:
        path = []
        box: Box | None = innermost
        while box is not None and box not in self._settings:
            path.append(box)
            box = box.parent
        frames, level = self._settings[box]
        for box in reversed(path):
            tag = box.tag
            if identifier := box.element.attr("id"):
                self._inline.ids.append(identifier)
                self._named.setdefault(identifier, box)
            if tag in HEADING_LEVELS:
                level = HEADING_LEVELS[tag]
            elif tag in _FRAMING_TAGS and len(frames) < _MAX_NESTING:
                if tag == "li":
                    frames = (*frames, self._item(box))
                elif tag == "blockquote" and not self._plain:
                    frames = (*frames, _Frame("> ", "> ", None))
                elif tag in ("ul", "ol") and box.parent and box.parent.tag in ("ul", "ol") and self._frames:
                    frames = self._frames[: len(frames) + 1]  # A list put beside the item that it belongs in.
            self._settings[box] = frames, level
        return frames, level

    def _item(self, item: Box) -> _Frame:
        parent = item.parent
        if parent is None or parent.tag != "ol":
            return _Frame("" if self._plain else "- ", "  ", parent)
        if item.element not in self._markers:
            self._markers.update(item_markers(parent.element, self._styles))
        marker = f"{self._markers[item.element]}. "
        return _Frame(marker, " " * len(marker), parent)

    def _emit(self, text: str, frames: tuple[_Frame, ...]) -> int:
        """Add a block, and return where its first line starts."""
        if not text or self._is_cut:
            return self._length
        room = self._limit - self._length
        gap = "\n\n"
        if frames:
            before = self._frames
            shared = 0
            while shared < len(frames) and shared < len(before) and frames[shared] is before[shared]:
                shared += 1
            indent = "".join([frame.rest for frame in frames[:shared]]) if shared else ""
            if shared < len(frames) and frames[shared].list and _continues_list(before, frames, shared):
                gap = "\n"
            elif indent:
                gap = f"\n{indent.rstrip()}\n"
            if "\n" in text:
                rest = "".join([frame.rest for frame in frames])
                first, *lines = text.split("\n", room // (len(rest) + 1) + 1)
                text = "\n".join([first, *(rest + line if line else rest.rstrip() for line in lines)])
            for frame in frames[shared:]:
                indent += frame.first
            text = indent + text
        start = self._length
        if self._parts:
            self._parts.append(gap)
            start += len(gap)
        if start + len(text) > self._limit:
            text, self._is_cut = text[: max(self._limit - start, 1)], True
        self._parts.append(text)
        self._length = start + len(text)
        self._frames = frames
        self._last_start = start
        if self._inline.ids:
            self._place_ids(start)
        return start

    def _place_ids(self, start: int) -> None:
        for identifier in self._inline.ids:
            self.anchors.setdefault(identifier, start)
        self._inline.ids.clear()


def _is_simple(text: str) -> bool:
    return text.isascii() and "\t" not in text and "[/" not in text


def _is_thumbnail(image: str, block: Block, near: list[Block], home: Box) -> bool:
    """A card's picture says no more than the card's title, in many more tokens."""
    if block.box.link or image.startswith("[!["):
        alt = image.partition("![")[2].partition("](")[0]
        if any(alt[:40] in other.text for other in near):
            return True
    is_card = home.end - home.start <= _MAX_CARD_BLOCKS and home.tag not in ("body", "main", "figure")
    return is_card and sum(other.link_chars == len(other.text) for other in near) > 1


def _fitness_as_title(block: Block) -> tuple[bool, int]:
    return block.box.tag in HEADING_LEVELS, min(len(block.text), 25)


def _continues_list(before: tuple[_Frame, ...], frames: tuple[_Frame, ...], shared: int) -> bool:
    """Whether the new item follows one of its own list, or opens a list right under an item."""
    if shared < len(before):
        return before[shared].list is frames[shared].list
    return shared > 0 and frames[shared - 1].list is not None and frames[shared].first in _FIRST_MARKERS
