"""How much of a body is read, and what is said when there is more, whether it was fetched or read from a file."""

import re
from typing import NamedTuple, Protocol

from outfetch.convert import gzipped
from outfetch.convert.detect_type import SNIFF_BYTES, reader_for, unsupported
from outfetch.convert.registry import Reader, Size
from outfetch.errors import Code, FetchError

# 5 MB once it is in Base64, which is the most that some models take.
MAX_IMAGE_BYTES = 3_750_000
DAMAGED = "The gzipped file is damaged or incomplete, so the end of its text is missing."

_GZIP_ENDING = re.compile(r"\.gz(?=$|[?#])", re.IGNORECASE)


class Sizes(Protocol):
    """The settings that bound a body."""

    @property
    def max_bytes(self) -> int: ...
    @property
    def max_pdf_bytes(self) -> int: ...


class Readable(NamedTuple):
    """A body that is unpacked and within its limit."""

    body: bytes
    content_type: str | None
    reader: Reader
    cut_note: str
    """Why its end is missing, if it is."""


class Limit(NamedTuple):
    reader: Reader
    most: int
    """In bytes."""

    def check(self, size: float) -> None:
        """Refuse a body of `size` bytes if it is too large and a part of it cannot be read."""
        if size <= self.most or self.reader.size is Size.TEXT:
            return
        cause = f"The {self.reader.name} is larger than {self.most:,} bytes"
        if self.reader.size is Size.IMAGE:
            raise unsupported(f"{cause}, the most that a model is shown, and it is not text.")
        raise FetchError(Code.TOO_LARGE, f"{cause}, and a part of one cannot be read. Raise max_pdf_bytes to read it.")


def limit_for(content_type: str | None, head: bytes, sizes: Sizes, url: str | None = None) -> Limit:
    """The limit for a body that starts with `head`. Raises if no reader takes it."""
    if head.startswith(gzipped.SIGNATURE):
        head = gzipped.gunzip(head[:SNIFF_BYTES], SNIFF_BYTES)[0]
        content_type, url = _inside_gzip(content_type, url)
    reader = reader_for(content_type, head, url)
    most = {Size.TEXT: sizes.max_bytes, Size.FILE: sizes.max_pdf_bytes, Size.IMAGE: MAX_IMAGE_BYTES}
    return Limit(reader, most[reader.size])


def readable(
    content_type: str | None, body: bytes, sizes: Sizes, url: str | None = None, limit: Limit | None = None
) -> Readable:
    """What is read of `body`, which holds all that there is or else more than its `limit`, and by which reader."""
    limit = limit or limit_for(content_type, body[:SNIFF_BYTES], sizes, url)
    size, is_whole = len(body), True
    if body.startswith(gzipped.SIGNATURE):
        body, is_whole = gzipped.gunzip(body, limit.most + 1)
        content_type, url = _inside_gzip(content_type, url)
        size = len(body) if is_whole else max(size, len(body))
    limit.check(size)
    if size > limit.most:
        body, note = body[: limit.most], cut_note(limit.most)
    elif not is_whole and (limit.reader.size is not Size.TEXT or not body):
        raise FetchError(Code.UNSUPPORTED_CONTENT_TYPE, "The gzipped file is damaged. Look for another copy.")
    else:
        note = "" if is_whole else DAMAGED
    return Readable(body, content_type, reader_for(content_type, body, url), note)


def cut_note(limit: int) -> str:
    return f"The body was cut at {limit:,} bytes (max_bytes), so its end is missing."


def _inside_gzip(content_type: str | None, url: str | None) -> tuple[str | None, str | None]:
    """The type and the name of what a gzipped file holds. A server may give the type of either."""
    essence, _, parameters = (content_type or "").partition(";")
    if "zip" in essence.lower() or "octet-stream" in essence.lower():
        content_type = f"application/gzip;{parameters}"
    return content_type, url and _GZIP_ENDING.sub("", url)
