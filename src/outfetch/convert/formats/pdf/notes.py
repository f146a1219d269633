"""Says what a PDF shows that its text lacks, and how to get it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import pypdfium2
from pypdfium2 import raw

from outfetch.convert.formats.common import MAX_CHARS, unreadable
from outfetch.convert.formats.pdf import ocr
from outfetch.convert.formats.pdf.opening import broken
from outfetch.convert.formats.pdf.page import Lack
from outfetch.convert.formats.pdf.pages import Pages
from outfetch.convert.formats.pdf.text import UNKNOWN
from outfetch.errors import FetchError

_MOST_RANGES = 10


def on_pages(pages: Pages) -> Iterator[str]:
    lacking = {lack: sorted(index for index, own in pages.lacks.items() if lack in own) for lack in Lack}
    if unread := pages.unread:
        cause = f"The text reached its limit of {MAX_CHARS:,} characters" if pages.is_full else "The time ran out"
        advice = f"To go on, add #page={unread[0] + 1} to the URL (for a saved file, to --url)."
        if unread[0] == pages.first:
            advice = f"Ask the user to raise the timeout setting. {_look(unread)}"
        elif unread[0] < pages.first:
            advice = "They precede the page that was asked for. To read from one, add #page=N to the URL."
        yield f"{cause}. Not read: {_listed(sorted(unread))}. {advice}"
    if scans := lacking[Lack.SCAN]:
        yield f"Scanned, so the text in the picture is missing: {_listed(scans)}. {_look(scans)} {_ocr_advice(pages)}"
    if garbled := lacking[Lack.FONT]:
        yield f"A font has no Unicode map, so some text shows as {UNKNOWN}: {_listed(garbled)}. {_look(garbled)}"
    if recognised := sorted(pages.recognised):
        yield f"Read by OCR (Chinese and English), so it may have errors: {_listed(recognised)}. {_look(recognised)}"
    if figures := lacking[Lack.FIGURE]:
        yield f"Figures are not in the text: {_listed(figures)}. {_look(figures)}"
    if lacking[Lack.BROKEN]:
        yield f"Broken, and left out: {_listed(lacking[Lack.BROKEN])}."


def on_file(pdf: pypdfium2.PdfDocument) -> Iterator[str]:
    if count := pdf.count_attachments():
        yield f"The PDF has {count} attached file{'s' * (count > 1)}, not read here. A PDF viewer can save each."
    if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
        yield "The PDF is an XFA form, whose content only Adobe's viewers show. Ask the user to print it to a new PDF."


def no_text(pages: Pages) -> FetchError:
    lacks = {lack for own in pages.lacks.values() for lack in own}
    if Lack.SCAN in lacks:
        return unreadable(f"The PDF is scanned: its pages are pictures with no text. {_look([0])} {_ocr_advice(pages)}")
    if Lack.BROKEN in lacks or not pages.lacks:
        return broken()
    return unreadable(f"The PDF has no text: it is blank, or holds only pictures. {_look([0])}")


def _look(indexes: Sequence[int]) -> str:
    return f'To see a page, use format="image" with #page={indexes[0] + 1}.'


def _ocr_advice(pages: Pages) -> str:
    if pages.ocr_failed:
        return "OCR could not be loaded. Ask the user to install outfetch[ocr] again."
    if ocr.is_installed():
        return 'format="markdown" reads scans by OCR.'
    return "To have scans read as text, ask the user to install the extra outfetch[ocr]."


def _listed(indexes: Sequence[int]) -> str:
    """Such as "pages 2, 5-9"."""
    runs = [[index + 1 for _, index in run] for _, run in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0])]
    ranges = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MOST_RANGES]]
    more = sum(map(len, runs[_MOST_RANGES:]))
    return f"page{'s' * (len(indexes) > 1)} {', '.join(ranges)}{f' and {more} more' if more else ''}"
