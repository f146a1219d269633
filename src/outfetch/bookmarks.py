"""Remembers which version of a page each offset in a reply belongs to, so that the parts of a read join."""

import re
from typing import NamedTuple

from outfetch.client.fetched_page import Fetched
from outfetch.excerpts.excerpt import Excerpt, Query
from outfetch.page_cache import PageKey, for_keeping
from outfetch.runtime.cache import Cache

CHANGED = (
    "The page has changed since the earlier part was read, so this part may repeat or skip text. "
    "To read it as it is now, start again from the top."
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


class _Read(NamedTuple):
    version: Version
    offsets: frozenset[int]
    """Those that replies have given."""
    last_part: int | None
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
                read = next((read for read in reads if query.start in read.offsets), reads[0])
                kept = self._pages.get((key, read.version))
                return Bookmark(read.version, kept and self._if_wanted(kept.aged(), read, query))
        return None

    def note(self, page: PageKey, query: Query, fetched: Fetched, version: Version, excerpt: Excerpt) -> None:
        """Record the offsets that a reply gives, and keep its version unless it gave the whole page."""
        if query.start and fetched.status >= 400 and not fetched.age:
            return  # A part that failed is asked for again, as a part of the same read.
        key = (page, query.max_pages, query.copy if fetched.response.no_store else "")
        offsets = {heading.start for heading in excerpt.outline} | {excerpt.next_start or 0}
        if query.find:
            offsets.update(map(int, _PASSAGE_OFFSET.findall(excerpt.content)))
        reads = {read.version: read for read in self._reads.get(key) or []}
        if earlier := reads.pop(version, None):
            offsets |= earlier.offsets
        last_part = None if excerpt.next_start else excerpt.start
        kept = [_Read(version, frozenset(offsets), last_part), *reads.values()][:_MOST_VERSIONS]
        self._reads.put(key, kept, len(page.resource) + _OFFSET_BYTES * sum(len(read.offsets) for read in kept))
        if last_part != 0:
            fetched = fetched._replace(notes=tuple(note for note in fetched.notes if note != CHANGED))
            self._pages.put((key, version), *for_keeping(page, fetched))

    def _if_wanted(self, kept: Fetched, read: _Read, query: Query) -> Fetched | None:
        # Whoever comes back to the end of an old version is looking for what has been added.
        is_at_end = query.start == read.last_part or query.start >= len(kept.document.content)
        asks_for_another = query.fresh or query.render not in (None, "auto", read.version.render)
        return None if asks_for_another or (is_at_end and kept.age > self._cache_seconds) else kept
