"""Reads the pages under a URL's folder, the most promising first, until a limit or the deadline."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncGenerator, AsyncIterator
from typing import NamedTuple

from outfetch.client.fetched_page import Fetched
from outfetch.crawl.frontier import Candidate, Frontier, Hits, wants_release_notes
from outfetch.crawl.link_scores import PageList, PageScores, score_page
from outfetch.crawl.page_lists import PageLists
from outfetch.crawl.page_loader import Failed, Moved, PageLoader, Visited
from outfetch.crawl.politeness import REQUESTS_AT_ONCE, Forbidden, MustWait, Politeness
from outfetch.crawl.scope import Scope, page_key
from outfetch.crawl.stats import MAX_BYTES, CrawlStats, Stop
from outfetch.errors import FetchError
from outfetch.runtime.tasks import Background
from outfetch.urls.url import Url
from outfetch.workers.offload import offload

# llms.txt and sitemaps get a head start, so that a small max_pages is not spent before they arrive.
_HEAD_START_SECONDS = 3.0
# If a Crawl-delay leaves time for fewer requests than this, pages are fetched before llms.txt and sitemaps.
_FEW_REQUESTS = 20
# A sitemap lists every page, the least useful too, so its pages count as further away than those of llms.txt.
_SITEMAP_DEPTH = 2
_MAX_MOVES = 5
# So that a sitemap of 50,000 pages does not hold the event loop.
_LINKS_AT_ONCE = 2000
_LISTS_CUT = "The site lists more pages than one call takes in, so more are left than that."


class CrawledPage(NamedTuple):
    fetched: Fetched
    hits: Hits
    """How its content matched the query."""


class Plan(NamedTuple):
    named: Url
    """The URL that the caller named."""
    scope: Scope
    find: str | None
    max_pages: int
    page_seconds: float
    ends: float = math.inf
    """On the monotonic clock."""


class Crawl:
    """One crawl of a site's folder. `max_pages` counts the pages asked for, read or not, but no forbidden ones."""

    def __init__(
        self, plan: Plan, first: Visited, page_loader: PageLoader, page_lists: PageLists, politeness: Politeness
    ) -> None:
        self.plan = plan
        self.first = first
        self.stats = CrawlStats()
        self.frontier = Frontier(release_notes=wants_release_notes(first.fetched.url.target, plan.find))
        self.rules = ""
        """Those of robots.txt, once it is read."""
        self._page_loader = page_loader
        self._page_lists = page_lists
        self._politeness = politeness
        self._asked = 1
        self._running: dict[asyncio.Task[CrawledPage | None], Candidate] = {}

    def notes(self) -> list[str]:
        named, scope = self.plan.named, self.plan.scope
        # A folder that a redirect chose is the server's text.
        folder = str(scope) if (named.resource + "/").startswith(str(scope)) else "the folder that the URL led to"
        return self.stats.notes(folder)

    async def pages(self) -> AsyncGenerator[CrawledPage, None]:
        """Yields each page as it is read. Close it to end the crawl; the stats are complete after that."""
        tasks = Background()
        try:
            start = self.first.fetched
            self.frontier.claim(page_key(start.url.target), start.url.target)
            if start.url.origin == self.plan.named.origin:
                self.frontier.claim(page_key(self.plan.named.target), self.plan.named.target)
            if start.status >= 300:
                self.stats.failures[f"HTTP {start.status}"] += 1
            else:
                yield await self._take_in(self.first, 0)
            async for page in self._others(tasks):
                yield page
        finally:
            self._close_stats()
            await tasks.aclose()

    async def _others(self, tasks: Background) -> AsyncIterator[CrawledPage]:
        try:
            async with asyncio.timeout(self._seconds_left()):
                robots = await self._politeness.robots(self.first.fetched.url, self.plan.named)
        except TimeoutError:
            self.stats.stop = Stop.TIME
            return
        except Forbidden as error:
            self.stats.remarks.append(f"robots.txt could not be read ({error.cause}), which forbids every other page.")
            while self.frontier.pop():
                self.stats.forbidden += 1
            return
        self.rules = robots.rules
        left = self._seconds_left() or math.inf
        page_list: asyncio.Task[None] | None = None
        if robots.crawl_delay * _FEW_REQUESTS < left:
            page_list = tasks.spawn(self._read_lists(robots.sitemaps, tasks))
            await asyncio.wait([page_list], timeout=min(_HEAD_START_SECONDS, left / 4))
        while True:
            self._start_visits(tasks)
            if not self._running:
                if self._limit():
                    return
                page_list = page_list or tasks.spawn(self._read_lists(robots.sitemaps, tasks))
                if page_list.done():
                    page_list.result()
                    return
            awaited: list[asyncio.Task[object]] = [*self._running]
            if page_list and not page_list.done():
                awaited.append(page_list)
            await asyncio.wait(awaited, timeout=self._seconds_left(), return_when=asyncio.FIRST_COMPLETED)
            for task in [task for task in self._running if task.done()]:
                del self._running[task]
                if page := task.result():
                    yield page
            if time.monotonic() >= self.plan.ends:
                self.stats.stop = Stop.TIME
                return

    def _seconds_left(self) -> float | None:
        return None if self.plan.ends == math.inf else max(self.plan.ends - time.monotonic(), 0.001)

    def _limit(self) -> Stop | None:
        if self.stats.bytes >= MAX_BYTES:
            return Stop.BYTES
        return Stop.PAGES if self._asked >= self.plan.max_pages else self.stats.stop

    def _start_visits(self, tasks: Background) -> None:
        while len(self._running) < REQUESTS_AT_ONCE and not self._limit() and (candidate := self.frontier.pop()):
            self._asked += 1
            self._running[tasks.spawn(self._visit(candidate))] = candidate

    async def _visit(self, candidate: Candidate) -> CrawledPage | None:
        plan, stats = self.plan, self.stats
        url = self.first.fetched.url._replace(target=candidate.target, fragment="")
        try:
            for _ in range(_MAX_MOVES):
                outcome = await self._page_loader.visit(url, plan.page_seconds, plan.ends)
                if isinstance(outcome, Visited):
                    return await self._take_in(outcome, candidate.depth)
                if isinstance(outcome, Moved):
                    url = outcome.to._replace(fragment="")
                    if url.origin != plan.scope.origin or not plan.scope.holds(url.target):
                        outcome = Failed("redirected elsewhere")
                    elif self.frontier.claim(page_key(url.target), url.target):
                        continue
                    else:
                        return None  # Another spelling of a page that is counted already.
                stats.failures[outcome.cause] += 1
                return None
            stats.failures["too many redirects"] += 1
        except Forbidden:
            self._asked -= url.target == candidate.target
            stats.forbidden += 1
        except MustWait:
            self._asked -= 1
            stats.left += 1
            stats.stop = Stop.PACE
        return None

    async def _take_in(self, visited: Visited, depth: int) -> CrawledPage:
        fetched, stats = visited.fetched, self.stats
        found = await self._score_page(visited.links, fetched.document.content)
        self.frontier.add(found.scored_links, depth, found.hits)
        stats.read += 1
        stats.bytes += visited.size
        stats.cached += bool(fetched.age)
        stats.cut += fetched.response.cut or fetched.response.incomplete
        stats.scripted += fetched.document.needs_script and not fetched.rendered
        return CrawledPage(fetched, found.hits)

    async def _score_page(self, links: str, content: str = "") -> PageScores:
        content = content if self.plan.find else ""
        try:
            return await offload(
                score_page, links, content, self.plan.scope, self.plan.find, size=len(links) + len(content)
            )
        except FetchError:
            self.frontier.full = True
            return PageScores([], ())

    async def _read_lists(self, declared: tuple[str, ...], tasks: Background) -> None:
        async def follow(page_lists: AsyncIterator[PageList], depth: int) -> None:
            with contextlib.suppress(MustWait):
                async for page_list in page_lists:
                    self.stats.bytes += page_list.size
                    scored_links = (await self._score_page(page_list.links)).scored_links
                    for start in range(0, len(scored_links), _LINKS_AT_ONCE):
                        self.frontier.add(scored_links[start : start + _LINKS_AT_ONCE], depth)
                        await asyncio.sleep(0)

        llms_txt = tasks.spawn(follow(self._page_lists.llms_txt(self.plan.ends), 0))
        await follow(self._page_lists.sitemaps(declared, self.plan.ends), _SITEMAP_DEPTH)
        await llms_txt

    def _close_stats(self) -> None:
        stats = self.stats
        for task, candidate in self._running.items():
            candidate.taken = task.done()
        stats.left += len(self.frontier.waiting())
        if stats.left:
            stats.stop = stats.stop or self._limit()
        if self.frontier.full or self._page_lists.cut:
            stats.remarks.append(_LISTS_CUT)
