"""A table of contents that stays small however long the document is."""

from bisect import bisect_right
from collections.abc import Sequence

from outfetch.convert.document import Heading
from outfetch.text import shorten, utf8_bytes

# Budgets are in UTF-8 bytes, the strictest measure that a host uses.
MIN_BYTES = 700
MAX_BYTES = 3000
ENTRY_BYTES = 16  # The offset, indent and punctuation that an interface puts round a title.
TITLE_CHARS = 80


def outline(headings: Sequence[Heading], max_chars: int | None) -> list[Heading]:
    """As many of `headings` as suit a window of `max_chars`: whole levels from the top, then an even sample."""
    budget = MAX_BYTES if max_chars is None else min(max(max_chars // 2, MIN_BYTES), MAX_BYTES)
    chosen: list[Heading] = []
    for level in sorted({heading.level for heading in headings}):
        peers = [heading for heading in headings if heading.level == level]
        sample = _sample(peers, budget - _cost(chosen))
        chosen += sample
        if len(sample) < len(peers):
            break
    return sorted(chosen, key=lambda heading: (heading.start, heading.level))


def _sample(headings: Sequence[Heading], budget: int) -> list[Heading]:
    """The most headings that fit, evenly spaced and ending with the last."""
    last = len(headings) - 1

    def evenly(count: int) -> list[Heading]:
        picks = [headings[last - last * step // max(count - 1, 1)] for step in reversed(range(count))]
        return [Heading(heading.level, shorten(heading.title, TITLE_CHARS), heading.start) for heading in picks]

    counts = range(1, min(len(headings), budget // ENTRY_BYTES) + 1)
    if counts and _cost(most := evenly(len(counts))) <= budget:
        return most
    # The cost does not always rise with the count, but a search still ends on one that fits.
    return evenly(bisect_right(counts, budget, key=lambda count: _cost(evenly(count))))


def _cost(headings: Sequence[Heading]) -> int:
    return sum(ENTRY_BYTES + utf8_bytes(heading.title) for heading in headings)
