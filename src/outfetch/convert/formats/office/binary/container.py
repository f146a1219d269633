"""The compound file that holds a document of Office before 2007, and the records of its drawings and slides."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import takewhile
from typing import NamedTuple

import olefile

from outfetch.convert.formats.office.errors import encrypted

_CODE_PAGE = 1
_TITLE = 2
_AUTHOR = 4
_CREATED = 12


class Container:
    def __init__(self, body: bytes) -> None:
        # A password puts a modern file inside this container, as a stream of this name.
        if "EncryptedPackage".encode("utf-16-le") in body:
            raise encrypted()
        self._file = olefile.OleFileIO(BytesIO(body))

    def __contains__(self, name: str) -> bool:
        return bool(self._file.exists(name))

    def read(self, name: str) -> bytes:
        """Empty if there is no such stream."""
        return self._file.openstream(name).read() if name in self else b""

    def metadata(self) -> dict[str, str]:
        with suppress(OSError, LookupError, ValueError, OverflowError):
            summary = self._file.getproperties("\x05SummaryInformation", convert_time=True)
            encoding = code_page(int(summary.get(_CODE_PAGE) or 0) & 0xFFFF)
            texts = {"title": summary.get(_TITLE), "author": summary.get(_AUTHOR), "date": summary.get(_CREATED)}
            return {
                name: _before_junk(text.decode(encoding, "replace") if isinstance(text, bytes) else str(text))
                for name, text in texts.items()
                if text and not str(text).startswith("1601-")  # The day from which Windows counts.
            }
        return {}


def _before_junk(text: str) -> str:
    """Some programs leave old bytes after a string's end."""
    return "".join(takewhile(lambda char: char.isprintable() or char.isspace(), text))


def code_page(number: int) -> str:
    """Python's name for one of Windows'."""
    name = {65001: "utf-8", 10000: "mac-roman", 10007: "mac-cyrillic", 10008: "gbk"}.get(number, f"cp{number}")
    try:
        return name if b"a".decode(name, "replace") else ""
    except LookupError:
        return "cp1252"


def number(data: bytes | memoryview, offset: int = 0, size: int = 2, *, signed: bool = False) -> int:
    """0 past the end of the data, since old programs write short records."""
    return int.from_bytes(data[offset : offset + size], "little", signed=signed)


def utf16(data: bytes | memoryview) -> str:
    return str(data, "utf-16-le", "replace")


class Record(NamedTuple):
    kind: int = 0
    instance: int = 0
    data: memoryview = memoryview(b"")

    @staticmethod
    def at(data: memoryview, offset: int) -> "Record":
        options, kind, size = struct.unpack_from("<HHI", data, offset)
        return Record(kind, options >> 4, data[offset + 8 : offset + 8 + size])

    def children(self, kind: int | None = None) -> Iterator["Record"]:
        offset = 0
        while offset + 8 <= len(self.data):
            record = Record.at(self.data, offset)
            offset += 8 + len(record.data)
            if kind in (None, record.kind):
                yield record

    def all(self, *path: int) -> Iterator["Record"]:
        for record in self.children(path[0]):
            yield from record.all(*path[1:]) if path[1:] else (record,)

    def first(self, *path: int) -> "Record":
        """An empty record if there is none."""
        return next(self.all(*path), Record())
