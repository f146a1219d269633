"""The guard, for any httpx2 client."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack
from typing import cast

import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal

from outfetch.errors import FetchError
from outfetch.network.guarded_client import GuardedClient
from outfetch.network.httpx_adapter import for_httpx, from_httpx, to_httpx
from outfetch.runtime.deadline import Deadline
from outfetch.settings.schema import Settings
from outfetch.urls.url import MAX_LOCATION_CHARS, parse_url


class GuardedTransport(httpx2.AsyncBaseTransport, httpx2.BaseTransport):
    """Judges every request, redirects included, and connects only to what it judged. Takes settings as keywords.

    One transport serves one client: an `httpx2.AsyncClient` on asyncio, or a blocking `httpx2.Client`.
    """

    def __init__(self, **settings: object) -> None:
        self._settings = Settings.load(settings)
        self._client = GuardedClient(self._settings)
        self._portal: BlockingPortal | None = None
        self._portal_lock = threading.Lock()
        self._portal_exit = ExitStack()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        deadline, seconds = Deadline(), self._settings.timeout
        try:
            # The client follows redirects itself, so any URL may be a redirect's.
            url = parse_url(str(request.url), max_chars=MAX_LOCATION_CHARS)
            async with deadline.enforce(seconds):
                _, response = await self._client.send(url, lambda _: from_httpx(request), deadline)
        except FetchError as error:
            raise for_httpx(error) from None
        return to_httpx(response)

    async def aclose(self) -> None:
        await self._client.aclose()

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        with self._portal_lock:
            self._portal = portal = self._portal or self._portal_exit.enter_context(start_blocking_portal())
        request.read()
        response = portal.call(self.handle_async_request, request)
        response.stream = _BlockingBody(portal, cast(httpx2.AsyncByteStream, response.stream))
        return response

    def close(self) -> None:
        portal, self._portal = self._portal, None
        with self._portal_exit:
            if portal:
                portal.call(self.aclose)


class _BlockingBody(httpx2.SyncByteStream):
    """Presents an async body as a blocking stream, for `httpx2.Client`."""

    def __init__(self, portal: BlockingPortal, body: httpx2.AsyncByteStream) -> None:
        self._portal = portal
        self._body = body

    def __iter__(self) -> Iterator[bytes]:
        chunks = aiter(self._body)

        async def read() -> bytes:
            return await anext(chunks, b"")

        while chunk := self._portal.call(read):
            yield chunk

    def close(self) -> None:
        self._portal.call(self._body.aclose)
