"""Sends a request to a destination that has been judged, on a kept connection if one fits.

Invariants:
- A connection is reused only under the key that opened it: the same scheme, name, port, proxy and group. The address
  that it leads to must be among those just judged, and the destination's `checks` must pass it again.
- `users` counts the requests that hold a connection. Each is released exactly once, however it ends.
- A connection with no user is either closed, or in `_idle` with a timer that will close it.
- A connection on which a response failed, stalled or was abandoned is retired: it takes no new request.
- A request is sent at most twice, and the second time on a new connection.

A kept connection may have gone silent, as after a sleep, and over HTTP/1.1 that looks just like a slow server. So a
safe request that hears nothing is also sent on a new connection, and the first response wins. Any other request takes
only a connection that was heard from a moment ago.
"""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import NamedTuple, TypeVar

from outfetch.errors import Code, FetchError
from outfetch.http.dial import Destination, Dialler
from outfetch.http.errors import (
    BadResponse,
    ConnectionDropped,
    Http1Required,
    IncompleteBody,
    NetworkError,
    RequestRefused,
)
from outfetch.http.http1 import Http1Connection
from outfetch.http.interfaces import Exchange, Head, Headers, HttpConnection
from outfetch.http.response_head import ResponseHead
from outfetch.http.stream import Stream
from outfetch.http.tunnels import authentication_error, authorization
from outfetch.runtime import open_files
from outfetch.runtime.stopwatch import Stopwatch
from outfetch.runtime.tasks import Start, race
from outfetch.urls.ip import Address

T = TypeVar("T")
log = logging.getLogger(__name__)

_IDLE_SECONDS = 30.0
# asyncio holds 256 KB for each TLS connection.
_MOST_IDLE = 64
# How long a request waits for another's handshake before it starts its own beside it.
_SHARING_SECONDS = 0.5
# A server that is quiet for this long is pinged, and after as long again its connection counts as silent.
_QUIET_SECONDS = 1.0
_WRITE_BYTES = 64 * 1024


class Request(NamedTuple):
    headers: Headers
    """All but Host, which is always the judged one."""
    method: bytes = b"GET"
    content: bytes | AsyncIterable[bytes] = b""
    repeatable: bool = True
    """Whether it may be sent again when the server may have seen it."""
    timeouts: Mapping[str, float | None] = {}
    """Seconds for each `connect`, `write` and `read`, as httpx2 gives them."""

    @property
    def is_safe(self) -> bool:
        """Whether it does no harm to have it under way twice (RFC 9110, section 9.2.1)."""
        return self.repeatable or (self.method in (b"GET", b"HEAD") and not self.content)


@dataclass(eq=False, slots=True)
class _Connection:
    key: Hashable
    stream: Stream
    peer: Address | None
    http: HttpConnection
    users: int = 1
    retired: bool = False
    reused: bool = False


class _NothingToShare(Exception):
    pass


class Response(ResponseHead):
    """A response's head, and its body still to be read. It holds its connection until it is closed."""

    def __init__(
        self, host: str, head: Head, exchange: Exchange, seconds: float | None, release: Callable[[bool], None]
    ) -> None:
        self.host = host
        super().__init__(head.status, head.headers)
        self.version, self.reason = head.version, head.reason
        self.on_close: Callable[[], None] = lambda: None
        self._exchange = exchange
        self._seconds = seconds
        self._release = release
        self._complete = False
        self._closed = False

    async def read(self) -> bytes:
        """The next piece of the body, still content-encoded; empty at its end."""
        if self._complete:
            return b""
        if self._closed:
            raise IncompleteBody.of(self.host, "it was closed")
        try:
            data = await _within(self._seconds, self.host, self._exchange.read())
        except FetchError:
            await self.aclose()
            raise
        self._complete = not data
        return data

    async def aclose(self) -> None:
        self.close()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.on_close()
            self._exchange.close()
            self._release(self._complete)


