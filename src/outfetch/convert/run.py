"""Bytes to a document: check the arguments, choose where the body's reader runs, and run it."""

import math
import time
from dataclasses import replace
from functools import partial
from importlib import import_module
from types import SimpleNamespace

from outfetch.convert import gzipped
from outfetch.convert.characters import GARBLED, is_garbled, with_line_feeds, without_escapes, without_tags
from outfetch.convert.collector import collector_paused
from outfetch.convert.detect_type import media_type, not_text, reader_for, type_read_as
from outfetch.convert.document import FORMATS, Document, Format, with_bounded_outline
from outfetch.convert.html.blocked_pages import EMPTY_BODY
from outfetch.convert.limits import readable
from outfetch.convert.picture import check_drawable, draw_pdf
from outfetch.convert.registry import HTML, IMAGE, Reader, Source
from outfetch.convert.scope import OCR_MEMORY_BYTES, NeedsOcr, Scope, named_page
from outfetch.errors import UsageError
from outfetch.runtime.deadline import Deadline
from outfetch.workers.offload import INLINE_BYTES, offload

_BLOCKING_SECONDS = 60
# The most that is only decoded on the event loop. `python -m benchmarks.hostile` shows the worst that it can cost.
INLINE_DECODE_BYTES = 1_000_000
# `read` takes no settings, so what it unpacks is bounded as a fetch is by default.
_UNPACKED_SIZES = SimpleNamespace(max_bytes=5_000_000, max_pdf_bytes=30_000_000)


def read(
    body: bytes, content_type: str | None = None, url: str | None = None, *, format: Format = "markdown"
) -> Document:
    """Convert a page, a PDF, an office file or any other text to a document, offline.

    `content_type` is the whole value of the header, and `url` is what relative links are resolved against.
    """
    _check_arguments(body, format)
    if body.startswith(gzipped.SIGNATURE):
        body, content_type, reader, note = readable(content_type, body, _UNPACKED_SIZES, url)
    else:
        reader, note = reader_for(content_type, body, url), ""
    if reader is IMAGE and format != "image":
        raise not_text(read_here(body, content_type, url, "raw").content_type)
    arguments = (body, content_type, url, format, reader)
    if reader.binary:
        from outfetch.workers.pool import call_in_worker

        scope = Scope(named_page((url or "").partition("#")[2]), time.monotonic() + _BLOCKING_SECONDS)
        call = partial(call_in_worker, read_here, *arguments, seconds=_BLOCKING_SECONDS, subject=reader.name)
        try:
            document = call(scope)
        except NeedsOcr:
            document = call(scope._replace(ocr=True), memory=OCR_MEMORY_BYTES)
    else:
        with collector_paused():
            document = read_here(*arguments)
    return replace(document, notes=(note, *document.notes)) if note else document


async def read_async(
    body: bytes,
    content_type: str | None,
    url: str | None,
    *,
    format: Format = "markdown",
    deadline: Deadline | None = None,
    reader: Reader | None = None,
    first_page: int = 1,
) -> Document:
    """As `read`, but where a cancellation or the caller's deadline stops it. An image is returned, not refused.

    `reader` is the body's, if the caller has chosen it already. A PDF is read from `first_page` on.
    """
    _check_arguments(body, format)
    reader = reader or reader_for(content_type, body, url)
    if reader is IMAGE:
        return read_here(body, content_type, url, "raw", reader)
    only_decodes = format == "raw" or (not reader.module and format != "links")
    run = partial(
        offload,
        read_here,
        *(body, content_type, url, format, reader),
        size=len(body),
        inline=None if reader.binary else INLINE_DECODE_BYTES if only_decodes else INLINE_BYTES,
        deadline=deadline,
        subject=reader.name,
        module=reader.module or None,
    )
    scope = Scope(first_page, deadline.ends if deadline else math.inf)
    try:
        return await run(scope)
    except NeedsOcr:
        return await run(scope._replace(ocr=True), memory=OCR_MEMORY_BYTES)


def read_here(
    body: bytes,
    content_type: str | None,
    url: str | None,
    format: Format,
    reader: Reader | None = None,
    scope: Scope | None = None,
) -> Document:
    """Convert in this thread."""
    reader, media = reader or reader_for(content_type, body, url), media_type(content_type)
    if format == "image" and reader is not IMAGE:
        check_drawable(reader)
        return draw_pdf(body, url)
    if format == "links":
        from outfetch.convert.html.link_list import as_links

        return as_links(read_here(body, content_type, url, "full", reader, scope), body, content_type, url, reader)
    text = ""
    if not reader.binary:
        from outfetch.convert.decode import decode

        text = decode(body, content_type, url, is_html=reader is HTML)
        if not text or text.isspace():
            return Document(text if format == "raw" else "", content_type=media, notes=(EMPTY_BODY,))
        media = type_read_as(reader, media)
        if format == "raw":
            return Document(text, content_type=media)
        if reader is not HTML:  # HTML's reader drops them from the text that it keeps.
            text = with_line_feeds(without_escapes(without_tags(text)))
    source = Source(body, text, media, url, format, scope or Scope())
    document = reader.read(import_module(reader.module), source) if reader.module else None
    document = with_bounded_outline(document) if document else Document(text, content_type=media)
    return replace(document, notes=(*document.notes, GARBLED)) if text and is_garbled(document.content) else document


def _check_arguments(body: bytes, format: Format) -> None:
    if format not in FORMATS:
        raise UsageError(f"format must be one of {', '.join(FORMATS)}, not {format!r}.")
    if not isinstance(body, bytes):
        raise UsageError(f"body must be bytes, not {type(body).__name__}. Encode text as UTF-8 first.")
