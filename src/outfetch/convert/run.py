"""Bytes to a document: check the arguments, choose where the body's reader runs, and run it."""

from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from outfetch.convert.characters import GARBLED, is_garbled, without_tags
from outfetch.convert.detect_type import binary_body, is_utf16, media_type, not_text, reader_for
from outfetch.convert.document import FORMATS, Document, Format, with_bounded_outline
from outfetch.convert.registry import HTML, IMAGE, Reader, Source
from outfetch.errors import UsageError
from outfetch.workers.offload import INLINE_BYTES

if TYPE_CHECKING:
    from outfetch.runtime.deadline import Deadline

_BLOCKING_SECONDS = 60
# The most that is only decoded on the event loop. `python -m benchmarks.hostile` shows the worst that it can cost.
INLINE_DECODE_BYTES = 1_000_000
_ONE_SHOT_BYTES = 500_000
_one_shot = False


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
        return read_here(body, content_type, url, format)
    from outfetch.workers.pool import call_in_worker

    return call_in_worker(read_here, body, content_type, url, format, seconds=_BLOCKING_SECONDS, subject=reader.name)


async def read_async(
    body: bytes,
    content_type: str | None,
    url: str | None,
    *,
    format: Format = "markdown",
    deadline: "Deadline | None" = None,
) -> Document:
    """As `read`, but where a cancellation or the caller's deadline stops it. An image is returned, not refused."""
    reader = _checked_reader(body, content_type, url, format)
    arguments = body, content_type, url, format
    if reader is IMAGE:
        return read_here(body, content_type, url, "raw")
    if not reader.binary:
        only_decodes = format == "raw" or (not reader.module and format != "links")
        if len(body) <= (INLINE_DECODE_BYTES if only_decodes else INLINE_BYTES):
            return read_here(*arguments)
        if is_one_shot(len(body)):
            from outfetch.runtime.threads import in_thread

            return await in_thread(read_here, *arguments)
    from outfetch.workers.pool import run_in_worker

    return await run_in_worker(
        read_here, *arguments, size=len(body), deadline=deadline, subject=reader.name, module=reader.module or None
    )


def expect_one_page() -> None:
    """Say that this process reads one page and exits. Its exit stops a thread, so an ordinary page needs no worker."""
    global _one_shot
    _one_shot = True


def is_one_shot(size: int) -> bool:
    """Whether work on a page of this size may run in a thread, in place of a worker."""
    return _one_shot and size <= _ONE_SHOT_BYTES


def read_here(body: bytes, content_type: str | None, url: str | None, format: Format) -> Document:
    """Convert in this thread."""
    if format == "links":
        from outfetch.convert.html.link_list import as_links

        return as_links(read_here(body, content_type, url, "full"), body, content_type, url)
    reader, media = reader_for(content_type, body, url), media_type(content_type)
    text = ""
    if not reader.binary:
        from w3lib.encoding import html_to_unicode

        from outfetch.convert.html.blocked_pages import EMPTY_BODY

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


def _checked_reader(body: bytes, content_type: str | None, url: str | None, format: Format) -> Reader:
    if format not in FORMATS:
        raise UsageError(f"format must be one of {', '.join(FORMATS)}, not {format!r}.")
    if not isinstance(body, bytes):
        raise UsageError(f"body must be bytes, not {type(body).__name__}. Encode text as UTF-8 first.")
    reader = reader_for(content_type, body, url)
    if reader is HTML and not media_type(content_type) and b"\0" in body and not is_utf16(body, content_type):
        raise binary_body(content_type)
    return reader