class Pool:
    """Keeps open connections, and sends each request on one that fits or on a new one."""

    def __init__(self, dialler: Dialler) -> None:
        self._dialler = dialler
        self._connections: dict[Hashable, list[_Connection]] = {}
        self._idle: dict[_Connection, asyncio.TimerHandle] = {}
        self._first_handshakes: dict[Hashable, asyncio.Event] = {}

    async def send(self, destination: Destination, request: Request, *, fresh: bool = False) -> Response:
        """The response, as soon as its head has come. `fresh` asks for a new connection."""
        connection = await self._connection_for(destination, request, fresh)
        try:
            return await self._send_on(connection, destination, request, watch=connection.reused and request.is_safe)
        except ConnectionDropped as error:
            if needs_http1 := isinstance(error, Http1Required):
                self._dialler.avoid_http2(destination.url)
            refused = isinstance(error, RequestRefused) and isinstance(request.content, bytes)
            # A server may close a kept connection just as a request sets out.
            if not (refused or (request.repeatable and (connection.reused or needs_http1))):
                raise
        log.debug("%s: the connection ended before any response; sending on a new one", destination.url.authority)
        try:
            return await self._send_on_new(destination, request)
        except ConnectionDropped as error:
            raise BadResponse(error.reason, error.advice) from None  # That was the retry.

    async def warm_up(self) -> None:
        """Load what the first https connection needs. Both parts are slow, and the first releases the GIL."""
        http2 = asyncio.to_thread(import_module, "outfetch.http.http2")
        await asyncio.gather(self._dialler.load_roots(), http2)

    def retire_all(self) -> None:
        """Requests under way may finish, but no connection is used again."""
        for connection in self._all():
            connection.retired = True
            if not connection.users:
                self._close(connection)

    async def aclose(self) -> None:
        for connection in self._all():
            self._close(connection)
        await asyncio.sleep(0)  # asyncio closes the sockets on its next turn.

    async def _send_on_new(self, destination: Destination, request: Request) -> Response:
        return await self._send_on(await self._connection_for(destination, request, fresh=True), destination, request)

    async def _send_on(
        self, connection: _Connection, destination: Destination, request: Request, *, watch: bool = False
    ) -> Response:
        """With `watch`, the response may come on a new connection, if this one proves silent."""
        url, proxy = destination.url, destination.proxy if destination.forwarded else None
        target, headers = (
            (url.resource, request.headers + authorization(proxy)) if proxy else (url.target, request.headers)
        )
        host, seconds, exchange = url.authority, request.timeouts.get("read"), None
        try:
            if connection.reused:
                await destination.checks.reused(connection.stream)
            exchange = connection.http.begin(request.method, target.encode(), headers)
            if request.content:
                async for piece in _pieces(request.content):
                    await _within(request.timeouts.get("write"), host, exchange.write(piece))
            exchange.end_request()
            stopwatch = Stopwatch()
            reading = self._watch(connection, exchange, destination, request) if watch else exchange.read_head()
            head = await _within(seconds, host, reading)
            if isinstance(head, Head) and proxy and head.status == 407:
                raise authentication_error(proxy, head.status, head.headers)
        except BaseException:
            self._abandon(connection, exchange)
            raise
        if isinstance(head, Response):
            self._abandon(connection, exchange)
            return head
        # Kept, a slow server's connection would pass for silent, and each request to it would be sent twice.
        connection.retired |= stopwatch.ms > _QUIET_SECONDS * 1000 and head.version != b"HTTP/2"
        return Response(host, head, exchange, seconds, partial(self._release, connection))

    async def _watch(
        self, connection: _Connection, exchange: Exchange, destination: Destination, request: Request
    ) -> Head | Response:
        """The exchange's head. Or, if its connection is silent and a new one answers first, that one's response."""
        if not await _is_silent(connection, exchange):
            return await exchange.read_head()
        log.debug("%s: a kept connection is silent; also sending on a new one", destination.url.authority)
        connection.retired = True
        # Whatever silenced this one has probably silenced them all.
        for idle in [each for each in self._idle if each.stream.quiet_seconds > _QUIET_SECONDS]:
            self._close(idle)

        def discard(late: Head | Response) -> None:
            if isinstance(late, Response):
                late.close()

        attempts: list[Start[Head | Response]] = [partial(self._send_on_new, destination, request), exchange.read_head]
        try:
            return await race(attempts, 0, NetworkError, discard)
        except ConnectionDropped as error:
            raise BadResponse(error.reason, error.advice) from None  # That was the retry.

    def _abandon(self, connection: _Connection, exchange: Exchange | None) -> None:
        if exchange:
            exchange.close()
        self._release(connection, reusable=False)

    async def _connection_for(self, destination: Destination, request: Request, fresh: bool) -> _Connection:
        url, seconds = destination.url, request.timeouts.get("connect")
        key = (url.scheme, url.host, url.port, destination.proxy, destination.forwarded, destination.group)
        if not fresh and (kept := self._take(key, destination, _IDLE_SECONDS if request.is_safe else _QUIET_SECONDS)):
            return kept
        attempts = [partial(self._open, key, destination)]
        if not fresh and key in self._first_handshakes:
            attempts.insert(0, partial(self._share, key, destination))
        discard = partial(self._release, reusable=True)
        return await _within(seconds, url.authority, race(attempts, _SHARING_SECONDS, _NothingToShare, discard))

    def _take(self, key: Hashable, destination: Destination, quiet_seconds: float) -> _Connection | None:
        for connection in self._connections.get(key, [])[::-1]:
            if connection.stream.quiet_seconds > quiet_seconds:
                if not connection.users:
                    self._close(connection)
                continue
            judged = connection.peer in destination.addresses if destination.addresses else connection.peer is None
            alive = not (connection.retired or connection.stream.closed)
            if judged and alive and connection.http.has_room(connection.users):
                self._stop_idling(connection)
                connection.users += 1
                connection.reused = True
                return connection
        return None

    async def _share(self, key: Hashable, destination: Destination) -> _Connection:
        """The host's first connection, if it turns out to be HTTP/2 and can carry this request too."""
        if handshake := self._first_handshakes.get(key):
            await handshake.wait()
        for connection in self._connections.get(key, [])[:1]:
            await connection.http.settled()
        if shared := self._take(key, destination, _QUIET_SECONDS):
            return shared
        raise _NothingToShare

    async def _open(self, key: Hashable, destination: Destination) -> _Connection:
        url, stopwatch = destination.url, Stopwatch()
        first = url.scheme == "https" and key not in self._connections and key not in self._first_handshakes
        if first:
            self._first_handshakes[key] = asyncio.Event()
        try:
            stream, peer = await self._dialler.dial(destination)
        finally:
            if first:
                self._first_handshakes.pop(key).set()
        connection = _Connection(key, stream, peer, _protocol_for(stream, url.authority))
        self._connections.setdefault(key, []).append(connection)
        log.debug("%s: connected in %d ms", url.authority, stopwatch.ms)
        return connection

    def _release(self, connection: _Connection, reusable: bool) -> None:
        connection.users -= 1
        connection.retired |= not reusable
        if connection.users:
            return
        if connection.retired or not connection.http.has_room(0):
            self._close(connection)
            return
        self._idle[connection] = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._close, connection)
        if len(self._idle) > min(_MOST_IDLE, open_files.limit() // 8):
            self._close(next(iter(self._idle)))

    def _all(self) -> list[_Connection]:
        return [connection for connections in self._connections.values() for connection in connections]

    def _stop_idling(self, connection: _Connection) -> None:
        if timer := self._idle.pop(connection, None):
            timer.cancel()

    def _close(self, connection: _Connection) -> None:
        self._stop_idling(connection)
        connection.retired = True
        connection.stream.close()
        connections = self._connections.get(connection.key, [])
        if connection in connections:
            connections.remove(connection)
            if not connections:
                del self._connections[connection.key]


def _protocol_for(stream: Stream, host: str) -> HttpConnection:
    """The version of HTTP that the TLS handshake chose."""
    tls = stream.get_extra_info("ssl_object")
    if tls is None or tls.selected_alpn_protocol() != "h2":
        return Http1Connection(stream, host)
    from outfetch.http.http2 import Http2Connection

    return Http2Connection(stream, host)


async def _is_silent(connection: _Connection, exchange: Exchange) -> bool:
    """Wait for the response to begin, but only for as long as a live connection could be without a sign."""
    if await _answers(exchange):
        return False
    received = connection.stream.received
    connection.http.ping()
    return not await _answers(exchange) and connection.stream.received == received


async def _answers(exchange: Exchange) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_QUIET_SECONDS):
            await exchange.answered()
        return True
    return False


async def _within(seconds: float | None, host: str, step: Awaitable[T]) -> T:
    if seconds is None:
        return await step
    try:
        async with asyncio.timeout(seconds):
            return await step
    except TimeoutError:
        message = f"{host} went silent for longer than the client's timeout. Try again later."
        raise FetchError(Code.TIMEOUT, message) from None


async def _pieces(content: bytes | AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    if isinstance(content, bytes):
        for start in range(0, len(content), _WRITE_BYTES):
            yield content[start : start + _WRITE_BYTES]
    else:
        async for piece in content:
            yield piece
