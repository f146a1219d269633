"""Reads a body, undoing its Content-Encoding in bounded steps.

httpx2's decoders take a cut deflate or brotli stream for a whole one, and a stack of them can work for minutes
between two chunks of output, past any deadline.
"""

import asyncio
import re
import sys
import zlib
from collections.abc import Generator, Iterator
from typing import Any, Protocol

from outfetch.http.errors import IncompleteBody, NetworkError
from outfetch.http.pool import Response

ACCEPT_ENCODING = b"gzip, deflate, br, zstd"

_STEP = 256 * 1024
_MOST_LAYERS = 3
_ZSTD_WINDOW_LOG = 25  # Four times what RFC 9659 asks of a client.
# Besides "identity", what misconfigured servers write when they mean it: a charset, a media type, a MIME transfer
# encoding, or how the file was uploaded to S3.
_NO_ENCODING = re.compile(
    r"|identity|none|null|text|plain|binary|[78]bit|(?:aws-)?chunked|\w+/[-+.\w]+"
    r"|(?:utf|iso|gb|big5|euc|shift|windows|cp|koi8|latin|us-ascii|ascii)[-\w]*"
)
_MISCONFIGURED = "The server is misconfigured; try another URL."


class _Layer(Protocol):
    """Decodes one gzip member or zstd frame, or a whole deflate or brotli stream."""

    errors: type[Exception]

    def feed(self, data: bytes) -> Generator[bytes, None, bytes | None]:
        """Yields output. Returns the input left over if the stream ended, else None."""


class _Zlib:
    """Decodes gzip or deflate."""

    errors: type[Exception] = zlib.error

    def __init__(self, coding: str, first_byte: int) -> None:
        # "deflate" is sent both with and without its zlib header.
        bare = coding == "deflate" and (first_byte & 0x0F != 8 or first_byte > 0x78)
        self._zlib = zlib.decompressobj(-zlib.MAX_WBITS if bare else zlib.MAX_WBITS | 32)

    def feed(self, data: bytes) -> Generator[bytes, None, bytes | None]:
        while True:
            yield (output := self._zlib.decompress(data, _STEP))
            data = self._zlib.unconsumed_tail
            if self._zlib.eof:
                return self._zlib.unused_data
            if not output:
                return None


class _Brotli:
    """Decodes brotli."""

    def __init__(self) -> None:
        import brotli

        self.errors: type[Exception] = brotli.error
        self._brotli: Any = brotli.Decompressor()

    def feed(self, data: bytes) -> Generator[bytes, None, bytes | None]:
        while True:
            yield (output := self._brotli.process(data, output_buffer_limit=_STEP))
            data = b""
            if self._brotli.is_finished():
                return b""
            if not output:
                return None


class _Zstd:
    """Decodes one zstd frame."""

    def __init__(self) -> None:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        self.errors: type[Exception] = zstd.ZstdError
        self._zstd = zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_LOG})

    def feed(self, data: bytes) -> Generator[bytes, None, bytes | None]:
        while True:
            yield self._zstd.decompress(data, _STEP)
            data = b""
            if self._zstd.eof:
                return self._zstd.unused_data
            if self._zstd.needs_input:
                return None


class _Decoder:
    """Undoes one content coding, across all its gzip members or zstd frames."""

    def __init__(self, coding: str, host: str) -> None:
        if coding not in ("gzip", "deflate", "br", "zstd"):
            named = f"the content encoding {coding}" if re.fullmatch(r"\w{1,12}", coding) else "a content encoding"
            raise NetworkError(f"{host} used {named} that was not offered and cannot be decoded", _MISCONFIGURED)
        self._coding = coding
        self._host = host
        self._layer: _Layer | None = None
        self._started = False
        self._in_padding = False

    def decode(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """Yields at every step, even one with no output, so that the caller can keep its deadline."""
        for piece in pieces:
            yield b""
            data: bytes | None = piece
            while data and (layer := self._layer or self._next_layer(data[0])):
                try:
                    data = yield from layer.feed(data)
                except layer.errors:
                    raise NetworkError(
                        f"The response from {self._host} is not valid {self._coding} data, though it says so",
                        "The server is misconfigured or the transfer was damaged; try again.",
                    ) from None
                self._layer = layer if data is None else None

    def finish(self) -> None:
        if self._layer:
            raise IncompleteBody.of(self._host, f"its {self._coding} data stops short")

    def _next_layer(self, first_byte: int) -> _Layer | None:
        another = self._coding == "zstd" or (self._coding == "gzip" and first_byte == 0x1F)
        # Like browsers, ignore whatever follows the last member.
        self._in_padding |= self._started and not another
        self._started = True
        if self._in_padding:
            return None
        if self._coding == "br":
            return _Brotli()
        return _Zstd() if self._coding == "zstd" else _Zlib(self._coding, first_byte)


class Body:
    """A response's decoded body. Reading it raises IncompleteBody if it ends early."""

    def __init__(self, response: Response) -> None:
        header = b",".join(response.values(b"content-encoding")).decode("latin-1")
        codings = [name for name in map(str.strip, header.lower().split(",")) if not _NO_ENCODING.fullmatch(name)]
        if len(codings) > _MOST_LAYERS:
            raise NetworkError(
                f"{response.host} stacked {len(codings)} content encodings, and the limit is {_MOST_LAYERS}",
                _MISCONFIGURED,
            )
        self._decoders = [_Decoder(coding.removeprefix("x-"), response.host) for coding in reversed(codings)]
        self._response = response
        self._steps: Iterator[bytes] = iter(())
        self._steps_taken = 0
        self._data = bytearray()
        self._ended = False

    @property
    def unread(self) -> bytes:
        """What has been decoded so far, and not taken by `read`."""
        return bytes(self._data)

    async def first(self, count: int) -> bytes:
        """The first `count` decoded bytes that `read` has not taken, or all of them if there are fewer."""
        await self._fill(count)
        with memoryview(self._data) as view:
            return bytes(view[:count])

    async def read(self) -> bytes:
        """Takes the next decoded piece, of a bounded size. Empty at the body's end."""
        await self._fill(1)
        piece, self._data = self.unread, bytearray()
        return piece

    async def _fill(self, count: int) -> None:
        while len(self._data) < count and not self._ended:
            if (output := next(self._steps, None)) is None:
                await self._receive()
                continue
            self._data += output
            self._steps_taken += 1
            if self._steps_taken % 32 == 0:
                await asyncio.sleep(0)

    async def _receive(self) -> None:
        chunk = await self._response.read()
        self._ended = not chunk
        self._steps = iter((chunk,))
        for decoder in self._decoders:
            if self._ended:
                decoder.finish()
            self._steps = decoder.decode(self._steps)


async def read_small(response: Response, limit: int) -> bytes | None:
    """The whole body, or None if it is over `limit`. Closes the response."""
    try:
        data = await Body(response).first(limit + 1)
    finally:
        await response.aclose()
    return data if len(data) <= limit else None
