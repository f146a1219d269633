"""Carries httpx2's requests over our connections."""

from collections.abc import AsyncIterator
from typing import cast

import httpx2

from outfetch.errors import Code, FetchError
from outfetch.http.pool import Request, Response
from outfetch.network.guarded_client import GuardedClient
from outfetch.urls.url import parse_url


class _TransportError(FetchError, httpx2.TransportError):
    """Both a FetchError and httpx2's TransportError, so that code written for either catches it."""

    def __init__(self, code: str, message: str) -> None:
        httpx2.TransportError.__init__(self, message)
        self.args, self.code, self.message = (code, message), code, message


class _TimeoutError(_TransportError, httpx2.TimeoutException):
    pass


def for_httpx(error: FetchError) -> FetchError:
    return (_TimeoutError if error.code == Code.TIMEOUT else _TransportError)(error.code, error.message)


def from_httpx(request: httpx2.Request) -> Request:
    # The caller's Host header and SNI are dropped: a forwarder or proxy would go where they say, not where we judged.
    body = request.stream
    return Request(
        headers=[(name, value) for name, value in request.headers.raw if name.lower() != b"host"],
        method=request.method.encode(),
        content=b"".join(body) if isinstance(body, httpx2.ByteStream) else cast(httpx2.AsyncByteStream, body),
        repeatable=False,
        timeouts=request.extensions.get("timeout", {}),
    )


class _Body(httpx2.AsyncByteStream):
    """Presents a response's body as the stream that httpx2 expects."""

    def __init__(self, response: Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while chunk := await self._response.read():
                yield chunk
        except FetchError as error:
            raise for_httpx(error) from None

    async def aclose(self) -> None:
        await self._response.aclose()


def to_httpx(response: Response) -> httpx2.Response:
    extensions = {"http_version": response.version} | ({"reason_phrase": response.reason} if response.reason else {})
    return httpx2.Response(response.status, headers=response.headers, stream=_Body(response), extensions=extensions)


class _UnguardedTransport(httpx2.AsyncBaseTransport):
    """An httpx2 transport for an endpoint that the user configured, which the guard does not judge."""

    def __init__(self, client: GuardedClient) -> None:
        self._client = client

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = parse_url(str(request.url))
        # httpx2 logs this URL, and its query may hold a key.
        request.url = request.url.copy_with(query=None, fragment=None)
        return to_httpx(await self._client.send_unguarded(url, from_httpx(request)))


def unguarded_client(client: GuardedClient) -> httpx2.AsyncClient:
    """For the model's endpoint. The guarded client owns its connections, so it needs no closing."""
    return httpx2.AsyncClient(transport=_UnguardedTransport(client), headers=client.unguarded.headers, timeout=None)
