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
from outfetch.convert.html.extract.subject import Subject, host_of, site_of

_SURE = 0.5
_UNLIKELY = 0.15
_POSSIBLE = 0.03
BLOCKS_UNDER_TITLE = 8
_BODY_SHARE = 0.7
# A longer entry is a section of a round-up, which the article is made of.
_MAX_TEASER_SIZE = 450
_MAX_HEADLINE_SIZE = 250
# A list is one of the page's main ones if it is this large, beside the largest.
_MAIN_SHARE = 0.25
_MANY_ENTRIES = 10
_SEVERAL_ENTRIES = 5
_INDEX_TO_TEXT = 5
_MIN_INDEX_SIZE = 1000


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
        if subject.is_item and subject.may_be_index and not subject.is_product:
            # A category may have a date and a number too. Then it is little but lists that the model is sure of.
            sure = [each for each in lists if each.start not in self._aside and self._title_probability(each) > _SURE]
            if sum([each.size for each in sure]) > max(text[-1] * _INDEX_TO_TEXT, _MIN_INDEX_SIZE):
                self._subject = subject = subject._replace(is_item=False, is_index=True)
        main = [each.start for each in lists if not each.is_bare and each.start not in self._aside]
        if subject.is_front_page and main:
            # A front page is all columns. Its "most read" lists stories as the others do.
            self._aside = {start for start in self._aside if start < main[0]}
        elif not main and (subject.may_be_index or not (subject.is_item or text[-1])):
            # An index has a list somewhere, so the name of the box around a long one is taken to mislead.
            least = _MANY_ENTRIES if text[-1] else _SEVERAL_ENTRIES
            self._aside -= {
                each.start
                for each in lists
                if each.start > title_at and len(each.entries) >= least and each.size > text[-1]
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
        if self._subject.is_item and (not in_body or self._outweighs_text(each)) and self._are_teasers(each):
            is_end = self._text[each.start] == self._text[-1] and each.start >= self._body.stop
            is_story = not self._subject.is_product and not self._subject.may_be_index
            return Fate.END if is_end and is_story and each.start not in self._article else Fate.DROP
        is_voted = sum([any(self._keep[entry.start : entry.end]) for entry in each.entries]) * 2 >= len(each.entries)
        if each.start in self._aside:
            # An article of pictures has no text for teasers to follow, and leaves the model little else to vote for.
            is_article = self._subject.is_item and not self._subject.may_be_index
            return Fate.DROP if is_article and not self._text[-1] else None
        if self._are_subcategories(each):
            return Fate.CONTENT
        if each.is_bare:
            return Fate.COMPLETE if is_voted and self._subject.is_index else None
        if self._is_main(each, is_voted):
            return Fate.CONTENT
        if is_voted:
            return Fate.COMPLETE
        has_text = any(self._keep[index] and self._measures.prose[index] for index in each.blocks)
        return None if in_body or has_text else Fate.DROP

    def _outweighs_text(self, each: EntryList) -> bool:
        """The box around a brief text may hold its teasers too. They follow all of it, and the model doubts them."""
        text = self._text[-1]
        return self._text[each.start] == text and each.size > text * 2 and self._title_probability(each) <= _SURE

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
        hosts, home = [host_of(entry.href) for entry in each.entries], subject.host
        # A portal has a host for each section. But a site's blog may review what its main host offers, at more length.
        if each.size <= count * _MAX_HEADLINE_SIZE:
            hosts, home = list(map(site_of, hosts)), site_of(home)
        is_local = not home or hosts.count("") + hosts.count(home) > count * MOST
        return is_local and not self._leads_below(each)

    def _are_subcategories(self, each: EntryList) -> bool:
        """Whether it stands right under the title of an index, where a category names its parts."""
        subject = self._subject
        is_index = (subject.is_index or subject.may_be_index) and not subject.is_item and not subject.is_front_page
        is_under_title = self._measures.title_at is not None and 0 < each.start - self._title_at <= BLOCKS_UNDER_TITLE
        return is_index and is_under_title and self._title_probability(each) > _UNLIKELY

    def _is_main(self, each: EntryList, is_voted: bool) -> bool:
        """Whether it is what the page is there to show. `is_voted` says that the model kept most of its entries."""
        subject, kind = self._subject, self._kinds[each.start]
        size = self._sizes[kind]
        text = self._text[-1]
        is_large = size > self._largest * _MAIN_SHARE
        if subject.is_product:
            # Its variants lead below it, and come before its description.
            return not self._text[each.start] and self._leads_below(each)
        if is_large and (subject.may_be_index or size > text) and self._leads_below(each):
            return True
        if subject.is_item and (text or not (is_voted or subject.may_be_index)):
            return False
        # After the title of an index, a list needs no word from the model, which knows few kinds of index.
        is_expected = subject.is_index and each.start > self._title_at
        is_possible = is_voted or is_expected or self._title_probability(each) > _POSSIBLE
        if subject.is_front_page and self._total * 3 <= text:
            return False  # A company's home page, which says more than it links to.
        if subject.is_front_page and is_possible:
            return True
        # "Latest news" stands over a few teasers, and also over all that an index lists.
        is_labelled = self._is_labelled(each) and len(each.entries) < _MANY_ENTRIES * 2
        is_long = subject.may_be_index and self._counts[kind] >= _MANY_ENTRIES and not is_labelled
        if self._is_archive(each) and not is_labelled:
            return True
        if not (subject.is_index or self._total > text or is_long):
            return False
        if is_voted or (size == self._largest and (is_possible or subject.may_be_index or not text)):
            return True
        return is_large and is_possible and each.end > self._title_at and not is_labelled

    def _is_archive(self, each: EntryList) -> bool:
        """Whether it is many headlines under a short introduction, on a page with no sign of being an article."""
        levels = self._measures.levels
        if self._subject.is_item or len(each.entries) < _MANY_ENTRIES or each.size * 2 < self._text[-1]:
            return False
        return each.start > self._title_at and all(levels[entry.title] < NO_HEADING for entry in each.entries)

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
