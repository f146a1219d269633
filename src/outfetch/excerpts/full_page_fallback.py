"""Tells when what a caller asked for lies in the part of a page that its main content leaves out."""

import re
from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate

from outfetch.convert.document import Document
from outfetch.excerpts.fragments import locate
from outfetch.excerpts.occurrences import main_terms, occurrences

# The share of a query's words that one line must hold to beat a main content that has matches of its own.
_ENOUGH = 0.6
_WHOLE_WORD = 0.8
_LINK = re.compile(r"\[([^][\n]*)\]\([^)\s]*\)")


def may_be_omitted(main: Document, words: str | None, fragment: str) -> bool:
    """Whether the full page could answer `find`, or else the fragment, better than `main` does."""
    if words:
        return _best_line(_lines(main, links=True), words) < 1
    return locate(main, fragment) is None


def is_omitted(main: Document, full: Document, words: str | None, fragment: str) -> bool:
    """Whether the full page answers `find`, or else the fragment, better than `main` does."""
    if not words:
        return bool(locate(full, fragment))
    kept = _best_line(_lines(main, links=True), words)
    known = set(_lines(main, links=False))
    # A menu names every topic of its site, so links count only where nothing else matches.
    left_out = _best_line([line for line in _lines(full, links=not kept) if line not in known], words)
    return left_out > kept and (left_out >= _ENOUGH or not kept)


def _lines(document: Document, *, links: bool) -> list[str]:
    """The lines without their links' targets. Unless `links`, a line that is mostly links is left out too."""
    return [
        plain
        for line in document.content.splitlines()
        if (plain := _LINK.sub(r"\1", line)) and (links or 2 * len(_LINK.sub("", line)) > len(plain))
    ]


def _best_line(lines: list[str], words: str) -> float:
    """The largest share of the query's words that one line holds."""
    ends = list(accumulate(len(line) + 1 for line in lines))
    held: defaultdict[int, set[int]] = defaultdict(set)
    for each in occurrences("\n".join(lines), words):
        if each.strength >= _WHOLE_WORD:
            held[bisect_right(ends, each.offset)].add(each.term)
    return max(map(len, held.values()), default=0) / max(len(main_terms(words)), 1)
