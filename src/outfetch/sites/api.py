"""Makes the requests that stand in for one page, within bounds, and turns their answers into that page."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from outfetch.client import secret_headers
from outfetch.client.body import Received
from outfetch.client.fetched_page import Fetched
from outfetch.client.redirects import RedirectFollower
from outfetch.convert.document import Document, Format
from outfetch.convert.run import INLINE_DECODE_BYTES
from outfetch.errors import FetchError
from outfetch.http.response_head import ResponseHead
from outfetch.network.guarded_client import GuardedClient
from outfetch.runtime.deadline import Deadline
from outfetch.settings.schema import Settings
from outfetch.sites.values import Unavailable, parse_json
from outfetch.urls.url import MAX_LOCATION_CHARS, Url, parse_url
from outfetch.workers.offload import offload

MAX_PAGES = 10
"""The most pages that are read of one list."""
# An endpoint that a firewall drops must leave time for the page itself.
_REQUEST_SECONDS = 8.0
# Markdown takes longer to parse than HTML, so less of it is read on the event loop.
_INLINE_BYTES = 2000


class Api:
    """The requests made in the place of `page`. `before_hop` is as for a RedirectFollower."""

    served: Fetched
    """The page itself, once it has been read."""

    def __init__(
        self,
        client: GuardedClient,
        settings: Settings,
        page: Url,
        format: Format,
        deadline: Deadline,
        before_hop: Callable[[Url], Awaitable[None]] | None,
    ) -> None:
        self.page = page
        self.format = format
        self.settings = settings
        self.deadline = deadline
        self.notes: list[str] = []
        """What the page's reader must be told, such as what is missing."""
        self.is_cut = False
        """Whether the page lacks its end, because a body did."""
        self.failure: FetchError | None = None
        """Why the endpoint gave no page."""
        self._follower = partial(
            RedirectFollower, client, deadline=deadline, initiator=page, before_hop=before_hop, rewritten=True
        )
        self._responses: list[Received] = []
        self._asked: list[Url] = []
        self._has_masked = False
        self._bytes = 0
        self._ends = deadline.ends

    def start_clock(self) -> None:
        """Give the requests from now on half of the time that is left."""
        self._ends = time.monotonic() + self.deadline.seconds_left / 2

    async def get(self, address: str, accept: str, *, large: bool = False) -> Received:
        """As `get_file`, for text. Secrets are masked at once, since converting may change or cut them."""
        response = await self.get_file(address, accept, large=large)
        body = secret_headers.masked(self.settings, self._asked[-1], response.body)
        self._has_masked |= body != response.body
        return response._replace(body=body)

    async def get_file(self, address: str, accept: str, *, large: bool = False) -> Received:
        """The answer, if its status is 200. A `large` one is bounded as a file is, and not by `max_bytes`.

        `address` gets its host's secrets, so it must be one that outfetch made, or that the same host gave.
        """
        url, settings = parse_url(address, max_chars=MAX_LOCATION_CHARS), self.settings
        if self._bytes > settings.max_pdf_bytes:
            raise Unavailable("its answers were too large")
        if large:
            settings = replace(settings, max_bytes=settings.max_pdf_bytes)
        self._asked.append(url)
        async with _within(min(_REQUEST_SECONDS, self._ends - time.monotonic())):
            response = await self._follower(settings).get(url, accept)
        self._responses.append(response._replace(body=b""))
        self._bytes += len(response.body)
        if response.status != 200:
            raise Unavailable(_refusal(response), response.status)
        return response

    async def whole(self, address: str, accept: str = "application/json", *, large: bool = False) -> Received:
        """As `get`, for an answer of which a part is of no use."""
        response = await self.get(address, accept, large=large)
        if response.cut or response.incomplete:
            raise Unavailable("its answer was too large" if response.cut else "its answer ended early")
        return response

    async def json(self, address: str, accept: str = "application/json") -> Any:
        return await self.parsed(await self.whole(address, accept))

    async def parsed(self, response: Received) -> Any:
        body = response.body
        return await offload(parse_json, body, size=len(body), inline=INLINE_DECODE_BYTES, deadline=self.deadline)

    async def write(self, writer: Callable[..., Document], *arguments: object) -> Fetched:
        """The page that `writer(page's URL, format, *arguments)` makes, which may run in a worker."""
        self.deadline.doing, self.deadline.advice = f"converting the page from {self.page.authority}", ""
        async with _within(self.deadline.seconds_left * 0.75):
            written = await offload(
                writer,
                *(self.page.resource, self.format, *arguments),
                size=self._bytes,
                inline=_INLINE_BYTES,
                deadline=self.deadline,
                module=writer.__module__,
            )
        notes = [*dict.fromkeys(note for each in self._responses for note in each.clearance.notes), *self.notes]
        document = written
        for url in {each.origin: each for each in (self.page, *self._asked)}.values():
            document = secret_headers.masked_document(self.settings, url, document)
            notes = [secret_headers.masked(self.settings, url, note) for note in notes]
        if self._has_masked or document.content != written.content:
            notes.append(secret_headers.MASKED)
        # The endpoint's headers tell of its own paging and type, which are not the page's.
        response = self._responses[-1]._replace(
            url=self.page._replace(fragment=""),
            head=ResponseHead(200, []),
            no_store=any(each.no_store for each in self._responses if each.status == 200),
            cut=self.is_cut,
            incomplete=False,
        )
        return Fetched(response, document, tuple(notes))

    def record(self, served: Fetched) -> Fetched:
        """Count the page's own response among the others."""
        self._responses.append(served.response._replace(body=b""))
        self._bytes += len(served.response.body)
        return served

    def with_weakest_assurance(self, fetched: Fetched) -> Fetched:
        assurance = fetched.response.assurance
        for each in self._responses:
            assurance = assurance.weaker(each.assurance)
        return fetched._replace(response=fetched.response._replace(assurance=assurance))


@contextlib.asynccontextmanager
async def _within(seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise Unavailable("it took too long") from None
    except RecursionError:  # JSON may nest deeper than can be sent to a worker.
        raise Unavailable from None


def _refusal(response: Received) -> str:
    is_spent = response.head.header(b"x-ratelimit-remaining") == "0" or response.retry_after is not None
    if response.status == 429 or (response.status == 403 and is_spent):
        return "its rate limit is used up"
    return f"it answered with HTTP {response.status}"
