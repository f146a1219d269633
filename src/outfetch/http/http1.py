"""HTTP/1.1 on h11. Since h11 refuses mistakes that browsers forgive, it is shown a repaired head, and no chunks."""

import asyncio
import re
from typing import Self

import h11

from outfetch.http.chunked import Chunks
from outfetch.http.errors import BadResponse, ConnectionDropped, IncompleteBody, cause
from outfetch.http.interfaces import Head, Headers, invalid_request
from outfetch.http.stream import Stream

_MAX_HEAD_BYTES = 128 * 1024
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_STATUS_LINE = re.compile(rb"HTTP/(1\.0)?\S*[ \t]+([1-9]\d\d)(?!\d)([\t -~\x80-\xff]*)", re.IGNORECASE)
_FIELD = re.compile(rb"([-!#$%&'*+.^_`|~0-9a-zA-Z]+)[ \t]*:([^\0\r\v\f]*)")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_COMPRESSIONS = (b"gzip", b"x-gzip", b"deflate")


def repair_head(head: bytes) -> tuple[bytes, bool]:
    """A response's head as h11 accepts it, and whether the server had it right. Raises ValueError if it is hopeless.

    A line that is no header is skipped, and the headers that say where the body ends are reduced to one. A transfer
    coding that compresses becomes the last content coding.
    """
    first, _, rest = head.partition(b"\n")
    if not (status := _STATUS_LINE.match(first)):
        raise ValueError("its status line is malformed")
    kept = [b"HTTP/%s %s %s" % (status[1] or b"1.1", status[2], status[3].strip())]
    framing: dict[bytes, list[bytes]] = {b"transfer-encoding": [], b"content-length": []}
    rest, folds = _FOLD.subn(b" ", rest)
    sound = not folds
    for line in rest.rstrip(b"\r\n").split(b"\n"):
        if not (field := _FIELD.fullmatch(line.removesuffix(b"\r"))):
            sound &= not line
            continue
        sound &= field.end(1) + 1 == field.start(2)
        if (values := framing.get(field[1].lower())) is None:
            kept.append(b"%s:%s" % field.groups())
        else:
            values += map(bytes.strip, field[2].lower().split(b","))
    codings, lengths = framing.values()
    numbers = {int(length) for length in lengths if length.isdigit() and len(length) < 20}
    kept += [b"Content-Encoding: " + coding for coding in codings if coding in _COMPRESSIONS]
    if b"chunked" in codings:
        kept.append(b"Transfer-Encoding: chunked")
    elif len(numbers) > 1:
        raise ValueError("its Content-Length headers disagree")
    elif numbers:
        kept.append(b"Content-Length: %d" % numbers.pop())
    sound &= len(codings) + len(lengths) <= 1 and codings in ([], [b"chunked"]) and all(map(bytes.isdigit, lengths))
    return b"\r\n".join(kept) + b"\r\n\r\n", sound


class Http1Connection:
    """An HTTP/1.1 connection. It carries one request at a time, and so is its own Exchange."""

    def __init__(self, stream: Stream, host: str) -> None:
        self._stream = stream
        self._host = host
        self._http = h11.Connection(h11.CLIENT, _MAX_HEAD_BYTES)
        # After a malformed head, we and the server may disagree about where the next response starts.
        self._sound = True
        self._chunks: Chunks | None = None

    def has_room(self, users: int) -> bool:
        # Whatever arrives between two requests is the connection's end, or would pass for the next response.
        return not users and not self._stream.is_readable()

    async def settled(self) -> None:
        pass

    def ping(self) -> None:
        pass

    def begin(self, method: bytes, target: bytes, headers: Headers) -> Self:
        try:
            request = h11.Request(method=method, target=target, headers=[(b"Host", self._host.encode()), *headers])
        except h11.LocalProtocolError:
            raise invalid_request(self._host) from None
        self._send(request)
        return self

    async def write(self, data: bytes) -> None:
        self._send(h11.Data(data))
        await self._stream.drain()

    def end_request(self) -> None:
        self._send(h11.EndOfMessage())

    async def answered(self) -> None:
        await self._stream.readable()

    async def read_head(self) -> Head:
        while True:
            try:
                head, sound = repair_head(await self._read_raw_head())
                self._sound &= sound
                self._http.receive_data(head)
                event = self._http.next_event()
            except ValueError as error:
                raise BadResponse.of(self._host, str(error)) from None
            except h11.RemoteProtocolError:
                raise BadResponse.of(self._host, "its head is malformed") from None
            assert isinstance(event, h11.Response | h11.InformationalResponse)
            if event.status_code >= 200 or event.status_code == 101:
                self._chunks = Chunks(self._stream) if (b"transfer-encoding", b"chunked") in event.headers else None
                return Head(event.status_code, event.headers.raw_items(), b"HTTP/" + event.http_version, event.reason)
            await asyncio.sleep(0)  # A flood of interim responses must not hold the event loop.

    async def read(self) -> bytes:
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                if self._chunks is None:
                    self._http.receive_data(await self._stream.read())
                elif data := await self._chunks.read():
                    return data
                else:
                    self._sound &= self._chunks.sound
                    self._http.receive_data(b"0\r\n\r\n")
        except OSError as error:
            raise IncompleteBody.of(self._host, cause(error)) from None
        except (h11.RemoteProtocolError, EOFError):
            raise IncompleteBody.of(self._host, "the connection was closed") from None
        except ValueError:
            raise IncompleteBody.of(self._host, "a chunk is malformed") from None
        return bytes(event.data) if isinstance(event, h11.Data) else b""

    def close(self) -> None:
        done = self._http.our_state is h11.DONE and self._http.their_state is h11.DONE
        if done and self._sound and not self._http.trailing_data[0]:
            self._http.start_next_cycle()
        else:
            self._stream.close()

    def _send(self, event: h11.Request | h11.Data | h11.EndOfMessage) -> None:
        try:
            self._stream.send(self._http.send(event))
        except h11.LocalProtocolError:
            raise invalid_request(self._host) from None

    async def _read_raw_head(self) -> bytes:
        data, searched = bytearray(), 0
        while not (end := _END_OF_HEAD.search(data, searched)):
            if not b"HTTP/".startswith(data[:5].upper()):
                raise BadResponse.of(self._host, "it does not start with a status line")
            if len(data) > _MAX_HEAD_BYTES:
                raise BadResponse.of(self._host, "its headers are too large")
            searched = max(0, len(data) - 2)
            try:
                if not (more := await self._stream.read()):
                    raise ConnectionResetError
            except OSError as error:
                raise (BadResponse if data else ConnectionDropped).of(self._host, cause(error)) from None
            data += more if data else more.lstrip()
        self._stream.unread(data[end.end() :])
        return bytes(data[: end.end()])
