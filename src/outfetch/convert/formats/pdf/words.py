"""The words on a page, each with its place and its type, from PDFium's characters."""

import ctypes
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from ctypes import byref, c_double, c_int, c_void_p
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from outfetch.convert.formats.pdf.fonts import LARGE_SIGNS, Font, decode, is_monospaced
from outfetch.convert.formats.pdf.geometry import Frame
from outfetch.convert.formats.pdf.lines import Word
from outfetch.convert.formats.pdf.text import ACCENTS


def _by_address(function: Any, result: Any, *arguments: Any) -> Any:
    """`function` with plain addresses for pointers, which can be compared, and are twice as quick to pass."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result, *arguments))


_unicode = _by_address(raw.FPDFText_GetUnicode, c_int, c_void_p, c_int)
_is_unmapped = _by_address(raw.FPDFText_HasUnicodeMapError, c_int, c_void_p, c_int)
_object = _by_address(raw.FPDFText_GetTextObject, c_void_p, c_void_p, c_int)
_box = _by_address(raw.FPDFText_GetLooseCharBox, c_int, c_void_p, c_int, c_void_p)
_origin = _by_address(raw.FPDFText_GetCharOrigin, c_int, c_void_p, c_int, c_void_p, c_void_p)
_matrix = _by_address(raw.FPDFText_GetMatrix, c_int, c_void_p, c_int, c_void_p)
_font_size = _by_address(raw.FPDFText_GetFontSize, c_double, c_void_p, c_int)
_font = _by_address(raw.FPDFTextObj_GetFont, c_void_p, c_void_p)
_render_mode = _by_address(raw.FPDFTextObj_GetTextRenderMode, c_int, c_void_p)
_font_name = _by_address(raw.FPDFFont_GetBaseFontName, ctypes.c_size_t, c_void_p, c_void_p, ctypes.c_size_t)

# PDFium puts CR LF between lines. Either alone may be a letter of a font that names none.
_TOKEN = re.compile(r"(?:[^ \r\n\xa0\u2000-\u200a\u202f\u3000]++|\r(?!\n)|(?<!\r)\n)++")
# The last digit of a token, or one before its first letters.
_OUTER_DIGIT = re.compile(r"[0-9](?=[^0-9]{0,3}$|[^\W\d]{2})")
_ACCENT = re.compile(f"[{''.join(ACCENTS)}]")
_SAMPLES = 40


class _Style(NamedTuple):
    """What the characters of one text object share."""

    font: Font
    size: float
    baseline: float
    upright: bool


class PageText:
    """Valid while its text page is open."""

    def __init__(self, page: pypdfium2.PdfPage, text_page: pypdfium2.PdfTextPage) -> None:
        self._text_page = text_page
        self._handle = ctypes.cast(text_page.raw, c_void_p).value
        codes = map(_unicode, repeat(self._handle), range(text_page.count_chars()))
        self._text = "".join([chr(code) if 0 <= code < 0x110000 else "\0" for code in codes])
        self._fonts: dict[tuple[int, int], Font] = {}
        self._styles: dict[int, _Style] = {}
        self._floats, self._x, self._y = (ctypes.c_float * 6)(), c_double(), c_double()
        self.frame = Frame(page.get_bbox(), self._quarter_turns(page))

    def words(self) -> list[Word]:
        """In the order that the file draws them, without those beyond the page's edges. A change of type ends one."""
        words: list[Word] = []
        for token in _TOKEN.finditer(self._text):
            words += self._words(*token.span())
        by_font: dict[Font, list[Word]] = defaultdict(list)
        for word in words:
            by_font[word.font].append(word)
        for font, own in by_font.items():
            if not font.name:
                _correct_sizes(own)
            elif LARGE_SIGNS.search(font.name):
                self._centre(own)
            font.is_monospaced = is_monospaced(font.name, own)
            decode(font, own, {word: indexes for word in own if (indexes := self._unmapped(word))})
        _, _, width, height = self.frame.page
        return [w for w in words if w.text and w.right > 0 and w.left < width and w.bottom > 0 and w.top < height]

    def split(self, word: Word, x: float) -> list[Word]:
        """`word`, cut between the characters on either side of `x`."""
        if word.length != len(word.text) or not word.upright:
            return [word]
        start, end = word.order, word.order + word.length
        cut = next((index for index in range(start, end) if sum(self._edges(index)) / 2 > x), end)
        if not start < cut < end:
            return [word]
        edge = self._edges(cut)[0]
        return [word.part(0, cut - start, word.left, edge), word.part(cut - start, word.length, edge, word.right)]

    def _unmapped(self, word: Word) -> list[int]:
        """The indexes of the characters that the font does not name. A plain word's first speaks for the rest."""
        if word.text.isascii() and word.text.isprintable() and _is_unmapped(self._handle, word.order) != 1:
            return []
        return [index for index in range(word.length) if _is_unmapped(self._handle, word.order + index) == 1]

    def _centre(self, signs: list[Word]) -> None:
        """TeX's large signs hang from their baselines, and belong to the line through their middles."""
        for sign in signs:
            box = self.frame.box(*self._text_page.get_charbox(sign.order))
            sign.baseline = (box.top + box.bottom) / 2 + sign.size / 4
            sign.resize(sign.size)

    def _quarter_turns(self, page: pypdfium2.PdfPage) -> int:
        """How most of the text is turned."""
        turns: Counter[int] = Counter()
        for index in range(0, len(self._text), len(self._text) // _SAMPLES + 1):
            if not self._text[index].isspace() and _matrix(self._handle, index, self._floats):
                sign = math.copysign(1, _font_size(self._handle, index))
                angle = math.atan2(self._floats[1] * sign, self._floats[0] * sign) / (math.pi / 2)
                if abs(angle % 1 - 0.5) > 0.4:
                    turns[round(angle) % 4] += 1
        return turns.most_common(1)[0][0] if turns else int(page.get_rotation()) // 90

    def _words(self, start: int, end: int) -> Iterator[Word]:
        """Most tokens were drawn in one go, and their two ends tell all. The rest are read character by character."""
        handle, styles = self._handle, self._styles
        address = _object(handle, start)
        style = styles.get(address) or self._style(address, start)
        token = self._text[start:end]
        digits = () if token.isalpha() else _OUTER_DIGIT.finditer(self._text, start, end)
        has_superior = any(self._is_superior(digit.start()) for digit in digits)
        if not (has_superior or _ACCENT.search(token)) and (end - start == 1 or address == _object(handle, end - 1)):
            word = self._word(start, end, style)
            # Some files space out the characters of one string to set them in separate columns.
            widest = 0.72 if word.text.isascii() else 1.1
            if end - start == 1 or not word.upright or word.right - word.left < (end - start) * word.size * widest:
                yield word
                return
        before = self._edges(start)
        for index in range(start, end):
            address, edges = _object(handle, index), self._edges(index)
            other = styles.get(address) or self._style(address, index)
            if has_superior and self._text[index].isdecimal() and self._is_superior(index):
                other = other._replace(size=other.size * 0.7, baseline=other.baseline - other.size / 3)
            gap = max(edges[0] - before[1], before[0] - edges[1])
            is_alike = other.font is style.font and other.size == style.size and other.upright == style.upright
            is_alike &= self._text[index] not in ACCENTS and self._text[index - 1] not in ACCENTS
            if not is_alike or (style.upright and (abs(other.baseline - style.baseline) > 0.5 or gap > style.size / 3)):
                if index > start:
                    yield self._word(start, index, style)
                start, style = index, other
            before = edges
        yield self._word(start, end, style)

    def _is_superior(self, index: int) -> bool:
        """Whether a digit is one of the raised ones that some fonts have, which the file calls ordinary digits."""
        style = self._styles.get(address := _object(self._handle, index)) or self._style(address, index)
        ink = self.frame.box(*self._text_page.get_charbox(index))
        return style.upright and bool(style.font.name) and 0.2 < (style.baseline - ink.bottom) / style.size < 0.6

    def _word(self, start: int, end: int, style: _Style) -> Word:
        left, top, right, bottom = self._place(start)
        if end - start > 1:
            last = self._place(end - 1)
            left, right = left if left < last[0] else last[0], right if right > last[2] else last[2]
            top, bottom = top if top < last[1] else last[1], bottom if bottom > last[3] else last[3]
        baseline = style.baseline
        if not style.upright or not top - style.size < baseline < bottom + style.size:
            baseline = (top + bottom) / 2 + style.size * 0.3
        word = Word(self._text[start:end], left, right, baseline, style.size, style.font, start)
        word.upright, word.before = style.upright, self._text[start - 1] if start else "\n"
        return word

    def _place(self, index: int) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of a character. Most of a PDF's time goes by this."""
        _box(self._handle, index, self._floats)
        left, top, right, bottom, _, _ = self._floats[:]
        frame = self.frame
        if frame.cos == 1:
            return left - frame.x, -top - frame.y, right - frame.x, -bottom - frame.y
        return frame.box(left, bottom, right, top)

    def _edges(self, index: int) -> tuple[float, float]:
        return self._place(index)[::2]

    def _style(self, address: int, index: int) -> _Style:
        handle, frame = self._handle, self.frame
        _matrix(handle, index, self._floats)
        _origin(handle, index, byref(self._x), byref(self._y))
        a, b, c, d = self._floats[:4]
        size, length = _font_size(handle, index), math.hypot(a, b) or 1
        upright = (a * frame.cos + b * frame.sin) * math.copysign(1, size) > 0.99 * length
        key = _font(address), _render_mode(address)
        if key not in self._fonts:
            name = ctypes.create_string_buffer(128)
            _font_name(key[0], name, len(name))
            self._fonts[key] = Font.named(name.value, render_mode=key[1])
        size = round(abs(size * (a * d - b * c) / length), 2)
        baseline = frame.point(self._x.value, self._y.value)[1]
        style = self._styles[address] = _Style(self._fonts[key], size if 0.01 < size < 1e4 else 1, baseline, upright)
        return style


def _correct_sizes(words: list[Word]) -> None:
    """A bitmap font has a scale of its own, so its stated size may be far out. A character is about half an em wide."""
    ems = sum([(word.right - word.left) / word.size for word in words]) / sum([len(word.text) for word in words])
    if ems and not 0.2 < ems < 1.3:
        for word in words:
            word.resize(max(round(word.size * ems * 2), 1))


def is_vertical(words: list[Word]) -> bool:
    """Whether the page is Chinese or Japanese that runs downward."""
    wide = [word for word in words if word.text >= "\u3001" and word.right - word.left < word.size * 1.3]
    below = sum(
        abs(word.left - before.left) < word.size / 2 and 0 < word.baseline - before.baseline < word.size * 1.3
        for before, word in pairwise(wide)
    )
    downward = below + sum(len(word.text) for word in wide if len(word.text) > 2)
    return downward > 20 and downward * 2 > sum(len(word.text) for word in words)
