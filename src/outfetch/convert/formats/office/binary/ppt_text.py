"""The text of a shape in a file of PowerPoint 97 to 2003."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from outfetch.convert.formats.office.binary.container import Record, number, utf16
from outfetch.convert.formats.office.lists import AutoNumbers
from outfetch.convert.formats.office.output import Block, Output, Span, marks_of
from outfetch.convert.formats.office.symbols import bullet, in_font, in_private_font

TEXT_HEADER = 3999
_CHARACTERS = 4000
_BYTES = 4008
_STYLES = 4001
_LINK = 4082
_LINK_TARGET = 4083
_LINK_RANGE = 4063
# Each puts a value such as the slide's number in place of an asterisk.
_FIELDS = (4056, 4087, 4088, 4089, 4090, 4117)
_BODIES = (1, 7, 8)
# In the order of the fields: the bits of a mask that say one is there, and its size.
_BULLET = 0xF
_BULLET_SIGN = 0x80
_BULLET_FONT = 0x10
_TABS = 0x100000
_PARAGRAPH_FIELDS = {_BULLET: 2, _BULLET_SIGN: 2, _BULLET_FONT: 2, 0x40: 2, 0x20: 4, 0x800: 2, 0x1000: 2,
                     0x2000: 2, 0x4000: 2, 0x100: 2, 0x400: 2, 0x8000: 2, _TABS: 2, 0x10000: 2, 0xE0000: 2,
                     0x200000: 2}  # fmt: skip
_FLAGS = 0xFFFF
_FONT = 0x10000
_SYMBOL_FONT = 0x800000
_RISE = 0x80000
_RUN_FIELDS = {_FLAGS: 2, _FONT: 2, 0x200000: 2, 0x400000: 2, _SYMBOL_FONT: 2, 0x20000: 2, 0x40000: 4, _RISE: 2}
_IS_NUMBERED, _SCHEME = 0x2000000, 0x1000000
_LATER_FIELDS = ({0x800000: 2, _IS_NUMBERED: 2, _SCHEME: 4}, {0x100000: 4}, {1: 2, 2: 2, 4: 2, 0x40: 2, 0x20: 4})
_SCHEMES = dict(
    enumerate(
        (  # noqa: SIM905
            "alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR romanLcPeriod "
            "romanUcPeriod alphaLcParenBoth alphaLcParenR alphaUcParenBoth alphaUcParenR arabicParenBoth arabicPlain "
            "romanUcParenBoth romanUcParenR ea1Plain ea1Period circleNum circleNum circleNum ea1Plain ea1Period "
            "arabic1Minus arabic2Minus hebrew2Minus ea1Plain ea1Period arabicDbPlain arabicDbPeriod"
        ).split()
    )
)
_PARAGRAPH = re.compile("[^\r]+")


class _Style(NamedTuple):
    mask: int
    fields: dict[int, int]
    level: int = 0


class TextReader(NamedTuple):
    output: Output
    fonts: Mapping[int, str]
    links: Mapping[int, str]

    def blocks(self, records: Sequence[Record], numbering: memoryview) -> list[Block]:
        """`records` start with the text's header. `numbering` is what PowerPoint 2000 added to its styles."""
        data = {record.kind: record.data for record in records}
        # Places count UTF-16's units, so a pair of surrogates stays two characters until it is written.
        units = data.get(_CHARACTERS, memoryview(b""))
        text = "".join([chr(number(units, at)) for at in range(0, len(units), 2)]) or str(
            data.get(_BYTES, b""), "latin-1"
        )
        paragraphs, offset = _styles(data.get(_STYLES, memoryview(b"")), 0, len(text), _PARAGRAPH_FIELDS)
        runs, _ = _styles(data.get(_STYLES, memoryview(b"")), offset, len(text), _RUN_FIELDS)
        hrefs = self._hrefs(records, len(text))
        fields = {number(record.data, 0, 4) for record in records if record.kind in _FIELDS}
        schemes, numbers = dict(enumerate(_schemes(numbering))), AutoNumbers()
        blocks = []
        for found in _PARAGRAPH.finditer(text):
            places = [at for at in range(*found.span()) if at not in fields]
            groups = groupby(places, lambda at: (runs[at], hrefs[at]))
            spans = [self._span("".join([text[at] for at in group]), *key) for key, group in groups]
            mask, stated, level = paragraphs[found.start()]
            has_bullet = stated[_BULLET] & 1 if mask & 1 else number(data[TEXT_HEADER]) in _BODIES
            scheme = schemes.get(runs[found.start()].fields.get(_FLAGS, 0) >> 10 & 15) if has_bullet else None
            sign = in_font(chr(stated.get(_BULLET_SIGN, 0x20)), self.fonts.get(stated.get(_BULLET_FONT, -1), ""))
            label = numbers.label(level, *scheme or ("", 1)) or (bullet(sign) if has_bullet else "")
            blocks += self.output.paragraph(spans, "", level, label)
        return blocks

    def _span(self, units: str, style: _Style, href: str) -> Span:
        text = in_private_font(
            utf16(units.encode("utf-16-le", "surrogatepass")), self.fonts.get(style.fields.get(_SYMBOL_FONT, -1), "")
        )
        flags, rise = style.fields.get(_FLAGS, 0) & style.mask, style.fields.get(_RISE, 0)
        # Only LibreOffice strikes text here.
        marks = marks_of(b=flags & 1, i=flags & 2, s=flags & 0x100, sup=0 < rise < 0x8000, sub=rise >= 0x8000)
        return Span(in_font(text, self.fonts.get(style.fields.get(_FONT, -1), "")), marks, href)

    def _hrefs(self, records: Sequence[Record], length: int) -> list[str]:
        hrefs, href = [""] * length, ""
        for record in records:
            if record.kind == _LINK:
                href = self.links.get(number(record.first(_LINK_TARGET).data, 4, 4), "")
            elif record.kind == _LINK_RANGE:
                start, end = number(record.data, 0, 4), number(record.data, 4, 4)
                hrefs[start:end] = [href] * len(hrefs[start:end])
        return hrefs


def _styles(data: memoryview, offset: int, length: int, sizes: dict[int, int]) -> tuple[list[_Style], int]:
    """The style of each character, and the offset past the last. They cover one more than the text has."""
    styles: list[_Style] = []
    while len(styles) <= length and offset < len(data):
        count, level, offset = number(data, offset, 4), 0, offset + 4
        if sizes is _PARAGRAPH_FIELDS:
            level, offset = number(data, offset), offset + 2
        style, offset = _style(data, offset, sizes)
        styles += [style._replace(level=level)] * min(count, length + 1)
    return styles + [_Style(0, {})] * (length - len(styles)), offset


def _style(data: memoryview, offset: int, sizes: dict[int, int]) -> tuple[_Style, int]:
    mask, offset, fields = number(data, offset, 4), offset + 4, {}
    for bits, size in sizes.items():
        if mask & bits:
            fields[bits] = number(data, offset, size)
            offset += size + (4 * fields[bits] if sizes is _PARAGRAPH_FIELDS and bits == _TABS else 0)
    return _Style(mask, fields), offset


def _schemes(data: memoryview) -> Iterator[tuple[str, int] | None]:
    offset = 0
    while offset < len(data):
        stated: dict[int, int] = {}
        for sizes in _LATER_FIELDS:
            style, offset = _style(data, offset, sizes)
            stated |= style.fields
        start, scheme = divmod(stated.get(_SCHEME, 0x10003), 0x10000)
        yield (_SCHEMES.get(scheme, "arabicPeriod"), start) if stated.get(_IS_NUMBERED) else None
