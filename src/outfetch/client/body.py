"""Receives a response's body for reading: as much as its type allows, or as much as the server sent."""

import contextlib
import logging
import time
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from outfetch.client import response_headers
from outfetch.convert import detect_type
from outfetch.convert.limits import Limit, limit_for, readable
from outfetch.convert.registry import PDF, Reader
from outfetch.errors import FetchError
from outfetch.guard.addresses import Kind, listed_kind
from outfetch.guard.decisions import Assurance, Clearance, Route
from outfetch.http.decompress import Body
from outfetch.http.errors import IncompleteBody
from outfetch.http.pool import Response
from outfetch.http.response_head import ResponseHead
from outfetch.runtime.stopwatch import Stopwatch
from outfetch.settings.schema import Settings
from outfetch.urls.url import Url

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OpenResponse:
    """A response whose body has not been read yet."""

    clearance: Clearance
    response: Response
    assurance: Assurance
    notes: tuple[str, ...]

    @property
    def url(self) -> Url:
        return self.clearance.url

    @property
    def route(self) -> Route:
        return self.clearance.route

    @property
    def status(self) -> int:
        return self.response.status

    @property
    def content_type(self) -> str | None:
        return self.response.header(b"content-type")

    @property
    def retry_after(self) -> float | None:
        return response_headers.retry_after(self.response)

    @cached_property
    def body(self) -> Body:
        """`body.read()` takes it piece by piece, and `body.first(count)` looks at its start."""
        return Body(self.response)


class Received(NamedTuple):
    """A response with its body, at the end of its redirects."""

    url: Url
    """The URL that answered, with the fragment of the last redirect that had one."""
    head: ResponseHead
    clearance: Clearance
    """The last request's."""
    assurance: Assurance
    """The weakest of all its requests'."""
    notes: tuple[str, ...]
    no_store: bool
    time: float
    """When it came, by `time.time()`."""
    content_type: str | None = None
    """The type to read `body` as: the header's whole value, unless an error page's was wrong."""
    reader: Reader | None = None
    """None if the body was left out."""
    body: bytes = b""
    """Without its content encoding, and unpacked if it is a gzipped file."""
    cut: bool = False
    """Whether the body was cut at `max_bytes`."""
    incomplete: bool = False
    """Whether the body ended before the server had sent it all."""
    may_be_incomplete: bool = False
    """Whether only the connection's end ended the body, and that lacks the last tag of HTML."""
    left_origin: bool = False
    """Whether any request went to another origin than the one that the caller named."""

    @property
    def status(self) -> int:
        return self.head.status

    @property
    def retry_after(self) -> float | None:
        return response_headers.retry_after(self.head)

    @property
    def is_private(self) -> bool:
        """Whether `allow_hosts` let it in, from a host that is not known to be public."""
        addresses = self.clearance.addresses
        is_public = bool(addresses) and all(listed_kind(address) is Kind.PUBLIC for address in addresses)
        return self.clearance.assurance is Assurance.ALLOWED and not is_public


async def receive(opened: OpenResponse, settings: Settings) -> Received:
    """Read as much of the body as its type allows."""
    content_type, failed, stopwatch = opened.content_type, opened.status >= 400, Stopwatch()

    def received(*notes: str) -> Received:
        head = ResponseHead(opened.status, opened.response.headers)
        no_store, notes = response_headers.is_no_store(head), opened.notes + notes
        return Received(
            opened.url, head, opened.clearance, opened.assurance, notes, no_store, time.time(), content_type
        )

    length = opened.response.header(b"content-length") or ""
    declared = float(length) if length.isascii() and length.isdigit() else 0
    if not failed:
        # What the headers alone rule out is refused without waiting for the body.
        detect_type.check_type(content_type, opened.url.resource)
        if PDF.has_type(detect_type.media_type(content_type)):
            Limit(PDF, settings.max_pdf_bytes).check(declared)
    head, error = await _first(opened.body, detect_type.SNIFF_BYTES)
    if not failed:
        limit = limit_for(content_type, head, settings, opened.url.resource)
    elif as_text := _as_text(content_type, head, settings):
        content_type, limit = as_text
    else:
        return received("The error's body is not text, and was left out.")
    limit.check(declared)
    data, error = (head, error) if error else await _first(opened.body, limit.most + 1)
    log.debug("%s: received %d bytes in %d ms", opened.url.authority, len(data), stopwatch.ms)
    if error and len(data) <= limit.most and (limit.reader.binary or not (data or failed)):
        raise error
    url = None if failed else opened.url.resource
    body, content_type, reader, cut = readable(content_type, data, settings, url, limit)
    if len(data) > limit.most or not error:
        is_framed = length or opened.response.header(b"transfer-encoding") or opened.response.version == b"HTTP/2"
        in_doubt = not is_framed and b"</html" not in body[-2000:].lower()
        whole = received(*filter(None, [cut]))
        return whole._replace(reader=reader, body=body, cut=bool(cut), may_be_incomplete=in_doubt)
    note = (
        f"The response ended early, after {len(data):,} bytes, so its end may be missing. Fetch it again for the rest."
    )
    return received(note)._replace(reader=reader, body=body, incomplete=True)


async def _first(body: Body, count: int) -> tuple[bytes, IncompleteBody | None]:
    try:
        return await body.first(count), None
    except IncompleteBody as error:
        return body.unread, error


def _as_text(content_type: str | None, head: bytes, settings: Settings) -> tuple[str | None, Limit] | None:
    """How to read an error's body. Servers often give it the type of the file that they did not send."""
    for each in (content_type, "text/plain"):
        with contextlib.suppress(FetchError):
            limit = limit_for(each, head, settings)
            if not limit.reader.binary:
                return each, limit
    return None
