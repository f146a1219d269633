"""Finds running heads and feet: lines set apart in a page's margin that recur, or that count the pages.

liteparse can drop them itself, but it misses those that change with the chapter, and takes some footnotes for them.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from outfetch.convert.formats.pdf.lines import Line, Span, rows
from outfetch.convert.formats.pdf.text import letters

# As shares of the page's height. LaTeX sets its page numbers well above the bottom.
_TOP_MARGIN, _BOTTOM_MARGIN = 0.13, 0.16
_MOST_LINES = 3
# Anything larger than this, beside the page's usual text, is a title.
_LARGEST = 1.25
# A line of more pieces is the head of a table that runs over several pages.
_MOST_CELLS = 3


class RunningHeads:
    """Add each page, then ask about it. What earlier pages have shown is remembered."""

    def __init__(self, page_count: int) -> None:
        self._enough = 2 if page_count <= 6 else 3
        self._counts: Counter[Hashable] = Counter()
        self._margins: dict[int, list[tuple[bool, Line]]] = {}

    def add(self, page: int, spans: Sequence[Span], height: float) -> None:
        self._margins[page] = margin = _margin_lines(spans, height)
        self._counts.update({mark for at_top, line in margin for mark in _marks(line, page, may_lead=at_top)})

    def pop(self, page: int) -> list[Line]:
        """The page's running heads and feet."""
        return [
            line
            for _, line in self._margins.pop(page)
            if any(self._counts[mark] >= self._enough for mark in _marks(line, page, may_lead=True))
        ]


def _margin_lines(spans: Sequence[Span], page_height: float) -> list[tuple[bool, Line]]:
    """Each with whether it is at the top."""
    if not spans:
        return []
    size = sorted([span.size for span in spans])[len(spans) // 2]
    every = rows(spans)
    top = [(True, line) for line in _set_apart(every, size) if line.top < page_height * _TOP_MARGIN]
    bottom = [(False, line) for line in _set_apart(every[::-1], size) if line.top > page_height * (1 - _BOTTOM_MARGIN)]
    return [
        (at_top, line)
        for at_top, line in top + bottom
        if line.size <= size * _LARGEST and len(line.cells()) <= _MOST_CELLS
    ]


def _set_apart(inward: list[list[Span]], size: float) -> list[Line]:
    """The first few rows, if a blank line parts them from the rest."""
    for count in range(1, min(_MOST_LINES + 1, len(inward))):
        if abs(inward[count][0].top - inward[count - 1][0].top) > size * 1.8:
            return list(map(Line, inward[:count]))
    return list(map(Line, inward)) if len(inward) == 1 else []


def _marks(line: Line, page: int, *, may_lead: bool) -> Iterator[Hashable]:
    """What the line would share with the same running head on another page.

    `may_lead` lets a number at the line's start be the page's. At the foot, it may be a footnote's.
    """
    text, y = line.text, round(line.top / 3)
    yield y, re.sub(r"(?i)(?:^| )[ivxl]{1,7}$|^[ivxl]{1,7} ", "", text)
    for number in re.finditer(r"\d{1,5}", text):
        place = y, int(number[0]) - page
        yield *place, letters(text[: number.start()] + text[number.end() :])
        # The words beside a page's number may change.
        if number.end() == len(text) or (number.start() == 0 and may_lead):
            yield place
