"""Find a page's lists of entries: runs of records of which each leads to a page of its own.

Search results, products, files and teasers are all such lists. The sections of an article are not, since they are
mostly text.
"""

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from outfetch.convert.html.blocks import Block, Box, Layout
from outfetch.convert.html.dom import Element
from outfetch.convert.html.extract.block_stats import NO_HEADING, Measures
from outfetch.convert.html.extract.records import Record, Run, runs_among

MIN_ENTRIES = 3
MOST = 0.7
"""This share of a run's records speaks for all of them."""
_MAX_ENTRY_BLOCKS = 30
_MAX_ENTRY_SIZE = 1200
_BLOCKS_BEFORE_TITLE = 12
# A link shorter than this is a label, as in a menu. From twice this size on, it is surely a title.
LABEL_SIZE = 24
MIN_TITLE_LINK_SHARE = 0.3
_ROWS_SAMPLED = 30
_MIN_INLINE_LIST_CHARS = 200
# A gallery's links lead to larger pictures, not to pages.
_PICTURES = (".jpg", ".jpeg", ".png", ".webp")


class Entry(NamedTuple):
    """A record that leads to another page."""

    start: int
    end: int
    title: int
    """The block that names it."""
    link: Element
    element: Element
    """The record's first element."""

    @property
    def href(self) -> str:
        return self.link.attr("href") or ""


class EntryList(NamedTuple):
    """The entries of one run, or of one block."""

    parent: Box
    entries: list[Entry]
    blocks: list[int]
    """Those of all its records. Others may stand between them."""
    size: int
    is_bare: bool
    """Whether they are short links and nothing else, as a menu's items are."""

    @property
    def start(self) -> int:
        return self.blocks[0]

    @property
    def end(self) -> int:
        return self.blocks[-1] + 1


def find_lists(layout: Layout, measures: Measures, wanted: set[int]) -> list[EntryList]:
    """The lists that hold some of the `wanted` blocks, in reading order. No block is in two of them."""
    blocks = layout.blocks
    # The boxes that have wanted blocks in two of their children, each small enough to be an entry.
    parents: dict[Box | None, list[Box]] = {}
    climbed, reached = set(), set()
    for index in wanted:
        box = blocks[index].box
        while box not in climbed and box.parent and box.end - box.start <= _MAX_ENTRY_BLOCKS:
            climbed.add(box)
            box = box.parent
            if box in reached and box.end - box.start >= MIN_ENTRIES:
                parents[box] = []
            reached.add(box)
    for box in layout.boxes if parents else ():
        if box.parent in parents:
            parents[box.parent].append(box)
    runs = (run for siblings in parents.values() for run in runs_among(siblings, layout, MIN_ENTRIES))
    found = [_from_run(run, layout, measures) for run in runs if not wanted.isdisjoint(range(run.start, run.end))]
    found += [
        _within_block(index, blocks[index], measures)
        for index in wanted
        if not blocks[index].nodes or blocks[index].link_chars > _MIN_INLINE_LIST_CHARS
    ]
    return _without_overlaps([each for each in found if each])


def _without_overlaps(lists: list[EntryList]) -> list[EntryList]:
    """A card's row of tags is a part of the card. A section that is largely a list of cards is no card itself."""
    lists.sort(key=lambda each: (len(each.blocks), each.start))
    owners: dict[int, int] = {}
    chosen: set[int] = set()
    for number, each in enumerate(lists):
        inner = chosen.intersection(map(owners.get, each.blocks))
        if sum([len(lists[other].blocks) for other in inner if not lists[other].is_bare]) * 3 <= len(each.blocks):
            chosen -= inner
            chosen.add(number)
            owners.update(dict.fromkeys(each.blocks, number))
    return sorted([lists[number] for number in chosen], key=attrgetter("start"))


