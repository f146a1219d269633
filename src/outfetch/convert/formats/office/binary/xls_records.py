"""The records of an Excel file before 2007, and the strings and numbers in them."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from outfetch.convert.formats.office.binary.container import number, utf16

_BEGIN, _END, _CONTINUE = 0x809, 0x0A, 0x3C


class Record(NamedTuple):
    kind: int
    data: bytes
    more: list[bytes]
    """The records that continue it, since each holds only 8 KB."""


def records(stream: bytes, offset: int) -> Iterator[Record]:
    """Those of the workbook's head or of one sheet, without those of its charts."""
    depth, last = 0, Record(_BEGIN, b"", [])
    while offset + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, offset)
        data = stream[offset + 4 : (offset := offset + 4 + size)]
        if kind == _CONTINUE:
            last.more.append(data)
            continue
        if depth == 1:
            yield last
        if (depth := depth + (kind == _BEGIN) - (kind == _END)) < 1:
            return
        last = Record(kind, data, [])
    yield last


class Cursor:
    """Reads a record and those that continue it. `encoding` is that of Excel 95 and earlier, which has no Unicode."""

    def __init__(self, record: Record, offset: int = 0, encoding: str = "") -> None:
        self._data, self._more, self._offset, self._encoding = record.data, record.more[::-1], offset, encoding

    def __bool__(self) -> bool:
        """Whether anything is left."""
        while self._offset >= len(self._data) and self._more:
            self._data, self._offset = self._more.pop(), self._offset - len(self._data)
        return self._offset < len(self._data)

    def take(self, size: int) -> bytes:
        pieces = []
        while size > 0 and self:
            pieces.append(self._data[self._offset : self._offset + size])
            self._offset, size = self._offset + len(pieces[-1]), size - len(pieces[-1])
        return b"".join(pieces)

    def number(self, size: int = 2) -> int:
        return number(self.take(size), 0, size)

    def text(self, length_bytes: int = 2) -> str:
        return self.rich_text(self.number(length_bytes))[0]

    def rich_text(self, length: int) -> tuple[str, list[tuple[int, int]]]:
        """A string, and the place and the font at which each of its runs begins."""
        if self._encoding:
            return self.take(length).decode(self._encoding, "replace"), []
        flags = self.number(1)
        run_count, guide_bytes = self.number() if flags & 8 else 0, self.number(4) if flags & 4 else 0
        units = b""
        while True:
            # Each record says anew whether its characters take two bytes.
            width = 1 + (flags & 1)
            piece = self.take(min((length - len(units) // 2) * width, len(self._data) - self._offset))
            units += piece if flags & 1 else piece.decode("latin-1").encode("utf-16-le")
            if len(units) // 2 >= length or not self:
                break
            flags = self.number(1)
        runs = [(self.number(), self.number()) for _ in range(run_count) if self]
        self.take(guide_bytes)
        return utf16(units), runs


def packed_number(packed: int) -> float:
    """A number in 30 bits, with one bit that says it is whole and one that divides it by 100."""
    held = float(packed >> 2) if packed & 2 else struct.unpack("<d", struct.pack("<q", packed >> 2 << 34))[0]
    return held / 100 if packed & 1 else held
