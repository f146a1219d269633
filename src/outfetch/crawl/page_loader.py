"""Gets one page of a crawl, with its links, and remembers the outcome for the next question."""

import time
from typing import NamedTuple

from outfetch.client.fetched_page import Fetched
from outfetch.convert.document import weight
from outfetch.crawl.link_scores import site_links
from outfetch.crawl.politeness import Forbidden, Politeness
from outfetch.crawl.scope import page_key
from outfetch.errors import Code, FetchError
from outfetch.excerpts.excerpt import Query
from outfetch.loader import BeforeHop, Loader
from outfetch.runtime.cache import Cache
from outfetch.runtime.deadline import Deadline
from outfetch.urls.url import Url
from outfetch.workers.offload import offload

# The page cache is too small for a crawl, as it keeps each body too.
_CACHE_BYTES = 64_000_000
_CACHE_ENTRIES = 2500
_LASTING_STATUSES = (404, 410)
_LASTING_ERRORS = (Code.UNSUPPORTED_CONTENT_TYPE, Code.TOO_LARGE, Code.REDIRECT_BLOCKED)


class Visited(NamedTuple):
    fetched: Fetched
    """Without its body."""
    links: str
    """To its own site, packed."""
    size: int
    """Of the body, in bytes."""


class Moved(NamedTuple):
    """A redirect to another page, which the crawl may or may not want."""

    to: Url


class Failed(NamedTuple):
    cause: str
    """A status or an error code."""


Outcome = Visited | Moved | Failed


class _Redirected(Exception):
    """Stops a fetch at a redirect to another page, which the crawl then treats as a link."""

    def __init__(self, to: Url) -> None:
        self.to = to


def new_cache(seconds: float) -> "Cache[Outcome]":
    return Cache(seconds, _CACHE_BYTES, max_entries=_CACHE_ENTRIES)


class PageLoader:
    """Fetches the pages of one crawl. `named` is the URL that the caller named, and `query` has the format."""

    def __init__(self, loader: Loader, politeness: Politeness, cache: Cache[Outcome], named: Url, query: Query) -> None:
        self._loader = loader
        self._politeness = politeness
        self._cache = cache
        self._named = named
        self._query = query
        self._is_private = False

    async def first(self, deadline: Deadline, before_hop: BeforeHop | None) -> Visited:
        """The page that the caller named, of any status. It fails as any fetch does."""
        key = ("named", self._named.resource, self._named.has_credentials)
        if isinstance(kept := self._kept(key), Visited):
            return kept
        fetched = await self._loader.load(self._named, self._query, deadline, before_hop=before_hop)
        self._is_private = fetched.response.is_private
        if not fetched.age:
            limiter = self._politeness.limiter(fetched.url)
            limiter.mark()
            limiter.back_off_if_asked(fetched.status, fetched.response.retry_after)
        visited = await _with_links(fetched)
        if fetched.status < 400:
            self._keep(key, visited)
        return visited

    async def visit(self, url: Url, seconds: float, ends: float) -> Outcome:
        """Raises Forbidden or MustWait. The page has `seconds`, once the host's rate limit lets it start."""
        await self._politeness.check(url, self._named)
        key = (url.origin, page_key(url.target))
        if kept := self._kept(key):
            return kept
        limiter = self._politeness.limiter(url)
        try:
            for _ in range(2):
                async with limiter.turn(ends):
                    # Another call may have read it while this one waited.
                    if kept := self._kept(key):
                        return kept
                    deadline = Deadline()
                    async with deadline.enforce(seconds):
                        fetched = await self._loader.load(
                            url, self._query, deadline, initiator=self._named, before_hop=self._within_page(url, ends)
                        )
                    if not limiter.back_off_if_asked(fetched.status, fetched.response.retry_after):
                        break
            outcome: Outcome
            if not _same_page(fetched.url, url):
                outcome, lasting = Moved(fetched.url), True  # The page cache followed the redirect.
            elif fetched.status >= 300:
                outcome, lasting = Failed(f"HTTP {fetched.status}"), fetched.status in _LASTING_STATUSES
            else:
                outcome, lasting = await _with_links(fetched), True
        except _Redirected as redirect:
            outcome, lasting = Moved(redirect.to), True
        except Forbidden:
            raise
        except FetchError as error:
            outcome, lasting = Failed(error.code), error.code in _LASTING_ERRORS
        if lasting:
            self._keep(key, outcome)
        return outcome

    def _within_page(self, url: Url, ends: float) -> BeforeHop:
        """Follows a redirect only to another spelling of the page. Any other goes back to the crawl, as a link does."""
        hops = 0

        async def before_hop(hop: Url) -> None:
            nonlocal hops
            hops += 1
            if not _same_page(hop, url):
                raise _Redirected(hop)
            if hops > 1:
                await self._politeness.check(hop, self._named)
                await self._politeness.limiter(hop).wait(ends)

        return before_hop

    def _kept(self, key: tuple[object, ...]) -> Outcome | None:
        kept = None if self._query.fresh else self._cache.get(self._full(key))
        if isinstance(kept, Visited):
            return kept._replace(
                fetched=kept.fetched._replace(age=max(time.time() - kept.fetched.response.time, 0.001))
            )
        return kept

    def _keep(self, key: tuple[object, ...], outcome: Outcome) -> None:
        if self._is_private:  # Its owner may be editing it.
            return
        if not isinstance(outcome, Visited):
            self._cache.put(self._full(key), outcome, 0)
        elif not (outcome.fetched.response.no_store or outcome.fetched.response.incomplete):
            self._cache.put(self._full(key), outcome, weight(outcome.fetched.document) + 2 * len(outcome.links))

    def _full(self, key: tuple[object, ...]) -> tuple[object, ...]:
        """Completes a cache key. The named origin decides whether allow_hosts and secrets were used, so it is in."""
        return (*key, self._named.origin, self._query.format, self._query.render)


async def _with_links(fetched: Fetched) -> Visited:
    body, content = fetched.response.body, fetched.document.content
    size = len(body) or len(content)
    links = await offload(site_links, body, fetched.response.content_type, fetched.url, content, size=size)
    return Visited(fetched.without_body(), links, size)


def _same_page(one: Url, other: Url) -> bool:
    return one.origin == other.origin and page_key(one.target) == page_key(other.target)