def _from_run(run: Run, layout: Layout, measures: Measures) -> EntryList | None:
    records = run.records
    blocks = [index for record in records for index in range(record.start, record.end)]
    common = common_texts(blocks, len(records), measures)
    entries = []
    for number, record in enumerate(records, 1):
        if entry := _entry(record, common, layout, measures):
            entries.append(entry)
        elif number - len(entries) > len(records) * (1 - MOST):
            return None
    if not _lead_apart(entries):
        return None
    sizes = measures.sizes
    size = sum([sizes[index] for index in blocks])
    is_short = (
        size < len(blocks) * LABEL_SIZE and sum([sizes[each.title] for each in entries]) < len(entries) * LABEL_SIZE
    )
    is_bare = is_short and measures.link_share(run.start, run.end) > 0.9 and not _are_cards(entries, layout)
    return EntryList(run.parent, entries, blocks, size, is_bare)


def _are_cards(entries: list[Entry], layout: Layout) -> bool:
    """Whether each is one link around several parts, such as a name and a price, or a picture and its caption."""
    cards = 0
    for entry in entries:
        lines = [block.box.link for block in layout.blocks[entry.start : entry.end]].count(entry.link)
        is_tile = lines == 1 and entry.link.select_one("img") is not None and not entry.href.endswith(_PICTURES)
        cards += lines > 1 or is_tile
    return cards > len(entries) * MOST


def _within_block(index: int, block: Block, measures: Measures) -> EntryList | None:
    """A table's rows, or links that follow each other with no box of their own."""
    rows = (list(_links(block)) if block.nodes else block.box.element.select("tr"))[:_ROWS_SAMPLED]
    links = ((row, row if block.nodes else _longest(row.select("a[href]"))) for row in rows)
    entries = [Entry(index, index + 1, index, link, row) for row, link in links if link]
    if len(entries) * 2 < len(rows) or not _lead_apart(entries):
        return None
    is_bare = bool(block.nodes) and sum([len(row.text.strip().encode()) for row in rows]) < len(rows) * LABEL_SIZE
    return EntryList(block.box, entries, [index], measures.sizes[index], is_bare)


def common_texts(blocks: list[int], records: int, measures: Measures) -> set[str]:
    """The texts that most of a list's records have: buttons and labels, which tell none from another."""
    texts = [measures.texts[index] for index in blocks]
    if len(set(texts)) + records // 2 > len(texts):
        return set()
    return {text for text, count in Counter(texts).items() if count > max(records / 2, 2)}


def _lead_apart(entries: list[Entry]) -> bool:
    """Whether they lead to different pages, unlike a table of contents or a row of buttons."""
    pages = {entry.href.partition("#")[0] for entry in entries} - {""}
    return len(pages) >= max(MIN_ENTRIES, len(entries) * MOST)


def _entry(record: Record, common: set[str], layout: Layout, measures: Measures) -> Entry | None:
    start, end = record.start, record.end
    if end - start > _MAX_ENTRY_BLOCKS or measures.size(start, end) > _MAX_ENTRY_SIZE:
        return None
    shares, levels, sizes, texts = measures.link_shares, measures.levels, measures.sizes, measures.texts
    title, best, level = start, 0.0, NO_HEADING
    for index in range(start, min(end, start + _BLOCKS_BEFORE_TITLE)):
        if texts[index] in common:
            continue
        if levels[index] < level:  # A lesser heading before the title names the card's section.
            title, best, level = index, LABEL_SIZE * 2, levels[index]
        elif (
            shares[index] > MIN_TITLE_LINK_SHARE and (size := min(sizes[index] * shares[index], LABEL_SIZE * 2)) > best
        ):
            title, best = index, size
    if not best:
        return None
    element = record.boxes[0].element
    # A card's link may be its picture, a button, or an empty element that is stretched over it.
    link = link_in(layout.blocks[title]) if shares[title] else element.select_one("a[href]")
    return Entry(start, end, title, link, element) if link else None


def link_in(block: Block) -> Element | None:
    """The link that the block stands in, or else the one with most of its text."""
    return block.box.link or _longest(list(_links(block)))


def _links(block: Block) -> Iterator[Element]:
    for node in block.nodes or [block.box.element]:
        if type(node) is Element:
            yield from [node] if node.tag == "a" else node.iter_elements("a")


def _longest(links: list[Element]) -> Element | None:
    return links[0] if len(links) == 1 else max(links, key=lambda link: len(link.text.strip()), default=None)
