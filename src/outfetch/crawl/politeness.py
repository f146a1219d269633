"""Keeps crawls polite: robots.txt, a few requests at a time, Crawl-delay, and a pause after a 429.

All the calls of a session share this state, so two crawls of one host are together as gentle as one.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator
from weakref import WeakValueDictionary

from outfetch.crawl.robots import MAX_BYTES, Robots, allows, parse_robots
from outfetch.errors import Code, FetchError
from outfetch.loader import BeforeHop, Loader
from outfetch.runtime.cache import Cache
from outfetch.runtime.deadline import Deadline
from outfetch.urls.url import Url
from outfetch.workers.offload import offload

_log = logging.getLogger(__name__)

REQUESTS_AT_ONCE = 4
# Even a crawl with no deadline gives up on a longer wait.
_LONGEST_WAIT = 120.0
_FIRST_PAUSE = 1.0
_DELAY_AFTER_PAUSE = 0.25
_LIMITER_SECONDS = 3600.0
# Enough for one call, whatever cache_seconds is, and the most that RFC 9309 allows.
_ROBOTS_SECONDS = (60.0, 86_400.0)


class Forbidden(FetchError):
    """robots.txt forbids the URL, or could not be read, which RFC 9309 takes as forbidding everything."""

    def __init__(self, message: str, code: str = Code.BLOCKED_URL, cause: str = "") -> None:
        super().__init__(code, message)
        self.cause = cause
        """The status or the error code with which robots.txt failed."""


class MustWait(Exception):
    """The host asks for a longer wait than the call has left."""


class RateLimiter:
    """Decides when the next request to one host may start."""

    def __init__(self) -> None:
        self.crawl_delay = 0.0
        self._slots = asyncio.Semaphore(REQUESTS_AT_ONCE)
        self._last = 0.0
        self._paused_until = 0.0
        self._pauses = 0

    @contextlib.asynccontextmanager
    async def turn(self, ends: float) -> AsyncIterator[None]:
        """Holds one of the host's slots, from the moment that a request may start."""
        async with self._slots:
            await self.wait(ends)
            try:
                yield
            finally:
                # From the end too, since connecting may have held the request back.
                self.mark()

    async def wait(self, ends: float) -> None:
        """Raises MustWait at once if the wait would pass `ends`, on the monotonic clock."""
        while (seconds := self._ready() - time.monotonic()) > 0:
            if seconds > _LONGEST_WAIT or self._ready() >= ends:
                raise MustWait
            await asyncio.sleep(seconds)
        self.mark()

    def mark(self) -> None:
        self._last = time.monotonic()

    def back_off_if_asked(self, status: int, retry_after: float | None) -> bool:
        """Pauses if a response asks for that, and returns whether it did."""
        if status != 429 and (status != 503 or retry_after is None):
            return False
        now = time.monotonic()
        if now >= self._paused_until:  # The requests that were under way together count once.
            self._pauses = min(self._pauses + 1, 6)
        seconds = _FIRST_PAUSE * 2 ** (self._pauses - 1) if retry_after is None else retry_after
        self._paused_until = max(self._paused_until, now + seconds)
        _log.debug("status %d: the crawl pauses for %.1f s", status, seconds)
        return True

    def _ready(self) -> float:
        return max(self._last + max(self.crawl_delay, _DELAY_AFTER_PAUSE * self._pauses), self._paused_until)


class Politeness:
    """Holds each origin's robots.txt and each host's rate limiter, for all the crawls of a session."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        least, most = _ROBOTS_SECONDS
        self._robots: Cache[Robots] = Cache(min(max(loader.settings.cache_seconds, least), most), 8_000_000)
        self._reading: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._limiters: Cache[RateLimiter] = Cache(_LIMITER_SECONDS)

    def limiter(self, url: Url) -> RateLimiter:
        limiter = self._limiters.get(url.name) or RateLimiter()
        self._limiters.put(url.name, limiter, 0)
        return limiter

    async def check(self, url: Url, named: Url, before_hop: BeforeHop | None = None) -> None:
        """Raises Forbidden unless robots.txt allows `url`.

        `named` is the URL that the caller named. `before_hop` is awaited before each request for robots.txt.
        """
        if url.target == "/robots.txt":
            return
        rules = (await self.robots(url, named, before_hop)).rules
        if not await offload(allows, rules, url.resource, size=len(rules)):
            _log.debug("%s: robots.txt forbids a page", url.origin)
            raise Forbidden(f"The robots.txt of {url.origin} forbids this page. Use another source.")

    async def robots(self, url: Url, named: Url, before_hop: BeforeHop | None = None) -> Robots:
        """The rules of `url`'s origin. Raises Forbidden if the server may have some and did not give them."""
        async with self._reading.setdefault(url.origin, asyncio.Lock()):
            robots = self._robots.get(url.origin)
            if robots is None:
                robots = await self._read(url._replace(target="/robots.txt", fragment=""), named, before_hop)
                self._robots.put(url.origin, robots, 2 * len(robots.rules))
                self.limiter(url).mark()
        self.limiter(url).crawl_delay = robots.crawl_delay
        return robots

    async def _read(self, url: Url, named: Url, before_hop: BeforeHop | None) -> Robots:
        deadline, unread = Deadline(), f"The robots.txt of {url.origin} could not be read"
        try:
            async with (
                deadline.enforce(self._loader.settings.timeout / 2),
                self._loader.follower(deadline, initiator=named, before_hop=before_hop).open(url) as opened,
            ):
                body = await opened.body.first(MAX_BYTES + 1) if opened.status < 300 else b""
            if opened.status != 429 and opened.status < 500:
                return await offload(parse_robots, body, size=len(body))
        except FetchError as error:
            raise Forbidden(f"{unread}, which forbids every page. {error.message}", error.code, error.code) from None
        self.limiter(url).back_off_if_asked(opened.status, opened.retry_after)
        cause = f"HTTP {opened.status}"
        raise Forbidden(f"{unread} ({cause}), which forbids every page for now.", cause=cause)
