"""Reads as many of a PDF's pages as there is time for: first their text, and then their scans."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from time import monotonic

import pypdfium2

from outfetch.convert.document import Format
from outfetch.convert.formats.common import MAX_CHARS
from outfetch.convert.formats.pdf import layout, ocr
from outfetch.convert.formats.pdf.bookmarks import Bookmarks
from outfetch.convert.formats.pdf.headings import mark_headings
from outfetch.convert.formats.pdf.hyphens import mended
from outfetch.convert.formats.pdf.lines import Line
from outfetch.convert.formats.pdf.page import Lack, Page, read_page
from outfetch.convert.formats.pdf.paragraphs import Block
from outfetch.convert.formats.pdf.running_heads import RunningHeads
from outfetch.convert.formats.pdf.text import UNKNOWN
from outfetch.convert.scope import NeedsOcr, Scope
from outfetch.errors import Code

# Said in its place, since a note would come with every part of the book.
COVER = '(The cover is a picture. format="image" with #page=1 shows it.)'
_UNKNOWNS = re.compile(f"{UNKNOWN}(?:\\s*{UNKNOWN}){{3,}}")
_LEAST_BOOK_PAGES = 10
# A page is laid out once so many more have shown which of its lines recur. Memory goes by these pages.
_LOOKAHEAD = 8
# Of the time that is left: for reading, and for laying out the pages then in hand. The rest is for the outline,
# and for what the caller does next.
_READING_SHARE, _LAYOUT_SHARE = 0.75, 0.8
_SPARE_SECONDS = 0.3
_LEAST_OCR_SECONDS = 4.0


class Pages:
    """One reading of a PDF. Pages are known by their indexes."""

    def __init__(self, pdf: pypdfium2.PdfDocument, format: Format, scope: Scope) -> None:
        self._pdf, self._format, self._has_ocr_memory = pdf, format, scope.ocr
        self.first = first = scope.first_page - 1 if 0 < scope.first_page <= len(pdf) else 0
        self._order = [*range(first, len(pdf)), *range(first)]
        now = monotonic()
        self._stop, self._layout_stop = (
            now + (scope.ends - now) * share - _SPARE_SECONDS for share in (_READING_SHARE, _LAYOUT_SHARE)
        )
        self._blocks: dict[int, list[Block]] = {}
        self._chars = 0
        self._sizes: Counter[float] = Counter()
        self._weights: Counter[bool] = Counter()
        self._scans: deque[tuple[int, list[str], int]] = deque()
        """Each with its remarks, and the number of characters that are drawn on it."""
        self._ocr_seconds = _LEAST_OCR_SECONDS
        self.ocr_failed = False
        self.lacks: dict[int, set[Lack]] = {}
        self.recognised: list[int] = []
        """Those that were read by OCR."""
        self.unread: list[int] = []
        """Those that there was no time or room for, in the order in which they would have been read."""

    @property
    def is_full(self) -> bool:
        return self._chars > MAX_CHARS * 0.95

    def read(self, bookmarks: Bookmarks) -> dict[int, str]:
        """The Markdown of each page that was read."""
        for index, page, running in self._with_running_heads():
            self._add(index, page, running)
            if self._has_ocr_memory and index == self.first:  # However long the rest takes, a call gets this page.
                self._recognise_scans()
        if self._has_ocr_memory:
            self._recognise_scans()
        self.unread = [index for index in self._order if index not in self._blocks]
        if self._sizes:
            most = max(self._sizes.values())
            # The largest size that holds much of the text. Tables and listings may hold more, in smaller type.
            body_size = max(size for size, count in self._sizes.items() if count * 2 >= most)
            mark_headings(self._blocks, bookmarks, body_size, bold_body=self._weights[True] > self._weights[False])
        texts = ["\n\n".join([block.markdown for block in blocks]) for blocks in self._blocks.values()]
        texts = [_UNKNOWNS.sub(UNKNOWN * 3, text) for text in texts]
        return dict(zip(self._blocks, mended(texts), strict=True))

    def _with_running_heads(self) -> Iterator[tuple[int, Page, dict[Line, bool]]]:
        heads = RunningHeads(len(self._pdf))
        in_hand: deque[tuple[int, Page]] = deque()
        for index in self._order:
            page = read_page(self._pdf, index, plain=self._format == "raw")
            heads.add(index, page.phrases, page.height)
            in_hand.append((index, page))
            if len(in_hand) > _LOOKAHEAD:
                yield *in_hand[0], heads.pop(in_hand.popleft()[0])
            if monotonic() > self._stop or self.is_full:
                break
        for index, page in in_hand:
            yield index, page, heads.pop(index)
            if monotonic() > self._layout_stop:
                break

    def _add(self, index: int, page: Page, running: dict[Line, bool]) -> None:
        self._blocks[index] = blocks = layout.blocks(page, running, whole=self._format == "full")
        self._chars += sum([len(block.text) for block in blocks]) + 20
        self.lacks[index] = page.lacks
        for phrase in page.phrases:
            self._sizes[round(phrase.size * 2) / 2] += len(phrase.words)
            self._weights[phrase.words[0].font.is_bold] += len(phrase.words)
        if page.needs_ocr and self._is_cover(index):
            self._blocks[index], self.lacks[index] = [*blocks, Block(COVER)], set()
        elif page.needs_ocr and self._format != "raw":
            self._scans.append((index, page.remarks, _length(page)))
            if not self._has_ocr_memory and ocr.is_installed():
                raise NeedsOcr(Code.PROVIDER_ERROR, "The PDF has scans, which need a worker with more memory.")

    def _is_cover(self, index: int) -> bool:
        """Whether it is the first page of a book whose other pages are text."""
        if index or len(self._pdf) < _LEAST_BOOK_PAGES:
            return False
        return not read_page(self._pdf, len(self._pdf) // 2, plain=True).lacks & {Lack.SCAN, Lack.FONT}

    def _recognise_scans(self) -> None:
        while self._scans:
            started, (index, remarks, length) = monotonic(), self._scans.popleft()
            # Finding a page's lines cannot be stopped, and takes up to half of its time.
            has_time = started + self._ocr_seconds / 2 < self._stop
            try:
                page = ocr.recognise(self._pdf, index, self._stop) if has_time else None
            except ImportError:
                self.ocr_failed = True
                return
            self._ocr_seconds = max(self._ocr_seconds, monotonic() - started)
            if page is None:
                del self._blocks[index], self.lacks[index]
            elif _length(page) > length / 2:  # Else it is in a script that OCR does not know, or has no text.
                page.remarks = remarks
                self._add(index, page, {})
                self.recognised.append(index)
            elif Lack.SCAN in self.lacks[index]:
                self.lacks[index] = self.lacks[index] - {Lack.SCAN} | {Lack.FIGURE}


def _length(page: Page) -> int:
    return sum(len(word.text) for phrase in page.phrases for word in phrase.words)
