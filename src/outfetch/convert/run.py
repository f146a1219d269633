"""Bytes to a document: check the arguments, choose where the body's reader runs, and run it."""

from dataclasses import replace
from importlib import import_module

from outfetch.convert.characters import GARBLED, is_garbled, without_tags
from outfetch.convert.detect_type import binary_body, is_utf16, media_type, not_text, reader_for
from outfetch.convert.document import FORMATS, Document, Format, with_bounded_outline
from outfetch.convert.html.blocked_pages import EMPTY_BODY
from outfetch.convert.registry import HTML, IMAGE, Reader, Source
from outfetch.errors import UsageError
from outfetch.runtime.deadline import Deadline
from outfetch.workers.offload import INLINE_BYTES, offload

_BLOCKING_SECONDS = 60
# The most that is only decoded on the event loop. `python -m benchmarks.hostile` shows the worst that it can cost.
INLINE_DECODE_BYTES = 1_000_000


def read(
    body: bytes, content_type: str | None = None, url: str | None = None, *, format: Format = "markdown"
) -> Document:
    """Convert a page, a PDF, an office file or any other text to a document, offline.

    `content_type` is the whole value of the header, and `url` is what relative links are resolved against.
    """
    reader = _checked_reader(body, content_type, url, format)
    if reader is IMAGE:
        raise not_text(read_here(body, content_type, url, "raw").content_type)
    if not reader.binary:
        return read_here(body, content_type, url, format, reader)
    from outfetch.workers.pool import call_in_worker

    return call_in_worker(read_here, body, content_type, url, format, seconds=_BLOCKING_SECONDS, subject=reader.name)


async def read_async(
    body: bytes,
    content_type: str | None,
    url: str | None,
    *,
    format: Format = "markdown",
    deadline: Deadline | None = None,
    reader: Reader | None = None,
) -> Document:
    """As `read`, but where a cancellation or the caller's deadline stops it. An image is returned, not refused.

    `reader` is the body's, if the caller has chosen it already.
    """
    reader = _checked_reader(body, content_type, url, format, reader)
    if reader is IMAGE:
        return read_here(body, content_type, url, "raw", reader)
    only_decodes = format == "raw" or (not reader.module and format != "links")
    return await offload(
        read_here,
        *(body, content_type, url, format, reader),
        size=len(body),
        inline=None if reader.binary else INLINE_DECODE_BYTES if only_decodes else INLINE_BYTES,
        deadline=deadline,
        subject=reader.name,
        module=reader.module or None,
    )


def read_here(
    body: bytes, content_type: str | None, url: str | None, format: Format, reader: Reader | None = None
) -> Document:
    """Convert in this thread."""
    reader, media = reader or reader_for(content_type, body, url), media_type(content_type)
    if format == "links":
        from outfetch.convert.html.link_list import as_links

        return as_links(read_here(body, content_type, url, "full", reader), body, content_type, url)
    text = ""
    if not reader.binary:
        from w3lib.encoding import html_to_unicode

        # Of two charsets in a header, the first counts.
        text = html_to_unicode(f"{content_type}; charset=utf-8" if reader.utf8 else content_type, body, url=url)[1]
        if not text or text.isspace():
            return Document(text if format == "raw" else "", content_type=media, notes=(EMPTY_BODY,))
        if format == "raw":
            return Document(text, content_type=media or "text/html")
        if reader is not HTML:  # HTML's reader drops them from the text that it keeps.
            text = without_tags(text)
    source = Source(body, text, media, url, format)
    document = reader.read(import_module(reader.module), source) if reader.module else None
    document = with_bounded_outline(document) if document else Document(text, content_type=media)
    return replace(document, notes=(*document.notes, GARBLED)) if text and is_garbled(document.content) else document


def _checked_reader(
    body: bytes, content_type: str | None, url: str | None, format: Format, reader: Reader | None = None
) -> Reader:
    if format not in FORMATS:
        raise UsageError(f"format must be one of {', '.join(FORMATS)}, not {format!r}.")
    if not isinstance(body, bytes):
        raise UsageError(f"body must be bytes, not {type(body).__name__}. Encode text as UTF-8 first.")
    reader = reader or reader_for(content_type, body, url)
    if reader is HTML and not media_type(content_type) and b"\0" in body and not is_utf16(body, content_type):
        raise binary_body(content_type)
    return reader
