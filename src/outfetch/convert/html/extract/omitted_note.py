"""Say what the main content leaves out, when that is content too: comments, reviews, a list, or lines of its own.

Side bars, teasers beside an article, forms and small print get no note, since a note that is often false is ignored.
"""

from collections import Counter
from collections.abc import Callable
from itertools import accumulate, compress

from outfetch.convert.html.blocks import Block, Box, Layout
from outfetch.convert.html.dom import Element
from outfetch.convert.html.extract.posts.dates import dates_in
from outfetch.convert.html.extract.posts.page import kind
from outfetch.convert.html.extract.posts.patterns import name_test
from outfetch.convert.html.extract.records import children, runs_among
from outfetch.convert.html.extract.selection import Choice
from outfetch.convert.html.extract.tokens import COMMENT_NAMES, name_words

_REVIEW_NAMES = frozenset(("review", "reviews"))
_RESPONSE_NAMES = COMMENT_NAMES | _REVIEW_NAMES
_RESPONSE_BOXES = "[class*=comment],[id*=comment],[class*=Comment],[class*=review],[id*=review]"
_is_no_response = name_test(r"(?<![a-z])form(?![a-z])|respond|recent|latest|policy|sidebar|related|modal|filter|menu")
_is_frame = name_test(
    r"side(?:bar|-)|foot|related|recommend|newsletter|subscri|cookie|consent|modal|popup|promo|widget|banner|disclaim"
    r"|author|bio\b|menu|comment|review|teaser|paywall|login|legal|caption|complementary"
)
_FRAME_TAGS = ("form", "aside", "figure")
_BLOCKS_LOOKED_AT = 20
_MIN_UNDATED_RESPONSES = 3
# Sizes are in UTF-8 bytes. Shorter lines are labels and buttons.
_MIN_SENTENCE_SIZE = 30
_MIN_PARAGRAPH_SIZE = 80
_MIN_LINES_SIZE = 400
_MIN_LINES_SHARE = 0.1
_MIN_ENTRIES = 5
_MIN_LIST_SIZE = 1000
# A dropped list gets a note once it is this many times the content's size. The bar is lower on a page of short lines,
# such as an index or a front page, where the links are what a reader came for.
_LIST_BESIDE_ARTICLE = 3
_LIST_BESIDE_LINES = 0.4


def omission_notes(layout: Layout, choice: Choice, surroundings: Element | None, *, is_manual: bool) -> list[str]:
    """`surroundings` is what stood around `<main>` and never became blocks."""
    kept = {block.text for block in compress(layout.blocks, choice.keep)}
    missing = [
        not is_kept and index not in choice.explained and block.text not in kept
        for index, (block, is_kept) in enumerate(zip(layout.blocks, choice.keep, strict=True))
    ]
    parts = _responses(layout, missing)
    if not parts and surroundings is not None and not is_manual and surroundings.select_one(_RESPONSE_BOXES):
        around = Layout(surroundings)
        parts = _responses(around, [block.text not in kept for block in around.blocks])
    # Between and around a thread's posts stand only its events, advertisements and other threads.
    if kept and not choice.bylines:
        parts += _entries(layout, missing, kept) or _lines(layout, choice.keep, missing, kept)
    if not parts:
        return []
    verb, pronoun = ("was", "it") if len(parts) == 1 and parts[0].startswith("1 ") else ("were", "them")
    return [f'{" and ".join(parts)} {verb} left out; format="full" has {pronoun}.']


def _counted(count: int, one: str, many: str) -> list[str]:
    return [f"{count:,} {one if count == 1 else many}"] if count else []


def _responses(layout: Layout, missing: list[bool]) -> list[str]:
    """The comments or reviews that were dropped."""
    is_excluded = _within(_is_no_response)
    named = {
        names
        for names in {box.names for box in layout.boxes}
        if ("mm" in names or "eview" in names or "cmt" in names or "inglun" in names)
        and not _RESPONSE_NAMES.isdisjoint(name_words(names))
    }
    boxes = [
        box
        for box in (layout.boxes if named else ())
        if box.names in named and box.start > 0 and _has_missing_text(box, layout, missing) and not is_excluded(box)
    ]
    if not boxes:
        return []
    outer = max(boxes, key=lambda box: box.end - box.start)
    # Each has a box of one class. Where only their list is named for them, each has a date.
    count = max(Counter([kind(box) for box in boxes]).values())
    if count < _MIN_UNDATED_RESPONSES:
        dated = [index for index in dates_in(layout.blocks, outer) if missing[index]]
        dates = max(Counter([kind(layout.blocks[index].box) for index in dated]).values(), default=0)
        count = count if count > 1 and dates else dates
    is_review = any(not _REVIEW_NAMES.isdisjoint(name_words(box.names)) for box in (outer, *boxes[:8]))
    return _counted(count, "review", "reviews") if is_review else _counted(count, "comment", "comments")


