"""Turn the model's votes on blocks into whole regions.

A region is a box in which most of the text between the first and the last block voted in was voted in. All of that
span is kept, except for a part that was voted out and also shows a sign of being boilerplate. Past the span's edges,
running text is followed for as long as it runs.
"""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from operator import attrgetter, mul
from typing import NamedTuple

from outfetch.convert.html.blocks import HEADING_LEVELS, Box, Layout
from outfetch.convert.html.extract import boilerplate
from outfetch.convert.html.extract.block_stats import NO_HEADING, Measures

_REGION_SHARE = 0.6
_MIN_WIDGET_LINK_SHARE = 0.3
_UNLIKELY = 0.1
_DOUBTFUL = 0.25
_LIST_TAGS = frozenset(("ul", "ol", "dl"))
_TEXT_TAGS = (
    _LIST_TAGS | HEADING_LEVELS.keys() | {"p", "li", "dt", "dd", "pre", "table", "blockquote", "details", "figcaption"}
)
_MAX_LABEL_SIZE = 60


class _Part(NamedTuple):
    """A stretch that was voted out: a whole `box`, or with no `box`, one block that stands directly in `parent`."""

    start: int
    end: int
    box: Box | None
    parent: Box
    is_inside: bool
    """Whether it lies within its region's span, not past an edge."""


def whole_regions(
    votes: list[bool], probabilities: list[float], layout: Layout, measures: Measures, *, whole_page: bool
) -> list[bool]:
    """Which blocks to keep. With `whole_page`, the page is one region from its first block to its last."""
    regions = _Regions(votes, probabilities, layout, measures)
    regions.fill(whole_page)
    return regions.keep


class _Regions:
    """Finds a page's regions, and restores to `keep` the parts of them that were voted out but are not boilerplate."""

    def __init__(self, votes: list[bool], probabilities: list[float], layout: Layout, measures: Measures) -> None:
        self.keep = votes.copy()
        self._votes = votes
        self._layout = layout
        self._measures = measures
        self._voted_size = [0, *accumulate(map(mul, votes, measures.sizes))]
        self._mass = [0, *accumulate(map(mul, probabilities, measures.sizes))]

    def fill(self, whole_page: bool) -> None:
        keep = self.keep
        parts = self._parts(whole_page)
        for part in parts:
            if (
                part.is_inside
                or part.parent.tag in _LIST_TAGS
                or (part.start > part.parent.start and keep[part.start - 1] and self._runs_on(part, part.start - 1))
            ):
                self._restore(part)
        for part in reversed(parts):
            if not part.is_inside and part.end < part.parent.end and keep[part.end] and self._runs_on(part, part.end):
                self._restore(part)

    def _parts(self, whole_page: bool) -> list[_Part]:
        """What was voted out of the regions, in reading order."""
        voted, offsets = self._voted_size, self._measures.offsets
        parts = []
        # The boxes that hold blocks of both kinds, each with the span of the region that it is in.
        spans: dict[Box | None, range | None] = {None: range(len(self._votes)) if whole_page else None}
        for box in reversed(self._layout.boxes):
            parent = box.parent
            if parent not in spans:
                continue
            start, end, span = box.start, box.end, spans[parent]
            if voted[end] == voted[start] and parent:
                if span:
                    parts.append(_Part(start, end, box, parent, start in span))
            elif voted[end] - voted[start] < offsets[end] - offsets[start]:
                spans[box] = span or self._span(box)
        for index, block in enumerate(self._layout.blocks):
            if not self._votes[index] and (span := spans.get(block.box)):
                parts.append(_Part(index, index + 1, None, block.box, index in span))
        return sorted(parts, key=attrgetter("start"))

    def _span(self, box: Box) -> range | None:
        """From the box's first block voted in to its last, if that makes it a region."""
        voted = self._voted_size
        first, end = bisect_right(voted, voted[box.start]) - 1, bisect_left(voted, voted[box.end])
        is_region = voted[end] - voted[first] >= _REGION_SHARE * self._measures.size(first, end)
        return range(first, end) if is_region else None

    def _chance(self, part: _Part) -> float:
        return (self._mass[part.end] - self._mass[part.start]) / self._measures.size(part.start, part.end)

    def _runs_on(self, part: _Part, neighbour: int) -> bool:
        """Whether a part past a region's edge is the same running text as the kept block beside it."""
        measures = self._measures
        if not self._is_text(part):
            return False
        if neighbour < part.start and (
            measures.levels[neighbour] < NO_HEADING or measures.texts[neighbour][-1] in ":："
        ):
            return True
        beside = self._layout.blocks[neighbour].box
        for _ in range(3):
            if beside is part.parent or (beside.parent is part.parent and beside.tag in _TEXT_TAGS):
                return self._chance(part) > _UNLIKELY
            beside = beside.parent or beside
        return False

    def _is_text(self, part: _Part) -> bool:
        if part.box is None or part.box.tag in _TEXT_TAGS:
            return True
        # Listings and tables come in wrappers.
        return part.end - part.start <= 2 and not self._layout.blocks[part.end - 1].nodes

    def _restore(self, part: _Part) -> None:
        if self._is_boilerplate(part):
            return
        self.keep[part.start : part.end] = [True] * (part.end - part.start)
        # A box inside the part is dropped again if its name marks it as boilerplate.
        seen = {part.parent, part.box}
        for block in self._layout.blocks[part.start : part.end]:
            box: Box | None = block.box
            while box and box not in seen:
                seen.add(box)
                if boilerplate.is_named(box, self._measures):
                    self.keep[box.start : box.end] = [False] * (box.end - box.start)
                box = box.parent

    def _is_boilerplate(self, part: _Part) -> bool:
        measures, (start, end, box, _, _) = self._measures, part
        if box and boilerplate.is_named(box, measures):
            return True
        is_links = measures.link_share(start, end) > 0.5
        probability, text = self._chance(part), measures.texts[start]
        if (is_links or probability < _DOUBTFUL) and boilerplate.is_label(text):
            return True
        if not is_links:
            # An `<aside>` of plain text is a note or a fact box.
            has_links = measures.link_share(start, end) > _MIN_WIDGET_LINK_SHARE
            is_widget = box is not None and (
                box.tag in ("form", "footer") or (has_links and box.tag in ("aside", "header"))
            )
            return probability < _UNLIKELY and (is_widget or boilerplate.is_small_print(text))
        if start and measures.sizes[start - 1] <= _MAX_LABEL_SIZE and boilerplate.is_label(measures.texts[start - 1]):
            self.keep[start - 1] = False
            return True
        # Links in the running text are references. In a box of their own they are buttons or teasers.
        return probability < _DOUBTFUL and not (self._is_text(part) and self._is_among_text(part))

    def _is_among_text(self, part: _Part) -> bool:
        return self._voted_size[part.start] > self._voted_size[part.parent.start] or part.parent.tag in _LIST_TAGS
