"""Pieces of text on a page, and the lines that they form. Lengths are in points, from the top left."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from outfetch.convert.formats.pdf.text import WIDE, is_wide

# A font's stated weight is often wrong, so its name decides.
_BOLD = re.compile(r"(?i:bold|black|heavy|demi|medi|hei(?:ti)?\b|-bd)|BX|CMB\d|T[BZ]I?$")
_MONOSPACED = re.compile(r"(?i:mono(?!type)|courier|consol|menlo|monl|typewriter|code|txtt)|TT\d+$")
_PROSE_WORD = re.compile(f"[^\\W\\d_{WIDE}]{{2,}}|[{WIDE}]{{2,3}}")
_WIDE_PROSE = re.compile(f"(?:[^#$/;{WIDE}]*+[{WIDE}]){{5}}")
# A wider gap than this, in ems, parts two cells. Justified text seldom stretches so far.
_CELL_GAP = 0.9


class Span(NamedTuple):
    """Text that was drawn without a gap."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    font: str = ""
    """That of its first character."""
    upright: bool = True


class Line:
    """Spans side by side."""

    __slots__ = ("bottom", "left", "right", "size", "spans", "text", "top")

    def __init__(self, spans: Iterable[Span]) -> None:
        self.spans = sorted(spans, key=lambda span: span.left)
        main = max(self.spans, key=lambda span: span.right - span.left)
        self.top, self.bottom, self.size = main.top, main.bottom, main.size
        self.left, self.right = self.spans[0].left, max([span.right for span in self.spans])
        self.text = self.spans[0].text + "".join([_gap(*pair) + pair[1].text for pair in pairwise(self.spans)])

    @property
    def is_bold(self) -> bool:
        return sum([len(span.text) for span in self.spans if not is_bold(span.font)]) * 4 <= len(self.text)

    @property
    def is_code(self) -> bool:
        """Prose that only starts in a monospaced font is narrower than its length in that font, or is Chinese."""
        if not self.text.isascii() and _WIDE_PROSE.match(self.text):
            return False
        return all(
            _is_monospaced(span.font) and span.right - span.left > (len(span.text) - 2) * span.size * 0.49
            for span in self.spans
        )

    @property
    def word_count(self) -> int:
        return len(_PROSE_WORD.findall(self.text))

    def cells(self, ems: float = _CELL_GAP) -> list["Line"]:
        """The line, split at its gaps of more than `ems`."""
        groups = [[self.spans[0]]]
        for before, span in pairwise(self.spans):
            if span.left - before.right > self.size * ems:
                groups.append([])
            groups[-1].append(span)
        return list(map(Line, groups)) if len(groups) > 1 else [self]


def rows(spans: Iterable[Span]) -> list[list[Span]]:
    """From the top down. A span joins the row whose widest span it overlaps by much of its height."""
    found: list[list[Span]] = []
    main = None
    for span in sorted(spans, key=lambda span: span.top + span.bottom):
        if main and main.bottom - span.top > 0.45 * min(span.bottom - span.top, main.bottom - main.top):
            found[-1].append(span)
            if span.right - span.left > main.right - main.left:
                main = span
        else:
            found.append([main := span])
    return found


def lines_of(spans: Iterable[Span]) -> list[Line]:
    return list(map(Line, rows(spans)))


def columns(pieces: Iterable[Span | Line], gap: float) -> list[tuple[float, float]]:
    """The left and right edges of each band of text, where more than `gap` is blank between two."""
    bands: list[tuple[float, float]] = []
    for left, right in sorted([(piece.left, piece.right) for piece in pieces]):
        if bands and left - bands[-1][1] <= gap:
            bands[-1] = bands[-1][0], max(right, bands[-1][1])
        else:
            bands.append((left, right))
    return bands


def is_prose(lines: Sequence[Line]) -> bool:
    """Whether most of the lines are long, and run on from the line before."""
    running = sum(before.word_count >= (4 if line.text[0].islower() else 7) for before, line in pairwise(lines))
    return running * 2 >= len(lines) > 1


@lru_cache(256)
def is_bold(font: str) -> bool:
    return bool(_BOLD.search(font.rpartition("+")[2]))


@lru_cache(256)
def _is_monospaced(font: str) -> bool:
    return bool(_MONOSPACED.search(font.rpartition("+")[2].replace("Unicode", "")))


def _gap(before: Span, span: Span) -> str:
    ems = 0.9 if is_wide(before.text[-1]) and is_wide(span.text[0]) else 0.12
    # Where two overlap, one lies above the other, as in a fraction.
    return "" if -span.size / 2 < span.left - before.right < span.size * ems else " "
