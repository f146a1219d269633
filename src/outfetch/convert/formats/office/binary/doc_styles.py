"""The fonts, styles and lists of a Word 97 file."""

import re

from outfetch.convert.formats.office.binary.container import number, utf16
from outfetch.convert.formats.office.binary.doc_file import DocFile, Properties, counted_text, parsed
from outfetch.convert.formats.office.lists import Counter, Level
from outfetch.convert.formats.office.numerals import WORD_STYLES
from outfetch.convert.formats.office.symbols import in_font
from outfetch.convert.formats.office.word_styles import Settings, named
from outfetch.convert.formats.office.xmltree import integer

_SWITCHES = {0x0835: "b", 0x0836: "i", 0x0837: "strike", 0x2A53: "dstrike", 0x083C: "vanish"}
_NUMBERS = {0x4845: "position", 0x2640: "outlineLvl", 0x460B: "numId", 0x260A: "ilvl"}
_SCRIPT, _FONT, _CHARACTER_STYLE = 0x2A48, 0x4A4F, 0x4A30
# A switch may say "as the style has it", or the opposite.
_AS_STYLE, _UNLIKE_STYLE = 0x80, 0x81
_STYLES = 1
_FONTS = 15
_LISTS = 73
_LIST_USES = 74
_TITLE = 62


class Styles:
    def __init__(self, file: DocFile) -> None:
        self.fonts: dict[int, str] = {}
        data, offset = file.table(_FONTS), 4
        while offset < len(data):
            self.fonts[len(self.fonts)] = utf16(data[offset + 40 : (offset := offset + 1 + data[offset])]).partition(
                "\0"
            )[0]
        data = file.table(_STYLES)
        self._header_bytes, offset = number(data, 4), 2 + number(data)
        self._styles: dict[int, bytes] = {}
        for index in range(number(data, 2)):
            self._styles[index] = data[offset + 2 : (offset := offset + 2 + number(data, offset))]
        self._settings: dict[int, Settings] = {}

    def settings(self, index: int) -> Settings:
        if index not in self._settings:
            self._settings[index] = {}  # A style may be based on itself.
            if style := self._styles.get(index):
                self._settings[index] = self._read(style)
        return self._settings[index]

    def changed(self, settings: Settings, properties: Properties) -> Settings:
        """`settings`, with what a paragraph, a run or a style sets itself."""
        if _CHARACTER_STYLE in properties:
            settings = settings | self.settings(number(properties[_CHARACTER_STYLE]))
        own = {}
        for code, operand in properties.items():
            stated = number(operand, signed=len(operand) > 1)
            if code in _SWITCHES and stated != _AS_STYLE:
                own[_SWITCHES[code]] = str(
                    int(settings.get(_SWITCHES[code]) != "1") if stated == _UNLIKE_STYLE else stated
                )
            elif code in _NUMBERS:
                own[_NUMBERS[code]] = str(stated)
            elif code == _SCRIPT:
                own["vertAlign"] = {1: "superscript", 2: "subscript"}.get(stated, "")
            elif code == _FONT:
                own["font"] = self.fonts.get(stated, "")
        return settings | own

    def _read(self, style: bytes) -> Settings:
        built_in, is_paragraph = number(style) & 0xFFF, number(style, 2) & 15 == 1
        name, offset = counted_text(style, self._header_bytes)
        name = f"heading {built_in}" if 1 <= built_in <= 9 else "title" if built_in == _TITLE else name
        settings = self.settings(number(style, 2) >> 4) | named(name)
        offset += 2
        for skipped in (2, 0) if is_paragraph else (0,):
            size = number(style, offset)
            changes = parsed(style[offset + 2 + skipped : offset + 2 + size])
            settings, offset = self.changed(settings, changes), offset + 2 + size + size % 2
        return settings


class Numbering:
    def __init__(self, file: DocFile, styles: Styles) -> None:
        self._styles = styles
        data = file.table(_LISTS, to_end=True)
        offset = 2 + 28 * number(data)
        lists: dict[bytes, tuple[Counter, dict[int, Level]]] = {}
        for start in range(2, offset, 28):
            levels = {}
            for depth in range(1 if data[start + 26] & 1 else 9):
                levels[depth], offset = self._level(data, offset)
            lists[data[start : start + 4]] = Counter(), levels
        data = file.table(_LIST_USES)
        offset = min(4 + 16 * number(data, 0, 4), len(data))
        self._uses: dict[int, tuple[Counter, dict[int, Level], dict[int, int]]] = {}
        for name, start in enumerate(range(4, offset, 16), 1):
            counter, levels = lists.get(data[start : start + 4], (Counter(), {}))
            levels, restarts, offset = dict(levels), {}, offset + 4
            for _ in range(number(data, start + 12, 1)):
                first, flags, offset = number(data, offset, 4), number(data, offset + 4, 1), offset + 8
                if flags & 0x20:
                    levels[flags & 15], offset = self._level(data, offset)
                if flags & 0x10:
                    restarts[flags & 15] = levels[flags & 15].start if flags & 0x20 else first
            self._uses[name] = counter, levels, restarts

    def label(self, settings: Settings) -> tuple[str, int]:
        """Count a paragraph, and return its label and its level."""
        if not (use := self._uses.get(abs(integer(settings.get("numId"))))):
            return "", 0
        (counter, levels, restarts), depth = use, integer(settings.get("ilvl"))
        if depth in restarts:
            counter.restart(depth, restarts.pop(depth))
        return counter.label(levels, depth), depth

    def _level(self, data: bytes, offset: int) -> tuple[Level, int]:
        start, (style, flags) = number(data, offset, 4), data[offset + 4 : offset + 6].ljust(2, b"\0")
        look_bytes, paragraph_bytes, restarts_after = data[offset + 24 : offset + 27].ljust(3, b"\0")
        offset += 28 + paragraph_bytes
        font = self._styles.changed({}, parsed(data[offset : offset + look_bytes])).get("font", "")
        text, offset = counted_text(data, offset + look_bytes)
        name = WORD_STYLES.get(style, "decimal")
        pattern = (
            in_font(text, font) if name == "bullet" else re.sub("[\0-\x08]", lambda at: f"%{ord(at[0]) + 1}", text)
        )
        return Level(
            name, pattern, start, bool(flags & 4), restarts_after if flags & 8 else Level().restarts_after
        ), offset
