"""Reads a chunked body (RFC 9112, section 7.1) as curl and browsers do: a line may end in a bare line feed."""

import contextlib
import re

from outfetch.http.stream import Stream

_MAX_LINE_BYTES = 16 * 1024
_MOST_TRAILERS = 100
_SIZE_LINE = re.compile(rb"0*([0-9a-fA-F]{1,15})[ \t]*(?:;.*)?")


class Chunks:
    """Reads one chunked body from a stream, piece by piece."""

    def __init__(self, stream: Stream) -> None:
        self.sound = True
        """Whether the framing was right, so that the connection may be used again."""
        self._stream = stream
        self._left = 0
        self._started = False

    async def read(self) -> bytes:
        """The next piece, or none at the body's end. Raises EOFError, ValueError if it is malformed, or OSError."""
        if not self._left:
            if self._started and await self._line():
                raise ValueError("a chunk is longer than its size")
            if not (size := _SIZE_LINE.fullmatch(await self._line())):
                raise ValueError("a chunk has no size")
            self._left, self._started = int(size[1], 16), True
        if not self._left:
            await self._skip_trailers()
            return b""
        if not (data := await self._stream.read(self._left)):
            raise EOFError
        self._left -= len(data)
        return data

    async def _skip_trailers(self) -> None:
        # The body is whole by now, whatever follows its last chunk.
        with contextlib.suppress(EOFError, ValueError, OSError):
            for _ in range(_MOST_TRAILERS):
                if not await self._line():
                    return
        self.sound = False

    async def _line(self) -> bytes:
        line = await self._stream.read_line(_MAX_LINE_BYTES)
        self.sound &= line.endswith(b"\r\n")
        return line.rstrip(b"\r\n")
