"""Reads the slides of PowerPoint 97 to 2003."""

import struct
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby

from outfetch.convert.formats.common import unreadable
from outfetch.convert.formats.office.binary.container import Container, Record, number, utf16
from outfetch.convert.formats.office.binary.ppt_text import TEXT_HEADER, TextReader
from outfetch.convert.formats.office.errors import encrypted
from outfetch.convert.formats.office.output import Block, Output, Span
from outfetch.convert.formats.office.reading_order import Box, Shape, in_reading_order, slide, title
from outfetch.convert.formats.office.tables import Place, Table

# The kinds of records. A tuple is a path of them.
_LISTS = 4080
_LIST_ENTRY = 1011
_SLIDE_FACTS = 1007
_SHOW_FACTS = 1017
_STRING = 4026
_MARGINS = 4057
_MARGIN_FLAGS = 4058
_FONTS = (1010, 2005, 4023)
_LINKS = (1033, 4055)
_LINK_NAME = 4051
_TAGS = (5000, 5002, 5003)
_COMMENT = 12000
_DOCUMENT_FACTS = 2000
_LATER_STYLES = 4014
_LATER_STYLES_HEADER = 4015
_NUMBERING = 4012
_GROUP = 0xF003
_SHAPE = 0xF004
_OPTIONS = 0xF00B
_MORE_OPTIONS = 0xF122
_TEXT = 0xF00D
_INNER_BOX = 0xF00F
_BOX = 0xF010
_EXTRAS = 0xF011
_DRAWING = (1036, 0xF002, _GROUP)
_TEXT_IN_LIST = 3998
_PLACEHOLDER = 3011
_OBJECT = 3009
_DIRECTORY = 6002
_SLIDES, _MASTERS, _NOTES = range(3)
_TITLES = (0, 6)
# A shape's options.
_WORD_ART, _PICTURE, _IS_TABLE = 0xC0, 0x104, 0x39F
_SLIDE_NUMBER, _MARGIN_ROLES = 8, {7: "Footer", 9: "Footer", 10: "Header"}


