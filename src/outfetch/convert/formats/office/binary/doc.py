"""Reads a document of Word 97 to 2003."""

import re
from collections.abc import Iterator

from outfetch.convert.formats.office import word_styles
from outfetch.convert.formats.office.binary.container import Container, Record, number
from outfetch.convert.formats.office.binary.doc_file import STYLE, DocFile, Properties, Run, counted_text, parsed
from outfetch.convert.formats.office.binary.doc_styles import Numbering, Styles
from outfetch.convert.formats.office.fields import Line
from outfetch.convert.formats.office.flow import Flow
from outfetch.convert.formats.office.output import MARKDOWN, PLAIN, STRUCK, Block, Output, flattened
from outfetch.convert.formats.office.symbols import TICKED, UNTICKED, symbol
from outfetch.convert.formats.office.tables import Place

_TOKENS = re.compile("[\0-\x08\x0c-\x1f]|[^\0-\x08\x0c-\x1f]+")
_PARAGRAPH_ENDS = ("\r", "\x07", "\x0c")
_DELETED = 0x0800
_IS_DATA = 0x0806
_IS_OBJECT = 0x080A
_PLACE_OF_DATA = 0x6A03
_SYMBOL = 0x6A09
_IN_TABLE = 0x2416
_DEPTH = 0x6649
_ENDS_ROW = 0x2417
_ENDS_INNER_CELL = 0x244B
_ENDS_INNER_ROW = 0x244C
_CELLS = 0xD608
_HAS_TITLE_PAGE = 0x300A
# By their places in the file's header. Notes have a table of their marks, and then one of their texts.
_NOTES = {"footnotes": (2, 2), "endnotes": (46, 2), "comments": (4, 30)}
_SECTIONS = 6
_MARGINS = 11
_OPTIONS = 31
_AUTHORS = 36
_ANCHORS = 40
_DRAWINGS = 50
_BOXES = 56
_MARGIN_BOXES = 58
# The first six texts of the margins' story are the rules above footnotes.
_MARGIN_NAMES = ("Header", "Header", "Footer", "Footer", "Header", "Footer")
_UNSET = 25


def read_doc(container: Container, output: Output) -> Iterator[Block]:
    return _Document(DocFile(container), output).blocks()


