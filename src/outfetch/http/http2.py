"""HTTP/2 on h2: many exchanges share a connection, and each may finish after the server's GOAWAY.

No task reads on the connection's behalf. Whichever exchange is waiting handles the frames that have come, for all of
them, and handling a frame never awaits. So a cancelled exchange cannot leave the connection half updated.
"""

import asyncio
import contextlib
import logging
from collections.abc import Callable

import h2.config
import h2.connection
import h2.events
from h2.errors import ErrorCodes
from h2.exceptions import H2Error
from h2.settings import SettingCodes, Settings

from outfetch.http.errors import BadResponse, ConnectionDropped, Http1Required, IncompleteBody, RequestRefused, cause
from outfetch.http.interfaces import Head, Headers, invalid_request
from outfetch.http.stream import Stream

# RFC 9113, sections 4.1 and 6.8.
_FRAME_HEADER_BYTES = 9
_GOAWAY = 7
# A body that nobody reads fills its own window, and leaves the others most of the connection's.
_STREAM_WINDOW = 6 * 2**20
_CONNECTION_WINDOW = 16 * 2**20
_MOST_STREAMS = 100
# Twice the default, since h2 spends more on a frame than on its bytes. Larger ones gained nothing.
_MAX_FRAME_BYTES = 32 * 1024
# A flood of tiny frames must not hold the event loop.
_FRAMES_AT_ONCE = 200
_RESETS: dict[int, type[ConnectionDropped]] = {
    ErrorCodes.REFUSED_STREAM: RequestRefused,
    ErrorCodes.HTTP_1_1_REQUIRED: Http1Required,
}
_REFUSED = "it would take no more requests on the connection"

# hpack logs every header at DEBUG, secrets too. It stays quiet unless a program asks for that logger by name.
if (_hpack_log := logging.getLogger("hpack")).level == logging.NOTSET:
    _hpack_log.setLevel(logging.INFO)


class Http2Connection:
    """An HTTP/2 connection, which passes each frame to the exchange that it belongs to."""

    def __init__(self, stream: Stream, host: str) -> None:
        self.host = host
        self.h2 = h2.connection.H2Connection(h2.config.H2Configuration(validate_inbound_headers=False))
        self._stream = stream
        self._input = bytearray()
        self._exchanges: dict[int, Http2Exchange] = {}
        self._has_settings = False
        self._ending = False
        self._pinged = False
        self.h2.local_settings = Settings(
            initial_values={
                SettingCodes.ENABLE_PUSH: 0,
                SettingCodes.INITIAL_WINDOW_SIZE: _STREAM_WINDOW,
                SettingCodes.MAX_FRAME_SIZE: _MAX_FRAME_BYTES,
                SettingCodes.MAX_CONCURRENT_STREAMS: _MOST_STREAMS,
                SettingCodes.MAX_HEADER_LIST_SIZE: self.h2.DEFAULT_MAX_HEADER_LIST_SIZE,
            }
        )
        # Some servers reject this setting, though they are to ignore those that they do not know.
        del self.h2.local_settings[SettingCodes.ENABLE_CONNECT_PROTOCOL]
        self.h2.max_inbound_frame_size = _MAX_FRAME_BYTES
        self.h2.initiate_connection()
        self.h2.increment_flow_control_window(_CONNECTION_WINDOW)

    def has_room(self, users: int) -> bool:
        if not users and self._handle_frames() == _FRAMES_AT_ONCE:
            return False
        most = min(self.h2.remote_settings.max_concurrent_streams, _MOST_STREAMS)
        return self._has_settings and users < most and not self._ending

    async def settled(self) -> None:
        await self.until(lambda: self._has_settings or self._ending)

    def ping(self) -> None:
        # One serves all the requests that wait, since servers take many for an attack.
        if not self._pinged:
            self._pinged = True
            with contextlib.suppress(H2Error):
                self.h2.ping(bytes(8))
            self.flush()

    def begin(self, method: bytes, target: bytes, headers: Headers) -> "Http2Exchange":
        if self._ending or self.h2.open_outbound_streams >= self.h2.remote_settings.max_concurrent_streams:
            raise RequestRefused.of(self.host, _REFUSED)
        fields = [(b":method", method), (b":authority", self.host.encode()), (b":scheme", b"https"), (b":path", target)]
        has_body = any(name.lower() in (b"content-length", b"transfer-encoding") for name, _ in headers)
        try:
            stream_id = self.h2.get_next_available_stream_id()
            self.h2.send_headers(stream_id, fields + headers, end_stream=not has_body)
        except H2Error:
            raise invalid_request(self.host) from None
        self._exchanges[stream_id] = exchange = Http2Exchange(self, stream_id, has_body)
        self.flush()
        return exchange

    def forget(self, stream_id: int) -> None:
        del self._exchanges[stream_id]

    def flush(self) -> None:
        self._stream.send(self.h2.data_to_send())

    async def drain(self) -> None:
        self.flush()
        await self._stream.drain()

    async def until(self, condition: Callable[[], object]) -> None:
        """Handle frames until `condition` holds. It must hold once the connection has ended."""
        while not condition():
            handled = self._handle_frames()
            if handled == _FRAMES_AT_ONCE:
                await asyncio.sleep(0)
                await self._stream.drain()  # Replies to a flood of pings must not pile up.
            elif not condition():
                await self._stream.readable()

    def _handle_frames(self) -> int:
        """Handle the frames that have come, up to a limit, and return how many."""
        handled = 0
        try:
            while handled < _FRAMES_AT_ONCE and (frame := self._next_frame()):
                handled += 1
                if frame[3] == _GOAWAY:
                    # h2 never sees it: it would refuse every later frame, though the streams under way may finish.
                    self._go_away(int.from_bytes(frame[9:13]) & 0x7FFFFFFF, int.from_bytes(frame[13:17]))
                    continue
                for event in self.h2.receive_data(frame):
                    self._has_settings |= isinstance(event, h2.events.RemoteSettingsChanged)
                    self._pinged &= not isinstance(event, h2.events.PingAckReceived)
                    if exchange := self._exchanges.get(getattr(event, "stream_id", 0)):
                        exchange.handle(event)
            self.flush()
        except OSError as error:
            self._end(ConnectionDropped, cause(error))
        except (H2Error, ValueError):  # ValueError: a status that is no number.
            self._end(BadResponse, "it broke the rules of HTTP/2")
        return handled

    def _next_frame(self) -> bytes | None:
        while len(self._input) < (size := _FRAME_HEADER_BYTES + int.from_bytes(self._input[:3])):
            if not self._stream.is_readable():
                return None
            if not (data := self._stream.take()):
                raise ConnectionResetError
            self._input += data
        frame = bytes(self._input[:size])
        del self._input[:size]
        return frame

    def _go_away(self, last_stream_id: int, error_code: int) -> None:
        self._ending = True
        for stream_id, exchange in self._exchanges.items():
            if error_code == ErrorCodes.HTTP_1_1_REQUIRED:
                exchange.fail(Http1Required, _REFUSED)
            elif stream_id > last_stream_id:
                exchange.fail(RequestRefused, _REFUSED)

    def _end(self, kind: type[BadResponse], why: str) -> None:
        self._ending = True
        self._input.clear()
        self._stream.close()
        for exchange in self._exchanges.values():
            exchange.fail(kind, why)


