"""The zip archive that holds an office file or an e-book: its size, its parts and its metadata."""

import posixpath
import zipfile
from collections.abc import Collection
from io import BytesIO
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from outfetch.convert.formats.office.errors import encrypted, past_limit
from outfetch.convert.formats.office.xmltree import Tree, value

MAX_UNPACKED_BYTES = 1_000_000_000
# A sheet of like rows comes near 300, and a zip bomb near 1,000. Small files are not asked, since they can do no harm.
_MAX_RATIO = 500
_HARMLESS_BYTES = 20_000_000


class Relationship(NamedTuple):
    kind: str
    """The last word of its type, such as "slide"."""
    target: str
    """The name of a part, or the address of something outside the file."""


class Relationships(dict[str, Relationship]):
    """What a part of Office Open XML refers to, by id."""

    def target(self, identifier: str | None) -> str:
        return self[identifier].target if identifier and identifier in self else ""

    def all(self, kind: str) -> list[str]:
        return [each.target for each in self.values() if each.kind == kind]

    def first(self, kind: str) -> str:
        return next(iter(self.all(kind)), "")


class Package:
    def __init__(self, body: bytes) -> None:
        self._zip = zipfile.ZipFile(BytesIO(body))
        entries = self._zip.infolist()
        if any(entry.flag_bits & 1 for entry in entries):
            raise encrypted()
        # No entry is ever read past the size that it declares.
        unpacked = sum(entry.file_size for entry in entries)
        if unpacked > MAX_UNPACKED_BYTES:
            raise past_limit(f"unpacks to {unpacked:,} bytes, and the limit is {MAX_UNPACKED_BYTES:,}")
        if unpacked > max(_HARMLESS_BYTES, len(body) * _MAX_RATIO):
            raise past_limit(
                f"unpacks to {unpacked:,} bytes, as a zip bomb does: the limit is {_MAX_RATIO} times its size"
            )
        self.is_damaged = False
        """Whether some part could not be read."""
        self._entries = {_key(entry.filename): entry for entry in entries}

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._entries

    def open(self, name: str) -> IO[bytes]:
        return self._zip.open(self._entries[_key(name)])

    def read(self, name: str) -> bytes:
        entry = self._entries[_key(name)]
        return self._zip.open(entry).read(entry.file_size)

    def tree(self, name: str, large: Collection[str] = ()) -> Tree:
        return Tree(self.open(name), large)

    def xml(self, name: str) -> Element:
        """A part that the document can do without: an empty element if it is missing or malformed."""
        try:
            return self.tree(name).whole() if name in self else Element("")
        except (ParseError, LookupError, ValueError):
            # Excel itself writes these drawings as malformed XML, and they seldom hold any text.
            self.is_damaged = self.is_damaged or not name.endswith(".vml")
            return Element("")

    def lacks(self, name: str) -> bool:
        """Whether a part that the document lists is missing."""
        self.is_damaged = self.is_damaged or name not in self
        return name not in self

    def relationships(self, name: str) -> Relationships:
        folder, file = posixpath.split(name)
        found = Relationships()
        for each in self.xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = each.get("Target", "")
            if each.get("TargetMode") != "External" and not target.startswith("#"):
                target = beside(name, target)
            found[each.get("Id", "")] = Relationship(each.get("Type", "").rpartition("/")[2], target)
        return found

    @property
    def book_part(self) -> str:
        """The part that lists an e-book's chapters, or ""."""
        return value(self.xml("META-INF/container.xml"), ".//rootfile", "full-path")

    def metadata(self) -> dict[str, str]:
        """The title, author, date and language. All three families of formats use Dublin Core's names."""
        root = self.xml(next(filter(self.__contains__, ("docProps/core.xml", "meta.xml", self.book_part)), ""))

        def values(*tags: str) -> list[str]:
            return next(filter(None, ([each.text for each in root.iter(tag) if each.text] for tag in tags)), [""])

        return {
            "title": values("title")[0],
            # In OpenDocument, the creator is whoever saved it last.
            "author": ", ".join(values("initial-creator", "creator")),
            "date": values("created", "creation-date", "date")[0],
            "language": values("language")[0],
        }


def beside(part: str, path: str) -> str:
    """The name of the part that `path` leads to from `part`."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), path)).lstrip("/")


def _key(name: str) -> str:
    """Office finds a part in any case, and with either slash."""
    return unquote(name).replace("\\", "/").lstrip("/").lower()
