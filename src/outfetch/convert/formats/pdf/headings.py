"""Decides which blocks are headings, and of what level: by bookmarks, then by their numbers and their type."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile

from outfetch.convert.document import Heading
from outfetch.convert.formats.pdf.paragraphs import Block
from outfetch.convert.formats.pdf.text import CAPTION, is_title, letters
from outfetch.convert.heading_ids import plain_title

# A line of contents, a sentence, a list, a formula, an address, an index's letter, or no words at all.
_NO_TITLE = re.compile(r"\.{4}|^.{160}|^[a-z].{40}|[,;，；。]$|^[-–] |[$=@]|://|^[A-Z]$|^[\W\d]*$", re.DOTALL)
_NUMBER = re.compile(
    r"(?:(?:[1-9]\d?|[A-Z])(?P<minor>(?:\.\d\d?){1,4})\.?|[1-9]\d?\.?|[IVX]{1,4}\.|(?P<letter>[A-H])\.) (?=[^\d\s])"
    r"|[一二三四五六七八九十]+、(?=.)"
)
_CHAPTER = re.compile(
    r"(?i:chapter|appendix|part) (?:\d+|[A-Z]|[IVX]+)\b\.?|第 ?[\d一二三四五六七八九十]+ ?[章部]分?|附录 ?[A-Z]"
)
# Type this much larger than the body's needs no other sign.
_LARGER = 1.13


def mark_headings(
    pages: Mapping[int, list[Block]], bookmarks: Mapping[int, Sequence[Heading]], body_size: float, *, bold_body: bool
) -> None:
    """Set `level` on the blocks that are headings."""
    found: list[tuple[int, Block]] = []
    repeats = Counter(block.text for blocks in pages.values() for block in blocks if block.size)
    for index, blocks in pages.items():
        _join_chapter_labels(blocks)
        _mark_bookmarked(blocks, bookmarks.get(index, ()))
        for block in blocks:
            # Bold alone also marks a warning's label, a table's head or a term. Bookmarks would have named a heading.
            may_be_minor = not bold_body and not bookmarks and repeats[block.text] < 3
            if block.level or _is_heading(block, body_size, may_be_minor=may_be_minor):
                block.text = " ".join(block.text.split())
                block.level = block.level or _numbered_level(block.text)
                found.append((index, block))
    _level_by_size(_without_oddities(found, pages.get(0, ())) if len(pages) > 3 else [block for _, block in found])


def _join_chapter_labels(blocks: list[Block]) -> None:
    """A label such as "Chapter 3" often stands above its title."""
    for index in reversed(range(len(blocks) - 1)):
        label, title = blocks[index : index + 2]
        if title.size >= label.size > 0 and _CHAPTER.fullmatch(label.text):
            title.text = f"{label.text} {title.text}"
            del blocks[index]


def _mark_bookmarked(blocks: list[Block], bookmarks: Sequence[Heading]) -> None:
    if not bookmarks:
        return
    short = [(letters(block.text), block) for block in blocks if block.size]
    for bookmark in bookmarks:
        title = letters(bookmark.title)
        if shown := [block for key, block in short if not block.level and is_title(key, title)]:
            max(shown, key=lambda block: (block.size, block.is_bold)).level = bookmark.level


def _is_heading(block: Block, body_size: float, *, may_be_minor: bool) -> bool:
    text = plain_title(block.text) if "](" in block.text else block.text
    if block.size < body_size * 0.85 or _NO_TITLE.search(text) or CAPTION.match(text):
        return False
    if block.size >= body_size * _LARGER:
        return True
    if "\n" in text or len(text) > 100 or text.endswith((".", ":", "：")):
        return False
    if number := _NUMBER.match(text):
        is_set_off = block.is_bold or block.size > body_size or text.isupper()
        # An item of a list has only one number, and a line of contents ends in a page's.
        is_section = bool(number["minor"]) and not text[number.end()].islower()
        return (is_set_off or is_section) and not re.search(r" \d+$", text)
    return may_be_minor and block.is_bold and block.size >= body_size - 0.5 and not text[0].islower()


def _numbered_level(text: str) -> int:
    if number := _NUMBER.match(text):
        return 3 if number["letter"] else 2 + (number["minor"] or "").count(".")
    return 2 if _CHAPTER.match(text) else 0


def _without_oddities(found: Sequence[tuple[int, Block]], first_page: Sequence[Block]) -> list[Block]:
    """Large type also sets the authors' names, before the first long paragraph, and the labels of a single figure."""
    pages: dict[tuple[float, bool], set[int]] = defaultdict(set)
    for index, block in found:
        pages[block.size, block.is_bold].add(index)
    front = list(takewhile(lambda block: block.size, first_page))
    title = max(front, key=lambda block: block.size, default=None)
    credits = front if len(front) == len(first_page) else front[:-1]
    return [
        block
        for _, block in found
        if block.level or block is title or (block not in credits and len(pages[block.size, block.is_bold]) > 1)
    ]


def _level_by_size(headings: Sequence[Block]) -> None:
    """One with no level yet gets that of the others of its size, or else the next below the larger ones'."""
    by_size: dict[float, list[Block]] = defaultdict(list)
    for heading in headings:
        by_size[heading.size].append(heading)
    level = 0
    for size in sorted(by_size, reverse=True):
        known = Counter(heading.level for heading in by_size[size] if heading.level)
        level = known.most_common(1)[0][0] if known else min(level + 1, 6)
        for heading in by_size[size]:
            heading.level = heading.level or level