class Http2Exchange:
    """One request and its response, on one stream of an HTTP/2 connection."""

    def __init__(self, connection: Http2Connection, stream_id: int, has_body: bool) -> None:
        self._connection = connection
        self._h2 = connection.h2
        self._id = stream_id
        self._has_body = has_body
        self._head: Head | None = None
        self._data = bytearray()
        self._unacknowledged = 0
        self._over = False
        self._failure: tuple[type[BadResponse], str] | None = None

    def handle(self, event: h2.events.Event) -> None:
        if isinstance(event, h2.events.DataReceived):
            self._data += event.data
            self._unacknowledged += event.flow_controlled_length
        elif isinstance(event, h2.events.ResponseReceived):
            status = int(dict(event.headers).get(b":status", b""))
            self._head = Head(status, [(name, value) for name, value in event.headers if name[:1] != b":"], b"HTTP/2")
        elif isinstance(event, h2.events.StreamEnded):
            self._over = True
        elif isinstance(event, h2.events.StreamReset):
            self.fail(_RESETS.get(event.error_code, ConnectionDropped), "it reset the stream")

    def fail(self, kind: type[BadResponse], why: str) -> None:
        if not self._over:
            self._over, self._failure = True, (kind, why)

    async def write(self, data: bytes) -> None:
        while data:
            await self._connection.until(lambda: self._over or self._h2.local_flow_control_window(self._id) > 0)
            if self._over:  # The server may answer without waiting for the rest.
                return
            room = min(self._h2.local_flow_control_window(self._id), self._h2.max_outbound_frame_size)
            try:
                self._h2.send_data(self._id, data[:room])
            except H2Error:
                raise invalid_request(self._connection.host) from None
            data = data[room:]
            await self._connection.drain()

    def end_request(self) -> None:
        if self._has_body and not self._over:
            self._h2.end_stream(self._id)
            self._connection.flush()

    async def answered(self) -> None:
        await self._connection.until(lambda: self._head or self._over)

    async def read_head(self) -> Head:
        await self.answered()
        if self._head:
            return self._head
        kind, why = self._failure or (BadResponse, "it ended the stream")
        raise kind.of(self._connection.host, why)

    async def read(self) -> bytes:
        await self._connection.until(lambda: self._data or self._over)
        if self._failure and not self._data:
            raise IncompleteBody.of(self._connection.host, self._failure[1])
        data, self._data = bytes(self._data), bytearray()
        self._acknowledge()
        return data

    def close(self) -> None:
        self._connection.forget(self._id)
        # Left open, the stream's data would use up the window that the others need.
        with contextlib.suppress(H2Error):
            self._h2.reset_stream(self._id, ErrorCodes.CANCEL)
        self._acknowledge()

    def _acknowledge(self) -> None:
        self._h2.acknowledge_received_data(self._unacknowledged, self._id)
        self._unacknowledged = 0
        self._connection.flush()
