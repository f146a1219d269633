"""Follows one URL: sends each request through the guard, follows redirects, and retries once."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from functools import partial

from outfetch.client import response_headers, secret_headers
from outfetch.client.body import OpenResponse, Received, receive
from outfetch.client.request_headers import HeaderBuilder
from outfetch.errors import Code, FetchError
from outfetch.guard.decisions import Assurance
from outfetch.guard.redirects import check_redirect
from outfetch.http.decompress import read_small
from outfetch.http.errors import ConnectionDropped, NetworkError
from outfetch.http.pool import Response
from outfetch.http.response_head import ResponseHead
from outfetch.http.slots import in_turn
from outfetch.network.guarded_client import GuardedClient
from outfetch.runtime.deadline import Deadline
from outfetch.runtime.stopwatch import Stopwatch
from outfetch.settings.schema import Settings
from outfetch.urls.url import Url, parse_location

log = logging.getLogger(__name__)

# A body that nobody wants is read only to keep its connection, which is not worth a long wait.
_DRAIN_BYTES = 65536
_DRAIN_SECONDS = 0.1
# A retry is begun only if it would have this long to finish.
_RETRY_SECONDS = 1.0


class RedirectFollower:
    """One fetch of one URL, with the notes and the assurance that its hops gather.

    `initiator` is the URL that the caller named, where that URL caused this fetch, as in a crawl. Hops to any other
    origin then get neither `allow_hosts` nor a secret. `before_hop` is awaited before each request, and may wait or
    raise.

    `rewritten` says that outfetch itself made the first URL out of `initiator`, as it makes a file's raw form out of
    its page. That URL's origin then gets its own secrets, though no more of `allow_hosts`. Never set it for a URL that
    a page supplied.
    """

    _header_builder: HeaderBuilder
    _last: OpenResponse

    def __init__(
        self,
        client: GuardedClient,
        settings: Settings,
        deadline: Deadline,
        *,
        initiator: Url | None = None,
        before_hop: Callable[[Url], Awaitable[None]] | None = None,
        rewritten: bool = False,
    ) -> None:
        self._client = client
        self._settings = settings
        self._deadline = deadline
        self._initiator = initiator and self._upgraded(initiator)
        self._before_hop = before_hop
        self._rewritten = rewritten
        self._source: Url | None = None
        """The URL that redirected last."""
        self._redirects = 0
        self._retried = False
        self._assurance = Assurance.PINNED
        self._notes: list[str] = []

    @property
    def named(self) -> Url:
        """The URL whose secrets this fetch may carry."""
        return self._header_builder.named

    async def get(self, url: Url, accept: str) -> Received:
        """The response at the end of `url`'s redirects, with as much of its body as can be read."""
        async with self.open(url, accept=accept) as opened:
            received = await receive(opened, self._settings)
        # A browser that renders the page needs the cookies that its host set on the way.
        headers = self._header_builder.cookies_set_by(received.url) + received.head.headers
        self._last = opened
        return received._replace(
            head=ResponseHead(received.status, headers), left_origin=self._header_builder.left_origin
        )

    def refresh_to(self, target: str) -> Url:
        """Take the last page's refresh for a redirect. Returns the URL to `get` next, if the settings allow it."""
        return self._redirect(self._last, target)

    def naming_source(self) -> contextlib.AbstractContextManager[None]:
        """Has an error in the block say which redirect led to it."""
        return _naming_redirect_source(self._source)

    @contextlib.asynccontextmanager
    async def open(self, url: Url, *, accept: str = "*/*") -> AsyncIterator[OpenResponse]:
        """The response at the end of `url`'s redirects, of any status and type. It is closed on the way out."""
        if self._source is None:
            url = self._prepare(url)
            named = url if self._rewritten else self._initiator or url
            self._header_builder = HeaderBuilder(self._settings, named)
            if secret_headers.withheld_from_http(self._settings, self._header_builder.named):
                self._notes.append(secret_headers.NEEDS_HTTPS)
        opened = await self._hop(url, accept)
        while (location := opened.response.location()) is not None:
            await _drain(opened.response)
            opened = await self._hop(self._redirect(opened, location), accept)
        self._deadline.doing = f"receiving the body from {opened.url.authority}"
        try:
            with _naming_redirect_source(self._source):
                yield opened
        finally:
            await opened.response.aclose()

    async def _hop(self, url: Url, accept: str) -> OpenResponse:
        """Send one hop, and once more if this fetch has not yet retried and the failure may pass."""
        try:
            opened = await self._send(url, accept)
        except ConnectionDropped:
            if not self._may_retry(wait := response_headers.RETRY_PAUSE_SECONDS):
                raise
        else:
            # A crawl pauses all of its requests to a host that is busy, and so decides for itself.
            paced = self._initiator is not None and opened.status in (429, 503)
            asked = None if paced else response_headers.retry_wait(opened.response)
            if asked is None or not self._may_retry(wait := asked):
                return opened
            self._header_builder.keep_cookies(opened.url, opened.response)
            await _drain(opened.response)
        self._retried = True
        log.debug("%s: retrying in %g s", url.authority, wait)
        self._deadline.doing = f"waiting to ask {url.authority} again"
        await asyncio.sleep(wait)
        return await self._send(url, accept)

    def _may_retry(self, wait: float) -> bool:
        return not self._retried and wait + _RETRY_SECONDS < self._deadline.seconds_left

    async def _send(self, url: Url, accept: str) -> OpenResponse:
        if self._before_hop:
            await self._before_hop(url)
        self._header_builder.go_to(url)
        request_for, stopwatch = partial(self._header_builder.build, accept=accept), Stopwatch()
        send = partial(self._client.send, url, request_for, self._deadline, use_allow_hosts=self._may_be_private(url))
        with _naming_redirect_source(self._source):
            clearance, response = await in_turn(send, self._deadline)
        path = url.target.partition("?")[0]
        log.debug("%s%s: status %d after %d ms", url.origin, path, response.status, stopwatch.ms)
        self._assurance = self._assurance.weaker(clearance.assurance)
        self._notes += [note for note in clearance.notes if note not in self._notes]
        return OpenResponse(clearance, response, self._assurance, tuple(self._notes))

    def _redirect(self, opened: OpenResponse, location: str) -> Url:
        """Where `location` leads, if the settings let this fetch go there."""
        self._source = source = opened.url
        self._header_builder.keep_cookies(opened.url, opened.response)
        with _naming_redirect_source(source):
            # Masked first, so that no URL, error or log can hold a secret that the server echoed.
            url = self._prepare(
                parse_location(secret_headers.masked(self._settings, self._header_builder.named, location), source)
            )
        self._redirects += 1
        if self._redirects > self._settings.max_redirects:
            raise FetchError(
                Code.REDIRECT_BLOCKED,
                f"Stopped after {self._settings.max_redirects} redirects; the next leads to {str(url)[:2048]} and may "
                "be part of a loop. Fetch that URL directly, or raise max_redirects.",
            )
        check_redirect(source, url, self._settings.redirects)
        # A redirect with no fragment keeps the one before it (RFC 9110, section 10.2.2).
        return url if "#" in location else url._replace(fragment=source.fragment)

    def _prepare(self, url: Url) -> Url:
        return self._client.prepare(url, use_allow_hosts=self._may_be_private(url))

    def _may_be_private(self, url: Url) -> bool:
        return self._initiator is None or self._upgraded(url).origin == self._initiator.origin

    def _upgraded(self, url: Url) -> Url:
        return url.as_https() if self._settings.upgrade_https and url.scheme == "http" else url


async def _drain(response: Response) -> None:
    with contextlib.suppress(TimeoutError, FetchError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            await read_small(response, _DRAIN_BYTES)


@contextlib.contextmanager
def _naming_redirect_source(source: Url | None) -> Iterator[None]:
    """Say in an error where a URL that the caller never typed came from."""
    try:
        yield
    except FetchError as error:
        if source is None:
            raise
        remark = f"(Reached by a redirect from {source.origin}.)"
        if isinstance(error, NetworkError):
            raise error.with_advice(remark) from None
        raise FetchError(error.code, f"{error.message} {remark}") from None