def _has_missing_text(box: Box, layout: Layout, missing: list[bool]) -> bool:
    """Whether most of the box's first lines of text were dropped."""
    first = range(box.start, min(box.end, box.start + _BLOCKS_LOOKED_AT))
    texts = [missing[index] for index in first if _is_text(layout.blocks[index])]
    return sum(texts) * 2 > len(texts)


def _is_text(block: Block) -> bool:
    is_sentence = block.box.tag == "p" or len(block.text.encode()) >= _MIN_SENTENCE_SIZE
    return is_sentence and block.link_chars * 2 < len(block.text)


def _within(is_named: Callable[[str], bool], content_at: int = 0) -> Callable[[Box | None], bool]:
    """A test for a box in a form, a side bar or a box with such a name, that does not hold the block `content_at`."""
    known: dict[Box | None, bool] = {None: False}

    def is_within(innermost: Box | None) -> bool:
        path, box = [], innermost
        while box and box not in known:
            path.append(box)
            box = box.parent
        for each in reversed(path):
            is_apart = not each.start <= content_at < each.end
            known[each] = known[each.parent] or (is_apart and (each.tag in _FRAME_TAGS or is_named(each.names)))
        return known[innermost]

    return is_within


def _lines(layout: Layout, keep: list[bool], missing: list[bool], kept: set[str]) -> list[str]:
    """The lines that were dropped between the first and last of the content, or paragraphs that outweigh it."""
    blocks = layout.blocks
    places = list(compress(range(len(keep)), keep))
    is_framed = _within(_is_frame, max(places, key=lambda index: len(blocks[index].text)))
    dropped = list(compress(range(len(missing)), missing))
    holes = [index for index in dropped if places[0] < index < places[-1]]
    paragraphs = [
        index for index in dropped if len(blocks[index].text) >= _MIN_PARAGRAPH_SIZE and _is_text(blocks[index])
    ]
    size = _size(kept)
    for indexes, least in ((paragraphs, size), (holes, size * _MIN_LINES_SHARE)):
        least = max(least, _MIN_LINES_SIZE)
        if _size({blocks[index].text for index in indexes}) >= least:
            texts = {blocks[index].text for index in indexes if not is_framed(blocks[index].box)}
            if _size(texts) >= least:
                return _counted(len(texts), "line of text", "lines of text")
    return []


def _entries(layout: Layout, missing: list[bool], kept: set[str]) -> list[str]:
    """The records of the largest dropped list, if it outweighs the content."""
    size = _size(kept)
    is_article = _size({text for text in kept if len(text) * 3 >= _MIN_PARAGRAPH_SIZE <= len(text.encode())}) * 2 > size
    least = max(_MIN_LIST_SIZE, size * (_LIST_BESIDE_ARTICLE if is_article else _LIST_BESIDE_LINES))
    sizes = [
        len(block.text.encode()) if is_missing else 0 for block, is_missing in zip(layout.blocks, missing, strict=True)
    ]
    offsets = [0, *accumulate(sizes)]
    best, is_framed = (least, 0), _within(_is_frame)
    for parent, siblings in children(layout).items() if offsets[-1] >= least else ():
        if parent is None or offsets[parent.end] - offsets[parent.start] < least:
            continue
        for run in runs_among(siblings, layout, _MIN_ENTRIES):
            dropped = [offsets[record.end] - offsets[record.start] for record in run.records]
            dropped = [each for each in dropped if each >= _MIN_SENTENCE_SIZE]
            if len(dropped) >= _MIN_ENTRIES and not is_framed(run.records[0].boxes[0]):
                best = max(best, (sum(dropped), len(dropped)))
    return _counted(best[1], "entry of a list", "entries of a list")


def _size(texts: set[str]) -> int:
    return len("".join(texts).encode())