class _Document:
    def __init__(self, file: DocFile, output: Output) -> None:
        self._file, self._output = file, output
        self._styles = Styles(file)
        self._numbering = Numbering(file, self._styles)
        self._notes = {
            mark: (story, places, data)
            for story, (index, size) in _NOTES.items()
            for (mark, _, data), (places, _) in zip(
                file.places(index, size), self._texts(story, index + 1), strict=False
            )
        }
        # The last entry is a spare.
        self._boxes = {data[14:18]: places for places, data in self._texts("boxes", _BOXES, 22)[:-1]}
        self._anchors = {start: data[:4] for start, _, data in file.places(_ANCHORS, 26)}
        self._authors: list[str] = []
        names, offset = file.table(_AUTHORS), 0
        while offset < len(names):
            name, offset = counted_text(names, offset)
            self._authors.append(name)

    def blocks(self) -> Iterator[Block]:
        file, output = self._file, self._output
        yield from self._story(file.stories["body"])
        for places in self._boxes.values():
            yield from self._story(places)
        output.pictures += Record(data=memoryview(file.table(_DRAWINGS))).first(0xF000, 0xF001).instance
        has_even_pages = bool(number(file.table(_OPTIONS)) & 1)
        margins = self._texts("margins", _MARGINS)
        for index, (_, _, data) in enumerate(file.places(_SECTIONS, 12), 1):
            offset = number(data, 2, 4)
            has_title_page = _is_set(
                parsed(file.main[offset + 2 : offset + 2 + number(file.main, offset)]), _HAS_TITLE_PAGE
            )
            shown = (has_even_pages, True, has_even_pages, True, has_title_page, has_title_page)
            for name, is_shown, (places, _) in zip(
                _MARGIN_NAMES, shown, margins[6 * index : 6 * index + 6], strict=False
            ):
                if is_shown:
                    output.margin(name, self._story(places, in_margin=True))
        for places, _ in self._texts("margin boxes", _MARGIN_BOXES, 22)[:-1]:
            output.margin("Header or footer", self._story(places, in_margin=True))

    def _texts(self, story: str, index: int, size: int = 0) -> list[tuple[range, bytes]]:
        whole = self._file.stories[story]
        return [(whole[start:end], data) for start, end, data in self._file.places(index, size)]

    def _story(self, places: range, *, in_margin: bool = False) -> Iterator[Block]:
        styles, line, flow = self._styles, Line(in_margin=in_margin), Flow(self._output)
        for runs, end in self._paragraphs(places):
            properties = self._file.paragraph(end.start)
            style = styles.settings(number(properties[STYLE]))
            floating = [block for run in runs for block in self._add(line, run, style)]
            spans, settings = line.take(), styles.changed(style, properties)
            depth = number(properties[_DEPTH], 0, 4) if _DEPTH in properties else int(_is_set(properties, _IN_TABLE))
            if _is_set(properties, _ENDS_ROW) or _is_set(properties, _ENDS_INNER_ROW):
                flow.end_row(_places(properties.get(_CELLS, b"")), depth)
                continue
            is_gone = not spans and (_is_set(end.properties, _DELETED) or end.text == "\x0c")
            label, level = ("", 0) if is_gone else self._numbering.label(settings)
            flow.add(
                self._output.paragraph(spans, *word_styles.kind_and_level(settings, level), label) + floating, depth
            )
            if end.text == "\x07" or _is_set(properties, _ENDS_INNER_CELL):
                flow.end_cell(depth)
            yield from flow.take()
        yield from flow.finish()

    def _paragraphs(self, places: range) -> Iterator[tuple[list[Run], Run]]:
        """The runs of each, with every special character in one of its own, and the mark that ends it."""
        runs: list[Run] = []
        for text, start, properties in self._file.runs(places):
            for token in _TOKENS.findall(text):
                if token in _PARAGRAPH_ENDS:
                    yield runs, Run(token, start, properties)
                    runs = []
                else:
                    runs.append(Run(token, start, properties))
                start += len(token.encode("utf-16-le")) // 2
        if runs:
            yield runs, runs[-1]

    def _add(self, line: Line, run: Run, style: word_styles.Settings) -> list[Block]:
        """Returns the blocks of a text box that is anchored here."""
        text, start, properties = run
        look = word_styles.look(self._styles.changed(style, properties))
        is_deleted = _is_set(properties, _DELETED)
        marks = STRUCK if is_deleted else PLAIN
        if text == "\x13":
            line.begin_field()
        elif text == "\x14":
            line.begin_result()
        elif text == "\x15":
            line.end_field(look.marks)
        elif start in self._notes:
            line.add(self._note(*self._notes.pop(start)), MARKDOWN)
        elif text == "\x01" and _is_set(properties, _IS_DATA):
            line.show_in_field(_form_value(self._file.data, number(properties.get(_PLACE_OF_DATA, b""), 0, 4)))
        elif look.is_hidden or (is_deleted and not self._output.deleted()):
            pass
        elif text == "\x01":
            line.add(self._output.embedded() if _is_set(properties, _IS_OBJECT) else self._output.picture())
        elif text == "\x08":
            return list(self._story(self._boxes.pop(self._anchors.get(start, b""), range(0))))
        elif sign := properties.get(_SYMBOL):
            line.add(symbol(number(sign, 2), self._styles.fonts.get(number(sign), "")) * len(text), look.marks | marks)
        else:
            line.add(*look.span({"\x1e": "-", "\x0e": "\n"}.get(text, text), marks))
        return []

    def _note(self, story: str, places: range, data: bytes) -> str:
        if story != "comments":
            return self._output.footnote(self._story(places), is_endnote=story == "endnotes")
        author = number(data, 20)
        self._output.comment("".join(self._authors[author : author + 1]), flattened(self._story(places), " "))
        return ""


def _is_set(properties: Properties, code: int) -> bool:
    return bool(number(properties.get(code, b"")) & 1)


def _places(definition: bytes) -> list[Place]:
    count = number(definition, 0, 1)
    edges = [number(definition, 1 + 2 * index, signed=True) for index in range(count + 1)]
    flags = [number(definition, 3 + 2 * count + 20 * index) for index in range(count)]
    return [Place(edges[at], edges[at + 1], 1, each >> 5 & 3 == 1, each & 3 == 2) for at, each in enumerate(flags)]


def _form_value(data: bytes, offset: int) -> str:
    """What a box or a list of choices shows."""
    offset += number(data, offset + 4)
    kind, chosen = number(data, offset + 4) & 3, number(data, offset + 4) >> 2 & 31
    if number(data, offset, 4, signed=True) != -1 or not kind:
        return ""
    offset = counted_text(data, offset + 10)[1] + 2
    chosen, offset = number(data, offset) if chosen == _UNSET else chosen, offset + 2
    if kind == 1:
        return TICKED if chosen else UNTICKED
    for _ in range(5):  # Its format, help and macros.
        offset = counted_text(data, offset)[1] + 2
    text, offset = "", offset + 6
    for _ in range(min(chosen + 1, number(data, offset - 4))):
        text, offset = counted_text(data, offset)
    return text
