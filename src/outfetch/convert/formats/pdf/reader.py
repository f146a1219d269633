"""A PDF to a document: its pages, its outline, what it states of itself, and notes on what the text lacks."""

import ctypes
from contextlib import closing
from dataclasses import replace

import pypdfium2
from pypdfium2 import raw

from outfetch.convert.document import Document, Format, Heading
from outfetch.convert.formats.common import described, joined, numbered
from outfetch.convert.formats.pdf import notes
from outfetch.convert.formats.pdf.bookmarks import placed, read_bookmarks
from outfetch.convert.formats.pdf.markup import with_strikes_in_words
from outfetch.convert.formats.pdf.opening import open_pdf
from outfetch.convert.formats.pdf.pages import Pages
from outfetch.convert.formats.pdf.text import ordinary
from outfetch.convert.scope import Scope


def read_pdf(body: bytes, format: Format, scope: Scope | None = None) -> Document:
    with closing(open_pdf(body)) as pdf:
        bookmarks = read_bookmarks(pdf)
        pages = Pages(pdf, format, scope or Scope())
        texts = pages.read(bookmarks)
        if not any(texts.values()) and not pages.unread:
            raise notes.no_text(pages)
        if format == "text":
            texts = {index: with_strikes_in_words(text) for index, text in texts.items()}
        parts = numbered("Page", map(texts.get, range(len(pdf))), format)
        outline = (
            placed(bookmarks, dict(zip(sorted(texts), parts, strict=False)))
            or [heading for part in parts if format != "raw" for heading in part.headings]
            or [Heading(1, part.name, part.start) for part in parts]
        )
        document = joined(parts, outline, "application/pdf", [*notes.on_pages(pages), *notes.on_file(pdf)])
        return described(
            replace(document, cut=document.cut or bool(pages.unread)),
            title=_stated(pdf, "Title"),
            author=_stated(pdf, "Author"),
            date=_stated(pdf, "CreationDate").removeprefix("D:")[:8],
            language=_language(pdf),
        )


def _stated(pdf: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return ordinary(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _language(pdf: pypdfium2.PdfDocument) -> str:
    buffer = (ctypes.c_ushort * 40)()
    raw.FPDFCatalog_GetLanguage(pdf, buffer, ctypes.sizeof(buffer))
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")
