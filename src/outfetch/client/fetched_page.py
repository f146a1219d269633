"""A fetched document with what is known of its response, and reading a received body into one."""

import logging
import time
from typing import NamedTuple

from outfetch.client import response_headers, secret_headers
from outfetch.client.body import OpenResponse, ResponseBody
from outfetch.client.request_headers import HeaderBuilder
from outfetch.convert.detect_type import media_type
from outfetch.convert.document import Document, Format
from outfetch.convert.run import read_async
from outfetch.guard.decisions import Assurance, Clearance, Route
from outfetch.http.interfaces import Headers
from outfetch.runtime.deadline import Deadline
from outfetch.runtime.stopwatch import Stopwatch
from outfetch.urls.url import Url

log = logging.getLogger(__name__)


class Fetched(NamedTuple):
    url: Url
    """The URL that answered, with the fragment of the last redirect that had one."""
    status: int
    document: Document
    body_cut: bool
    """Whether the body was cut at `max_bytes`."""
    route: Route
    assurance: Assurance
    """The weakest of the hops."""
    notes: tuple[str, ...]
    body: bytes = b""
    """The bytes that `document` was read from, without their content encoding."""
    content_type: str | None = None
    """The type that `body` was read as: the header's whole value, unless an error page's was wrong."""
    no_store: bool = False
    incomplete: bool = False
    """Whether the body ended before the server had sent it all."""
    retry_after: float | None = None
    """The seconds that the server asks to be left alone for."""
    received: float = 0.0
    """When the response came, by `time.time()`."""
    rendered: bool = False
    age: float = 0.0
    headers: Headers | tuple[()] = ()
    """The last hop's, after the cookies that its host set on the way."""
    clearance: Clearance | None = None
    """The last hop's."""
    left_origin: bool = False
    """Whether any hop went to another origin than the one that the caller named."""


async def read_response(
    opened: OpenResponse, body: ResponseBody, format: Format, header_builder: HeaderBuilder, deadline: Deadline
) -> Fetched:
    """Convert `body`, with every echo of the secrets of `header_builder` masked."""
    url, response, stopwatch = opened.url, opened.response, Stopwatch()
    deadline.doing, deadline.advice = f"converting the page from {url.authority}", ""
    data = body.data if body.binary else secret_headers.masked(header_builder.settings, header_builder.named, body.data)
    if body.left_out:
        read = Document("", content_type=media_type(body.content_type))
    else:
        read = await read_async(data, body.content_type, url.resource, format=format, deadline=deadline)
    log.debug("%s: read as %s in %d ms", url.authority, format, stopwatch.ms)
    document = secret_headers.masked_document(header_builder.settings, header_builder.named, read)
    notes = [*opened.notes, *response_headers.notes(response, document), *body.notes]
    if data != body.data or document.content != read.content:
        notes.append(secret_headers.MASKED)
    return Fetched(
        url=url,
        status=opened.status,
        document=document,
        body_cut=body.cut,
        route=opened.route,
        assurance=opened.assurance,
        notes=tuple(notes),
        body=data,
        content_type=body.content_type,
        no_store=response_headers.is_no_store(response),
        incomplete=body.incomplete,
        retry_after=opened.retry_after,
        received=time.time(),
        headers=header_builder.cookies_set_by(url) + response.headers,
        clearance=opened.clearance,
        left_origin=header_builder.left_origin,
    )
