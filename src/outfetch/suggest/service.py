"""Gives the suggestions for one missing page, within the limits, and never fails."""

import logging
import re
from functools import partial

from outfetch.client.fetched_page import Fetched
from outfetch.client.response_headers import is_no_store
from outfetch.client.secret_headers import masked
from outfetch.crawl.politeness import MustWait
from outfetch.crawl.scope import page_target
from outfetch.crawl.service import CrawlService
from outfetch.errors import FetchError
from outfetch.loader import Loader
from outfetch.runtime.cache import Cache
from outfetch.runtime.deadline import Deadline
from outfetch.suggest.findings import Findings, OutOfRequests
from outfetch.suggest.repository import repository_path, search_repository
from outfetch.suggest.site import SiteSearch
from outfetch.urls.url import Url

_log = logging.getLogger(__name__)

MAX_SECONDS = 3.0
MAX_URL_CHARS = 300
# For closing what is still under way.
_MARGIN_SECONDS = 0.3
# GitHub cuts a file list at 7 MB, which grows where it is sent indented.
_API_BYTES = 12_000_000
_ERROR_PAGE = re.compile(r"/(?:40[04]|410|(?:page[-_]?)?not[-_]?found|errors?)(?:[./?]|$)", re.IGNORECASE)


class Suggester:
    """Finds a session's suggestions. It shares robots.txt, rate limits and lists of pages with the session's crawls."""

    def __init__(self, loader: Loader, crawls: CrawlService) -> None:
        self._loader = loader
        self._crawls = crawls
        self._answers: Cache[tuple[int, bytes]] = Cache(loader.settings.cache_seconds, 16_000_000)

    async def suggest(self, named: Url, error_page: Fetched, deadline: Deadline, *, fresh: bool) -> Findings:
        """`named` is the URL that the caller named, and `error_page` what it gave."""
        findings = Findings()
        seconds = min(MAX_SECONDS, deadline.seconds_left) - _MARGIN_SECONDS
        if seconds <= 0:
            return findings
        own = Deadline()
        try:
            async with own.enforce(seconds):
                await self._search(named, error_page, findings, own, fresh)
        except (FetchError, MustWait, OutOfRequests) as error:
            _log.debug("%s: the search for suggestions ended: %s", named.origin, getattr(error, "code", "at a limit"))
        except Exception as error:  # The caller still gets the page.
            _log.warning("%s: the search for suggestions failed: %s", named.origin, type(error).__name__)
        mask = partial(masked, self._loader.settings, named)
        findings.titles = {
            url: mask(title)
            for url, title in findings.titles.items()
            if len(url) <= MAX_URL_CHARS and url != named.resource and mask(url) == url
        }
        return findings

    async def _search(self, named: Url, page: Fetched, findings: Findings, deadline: Deadline, fresh: bool) -> None:
        missing = _missing(named, page)
        if path := repository_path(named):
            get = partial(self._ask_api, named=named, findings=findings, deadline=deadline, fresh=fresh)
            if await search_repository(path, get, findings) or path.endpoint().origin != path.origin:
                return
        # An API's 404 is an answer, and each further request would count against its quota.
        if "json" not in page.document.content_type and page_target(missing.resource, missing.origin):
            page_lists = self._crawls.page_lists(named, missing, findings.count_request, fresh=fresh)
            await SiteSearch(named, missing, page_lists, findings).run(page, deadline.ends)

    async def _ask_api(
        self, url: Url, *, named: Url, findings: Findings, deadline: Deadline, fresh: bool
    ) -> tuple[int, bytes]:
        settings, key = self._loader.settings, (url.resource, named.origin)
        if not fresh and (kept := self._answers.get(key)):
            return kept

        async def before_hop(hop: Url) -> None:
            if settings.robots == "always":
                await self._crawls.politeness.check(hop, named, findings.count_request)
            await findings.count_request(hop)

        # The URL is made from the caller's alone, but for the name of a branch, so it gets its own host's secrets.
        follower = self._loader.follower(deadline, initiator=named, before_hop=before_hop, rewritten=True)
        async with follower.open(url, accept="application/json") as opened:
            body = masked(settings, url, await opened.body.first(_API_BYTES))
        if opened.status in (200, 404) and not is_no_store(opened.response):
            self._answers.put(key, (opened.status, body), len(body))
        return opened.status, body


def _missing(named: Url, page: Fetched) -> Url:
    """The URL to find the like of: where the redirects ended, unless that is the site's page for every error."""
    # Another origin must not choose the paths that are then asked for with the named one's secrets.
    came_back = page.response.left_origin and page.url.origin == named.origin
    return (named if came_back or _ERROR_PAGE.search(page.url.target) else page.url)._replace(fragment="")
