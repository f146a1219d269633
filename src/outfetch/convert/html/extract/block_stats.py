"""Measure a page's blocks, so that any box's size or share of links is one subtraction, and find its title."""

from collections import Counter
from itertools import accumulate, compress
from operator import mul

from outfetch.convert.html.blocks import HEADING_LEVELS, Box, Layout

SHAPES = 36
NO_HEADING = 7
"""The level of a block that is not a heading."""
_MAX_TITLE_CHARS = 400
_MIN_PROSE_SIZE = 90
_MAX_PROSE_LINK_SHARE = 0.4


class Measures:
    """The sizes of a page's blocks, and the place of its title."""

    def __init__(self, layout: Layout, title: str) -> None:
        blocks = layout.blocks
        self.texts = texts = [block.text for block in blocks]
        # In UTF-8 a Chinese character is three times a letter, which is about what it says.
        self.sizes = [len(text) if text.isascii() else len(text.encode()) for text in texts]
        self.offsets = [0, *accumulate(self.sizes)]
        self.link_shares = [block.link_chars / len(block.text) for block in blocks]
        self.linked = [0, *accumulate(map(mul, self.link_shares, self.sizes))]
        self.prose = [
            size if size >= _MIN_PROSE_SIZE and share < _MAX_PROSE_LINK_SHARE else 0
            for size, share in zip(self.sizes, self.link_shares, strict=True)
        ]
        """The size of each block that reads as sentences, in any language, and 0 for the others."""
        runs: Counter[Box | None] = Counter()
        for block, size in compress(zip(blocks, self.prose, strict=True), self.prose):
            runs[block.box.parent] += size
        self.longest_text = max(runs.values(), default=0)
        """The size of the largest run of prose whose paragraphs share a parent."""
        self.levels = [HEADING_LEVELS.get(block.box.tag, NO_HEADING) for block in blocks]
        title = title[:_MAX_TITLE_CHARS].lower()
        self.title_at = self._find_title(title)
        self.title_is_sure = self.title_at is not None and texts[self.title_at].lower() in title

    def size(self, start: int, end: int) -> int:
        return self.offsets[end] - self.offsets[start]

    def link_share(self, start: int, end: int) -> float:
        return (self.linked[end] - self.linked[start]) / (self.offsets[end] - self.offsets[start])

    def shapes(self) -> list[int]:
        """Each block's class of size and link share, under `SHAPES`."""
        return [
            (size.bit_length() if size < 2048 else 11) * 3 + (share > 0.2) + (share > 0.8)
            for size, share in zip(self.sizes, self.link_shares, strict=True)
        ]

    def _find_title(self, title: str) -> int | None:
        texts, sizes = self.texts, self.sizes
        tops = [index for index, level in enumerate(self.levels) if level == 1]
        for index in tops:
            if 8 < sizes[index] < 400 and texts[index].lower() in title and len(texts[index]) * 4 > len(title):
                return index
        named = [index for index, text in enumerate(texts) if 8 < sizes[index] < 400 and text.lower() in title]
        best = max(named, key=lambda index: (sizes[index] // 8, -self.levels[index]), default=None)
        # An <h1> that the page's title does not repeat is often the site's logo.
        if tops and (
            best is None or len(texts[best]) * 2 < len(title) or self.link_shares[best] > self.link_shares[tops[0]]
        ):
            return tops[0]
        return best
