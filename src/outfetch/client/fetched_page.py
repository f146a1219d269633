"""A document with the response that it was read from, and the reading of one into the other."""

import logging
import time
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from outfetch.client import link_header, response_headers, secret_headers
from outfetch.client.body import Received
from outfetch.convert.detect_type import media_type
from outfetch.convert.document import Document, Format
from outfetch.convert.html.blocked_pages import EMPTY_BODY
from outfetch.convert.registry import HTML, IMAGE
from outfetch.convert.run import read_async
from outfetch.http.response_head import ResponseHead
from outfetch.runtime.deadline import Deadline
from outfetch.runtime.stopwatch import Stopwatch
from outfetch.settings.schema import Settings
from outfetch.urls.url import Url

log = logging.getLogger(__name__)


class Fetched(NamedTuple):
    """What the page cache keeps."""

    response: Received
    document: Document
    notes: tuple[str, ...]
    rendered: bool = False
    age: float = 0.0

    @property
    def url(self) -> Url:
        return self.response.url

    @property
    def status(self) -> int:
        return self.response.status

    def aged(self) -> "Fetched":
        """As a cache gives it: with the time since it was fetched, which is never 0."""
        return self._replace(age=max(round(time.time() - self.response.time, 3), 0.001))

    def without_body(self) -> "Fetched":
        return self._replace(response=self.response._replace(body=b""))


async def read_response(
    response: Received, format: Format, settings: Settings, named: Url, deadline: Deadline, first_page: int = 1
) -> Fetched:
    """Convert the body, and mask each echo of the secrets for `named`, the URL that the caller gave."""
    url, reader, stopwatch = response.url, response.reader, Stopwatch()
    deadline.doing, deadline.advice = f"converting the page from {url.authority}", ""
    mask = partial(secret_headers.masked, settings, named)
    body = response.body if reader is None or reader.binary else mask(response.body)
    # A picture is drawn from the body. Text is needed only to tell of an error, a refresh or a bot challenge.
    if reader is None or (format == "image" and reader not in (HTML, IMAGE) and response.status < 400):
        read = Document("", content_type=media_type(response.content_type))
    else:
        as_text: Format = "full" if format == "image" else format
        read = await read_async(
            body,
            response.content_type,
            url.resource,
            format=as_text,
            deadline=deadline,
            reader=reader,
            first_page=first_page,
        )
    log.debug("%s: read as %s in %d ms", url.authority, format, stopwatch.ms)
    if following := link_header.next_page(response.head, url):
        read = replace(read, next_page=following)
    document = secret_headers.masked_document(settings, named, read)
    headers = [(mask(name), mask(value)) for name, value in response.head.headers]
    response = response._replace(head=ResponseHead(response.status, headers))
    said = response_headers.notes(response.head, document, url.as_https().origin)
    if said and not document.content:
        document = replace(document, notes=tuple(note for note in document.notes if note != EMPTY_BODY))
    notes = [*response.notes, *said]
    if body != response.body or document.content != read.content or document.next_page != read.next_page:
        notes.append(secret_headers.MASKED)
    return Fetched(response._replace(body=body), document, tuple(notes))
