"""Puts right, from PDFium's plain text, the characters that liteparse drops or misreads.

That reads a page twice, so it is done only where the page's fonts make it likely.
"""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import closing, suppress

import pypdfium2
from pypdfium2 import raw

from outfetch.convert.formats.pdf.lines import Span
from outfetch.convert.formats.pdf.text import ordinary

# Fonts for formulas, whose letters lie beyond U+FFFF, and TeX's bitmap fonts, which have no name.
_SUSPECT_FONT = re.compile(r"Math|STIX|XITS|txmi|txsy|TXMI|ExtB|^$")
_BEYOND_BMP = re.compile("[\U00010000-\U0003ffff]+")
# liteparse reads the codes of TeX's ligatures ff and fl as another encoding's.
_MISREAD = str.maketrans({"\x1b": "ft", "\x1d": "Th"})
_WITH_LIGATURE = re.compile(r"\b[^\W\d]{0,30}[\x1b\x1d][^\W\d]*|[\x1b\x1d][^\W\d]+")


def repaired(spans: list[Span], pdf: pypdfium2.PdfDocument, index: int) -> list[Span]:
    if not any(map(_SUSPECT_FONT.search, {span.font for span in spans if "$" not in span.text})):
        return spans
    with suppress(pypdfium2.PdfiumError), closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
        text = text_page.get_text_range()
        spans = with_ligatures(spans, text)
        if not page.get_rotation():
            spans = spans + _dropped(text, text_page, page.get_bbox())
    return spans


def with_ligatures(spans: list[Span], text: str) -> list[Span]:
    if "\x1b" not in text and "\x1d" not in text:
        return spans
    right = {word.translate(_MISREAD): ordinary(word) for word in _WITH_LIGATURE.findall(text)}
    return [
        span._replace(text=re.sub(r"[^\W\d]+", lambda word: right.get(word[0], word[0]), span.text))
        if "ft" in span.text or "Th" in span.text
        else span
        for span in spans
    ]


def _dropped(text: str, text_page: pypdfium2.PdfTextPage, box: Sequence[float]) -> list[Span]:
    """A span for each run of characters beyond U+FFFF. PDFium counts each of those as two."""
    spans, extra = [], 0
    for run in _BEYOND_BMP.finditer(text):
        first, extra = run.start() + extra, extra + len(run[0])
        first, last = (raw.FPDFText_GetCharIndexFromTextIndex(text_page, at) for at in (first, run.end() + extra - 1))
        (left, bottom, _, top), right = text_page.get_charbox(first), text_page.get_charbox(last)[2]
        size = raw.FPDFText_GetFontSize(text_page, first)
        plain = unicodedata.normalize("NFKC", run[0])
        spans.append(Span(plain, left - box[0], box[3] - top, right - box[0], box[3] - bottom, max(size, top - bottom)))
    return spans
