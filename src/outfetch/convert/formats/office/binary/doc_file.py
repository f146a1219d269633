"""The tables of a Word 97 file: where its text is, and the properties of its runs and paragraphs."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from outfetch.convert.formats.common import unreadable
from outfetch.convert.formats.office.binary.container import Container, number, utf16
from outfetch.convert.formats.office.errors import encrypted

Properties = dict[int, bytes]
"""Operands by the code of their property, which the specification calls a sprm."""

STYLE = 0x4600
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)
_TABLE_DEFINITION, _ELSEWHERE = 0xD608, (0x6646, 0x646B)
# By their places in the file's header.
_CHARACTER_PAGES, _PARAGRAPH_PAGES, _PIECES = 12, 13, 33
_STORIES = ("body", "footnotes", "margins", "macros", "comments", "endnotes", "boxes", "margin boxes")


class _Piece(NamedTuple):
    start: int
    end: int
    offset: int
    width: int
    """Bytes a character."""
    changes: bytes


class Run(NamedTuple):
    text: str
    start: int
    properties: Properties


class DocFile:
    def __init__(self, container: Container) -> None:
        self.main = container.read("WordDocument")
        if number(self.main) != 0xA5EC:
            raise unreadable("The document is in the format of Word 95 or earlier. Open it and save a copy as docx.")
        if (flags := number(self.main, 0x0A)) & 0x100:
            raise encrypted()
        self._table, self.data = container.read("1Table" if flags & 0x200 else "0Table"), container.read("Data")
        self.stories: dict[str, range] = {}
        start = 0
        for name, length in zip(_STORIES, struct.unpack_from("<8I", self.main, 0x4C), strict=True):
            self.stories[name] = range(start, start := start + length)
        self._pieces = list(self._read_pieces())
        self._characters = self._pages(_CHARACTER_PAGES)
        self._paragraphs = self._pages(_PARAGRAPH_PAGES)

    def table(self, index: int, *, to_end: bool = False) -> bytes:
        offset, size = struct.unpack_from("<II", self.main, 0x9A + 8 * index)
        return self._table[offset : None if to_end and size else offset + size]

    def places(self, index: int, size: int) -> list[tuple[int, int, bytes]]:
        """The start, the end and the data of each entry of a table of places in the text."""
        return _places(self.table(index), size)

    def runs(self, places: range) -> Iterator[Run]:
        first = max(bisect_right(self._pieces, places.start, key=lambda piece: piece.start) - 1, 0)
        ends, changes = self._characters
        for index in range(first, len(self._pieces)):
            piece = self._pieces[index]
            if piece.start >= places.stop:
                break
            start, stop = max(places.start, piece.start), min(places.stop, piece.end)
            while start < stop:
                offset = piece.offset + (start - piece.start) * piece.width
                page = bisect_right(ends, offset)
                count = (
                    min(stop - start, max((ends[page] - offset) // piece.width, 1))
                    if page < len(ends)
                    else stop - start
                )
                data = self.main[offset : offset + count * piece.width]
                text = utf16(data) if piece.width == 2 else data.decode("cp1252", "replace")
                yield Run(text, start, parsed(b"".join(changes[page : page + 1]) + piece.changes))
                start += count

    def paragraph(self, end: int) -> Properties:
        """Of the paragraph whose mark is at `end`."""
        piece = self._pieces[bisect_right(self._pieces, end, key=lambda piece: piece.start) - 1]
        ends, changes = self._paragraphs
        page = bisect_right(ends, piece.offset + (end - piece.start) * piece.width)
        own = b"".join(changes[page : page + 1])
        found = {STYLE: own[:2]} | parsed(own[2:])
        for code in _ELSEWHERE:
            if code in found:
                offset = number(found[code], 0, 4)
                found |= parsed(self.data[offset + 2 : offset + 2 + number(self.data, offset)])
        return found | parsed(piece.changes)

    def _read_pieces(self) -> Iterator[_Piece]:
        data, offset, changes = self.table(_PIECES), 0, []
        while data[offset] == 1:
            size = number(data, offset + 1)
            changes.append(data[offset + 3 : (offset := offset + 3 + size)])
        for start, end, entry in _places(data[offset + 5 :], 8):
            place, change = struct.unpack_from("<IH", entry, 2)
            own = b"".join(changes[change >> 1 : (change >> 1) + 1]) if change & 1 else b""
            yield (
                _Piece(start, end, (place ^ 2**30) // 2, 1, own) if place & 2**30 else _Piece(start, end, place, 2, own)
            )

    def _pages(self, index: int) -> tuple[list[int], list[bytes]]:
        """Where in the file each run or paragraph ends, and its properties."""
        ends: list[int] = []
        changes = []
        for page_number in dict.fromkeys(number(entry, 0, 4) for _, _, entry in self.places(index, 4)):
            page = self.main[page_number * 512 : page_number * 512 + 512]
            count = number(page, 511, 1)
            ends += struct.unpack_from(f"<{count}I", page, 4) if page else ()
            for each in range(count):
                at = 2 * page[4 * (count + 1) + each * (1 if index == _CHARACTER_PAGES else 13)]
                if index == _CHARACTER_PAGES:
                    start, size = at + 1, page[at]
                else:
                    start, size = (at + 1, 2 * page[at] - 1) if page[at] else (at + 2, 2 * page[at + 1])
                changes.append(page[start : start + size] if at else b"")
        return ends, changes


@lru_cache(maxsize=1024)
def parsed(changes: bytes) -> Properties:
    properties, offset = {}, 0
    while offset + 2 < len(changes):
        code, offset = number(changes, offset), offset + 2
        size = _OPERAND_BYTES[code >> 13]
        if code == _TABLE_DEFINITION:
            size, offset = max(number(changes, offset) - 1, 0), offset + 2
        elif not size:
            size, offset = changes[offset], offset + 1
        properties[code] = changes[offset : (offset := offset + size)]
    return properties


def counted_text(data: bytes, offset: int) -> tuple[str, int]:
    """A string after its length, and the offset past it."""
    end = offset + 2 + 2 * number(data, offset)
    return utf16(data[offset + 2 : end]), end


def _places(data: bytes, size: int) -> list[tuple[int, int, bytes]]:
    count = (len(data) - 4) // (4 + size)
    first = 4 * (count + 1)
    return [
        (number(data, 4 * index, 4), number(data, 4 * index + 4, 4), data[at : at + size])
        for index, at in enumerate(first + size * index for index in range(count))
    ]
