"""Looks for a missing page in what its site lists: the error page's links, sitemaps, llms.txt and parent pages."""

import asyncio
import contextlib

from outfetch.client.fetched_page import Fetched
from outfetch.convert.html.link_list import page_links
from outfetch.crawl.link_scores import PageList, pack_titled
from outfetch.crawl.page_lists import ABSENT, PageLists
from outfetch.crawl.politeness import MustWait
from outfetch.errors import FetchError
from outfetch.runtime.tasks import Background
from outfetch.suggest.findings import Findings, OutOfRequests
from outfetch.suggest.sources import Source, Survey, next_sources, parents, survey
from outfetch.urls.url import Url, parse_location
from outfetch.workers.offload import offload

# A match this good has the missing name, give or take its spelling, in a like folder. It ends the search.
_CERTAIN = 1.1
# How many sources are read together. The later ones are chosen by what the earlier ones list.
_ROUNDS = (3, 1, 1, 1, 1, 1, 1, 1)
# A slow answer holds up the next round only for this long.
_ROUND_SECONDS = 0.6
# An error page is served at any path, so its relative links lead nowhere. Resolved against this, they can be told.
_NOWHERE = "/.nowhere"


class SiteSearch:
    """One search of one site. `named` is the URL that the caller named, and `missing` the one to find the like of."""

    def __init__(self, named: Url, missing: Url, page_lists: PageLists, findings: Findings) -> None:
        self._named = named
        self._missing = missing
        self._page_lists = page_lists
        self._findings = findings
        self._read: dict[Source, PageList | None] = {}
        self._own_links = ""
        self._rules = ""

    async def run(self, error_page: Fetched, ends: float) -> None:
        response, missing = error_page.response, self._missing
        if not parents(missing.target):
            return  # The root has no name to compare.
        self._own_links = await offload(
            error_page_links, response.body, response.content_type, missing, size=len(response.body)
        )
        await self._survey()
        robots = await self._page_lists.robots()
        self._rules = robots.rules
        tasks = Background()
        running: set[asyncio.Task[None]] = set()
        hubs: list[str] = []
        rounds = iter(_ROUNDS)
        try:
            while True:
                for source in next_sources(missing, robots.sitemaps, self._read, hubs)[: next(rounds, 0)]:
                    self._read[source] = None
                    running.add(tasks.spawn(self._take(source, ends)))
                if not running:
                    return
                done, running = await asyncio.wait(running, timeout=_ROUND_SECONDS)
                if done:
                    for task in done:
                        task.result()
                    matches, hubs = await self._survey()
                    if matches and matches[0].score >= _CERTAIN:
                        return
        finally:
            await tasks.aclose()

    async def _take(self, source: Source, ends: float) -> None:
        page_list = ABSENT
        with contextlib.suppress(FetchError, MustWait, OutOfRequests):
            page_list = await self._page_lists.read(parse_location(source.location, self._missing), source.kind, ends)
        self._read[source] = page_list

    async def _survey(self) -> Survey:
        origin = self._missing.origin
        lists = [*(page_list.links for page_list in self._read.values() if page_list), self._own_links]
        size = sum(map(len, lists)) + len(self._rules)
        found = await offload(survey, self._missing, lists, self._rules, size=size)
        self._findings.titles = {origin + match.target: match.title for match in found.matches}
        for folder in parents(self._missing.target):
            # A folder that a redirect chose is the server's text.
            if self._read.get(Source("page", folder)) not in (None, ABSENT) and self._is_named(origin + folder):
                self._findings.advice = (
                    f"No page with a similar name was found. To see what the site lists, fetch {origin}{folder} with "
                    'format="links", or search from there with find and max_pages.'
                )
                break
        return found

    def _is_named(self, folder: str) -> bool:
        return self._named.resource.startswith(folder)


def error_page_links(body: bytes, content_type: str | None, missing: Url) -> str:
    """Packed, and without those that only repeat the missing path, as a language menu or a sign-in link does."""
    path = missing.target.partition("?")[0].rstrip("/")
    name = path[path.rfind("/") :]
    base = missing.origin + _NOWHERE * 20 + "/"
    links = page_links(body, content_type, base, body.decode(errors="replace")) if body else ()
    useful = (
        link
        for link in links
        if _NOWHERE not in link.url
        and "?" not in link.url
        and not link.url.partition("#")[0].rstrip("/").endswith(name)
    )
    return pack_titled(useful, missing.origin)
