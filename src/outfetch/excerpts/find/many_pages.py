"""The passages of many pages that best match a query, ranked together.

The pages are joined into one document, without the blocks that they all repeat, and that is searched as one page is.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from outfetch.convert.document import Document, Heading
from outfetch.excerpts.find.best_passages import BestPassages, choose
from outfetch.excerpts.find.definitions import with_definitions
from outfetch.excerpts.find.ranking import Pages, rank
from outfetch.excerpts.paging import Budget

SHORTLIST_CHARS = 120_000
# A page states its main facts first.
LATE_IN_PAGE = 0.05
# A block is a banner or a footer when it stands on this share of the pages, and on three at least.
REPEATED_SHARE = 1 / 3
# Shorter blocks recur by chance: "Parameters:", or the end of a listing.
_REPEATED_CHARS = 40
_GAP = "\n\n"


class Source(NamedTuple):
    url: str
    document: Document
    prior: float = 1.0
    """Scales the scores of its passages."""


class _Piece(NamedTuple):
    """An unbroken part of a page."""

    joined_start: int
    source: Source
    start: int


def best_of_pages(sources: Sequence[Source], query: str, budget: Budget) -> BestPassages:
    """Each excerpt stands under its page's URL, with its offset in that page."""
    joined, pieces = _join(sources)
    starts = [piece.joined_start for piece in pieces]

    def locate(offset: int) -> tuple[Source, int]:
        piece = pieces[bisect_right(starts, offset) - 1]
        return piece.source, piece.start + offset - piece.joined_start

    def place(offset: int) -> str:
        source, offset = locate(offset)
        return f"{source.url}\n[offset {offset}]"

    def prior(offset: int) -> float:
        source, offset = locate(offset)
        return source.prior * math.pow(1 + offset / 2000, -LATE_IN_PAGE)

    ranking = rank(joined, query, 0, max(SHORTLIST_CHARS, budget.reach(joined.content)), Pages(starts, prior))
    return choose(joined, ranking, budget, place)


def _join(sources: Sequence[Source]) -> tuple[Document, list[_Piece]]:
    # One page often has two URLs that nothing tells apart.
    sources = list({source.document.content: source for source in reversed(sources)}.values())[::-1]
    counts = Counter(block for source in sources for block in set(_long_blocks(source.document.content)))
    repeated = {block: False for block, count in counts.items() if count >= max(3, REPEATED_SHARE * len(sources))}
    texts: list[str] = []
    pieces: list[_Piece] = []
    headings: list[Heading] = []
    size = 0
    for source in sources:
        document = source.document
        # A page's first heading names it, even if later ones have the same level.
        first = document.headings[0].title if document.headings else ""
        headings.append(Heading(0, first if first and first in document.title else document.title, size))
        unplaced = list(reversed(with_definitions(document)))
        for start, end in _kept(document.content, repeated):
            while unplaced and unplaced[-1].start < end:
                heading = unplaced.pop()
                headings.append(Heading(heading.level, heading.title, size + max(heading.start - start, 0)))
            pieces.append(_Piece(size, source, start))
            texts.append(document.content[start:end])
            size += end - start + len(_GAP)
    return Document(_GAP.join(texts), headings=tuple(headings)), pieces


def _long_blocks(content: str) -> Iterator[str]:
    return (block for block in content.split(_GAP) if len(block) >= _REPEATED_CHARS)


def _kept(content: str, repeated: dict[str, bool]) -> Iterator[tuple[int, int]]:
    """The spans between the repeated blocks. `repeated` records which have had their one copy."""
    start = offset = 0
    for block in content.split(_GAP) if repeated else ():
        if repeated.get(block):
            if start < offset:
                yield start, offset - len(_GAP)
            start = offset + len(block) + len(_GAP)
        elif block in repeated:
            repeated[block] = True
        offset += len(block) + len(_GAP)
    if start < len(content):
        yield start, len(content)
