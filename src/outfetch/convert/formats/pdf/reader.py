"""A PDF to a document. PDFium gives its bookmarks, metadata and plain text, and `layout` its pages' structure."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import islice

import pypdfium2
from pypdfium2 import raw

from outfetch.convert.characters import one_line
from outfetch.convert.document import Document, Format, Heading
from outfetch.convert.formats.common import MAX_TITLE_CHARS, Part, described, joined, numbered, unreadable
from outfetch.convert.formats.pdf.text import is_title, letters, ordinary
from outfetch.errors import FetchError

try:
    from outfetch.convert.formats.pdf.layout import read_pages
except ImportError:  # On Windows, liteparse needs the Visual C++ runtime.
    HAS_LAYOUT = False
else:
    HAS_LAYOUT = True

# Structure takes up to three times as long as plain text, and a longer book would not be read within a usual timeout.
MAX_LAYOUT_PAGES = 1000
NO_LAYOUT = (
    "The PDF is read as plain text, with no tables or columns: the package liteparse could not be loaded. "
    "On Windows, install Microsoft's Visual C++ Redistributable."
)
# Said in its place, since a note would come with every part of the book.
COVER = "(The cover is an image with no text.)"
_LEAST_BOOK_PAGES = 10
_MAX_BOOKMARKS = 5000

Bookmarks = Mapping[int, Sequence[Heading]]
"""By the index of their page. Their offsets are not known yet."""


def read_pdf(body: bytes, format: Format) -> Document:
    with closing(_open(body)) as pdf:
        bookmarks = _bookmarks(pdf)
        laid_out: dict[int, str] = {}
        if HAS_LAYOUT and format != "raw":
            laid_out = read_pages(pdf, body, min(len(pdf), MAX_LAYOUT_PAGES), bookmarks, whole=format == "full")
        pages = _Pages(pdf, laid_out)
        parts = numbered("Page", pages, format)
        if not pages.has_text:
            raise _no_text(pages)
        notes = pages.notes()
        if format != "raw" and not HAS_LAYOUT:
            notes.append(NO_LAYOUT)
        outline = (
            _placed(bookmarks, parts)
            or [heading for index, part in enumerate(parts) if laid_out.get(index) for heading in part.headings]
            or [Heading(1, part.name, part.start) for part in parts]
        )
        return described(
            joined(parts, outline, "application/pdf", notes),
            title=_stated(pdf, "Title"),
            author=_stated(pdf, "Author"),
            date=_stated(pdf, "CreationDate").removeprefix("D:")[:8],
            language=_language(pdf),
        )


class _Pages:
    """Each page's text: as it was laid out, or else plain. Records the numbers of the pages that fall short."""

    def __init__(self, pdf: pypdfium2.PdfDocument, laid_out: Mapping[int, str]) -> None:
        self._pdf, self._laid_out = pdf, laid_out
        self.has_text = False
        self.scanned: list[int] = []
        self.broken: list[int] = []
        self.plain: list[int] = []

    def __iter__(self) -> Iterator[str]:
        for index in range(len(self._pdf)):
            text = self._laid_out.get(index) or self._plain_text(index)
            self.has_text |= bool(text)
            yield text

    def _plain_text(self, index: int) -> str:
        try:
            with closing(self._pdf[index]) as page, closing(page.get_textpage()) as text_page:
                # Bounded by the page's edges, since a reader sees nothing beyond them.
                text = ordinary(text_page.get_text_bounded()).strip()
                if not text and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                    if index == 0 and len(self._pdf) >= _LEAST_BOOK_PAGES and any(self._laid_out.values()):
                        return COVER
                    self.scanned.append(index + 1)
        except pypdfium2.PdfiumError:
            self.broken.append(index + 1)
            return ""
        if text and self._laid_out and index not in self._laid_out:
            self.plain.append(index + 1)
        return text

    def notes(self) -> list[str]:
        faults = {
            "Scanned images with no text, which would need OCR": self.scanned,
            "Broken, and left out": self.broken,
            "Read as plain text, with no tables or columns": self.plain,
        }
        return [f"{fault}: {_page_list(numbers)}." for fault, numbers in faults.items() if numbers]


def _open(body: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise unreadable(
                "The PDF is encrypted and needs a password. Open it in a PDF reader and save a copy without one."
            ) from None
        raise _broken() from None


def _stated(pdf: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return ordinary(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _language(pdf: pypdfium2.PdfDocument) -> str:
    buffer = (ctypes.c_ushort * 40)()
    raw.FPDFCatalog_GetLanguage(pdf, buffer, ctypes.sizeof(buffer))
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _bookmarks(pdf: pypdfium2.PdfDocument) -> Bookmarks:
    bookmarks = defaultdict(list)
    for bookmark in islice(pdf.get_toc(), _MAX_BOOKMARKS):
        destination = bookmark.get_dest()
        index = destination.get_index() if destination else None
        with suppress(UnicodeDecodeError):
            if index is not None and (title := one_line(ordinary(bookmark.get_title()))[:MAX_TITLE_CHARS]):
                bookmarks[index].append(Heading(min(bookmark.level + 1, 6), title, 0))
    return bookmarks


def _placed(bookmarks: Bookmarks, parts: Sequence[Part]) -> list[Heading]:
    """Each bookmark starts at the line that shows its title, or else with its page."""
    headings = []
    for index in sorted(bookmarks.keys() & range(len(parts))):
        part = parts[index]
        marker, *rest = part.text.split("\n")
        lines: list[tuple[bool, int, str]] = []
        start = part.start + len(marker) + 1
        for line in rest:
            if line:
                lines.append((not line.startswith("#"), start if lines else part.start, letters(line)))
            start += len(line) + 1
        for bookmark in bookmarks[index]:
            title = letters(bookmark.title)
            # A heading, rather than another line with the same words.
            found = min((line for line in lines if is_title(line[2], title)), default=None)
            if found:
                lines.remove(found)
            headings.append(Heading(bookmark.level, bookmark.title, found[1] if found else part.start))
    return sorted(headings, key=lambda heading: heading.start)


def _page_list(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 10} more" if len(numbers) > 10 else ""
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:10]))}{more}"


def _no_text(pages: _Pages) -> FetchError:
    if pages.scanned:
        cause = "is scanned: its pages are images with no text"
    elif pages.broken:
        return _broken()
    else:
        cause = "has no text: it is blank, drawn or scanned"
    return unreadable(f"The PDF {cause}. Run it through OCR, or look for a text version.")


def _broken() -> FetchError:
    return unreadable("The PDF is broken: it is damaged or incomplete, and cannot be opened. Look for another copy.")
