"""Splits a document into passages of a sentence or two, each under its headings."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from outfetch.convert.document import Document, Heading

_PASSAGE = re.compile(
    r"""
    (?: \#{1,6}\ [^\n]{0,300}\n+ )?                          # A heading stays with what follows it.
    (?: ```[^\n]{0,40}\n .{0,400}? \n```(?=\n|\Z)            # A short block of code,
      | \|[^\n]{0,400}\n \|[ :|-]{3,400}\n                   # a table's head,
      | [^\n]{40,60} \n\n                                    # a short paragraph,
      | .{1,60}? \n (?=```\w|\|[^\n]{0,400}\n\|[ :]*-)       # a lead-in,
      | .{60} [^\n]{0,500}? (?: \n | [.!?]\ (?=[^\n]{30}) | [。！？][”」）]? | \Z )   # or up to a sentence's end;
      | .{60,400} [ ,，] | .{1,400}                          # failing that, anywhere.
    ) (?:\r?\n){0,20}
    """,
    re.VERBOSE | re.DOTALL,
)
_START = attrgetter("start")


class Passage(NamedTuple):
    start: int
    end: int
    path: tuple[Heading, ...]
    """The headings above it, outermost first."""
    section: int
    """The same for passages that follow one another with no heading or gap between them."""


def split(document: Document, regions: Sequence[tuple[int, int]], breaks: Sequence[int] = ()) -> list[Passage]:
    """The passages of `regions`. A section ends at each heading, and at each offset in `breaks`."""
    pieces = [
        piece
        for low, high in regions
        for piece in pairwise([low, *breaks[bisect_right(breaks, low) : bisect_left(breaks, high)], high])
    ]
    return [
        Passage(*match.span(), path, start)
        for start, end, path in _sections(document.headings, pieces)
        for match in _PASSAGE.finditer(document.content, start, end)
    ]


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
