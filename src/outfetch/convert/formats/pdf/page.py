"""One page as PDFium gives it, before its layout is worked out."""

import re
from contextlib import closing
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

import pypdfium2

from outfetch.convert.formats.pdf.annotations import read_annotations
from outfetch.convert.formats.pdf.drawings import Drawings, read_drawings
from outfetch.convert.formats.pdf.geometry import Box, around
from outfetch.convert.formats.pdf.lines import Line, Word, phrases
from outfetch.convert.formats.pdf.marking import marked
from outfetch.convert.formats.pdf.text import UNKNOWN, ordinary
from outfetch.convert.formats.pdf.words import PageText, is_vertical

# As shares of the page. A smaller picture is a logo or an icon, and less text over a scan is a stamp.
_LEAST_FIGURE, _LEAST_SCAN, _MOST_STAMP = 0.04, 0.45, 0.025
# Fewer shapes than this are ornaments.
_LEAST_SHAPES = 25
_FIGURE = re.compile(r"(?i:figure|fig\.|chart) [\d.-]*\d[.:]|[图圖] ?\d.*")


class Lack(Enum):
    """What a page shows that its text does not hold."""

    SCAN = auto()
    """Its text is a picture."""
    FONT = auto()
    """A font does not name its characters."""
    FIGURE = auto()
    BROKEN = auto()


@dataclass(slots=True)
class Page:
    """It holds nothing of PDFium's, and so outlives the page that it was read from."""

    height: float = 0
    phrases: list[Line] = field(default_factory=list)
    """The upright text, in the order of drawing."""
    turned: list[Line] = field(default_factory=list)
    """Text at an angle, such as a label of an axis, or a watermark. Each is one word, at the middle of its place."""
    drawings: Drawings = field(default_factory=Drawings)
    remarks: list[str] = field(default_factory=list)
    """Paragraphs of Markdown that follow the page's own text."""
    lacks: set[Lack] = field(default_factory=set)
    plain: str = ""
    """PDFium's own text, if the page is not to be laid out."""

    @property
    def needs_ocr(self) -> bool:
        if Lack.FONT not in self.lacks:
            return Lack.SCAN in self.lacks
        text = "".join([phrase.text for phrase in self.phrases])
        return Lack.SCAN in self.lacks or text.count(UNKNOWN) > max(len(text) / 10, 5)


def read_page(pdf: pypdfium2.PdfDocument, index: int, *, plain: bool) -> Page:
    try:
        with closing(pdf[index]) as source, closing(source.get_textpage()) as text_page:
            text = PageText(source, text_page)
            words, drawings = text.words(), read_drawings(source, text.frame)
            page = Page(text.frame.page.height, drawings=drawings, lacks=_lacks(words, drawings, text.frame.page))
            if plain or is_vertical(words):
                # Bounded by the page's edges, since a reader sees nothing beyond them.
                page.plain = ordinary(text_page.get_text_bounded().replace("\x02", "")).strip()
                words = []
            if not plain:
                words, page.remarks = marked(words, text.split, drawings, read_annotations(source, text.frame))
    except pypdfium2.PdfiumError:
        return Page(lacks={Lack.BROKEN})
    page.phrases = phrases(word for word in words if word.upright)
    page.turned = _turned([word for word in words if not word.upright])
    return page


def _turned(words: list[Word]) -> list[Line]:
    joined: list[Word] = []
    last = None
    for word in words:
        reach = (len(word.text) + len(last.text) + 6) * word.size * 0.35 if last else 0
        if (
            last
            and word.order - last.order - last.length <= 2
            and _distance(last, word) < reach
            and word.before != "\n"
        ):
            joined[-1].text += " " * (word.before == " ") + word.text
            last = word
        else:
            joined.append(word.part(0, len(word.text), word.left, word.right))
            last = word
    return [Line([word]) for word in joined]


def _distance(one: Word, other: Word) -> float:
    return abs(complex((one.left + one.right - other.left - other.right) / 2, one.baseline - other.baseline))


def _lacks(words: list[Word], drawings: Drawings, page: Box) -> set[Lack]:
    lacks = {Lack.FONT} if any(UNKNOWN in word.text for word in words) else set()
    pictures, shapes = drawings.pictures, drawings.shapes
    if not words and (pictures or len(shapes) > _LEAST_SHAPES):
        return {Lack.SCAN}
    if sum(picture.area for picture in pictures) > page.area * _LEAST_SCAN:
        whole = around(pictures)
        over = [word for word in words if whole.holds(word)]
        # With more text, the picture is a background, or a scan that another program has read.
        if sum((word.right - word.left) * word.size for word in over) > page.area * _MOST_STAMP:
            return lacks
        if any(word.font.is_invisible for word in over):
            return lacks
        outside = sum((word.right - word.left) * word.size for word in words if not whole.holds(word))
        return lacks | {Lack.SCAN if outside < page.area * _MOST_STAMP else Lack.FIGURE}
    # Letters that were turned into outlines are many small shapes.
    if sum(shape.height < 15 for shape in shapes) > max(300, 3 * sum(len(word.text) for word in words)):
        return lacks | {Lack.SCAN}
    drawn = sum(shape.area for shape in shapes) > page.area * _LEAST_FIGURE / 4 and len(shapes) > _LEAST_SHAPES
    is_captioned = (shapes or pictures or drawings.shades) and any(
        word.before == "\n" and _FIGURE.fullmatch(f"{word.text} {following.text}")
        for word, following in pairwise(words)
    )
    if drawn or is_captioned or any(picture.area > page.area * _LEAST_FIGURE for picture in pictures):
        lacks.add(Lack.FIGURE)
    return lacks
