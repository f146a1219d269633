"""Finds a site's own lists of its pages: llms.txt, and sitemaps with their indexes."""

import contextlib
import logging
from collections.abc import AsyncIterator

from outfetch.client.response_headers import is_no_store
from outfetch.client.secret_headers import masked
from outfetch.crawl.link_scores import ListKind, PageList, read_page_list
from outfetch.crawl.politeness import Politeness
from outfetch.crawl.robots import Robots
from outfetch.crawl.scope import Scope
from outfetch.crawl.sitemaps import MAX_BYTES
from outfetch.errors import FetchError
from outfetch.loader import BeforeHop, Loader
from outfetch.runtime.cache import Cache
from outfetch.runtime.deadline import Deadline
from outfetch.urls.url import Url, parse_location
from outfetch.workers.offload import offload

_log = logging.getLogger(__name__)

MAX_FILES = 20
MAX_TOTAL_BYTES = 20_000_000
ABSENT = PageList("", (), 0)


class PageLists:
    """Reads llms.txt and sitemaps for one crawl. `start` is its first page, and `named` the caller's URL.

    `before_request` is awaited before each request, those for robots.txt too.
    """

    def __init__(
        self,
        loader: Loader,
        politeness: Politeness,
        cache: Cache[PageList],
        named: Url,
        start: Url,
        scope: Scope,
        fresh: bool,
        before_request: BeforeHop | None = None,
    ) -> None:
        self._loader = loader
        self._politeness = politeness
        self._cache = cache
        self._named = named
        self._start = start
        self._scope = scope
        self._fresh = fresh
        self._before_request = before_request
        self.cut = False
        """Whether a limit left some of them unread."""

    async def robots(self) -> Robots:
        return await self._politeness.robots(self._start, self._named, self._before_request)

    async def llms_txt(self, ends: float) -> AsyncIterator[PageList]:
        for url in self._usual_places("llms.txt"):
            yield await self.read(url, "llms.txt", ends)

    async def sitemaps(self, declared: tuple[str, ...], ends: float) -> AsyncIterator[PageList]:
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
            page_list = await self.read(url, "sitemap", ends)
            size += page_list.size
            self.cut |= page_list.size >= MAX_BYTES
            yield page_list
            waiting = [each for each in dict.fromkeys(self._urls(page_list.sitemaps) + waiting) if each not in seen]

    def _usual_places(self, name: str) -> list[Url]:
        folders = dict.fromkeys((self._scope.folder, "/"))
        return [self._start._replace(target=folder + name, fragment="") for folder in folders]

    def _urls(self, locations: tuple[str, ...]) -> list[Url]:
        urls = []
        for location in locations:
            with contextlib.suppress(FetchError):
                urls.append(parse_location(location, self._start))
        return urls

    async def read(self, url: Url, kind: ListKind, ends: float) -> PageList:
        """One list, which is empty if it cannot be had. Raises MustWait."""
        key = (url.resource, kind, self._scope, self._named.origin)
        if not self._fresh and (kept := self._cache.get(key)):
            return kept
        try:
            body, content_type, base, lasting = await self._download(url, kind, ends)
            # Compressed, a small body may be a large one.
            size = len(body) * (1000 if body.startswith(b"\x1f\x8b") else 1)
            page_list = await offload(read_page_list, body, content_type, base.resource, self._scope, kind, size=size)
        except FetchError as error:
            _log.debug("%s: a list of pages was not read: %s", url.origin, error.code)
            return ABSENT
        if lasting:
            self._cache.put(key, page_list, 2 * len(page_list.links) + 2 * sum(map(len, page_list.sitemaps)))
        return page_list

    async def _download(self, url: Url, kind: ListKind, ends: float) -> tuple[bytes, str | None, Url, bool]:
        """The body, its type, the URL that gave it, and whether asking again would give the same."""
        hops = 0

        async def before_hop(hop: Url) -> None:
            nonlocal hops
            hops += 1
            if hops > 1:
                await self._politeness.check(hop, self._named, self._before_request)
                await self._politeness.limiter(hop).wait(ends)
            if self._before_request:
                await self._before_request(hop)

        await self._politeness.check(url, self._named, self._before_request)
        limiter, deadline = self._politeness.limiter(url), Deadline()
        follower = self._loader.follower(deadline, initiator=self._named, before_hop=before_hop)
        async with (
            limiter.turn(ends),
            deadline.enforce(self._loader.settings.timeout / 2),
            follower.open(url, accept="text/html, */*;q=0.8" if kind == "page" else "*/*") as opened,
        ):
            paused = limiter.back_off_if_asked(opened.status, opened.retry_after)
            # A short error page is read too, which keeps the connection.
            body = await opened.body.first(MAX_BYTES if opened.status == 200 else 65536)
        body, lasting = body[:MAX_BYTES] if opened.status == 200 else b"", opened.status < 500 and not paused
        if kind == "page" and body:
            body = masked(self._loader.settings, self._named, body)
            lasting = not is_no_store(opened.response)
        return body, opened.content_type, opened.url, lasting
