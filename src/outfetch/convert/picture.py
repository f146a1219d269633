"""The format `image`, for what needs no browser: the picture of one page of a PDF."""

import re

from outfetch.convert.document import Document
from outfetch.convert.registry import HTML, PDF, Reader
from outfetch.errors import Code, FetchError, UsageError

# Viewers take further parameters, as in #page=3&zoom=50.
_PAGE = re.compile(r"(?:^|&)page=([^&]*)", re.IGNORECASE)


def check_drawable(reader: Reader | None) -> None:
    if reader is HTML:
        raise FetchError(
            Code.UNSUPPORTED_CONTENT_TYPE,
            "A saved page has no screenshot, since its styles and images are on the web. Fetch its URL as an image.",
        )
    if reader is not PDF:
        raise FetchError(
            Code.UNSUPPORTED_CONTENT_TYPE,
            'format="image" draws web pages and PDFs, and this is neither. Leave format out to read it as text.',
        )


def draw_pdf(body: bytes, url: str | None) -> Document:
    """The page that the fragment of `url` names, or the first. Call it in a worker."""
    from outfetch.convert.formats.pdf.picture import page_picture

    number = _page_number((url or "").partition("#")[2])
    picture = page_picture(body, number)
    note = f"This is page {number} of {picture.page_count}."
    if number < picture.page_count:
        note += f" For the next, end the URL with #page={number + 1}."
    return Document("", content_type="image/png", notes=(note,), image=picture.png)


def _page_number(fragment: str) -> int:
    if not fragment:
        return 1
    named = _PAGE.search(fragment)
    if not named or not re.fullmatch(r"-?[0-9]{1,9}", named[1]):
        raise UsageError("A PDF is drawn one page at a time. Name the page by its number, as in #page=3.")
    return int(named[1])
