"""Decide what becomes of each list of entries.

The same cards are the content of a front page and teasers beside an article, so the question is what the page is
about. A page about one thing has a text of its own under its title, and its address or its metadata say so.
"""

from collections import Counter
from enum import Enum, auto
from itertools import accumulate, compress

from outfetch.convert.html.blocks import Box, Layout
from outfetch.convert.html.extract import boilerplate
from outfetch.convert.html.extract.block_stats import NO_HEADING, Measures
from outfetch.convert.html.extract.entries import (
    MOST,
    Entry,
    EntryList,
)
from outfetch.convert.html.extract.subject import Subject, host_of

_SURE = 0.5
_POSSIBLE = 0.03
_BODY_SHARE = 0.7
# A longer entry is a section of a round-up, which the article is made of.
_MAX_TEASER_SIZE = 450
# A list is one of the page's main ones if it is this large, beside the largest.
_MAIN_SHARE = 0.25
_MANY_ENTRIES = 10


class Fate(Enum):
    """What becomes of a list."""

    CONTENT = auto()
    """The page is there to show it, so each entry is kept with its details."""
    COMPLETE = auto()
    """The model kept most of its entries, so the others are kept too."""
    DROP = auto()
    END = auto()
    """They are teasers, and none of the article's text follows. So whatever does follow is dropped with them."""


class Fates:
    """Weighs a page's lists against its own text: the prose under its title that is in no list."""

    def __init__(
        self,
        keep: list[bool],
        lists: list[EntryList],
        probabilities: list[float],
        layout: Layout,
        measures: Measures,
        subject: Subject,
    ) -> None:
        self._keep, self._probabilities, self._measures, self._subject = keep, probabilities, measures, subject
        self._title_at = title_at = measures.title_at or 0
        self._article = _article_around(layout.blocks[title_at].box)
        self._side_boxes: dict[Box, bool] = {}
        self._text = text = [0, *accumulate(_own_text(keep, lists, probabilities, measures))]
        holders = (box for box in layout.boxes if text[box.end] - text[box.start] >= _BODY_SHARE * text[-1])
        body = next((box for box in holders if box.end - box.start > 1), layout.boxes[-1])
        if self._is_aside(body, max(lists, key=lambda each: each.size).start):
            self._text = text = [0] * len(text)  # A board's rules or a site's description, beside its listing.
        self._body = range(body.start, body.end) if text[-1] else range(0)
        self._aside = {each.start for each in lists if self._is_aside(each.parent, title_at)}
        if subject.may_be_index and all(each.is_bare or each.start in self._aside for each in lists):
            # An index has a list somewhere, so the name of the box around a long one is taken to mislead.
            self._aside -= {
                each.start
                for each in lists
                if each.start > title_at and len(each.entries) >= _MANY_ENTRIES and each.size > text[-1]
            }
        # The rows of a grid and the sections of a front page are lists of one kind, and are weighed together.
        self._kinds = {each.start: _kind(each, layout) for each in lists}
        self._sizes: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()
        for each in lists:
            if each.start not in self._aside and not each.is_bare:
                self._sizes[self._kinds[each.start]] += each.size
                self._counts[self._kinds[each.start]] += len(each.entries)
        self._largest, self._total = max(self._sizes.values(), default=0), self._sizes.total()

    def of(self, each: EntryList) -> Fate | None:
        """None leaves the list's blocks as they were voted."""
        in_body = each.start in self._body and each.end - 1 in self._body
        if self._subject.is_item and each.start <= self._title_at < each.end:
            return None
        if self._subject.is_item and not in_body and self._are_teasers(each):
            is_end = self._text[each.start] == self._text[-1] and each.start >= self._body.stop
            is_story = not self._subject.is_product and not self._subject.may_be_index
            return Fate.END if is_end and is_story and each.start not in self._article else Fate.DROP
        is_voted = sum([any(self._keep[entry.start : entry.end]) for entry in each.entries]) * 2 >= len(each.entries)
        if each.is_bare or each.start in self._aside:
            return None
        if self._is_main(each, is_voted):
            return Fate.CONTENT
        if is_voted:
            return Fate.COMPLETE
        has_text = any(self._keep[index] and self._measures.prose[index] for index in each.blocks)
        return None if in_body or has_text else Fate.DROP

    def _are_teasers(self, each: EntryList) -> bool:
        """Whether they follow the page's own text, and lead to other pages of its site."""
        subject, count = self._subject, len(each.entries)
        is_after_text = each.start > self._title_at if subject.is_product else self._text[each.start] > 0
        if not is_after_text or each.size > count * _MAX_TEASER_SIZE:
            return False
        if each.parent.tag == "table" and each.end - each.start == 1:
            return False
        may_be_content = subject.may_be_index or each.start in self._article
        if may_be_content and self._title_probability(each) > _SURE and not self._is_labelled(each):
            return False
        hosts = [host_of(entry.href) for entry in each.entries]
        is_local = not subject.host or sum([host in ("", subject.host) for host in hosts]) > count * MOST
        return is_local and not self._leads_below(each)

    def _is_main(self, each: EntryList, is_voted: bool) -> bool:
        """Whether it is what the page is there to show. `is_voted` says that the model kept most of its entries."""
        subject, kind = self._subject, self._kinds[each.start]
        size = self._sizes[kind]
        text = self._text[-1]
        is_large = size > self._largest * _MAIN_SHARE
        if subject.is_product:
            return False
        if is_large and (subject.may_be_index or size > text) and self._leads_below(each):
            return True
        if subject.is_item and (text or not (is_voted or subject.may_be_index)):
            return False
        is_possible = is_voted or self._title_probability(each) > _POSSIBLE
        if subject.is_front_page and self._total * 3 <= text:
            return False  # A company's home page, which says more than it links to.
        if subject.is_front_page and is_possible:
            return True
        # "Latest news" stands over a few teasers, and also over all that an index lists.
        is_labelled = self._is_labelled(each) and len(each.entries) < _MANY_ENTRIES * 2
        is_long = subject.may_be_index and self._counts[kind] >= _MANY_ENTRIES and not is_labelled
        if not (subject.is_index or self._total > text or is_long):
            return False
        if is_voted or (size == self._largest and (is_possible or subject.may_be_index or not text)):
            return True
        return is_large and is_possible and each.end > self._title_at and not is_labelled

    def _is_labelled(self, each: EntryList) -> bool:
        return any(map(boilerplate.is_label, self._measures.texts[max(each.start - 2, 0) : each.start]))

    def _title_probability(self, each: EntryList) -> float:
        return sum([self._probabilities[entry.title] for entry in each.entries]) / len(each.entries)

    def _leads_below(self, each: EntryList) -> bool:
        """Whether its entries' addresses extend the page's own, as /issues/7 does /issues."""
        folder = self._subject.folder
        sample = each.entries[:5]
        return bool(folder) and sum([_has_link(entry, folder) for entry in sample]) > len(sample) * MOST

    def _is_aside(self, box: Box, anchor: int) -> bool:
        """Whether a side box holds `box`, and not the block at `anchor`."""
        while box.parent and not box.start <= anchor < box.end:
            if box not in self._side_boxes:
                is_named = "side" in box.names.split() or boilerplate.is_side_box(box, self._measures)
                self._side_boxes[box] = is_named or box.tag == "aside"
            if self._side_boxes[box]:
                # A layout's wrapper may be named after the sidebar that it makes room for.
                return self._measures.size(box.start, box.end) < self._measures.offsets[-1] * MOST
            box = box.parent
        return False


