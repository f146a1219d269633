"""A TCP connection, with any layers of TLS over it, whose unread bytes can be seen.

The libraries' streams hide their buffers. asyncio's would therefore pass bytes that came before a TLS handshake for the
authenticated peer's, and neither it nor anyio's lets HTTP/2 handle what has come without waiting for more. anyio's also
takes more time (docs/benchmarks.md).
"""

import asyncio
import ssl
import sys
import time
from typing import Any, cast

_READ_BYTES = 64 * 1024
_MOST_BUFFERED = 256 * 1024
# Until 3.11.8 and 3.12.2, asyncio raises TypeError when TLS fails inside TLS (CPython's issue 113214).
_NESTED_TLS_BUG = sys.version_info < (3, 11, 8) or (3, 12) <= sys.version_info < (3, 12, 2)


class Stream(asyncio.Protocol):
    """Reads and writes one connection, and keeps the bytes that have come but are not yet read."""

    _transport: asyncio.Transport
    _socket: asyncio.Transport

    def __init__(self) -> None:
        self.closed = False
        self.received = 0
        """How many bytes have come."""
        self._heard = time.time()
        self._buffer = bytearray()
        self._error: Exception | None = None
        self._reading_paused = False
        self._arrival = asyncio.Event()
        self._writable = asyncio.Event()
        self._writable.set()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._socket = self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        self.received += len(data)
        self._heard = time.time()
        self._arrival.set()
        if len(self._buffer) > _MOST_BUFFERED and not self._reading_paused:
            self._reading_paused = True
            self._transport.pause_reading()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed = True
        self._error = exc
        self._arrival.set()
        self._writable.set()

    def pause_writing(self) -> None:
        self._writable.clear()

    def resume_writing(self) -> None:
        self._writable.set()

    @property
    def quiet_seconds(self) -> float:
        """Since bytes last came. In wall time, since the monotonic clock stops while a laptop sleeps."""
        return abs(time.time() - self._heard)

    def is_readable(self) -> bool:
        """Whether there are bytes to take, or the connection has ended."""
        return self.closed or bool(self._buffer)

    async def readable(self) -> None:
        """Wait for bytes or the end. Every waiter is woken, so another may have taken the bytes first."""
        if not self.is_readable():
            self._arrival.clear()
            await self._arrival.wait()

    def take(self, max_bytes: int = _READ_BYTES) -> bytes:
        """The bytes that have come. Once they run out, raises OSError if the connection broke."""
        if not self._buffer and self._error:
            raise self._error if isinstance(self._error, OSError) else ConnectionResetError()
        data = bytes(self._buffer[:max_bytes])
        del self._buffer[:max_bytes]
        if self._reading_paused and not self._buffer and not self.closed:
            self._reading_paused = False
            self._transport.resume_reading()
        return data

    async def read(self, max_bytes: int = _READ_BYTES) -> bytes:
        """As `take`, but waits. Empty at the connection's end."""
        while not self.is_readable():
            await self.readable()
        return self.take(max_bytes)

    async def read_line(self, max_bytes: int) -> bytes:
        """Up to and with a line feed. Raises EOFError if the connection ends first, and ValueError past `max_bytes`."""
        line = b""
        while not line.endswith(b"\n"):
            if len(line) >= max_bytes:
                raise ValueError("the line is too long")
            while not self.is_readable():
                await self.readable()
            if not (more := self.take(self._buffer.find(b"\n", 0, max_bytes) + 1 or max_bytes)):
                raise EOFError
            line += more
        return line

    def unread(self, data: bytes | bytearray) -> None:
        self._buffer[:0] = data

    def send(self, data: bytes) -> None:
        # Writing to a closed connection is not an error here: what the peer sent before it closed is still to be read.
        if data and not self.closed and not self._transport.is_closing():
            self._transport.write(data)

    async def drain(self) -> None:
        """Wait until the peer has taken enough of what was sent."""
        await self._writable.wait()

    async def write(self, data: bytes) -> None:
        self.send(data)
        await self.drain()

    async def start_tls(self, context: ssl.SSLContext, name: str) -> None:
        # Bytes that came before the handshake would pass for the authenticated peer's.
        if self._buffer:
            raise OSError("the server does not speak TLS")
        if self.closed or self._transport.is_closing():
            raise ConnectionResetError
        outer: Any = self._transport
        if _NESTED_TLS_BUG and outer is not self._socket and type(outer).__module__ == "asyncio.sslproto":
            outer._force_close = lambda _: self._socket.abort()
        secured = await asyncio.get_running_loop().start_tls(outer, self, context, server_hostname=name)
        if secured is None:
            raise ConnectionResetError
        self._transport = secured

    def get_extra_info(self, info: str) -> Any:
        return None if self.closed else self._transport.get_extra_info(info)

    def close(self) -> None:
        if not self.closed:
            self._transport.abort()
            self.connection_lost(ConnectionAbortedError("the connection was closed"))
