"""The URLs in a sitemap: XML, an index of other sitemaps, or plain text, each perhaps compressed with gzip.

Only `<loc>` matters, so a pattern reads it. That expands no entities, and reads a file that is cut short.
"""

import html
import re
import zlib
from typing import NamedTuple

MAX_BYTES = 10_000_000

_LOCATION = re.compile(
    r"<(?!image:|video:)(?:\w{1,20}:)?loc>\s*+(?:<!\[CDATA\[([^<>]{1,2048}?)\]\]>|([^<>]{1,2048}+)<)",
)
_PLAIN_LINE = re.compile(r"^[ \t]*+(https?://\S{1,2048}+)[ \t\r]*+$", re.MULTILINE)
_INDEX = re.compile(r"<(?:\w{1,20}:)?sitemapindex\b")
# Not html.unescape alone, which would read the "&copy" of "?a=1&copy=2".
_ENTITY = re.compile(r"&#?\w{1,8};")


class Sitemap(NamedTuple):
    urls: list[str]
    is_index: bool
    """Whether the URLs are those of other sitemaps."""
    size: int
    """The bytes that were read, after decompression. It is cut at `MAX_BYTES`."""


def parse_sitemap(body: bytes) -> Sitemap:
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(body, MAX_BYTES)
        except zlib.error:
            body = b""
    text = body[:MAX_BYTES].decode("utf-8-sig", "replace")
    if not text.lstrip().startswith("<"):
        return Sitemap(_PLAIN_LINE.findall(text), False, len(body))
    urls = [
        (verbatim or _ENTITY.sub(lambda entity: html.unescape(entity[0]), escaped)).strip()
        for verbatim, escaped in _LOCATION.findall(text)
    ]
    return Sitemap(urls, _INDEX.search(text) is not None, len(body))