class _Page:
    """A slide, its notes or a master. The texts of its placeholders stand apart, in the document's list."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.texts: list[list[Record]] = []
        self.numbering: dict[int, memoryview] = {}


def read_ppt(container: Container, output: Output) -> Iterator[list[Block]]:
    return _Presentation(container, output).slides()


class _Presentation:
    def __init__(self, container: Container, output: Output) -> None:
        self._output = output
        self._stream = memoryview(container.read("PowerPoint Document"))
        self._offsets, document = self._directory(container.read("Current User"))
        self._document = Record.at(self._stream, self._offsets[document])
        fonts = {each.instance: utf16(each.data[:64]).partition("\0")[0] for each in self._document.all(*_FONTS)}
        links = {
            number(each.first(_LINK_NAME).data, 0, 4): _strings(each).get(1, "") for each in self._document.all(*_LINKS)
        }
        self._text = TextReader(output, fonts, links)
        self._pages = {kind: self._list(kind) for kind in (_SLIDES, _MASTERS, _NOTES)}
        page, index = None, 0
        for each in self._document.all(_DOCUMENT_FACTS, *_TAGS, _LATER_STYLES):
            for record in each.children():
                if record.kind == _LATER_STYLES_HEADER:
                    page, index = self._pages[_SLIDES].get(number(record.data, 0, 4)), record.instance
                elif page:
                    page.numbering[index] = record.data

    def slides(self) -> Iterator[list[Block]]:
        output, nothing = self._output, _Page(Record())
        usual = next((each for each in self._document.children(_MARGINS) if each.instance == 3), Record())
        for page in self._pages[_SLIDES].values():
            shapes, facts = self._all_shapes(page), page.record.first(_SLIDE_FACTS).data
            margins = next(page.record.children(_MARGINS), usual)
            for index, bit in enumerate((4, 16, 32)):  # A fixed date, a header and a footer.
                if number(margins.first(_MARGIN_FLAGS).data, 2) & bit:
                    text = _strings(margins).get(index, "")
                    output.margin("Header" if index == 1 else "Footer", output.paragraph([Span(text)]))
            if number(facts, 20) & 1:
                output.margin(
                    "On the background", self._background(self._pages[_MASTERS].get(number(facts, 12, 4), nothing))
                )
            for comment in map(_strings, page.record.all(*_TAGS, _COMMENT)):
                output.comment(comment.get(0, ""), output.inline([Span(comment.get(1, ""))]))
            notes = in_reading_order(self._all_shapes(self._pages[_NOTES].get(number(facts, 16, 4), nothing)))
            yield slide(output, shapes, notes, is_hidden=bool(number(page.record.first(_SHOW_FACTS).data, 10) & 4))

    def _directory(self, user: bytes) -> tuple[dict[int, int], int]:
        """Where each object's latest version is, and which of them is the document. Each save appends its changes."""
        if number(user, 12, 4) == 0xF3D1C4DF:
            raise encrypted()
        if number(user, 12, 4) != 0xE391C05F:
            raise unreadable(
                "The slides are in the format of PowerPoint 95 or earlier. Open them and save a copy as pptx."
            )
        saves: dict[int, memoryview] = {}
        at = number(user, 16, 4)
        while at and at not in saves:
            saves[at] = Record.at(self._stream, at).data
            at = number(saves[at], 8, 4)
        last = saves[number(user, 16, 4)]
        if len(last) > 28:
            raise encrypted()
        offsets: dict[int, int] = {}
        chained = [Record.at(self._stream, number(save, 12, 4)) for save in reversed(saves.values())]
        # Each save points to the one before, but some programs break that chain.
        for directory in (*Record(data=self._stream).children(_DIRECTORY), *chained):
            entries = (each for (each,) in struct.iter_unpack("<I", directory.data))
            for entry in entries:
                count, first = divmod(entry, 2**20)
                offsets.update(zip(range(first, first + count), entries, strict=False))
        return offsets, number(last, 16, 4)

    def _list(self, kind: int) -> dict[int, _Page]:
        pages, page = {}, _Page(Record())
        listed = next((each for each in self._document.children(_LISTS) if each.instance == kind), Record())
        for record in listed.children():
            if record.kind == _LIST_ENTRY:
                offset = self._offsets.get(number(record.data, 0, 4))
                page = pages[number(record.data, 12, 4)] = _Page(
                    Record() if offset is None else Record.at(self._stream, offset)
                )
            elif record.kind == TEXT_HEADER:
                page.texts.append([record])
            elif page.texts:
                page.texts[-1].append(record)
        return pages

    def _background(self, master: _Page) -> Iterator[Block]:
        for shape in master.record.all(*_DRAWING, _SHAPE):
            if not shape.first(_EXTRAS, _PLACEHOLDER).data and number(shape.first(_TEXT, TEXT_HEADER).data) == 4:
                yield from self._blocks(shape, master)

    def _all_shapes(self, page: _Page) -> list[Shape]:
        return list(self._shapes(page.record.first(*_DRAWING), page))

    def _shapes(self, group: Record, page: _Page) -> Iterator[Shape]:
        """A group's first shape is the group's own."""
        for record in list(group.children())[1:]:
            if record.kind == _SHAPE:
                yield Shape(self._blocks(record, page), _box(record))
            elif record.kind == _GROUP:
                own, shapes = record.first(_SHAPE), list(self._shapes(record, page))
                is_table = _options(own.first(_MORE_OPTIONS)).get(_IS_TABLE, b"\0")[0] & 1
                yield Shape(self._table(shapes) if is_table else in_reading_order(shapes), _box(own))

    def _blocks(self, shape: Record, page: _Page) -> list[Block]:
        output, options = self._output, _options(shape.first(_OPTIONS))
        records, numbering = list(shape.first(_TEXT).children()), shape.first(_EXTRAS, *_TAGS, _NUMBERING).data
        if records and records[0].kind == _TEXT_IN_LIST:
            index = number(records[0].data, 0, 4)
            records, numbering = (
                page.texts[index] if index < len(page.texts) else [],
                page.numbering.get(index, numbering),
            )
        role = number(shape.first(_EXTRAS, _PLACEHOLDER).data, 4, 1)
        if records and records[0].kind == TEXT_HEADER and role != _SLIDE_NUMBER:
            blocks = self._text.blocks(records, numbering)
            if role in _MARGIN_ROLES:
                output.margin(_MARGIN_ROLES[role], blocks)
                return []
            return title(blocks) if number(records[0].data) in _TITLES else blocks
        if shape.first(_EXTRAS, _OBJECT).data:
            return output.paragraph([Span(output.embedded())])
        text = output.picture() if _PICTURE in options else utf16(options.get(_WORD_ART, b""))
        return output.paragraph([Span(text)])

    def _table(self, shapes: list[Shape]) -> list[Block]:
        """A table is a group of boxes, and of the lines between them."""
        cells = sorted(
            ((box, blocks) for blocks, box in shapes if box and box.width and box.height),
            key=lambda cell: cell[0][1::-1],
        )
        tops, table = sorted({box.top for box, _ in cells}), Table(self._output)
        for _, row in groupby(cells, lambda cell: cell[0].top):
            for box, blocks in row:
                down = bisect_left(tops, box.top + box.height * 0.95) - bisect_left(tops, box.top)
                table.add(blocks, Place(int(box.left), int(box.left + box.width), down))
            table.end_row()
        return table.blocks()


def _strings(record: Record) -> dict[int, str]:
    return {each.instance: utf16(each.data) for each in record.children(_STRING)}


def _options(record: Record) -> dict[int, memoryview]:
    """Each has six bytes, and those with more data have that after the last."""
    options, extra = {}, 6 * record.instance
    for offset in range(0, min(extra, len(record.data) - 5), 6):
        name, stated = number(record.data, offset), record.data[offset + 2 : offset + 6]
        if name & 0x8000:
            stated = record.data[extra : (extra := extra + number(stated, 0, 4))]
        options[name & 0x3FFF] = stated
    return options


def _box(shape: Record) -> Box | None:
    if len(data := shape.first(_INNER_BOX).data) == 16:
        left, top, right, bottom = struct.unpack("<4i", data)
    elif len(data := shape.first(_BOX).data) in (8, 16):
        top, left, right, bottom = struct.unpack("<4h" if len(data) == 8 else "<4i", data)
    else:
        return None
    return Box(left, top, right - left, bottom - top)