def _own_text(keep: list[bool], lists: list[EntryList], probabilities: list[float], measures: Measures) -> list[int]:
    """The size of each block that is kept prose, after the title and in no entry, and 0 for the others."""
    title_at = measures.title_at or 0
    own = [0] * len(keep)
    for index in compress(range(title_at, len(keep)), measures.prose[title_at:]):
        size, before = measures.prose[index], index - 1
        is_under_link = (
            before > title_at and measures.levels[before] < NO_HEADING and measures.link_shares[before] > MOST
        )
        is_lone_teaser = is_under_link and size < _MAX_TEASER_SIZE
        if keep[index] and probabilities[index] > _SURE and not is_lone_teaser:
            own[index] = size
    for each in lists:
        for index in each.blocks:
            own[index] = 0
    return own


def _article_around(box: Box) -> range:
    while box.parent and box.tag != "article":
        box = box.parent
    return range(box.start, box.end) if box.parent else range(0)


def _kind(each: EntryList, layout: Layout) -> str:
    """Lists with no classes have nothing to be known by, so each is a kind of its own."""
    entry = each.entries[-1]
    title = layout.blocks[entry.title].box
    classes = [names.partition("#")[0].split()[:1] for names in (entry.element.attr("class") or "", title.names)]
    return f"{title.tag}{classes}" if any(classes) else str(each.start)


def _has_link(entry: Entry, folder: str) -> bool:
    hrefs = (entry.href, *[link.attr("href") or "" for link in entry.element.select("a[href]")])
    return any(href.partition(folder)[2][:1] not in ("", "?", "#") for href in hrefs)
