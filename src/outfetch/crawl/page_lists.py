"""Finds a site's own lists of its pages: llms.txt, and sitemaps with their indexes."""

import contextlib
import logging
from collections.abc import AsyncIterator

from outfetch.crawl.link_scores import Listing, read_listing
from outfetch.crawl.politeness import Manners
from outfetch.crawl.scope import Scope
from outfetch.crawl.sitemaps import MAX_BYTES
from outfetch.errors import FetchError
from outfetch.loader import Loader
from outfetch.runtime.cache import Cache
from outfetch.runtime.deadline import Progress
from outfetch.urls.url import Url, parse_location
from outfetch.workers.offload import compute

_log = logging.getLogger(__name__)

MAX_FILES = 20
MAX_TOTAL_BYTES = 20_000_000
_ABSENT = Listing("", (), 0)


class Listings:
    """The lists that one crawl reads. `start` is its first page, and `named` the URL that the caller named."""

    def __init__(
        self, loader: Loader, manners: Manners, cache: Cache[Listing], named: Url, start: Url, scope: Scope, fresh: bool
    ) -> None:
        self._loader = loader
        self._manners = manners
        self._cache = cache
        self._named = named
        self._start = start
        self._scope = scope
        self._fresh = fresh
        self.cut = False
        """Whether a limit left some of them unread."""

    async def llms_txt(self, ends: float) -> AsyncIterator[Listing]:
        for url in self._usual_places("llms.txt"):
            yield await self._listing(url, ends, is_sitemap=False)

    async def sitemaps(self, declared: tuple[str, ...], ends: float) -> AsyncIterator[Listing]:
        """Those that robots.txt declares, or else the usual ones. A manual often has its own, in its folder."""
        usual = self._usual_places("sitemap.xml")
        waiting = [*usual[:-1], *self._urls(declared)] if declared else usual
        seen: set[Url] = set()
        size = 0
        while waiting:
            if len(seen) >= MAX_FILES or size >= MAX_TOTAL_BYTES:
                self.cut = True
                return
            url = waiting.pop(0)
            seen.add(url)
            listing = await self._listing(url, ends, is_sitemap=True)
            size += listing.size
            self.cut |= listing.size >= MAX_BYTES
            yield listing
            waiting = [each for each in dict.fromkeys(self._urls(listing.sitemaps) + waiting) if each not in seen]

    def _usual_places(self, name: str) -> list[Url]:
        folders = dict.fromkeys((self._scope.folder, "/"))
        return [self._start._replace(target=folder + name, fragment="") for folder in folders]

    def _urls(self, locations: tuple[str, ...]) -> list[Url]:
        urls = []
        for location in locations:
            with contextlib.suppress(FetchError):
                urls.append(parse_location(location, self._start))
        return urls

    async def _listing(self, url: Url, ends: float, *, is_sitemap: bool) -> Listing:
        key = (url.resource, self._scope, self._named.origin)
        if not self._fresh and (kept := self._cache.get(key)):
            return kept
        try:
            body, base, lasting = await self._download(url, ends)
            # Compressed, a small body may be a large one.
            size = len(body) * (1000 if body.startswith(b"\x1f\x8b") else 1)
            listing = await compute(read_listing, body, base.resource, self._scope, is_sitemap, size=size)
        except FetchError as error:
            _log.debug("%s: a list of pages was not read: %s", url.origin, error.code)
            return _ABSENT
        if lasting:
            self._cache.put(key, listing, 2 * len(listing.links) + 2 * sum(map(len, listing.sitemaps)))
        return listing

    async def _download(self, url: Url, ends: float) -> tuple[bytes, Url, bool]:
        """The body, the URL that gave it, and whether asking again would give the same."""
        hops = 0

        async def before_hop(hop: Url) -> None:
            nonlocal hops
            hops += 1
            if hops > 1:
                await self._manners.check(hop, self._named)
                await self._manners.pace(hop).wait(ends)

        await self._manners.check(url, self._named)
        pace, progress = self._manners.pace(url), Progress()
        async with (
            pace.turn(ends),
            progress.deadline(self._loader.settings.timeout / 2),
            self._loader.chain(progress, initiator=self._named, before_hop=before_hop).open(url) as opened,
        ):
            paused = pace.heed(opened.status, opened.retry_after)
            # A short error page is read too, which keeps the connection.
            body = await opened.body.first(MAX_BYTES if opened.status == 200 else 65536)
        return body[:MAX_BYTES] if opened.status == 200 else b"", opened.url, opened.status < 500 and not paused
