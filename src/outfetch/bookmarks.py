"""Remembers which version of a page each offset in a reply belongs to, so that the parts of a read join."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from outfetch.client.fetched_page import Fetched
from outfetch.excerpts.excerpt import Excerpt, Query
from outfetch.page_cache import PageKey, for_keeping
from outfetch.runtime.cache import Cache

CHANGED = (
    "The page has changed since the earlier part was read, so this part may repeat or skip text. "
    "To read it as it is now, start again from the top."
)
MAY_HAVE_CHANGED = (
    "The page has changed, and reads of two versions gave this offset. This part is of the later one. "
    "If your read is the earlier, it may repeat or skip text: start again from the top."
)
# A version is kept for this long after its last part was read. Its offsets outlive it, to show that the page changed.
VERSION_SECONDS = 3600
_OFFSETS_SECONDS = 7 * 86_400
_MOST_VERSIONS = 8
_OFFSET_BYTES = 64
_PASSAGE_OFFSET = re.compile(r"^\[offset (\d{1,12})\]", re.MULTILINE)


class Version(NamedTuple):
    """One state of a page's content."""

    digest: int
    render: str
    """`always` or `off`: how to read the page again in the same way."""
    route: str | None
    """As in a PageKey."""

    def is_of(self, fetched: Fetched) -> bool:
        return self.digest == hash(fetched.document.content)


class Bookmark(NamedTuple):
    """What a later part goes on from."""

    version: Version
    fetched: Fetched | None
    """None if the version is no longer kept."""
    is_in_doubt: bool
    """Whether the offset may be another version's, in which other text precedes it."""


@dataclass(slots=True)
class _Read:
    """What replies have given of one version."""

    version: Version
    offsets: set[int] = field(default_factory=set)
    awaited: Counter[int] = field(default_factory=Counter)
    """The offsets at which replies were cut, and which no call has come back for."""
    last_part: int | None = None
    """Where the latest reply started, if it reached the end."""


def version_of(fetched: Fetched, render: str, fragment: str) -> Version:
    """`render` is the mode that it was loaded in."""
    again = "always" if fetched.rendered or render == "always" else "off"
    return Version(hash(fetched.document.content), again, fragment if fetched.rendered else None)


class Bookmarks:
    """The reads in progress. A no-store page is kept under its query's `copy`, and serves no read with another."""

    def __init__(self, cache_seconds: float) -> None:
        self._cache_seconds = cache_seconds
        self._reads: Cache[list[_Read]] = Cache(_OFFSETS_SECONDS, 4_000_000, max_entries=2000)
        self._pages: Cache[Fetched] = Cache(cache_seconds and max(cache_seconds, VERSION_SECONDS))

    def find(self, page: PageKey, fragment: str, query: Query) -> Bookmark | None:
        """The read that gave `query.start` as an offset, or else the page's latest."""
        for copy in dict.fromkeys([query.copy, ""]):
            key = (page, query.max_pages, copy)
            if reads := [read for read in self._reads.get(key) or [] if read.version.route in (None, fragment)]:
                return self._go_on(key, reads, query)
        return None

    def note(self, page: PageKey, query: Query, fetched: Fetched, version: Version, excerpt: Excerpt) -> None:
        """Record the offsets that a reply gives, and keep its version unless it gave the whole page."""
        if query.start and fetched.status >= 400 and not fetched.age:
            return  # A part that failed is asked for again, as a part of the same read.
        key = (page, query.max_pages, query.copy if fetched.response.no_store else "")
        others = {read.version: read for read in self._reads.get(key) or []}
        read = others.pop(version, None) or _Read(version)
        read.offsets.update(heading.start for heading in excerpt.outline)
        if query.find:
            read.offsets.update(map(int, _PASSAGE_OFFSET.findall(excerpt.content)))
        if excerpt.next_start:
            read.offsets.add(excerpt.next_start)
            read.awaited[excerpt.next_start] += 1
        read.last_part = None if excerpt.next_start else excerpt.start
        reads = [read, *others.values()][:_MOST_VERSIONS]
        self._reads.put(key, reads, len(page.resource) + _OFFSET_BYTES * sum(len(each.offsets) for each in reads))
        if read.last_part != 0:
            notes = tuple(note for note in fetched.notes if note not in (CHANGED, MAY_HAVE_CHANGED))
            self._pages.put((key, version), *for_keeping(page, fetched._replace(notes=notes)))

    def _go_on(self, key: Hashable, reads: list[_Read], query: Query) -> Bookmark:
        """`reads` are the latest first."""
        start = query.start
        read, *rivals = (
            [read for read in reads if read.awaited[start]]
            or [read for read in reads if start in read.offsets]
            or reads[:1]
        )
        kept, *others = (self._pages.get((key, each.version)) for each in (read, *rivals))
        is_in_doubt = not all(
            kept and other and kept.document.content[:start] == other.document.content[:start] for other in others
        )
        kept = kept and kept.aged()
        # Whoever comes back to the end of an old version is looking for what has been added.
        is_back_at_end = start == read.last_part and not read.awaited[start]
        if kept and kept.age > self._cache_seconds and (is_back_at_end or start >= len(kept.document.content)):
            kept = None
        read.awaited -= Counter([start])
        asks_for_another = query.fresh or query.render not in (None, "auto", read.version.render)
        return Bookmark(read.version, None if asks_for_another else kept, is_in_doubt)
