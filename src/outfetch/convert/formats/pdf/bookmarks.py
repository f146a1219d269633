"""A PDF's bookmarks, and where each starts in the text."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice

import pypdfium2
from pypdfium2 import raw

from outfetch.convert.characters import one_line
from outfetch.convert.document import Heading
from outfetch.convert.formats.common import MAX_TITLE_CHARS, Part
from outfetch.convert.formats.pdf.text import is_title, letters, ordinary

_MAX_BOOKMARKS = 5000
_MAX_LISTED_PAGES = 20_000

Bookmarks = Mapping[int, Sequence[Heading]]
"""By the index of their page. Their offsets are not known yet."""


def read_bookmarks(pdf: pypdfium2.PdfDocument) -> Bookmarks:
    bookmarks = defaultdict(list)
    # This has PDFium list the pages. Otherwise it walks their tree for each bookmark, which is many times slower.
    for page in range(min(len(pdf), _MAX_LISTED_PAGES)):
        raw.FPDF_GetPageSizeByIndexF(pdf, page, raw.FS_SIZEF())
    for bookmark in islice(pdf.get_toc(), _MAX_BOOKMARKS):
        destination = bookmark.get_dest()
        index = destination.get_index() if destination else None
        with suppress(UnicodeDecodeError):
            if index is not None and (title := one_line(ordinary(bookmark.get_title()))[:MAX_TITLE_CHARS]):
                bookmarks[index].append(Heading(min(bookmark.level + 1, 6), title, 0))
    return bookmarks


def placed(bookmarks: Bookmarks, parts: Mapping[int, Part]) -> list[Heading]:
    """Each bookmark starts at the line that shows its title, or else with its page."""
    headings = []
    for index in sorted(bookmarks.keys() & parts.keys()):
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
