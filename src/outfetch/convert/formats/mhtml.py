"""MHTML: a page and its files in one MIME message, as browsers save it and as wikis export it "to Word"."""

import email
import re
from dataclasses import replace
from email.message import Message

from outfetch.convert.decode import decode
from outfetch.convert.document import Document, Format
from outfetch.convert.formats.common import unreadable
from outfetch.convert.html import blocked_pages
from outfetch.convert.html.reader import read_html

CONTENT_TYPE = "multipart/related"
CUT = "The archive ends early, so the end of its page may be missing."
MORE_PAGES = 'The archive holds further pages, such as frames. format="full" has them.'

_FRAMESET = re.compile(r"<frameset[\s>]", re.IGNORECASE)


def read_mhtml(body: bytes, url: str | None, format: Format) -> Document:
    try:
        message = email.message_from_bytes(body.lstrip(b"\xef\xbb\xbf \t\r\n"))
        parts = list(message.walk())
    except RecursionError:
        raise unreadable("The MHTML archive is nested too deeply to read. Look for another copy.") from None
    pages = [part for part in parts if part.get_content_type() in ("text/html", "application/xhtml+xml")]
    if not pages:
        raise unreadable("The MHTML archive holds no page: it is damaged or incomplete. Look for another copy.")
    if start := message.get_param("start"):
        pages.sort(key=lambda page: page["content-id"] != start)
    location = "".join(str(pages[0].get("content-location", "")).split())
    base = location if location.startswith(("http://", "https://")) else url
    root, *others = (_source(page, base) for page in pages)
    # Only a cut within the last part can have cost any text.
    notes = [CUT] if message.is_multipart() and message.defects and parts[-1] in pages else []
    if format == "raw":
        return Document("\n".join([root, *others]), content_type=CONTENT_TYPE, notes=tuple(notes))
    if others and _FRAMESET.search(root):  # As Excel saves a workbook, with a page for each sheet.
        document = read_html("".join(others), base, "text" if format == "text" else "full")
    elif format == "full":
        document = read_html("".join([root, *others]), base, format)
    else:
        document = read_html(root, base, format)
        if others:
            document = replace(document, notes=(*document.notes, MORE_PAGES), partial=True)
    # A saved page leads nowhere, and no browser is going to run it.
    notes += [blocked_pages.NO_TEXT if note == blocked_pages.NEEDS_JAVASCRIPT else note for note in document.notes]
    return replace(document, content_type=CONTENT_TYPE, notes=tuple(notes), refresh_url=None, needs_script=False)


def _source(page: Message, url: str | None) -> str:
    body = page.get_payload(decode=True)
    content_type = f"text/html; charset={page.get_content_charset('')}"
    return decode(body if isinstance(body, bytes) else b"", content_type, url, is_html=True)
