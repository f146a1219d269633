"""A quick first pass that narrows a very long page to the regions worth ranking."""

import heapq
import math
import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, islice

from outfetch.excerpts.find.stemming import fold, fold_latin1
from outfetch.excerpts.find.terms import Term

CELL = 1000
_MARGIN = 300
_LINES_AFTER = 10
_LONG_LINE = re.compile(r"(?m)^.{20000}")
_MAX_MATCHES = 300_000
_MAX_TRIES = 25  # In one cell, so that a page of near misses costs little more than any other.


@dataclass(frozen=True, slots=True)
class Shortlist:
    regions: list[tuple[int, int]]
    spread: dict[Term, int]
    """How many cells of the whole page hold each term, since the regions alone would misjudge what is rare."""
    more: bool = False
    """Whether lines were left out that have as much of the query as any."""


def shortlist(content: str, start: int, terms: list[Term], size: int, *, by_line: bool) -> Shortlist:
    """About `size` characters of `content[start:]`, or all of it if it is not much longer.

    `by_line` is for tables, where words belong together only if they share a row.
    """
    if len(content) - start <= 2 * size:
        return Shortlist([(start, len(content))], {})
    if by_line and not _LONG_LINE.search(content):
        return _best_lines(content, start, terms, size)
    folds = (fold_latin1, fold) if all(term.pattern.pattern.isascii() for term in terms) else (fold,)
    scores: dict[int, float] = defaultdict(float)
    spread = {}
    for folding in folds:
        folded = folding(content)
        narrowed = False
        for term in sorted(terms, key=lambda term: term.supporting):
            # Supporting terms are scanned for only when the main terms are too common to choose regions by.
            if term.supporting and narrowed:
                break
            cells = _cells(term, content, folded, start)
            spread[term] = len(cells)
            narrowed = narrowed or (not term.supporting and 0 < len(cells) <= size // CELL)
            for other in [] if cells else term.synonym_terms():
                cells |= _cells(other, content, folded, start)
            worth = term.weight * math.log(1 + (len(content) - start) / CELL / (len(cells) + 1))
            for cell, strength in cells.items():
                scores[cell] += worth * strength
                if cell + 1 not in cells:
                    scores[cell + 1] += worth * strength / 3
        if scores:
            break
    best = heapq.nlargest(size // CELL, sorted(scores), key=scores.__getitem__)
    return Shortlist(_regions(content, start, sorted(best)), spread)


def _best_lines(content: str, start: int, terms: list[Term], size: int) -> Shortlist:
    folded = fold(content)
    starts = list(accumulate((len(line) + 1 for line in content[start:].split("\n")), initial=start))
    scores: dict[int, float] = defaultdict(float)
    spread = {}
    for term in terms:
        if term.supporting:
            continue
        lines = _lines(term, content, folded, starts)
        spread[term] = len(lines)
        for other in [] if lines else term.synonym_terms():
            lines |= _lines(other, content, folded, starts)
        worth = term.weight * math.log(1 + len(starts) / (len(lines) + 1))
        for line, strength in lines.items():
            scores[line] += worth * strength
    ranked = sorted(scores, key=lambda line: (-scores[line], line))
    spans: list[tuple[int, int]] = []
    for line in ranked:
        if size <= 0:
            break
        # A caption or a header needs the first rows after it.
        last = min(line + (_LINES_AFTER if len(spans) < _LINES_AFTER else 1), len(starts) - 1)
        spans.append((starts[line], min(starts[last], len(content))))
        size -= spans[-1][1] - spans[-1][0]
    regions: list[tuple[int, int]] = []
    for low, high in sorted(spans):
        if regions and low <= regions[-1][1]:
            regions[-1] = (regions[-1][0], max(high, regions[-1][1]))
        else:
            regions.append((low, high))
    return Shortlist(regions, spread, len(spans) < len(ranked) and scores[ranked[len(spans)]] == scores[ranked[0]])


def _lines(term: Term, content: str, folded: str, starts: list[int]) -> dict[int, float]:
    lines: dict[int, float] = {}
    for match in islice(term.pattern.finditer(folded, starts[0]), _MAX_MATCHES):
        line = bisect_right(starts, match.start()) - 1
        if (strength := term.strength(match, content)) > lines.get(line, 0):
            lines[line] = strength
    return lines


def _cells(term: Term, content: str, folded: str, position: int) -> dict[int, float]:
    cells: dict[int, float] = {}
    tries = 0
    while match := term.pattern.search(folded, position):
        cell = match.start() // CELL
        tries = tries + 1 if cell == position // CELL else 1
        position = match.end()
        strength = term.strength(match, content)
        if strength > cells.get(cell, 0):
            cells[cell] = strength
        if strength > 0.5 or tries >= _MAX_TRIES:
            position, tries = (cell + 1) * CELL, 0
    return cells


def _regions(content: str, start: int, cells: list[int]) -> list[tuple[int, int]]:
    regions: list[tuple[int, int]] = []
    for cell in cells:
        low = max(start, _break_before(content, cell * CELL))
        high = _break_before(content, (cell + 1) * CELL + _MARGIN + 100)
        if regions and low <= regions[-1][1]:
            low = regions.pop()[0]
        if low < high:
            regions.append((low, high))
    return regions


def _break_before(content: str, offset: int) -> int:
    if offset >= len(content):
        return len(content)
    for mark in ("\n", ". ", "。", " "):
        found = content.rfind(mark, max(offset - _MARGIN, 0), offset)
        if found >= 0:
            return found + len(mark)
    return offset
