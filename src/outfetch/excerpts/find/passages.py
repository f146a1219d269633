"""Splits a document into passages of a sentence or two, or a table's row, each under its headings."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from outfetch.convert.document import Document, Heading
from outfetch.excerpts.find.tables import Table

_PASSAGE = re.compile(
    r"""
    (?: \#{1,6}\ [^\n]{0,300}\n+ )?                          # A heading stays with what follows it.
    (?: ```[^\n]{0,40}\n .{0,400}? \n```(?=\n|\Z)            # A short block of code,
      | [^\n]{40,60} \n\n                                    # a short paragraph,
      | .{1,60}? \n (?=```\w)                                # a lead-in,
      | .{60} [^\n]{0,500}? (?: \n | [.!?]\ (?=[^\n]{30}) | [。！？][”」）]? | \Z )   # or up to a sentence's end;
      | .{60,400} [ ,，] | .{1,400}                          # failing that, anywhere.
    ) (?:\r?\n){0,20}
    """,
    re.VERBOSE | re.DOTALL,
)
_START = attrgetter("start")
_END = attrgetter("end")
# A longer row is a page's layout, and is split as prose is.
_MAX_ROW_CHARS = 3000


class Passage(NamedTuple):
    start: int
    end: int
    path: tuple[Heading, ...]
    """The headings above it, outermost first."""
    section: int
    """The same for passages that follow one another with no heading or gap between them."""
    table: Table | None = None
    """The table of which it is the head."""
    head: int | None = None
    """For a row, the index of its table's head."""


def split(
    document: Document, regions: Sequence[tuple[int, int]], tables: Sequence[Table], breaks: Sequence[int]
) -> list[Passage]:
    """The passages of `regions`. A section ends at each heading, and at each offset in `breaks`."""
    pieces = [
        piece
        for low, high in regions
        for piece in pairwise([low, *breaks[bisect_right(breaks, low) : bisect_left(breaks, high)], high])
    ]
    content = document.content
    passages: list[Passage] = []
    heads: dict[int, int] = {}
    for start, end, path in _sections(document.headings, pieces):
        # A head or a row is taken whole, so the last one may have run into this section.
        done = max(start, passages[-1].end if passages else 0)
        for table in tables[bisect_right(tables, done, key=_END) : bisect_left(tables, end, key=_START)]:
            passages += [Passage(*span, path, start) for span in _sentences(content, done, table.start)]
            head = heads.setdefault(table.start, len(passages))
            if head == len(passages):
                passages.append(Passage(table.start, table.body, path, start, table))
            for low, high in table.rows(content, done, end):
                spans = (
                    [(low, high)]
                    if high - low <= _MAX_ROW_CHARS
                    else _sentences(content, max(low, done), min(high, end))
                )
                passages += [Passage(*span, path, start, head=head) for span in spans if span[0] >= passages[-1].end]
            done = table.end
        passages += [Passage(*span, path, start) for span in _sentences(content, done, end)]
    return passages


def _sentences(content: str, start: int, end: int) -> list[tuple[int, int]]:
    return [match.span() for match in _PASSAGE.finditer(content, start, end)]


def _sections(
    headings: Sequence[Heading], regions: Sequence[tuple[int, int]]
) -> Iterator[tuple[int, int, tuple[Heading, ...]]]:
    path: list[Heading] = []
    seen = 0
    for low, high in regions:
        inner = headings[bisect_right(headings, low, key=_START) : bisect_left(headings, high, key=_START)]
        for start, end in pairwise([low, *map(_START, inner), high]):
            while seen < len(headings) and headings[seen].start <= start:
                while path and path[-1].level >= headings[seen].level:
                    path.pop()
                path.append(headings[seen])
                seen += 1
            yield start, end, tuple(path)
