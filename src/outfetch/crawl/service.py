"""Answers a call that has `max_pages`: the best passages of a site's pages, or the list of those pages."""

import contextlib
from dataclasses import replace

from outfetch.client.fetched_page import Fetched
from outfetch.client.secret_headers import masked
from outfetch.crawl.crawler import Crawl, CrawledPage, Plan
from outfetch.crawl.link_scores import PageList, site_map
from outfetch.crawl.page_lists import PageLists
from outfetch.crawl.page_loader import PageLoader, new_cache
from outfetch.crawl.politeness import Forbidden, Politeness
from outfetch.crawl.scope import Scope, scope_of
from outfetch.crawl.search import search
from outfetch.errors import FetchError, UsageError
from outfetch.excerpts.excerpt import Excerpt, Query
from outfetch.loader import BeforeHop, Loader
from outfetch.runtime.cache import Cache
from outfetch.runtime.deadline import Deadline
from outfetch.settings.schema import Settings
from outfetch.urls.url import Url
from outfetch.workers.offload import offload

# The crawl ends this long before the deadline, or a third of the timeout if that is less, to leave time for ranking.
_RANKING_SECONDS = 3.0


class CrawlService:
    """Runs a session's crawls, which share their rate limits and the pages and lists that they have read."""

    def __init__(self, loader: Loader, settings: Settings) -> None:
        self._loader = loader
        self._settings = settings
        self.politeness = Politeness(loader)
        self._pages = new_cache(settings.cache_seconds)
        self._page_lists: Cache[PageList] = Cache(settings.cache_seconds, 16_000_000)

    def robots_check(self, named: Url, deadline: Deadline) -> BeforeHop:
        """Returns a callback that checks the caller's URL, and each of its redirects, against robots.txt."""

        async def before_hop(url: Url) -> None:
            # The guard goes first: if both would refuse, its message is the more useful.
            await self._loader.client.check(url, deadline)
            deadline.doing = f"reading the robots.txt of {url.authority}"
            try:
                await self.politeness.check(url, named)
            except Forbidden as error:
                advice = 'The setting robots = "always" applies it to pages that you name.'
                raise FetchError(error.code, f"{error.message} {advice}") from None

        return before_hop

    def page_lists(self, named: Url, start: Url, before_request: BeforeHop, *, fresh: bool) -> PageLists:
        """A reader of the lists of `start`'s whole site, which shares the crawls' cache and politeness."""
        scope = Scope(start.origin, "/")
        return PageLists(self._loader, self.politeness, self._page_lists, named, start, scope, fresh, before_request)

    async def crawl(self, named: Url, query: Query, max_pages: int, deadline: Deadline, *, timed: bool) -> Crawl:
        """Starts a crawl, and reads its first page within `deadline`. If `timed`, the whole crawl keeps to it."""
        timeout = self._settings.timeout
        page_loader = PageLoader(self._loader, self.politeness, self._pages, named, replace(query, start=0))
        always = self._settings.robots == "always"
        first = await page_loader.first(deadline, self.robots_check(named, deadline) if always else None)
        start = first.fetched.url
        scope = scope_of(named, start, first.links.split("\n"))
        plan = Plan(named, scope, query.find, max_pages, timeout)
        if timed:
            plan = plan._replace(page_seconds=timeout / 2, ends=deadline.ends - min(_RANKING_SECONDS, timeout / 3))
        fresh = query.fresh or first.fetched.response.is_private
        page_lists = PageLists(self._loader, self.politeness, self._page_lists, named, start, scope, fresh)
        return Crawl(plan, first, page_loader, page_lists, self.politeness)

    async def search(self, named: Url, query: Query, deadline: Deadline) -> tuple[Fetched, Excerpt, list[Fetched]]:
        """The first page, the site's passages as an excerpt with all the call's notes, and the pages that it quotes."""
        if query.start:
            raise UsageError("start is an offset in one page. To read on, pass that page's URL without max_pages.")
        crawl, pages = await self._read(named, query, deadline)
        deadline.doing, deadline.advice = (
            "ranking the passages of the site",
            "Lower max_pages, or raise the timeout setting.",
        )
        excerpt = await search(pages, query)
        fetched = crawl.first.fetched
        content = masked(self._settings, named, excerpt.content)  # A sitemap's URLs have not been masked.
        lines = set(content.splitlines())
        quoted = [page.fetched for page in pages if page.fetched.url.resource in lines]
        return (
            fetched,
            replace(excerpt, content=content, notes=[*fetched.notes, *crawl.notes(), *excerpt.notes]),
            quoted,
        )

    async def _read(self, named: Url, query: Query, deadline: Deadline) -> tuple[Crawl, list[CrawledPage]]:
        crawl = await self.crawl(named, query, query.max_pages or 1, deadline, timed=True)
        deadline.doing, deadline.advice = "reading the pages of the site", ""
        async with contextlib.aclosing(crawl.pages()) as pages:
            return crawl, [page async for page in pages]

    async def site_map(self, named: Url, query: Query, deadline: Deadline) -> Fetched:
        """The first page, with the list of the site's pages for its content."""
        crawl, pages = await self._read(named, replace(query, format="markdown"), deadline)
        # The list holds the titles and links of every page.
        no_store = crawl.first.fetched.response.no_store or any(page.fetched.response.no_store for page in pages)
        fetched = crawl.first.fetched._replace(response=crawl.first.fetched.response._replace(no_store=no_store))
        read = [(page.fetched.url.target, page.fetched.document.title) for page in pages]
        unread = [(candidate.target, candidate.text) for candidate in crawl.frontier.waiting()]
        size = 100 * (len(read) + len(unread)) + len(crawl.rules) * len(unread) // 100
        content, forbidden = await offload(site_map, read, unread, crawl.plan.scope.origin, crawl.rules, size=size)
        crawl.stats.forbidden += forbidden
        crawl.stats.left -= forbidden
        content, first = masked(self._settings, named, content), fetched.document
        listed = replace(first, content=content, notes=tuple(crawl.notes()), headings=(), anchors={}, partial=False)
        return fetched._replace(document=listed)
