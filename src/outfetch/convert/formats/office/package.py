"""The zip archive that holds an office file or an e-book: its size, its XML and its metadata."""

import posixpath
import re
import zipfile
from collections.abc import Callable, Mapping
from io import BytesIO
from typing import IO
from xml.etree.ElementTree import Element, ParseError, fromstring

from outfetch.errors import Code, FetchError

MAX_UNPACKED_BYTES = 500_000_000
# Real files stay under 50. Small ones are not asked, since they cannot do harm.
_MAX_RATIO = 200
_HARMLESS_BYTES = 20_000_000
_MAX_METADATA_BYTES = 2_000_000
_MEDIA = re.compile(r"(?i)\.(?:png|jpe?g|gif|tiff?|bmp|[ew]mf|mp[34]|m4[av]|mov|avi|wmv|wav|ttf|otf|fntdata)$")


class Package:
    def __init__(self, body: bytes) -> None:
        self._zip = zipfile.ZipFile(BytesIO(body))
        self.sizes = {entry.filename: entry.file_size for entry in self._zip.infolist()}
        # No entry is ever read past the size that it declares.
        unpacked = sum(entry.file_size for entry in self._zip.infolist())
        if unpacked > min(MAX_UNPACKED_BYTES, max(_HARMLESS_BYTES, len(body) * _MAX_RATIO)):
            raise FetchError(
                Code.TOO_LARGE,
                f"The document is too large: its {len(body):,} bytes unpack to {unpacked:,}, as a zip bomb's do. "
                "Look for another copy.",
            )

    @property
    def is_encrypted(self) -> bool:
        """By the archive's own password. The converter knows the formats' own encryption."""
        return any(entry.flag_bits & 1 for entry in self._zip.infolist())

    def open(self, name: str) -> IO[bytes]:
        return self._zip.open(name)

    def read(self, name: str) -> bytes:
        with self.open(name) as entry:
            return entry.read(self.sizes[name])

    def xml(self, name: str) -> Element:
        """A small part that the document can do without: an empty element if it is missing or malformed."""
        if 0 < self.sizes.get(name, 0) <= _MAX_METADATA_BYTES:
            try:
                return fromstring(self.read(name))
            except (ParseError, LookupError, ValueError):
                pass
        return Element("")

    def targets(self, name: str) -> dict[str, str]:
        """The parts that an Office Open XML part refers to, by the id of the relationship."""
        folder, file = posixpath.split(name)
        return {
            each.get("Id", ""): posixpath.normpath(posixpath.join("/", folder, each.get("Target", "")))[1:]
            for each in self.xml(f"{folder}/_rels/{file}.rels")
        }

    def edited(self, edits: Mapping[str, Callable[[bytes], bytes]]) -> bytes:
        """A copy of the archive whose pictures are empty. `edits` has a pattern for the names of each edit's parts."""
        copy = BytesIO()
        with zipfile.ZipFile(copy, "w") as archive:
            for name in self.sizes:
                data = b"" if _MEDIA.search(name) else self.read(name)
                edit = next((edit for pattern, edit in edits.items() if re.fullmatch(pattern, name)), bytes)
                archive.writestr(name, edit(data))
        return copy.getvalue()

    def metadata(self) -> dict[str, str]:
        """The title, author, date and language. All three families of formats use Dublin Core's names."""
        book = self.xml("META-INF/container.xml").find(".//{*}rootfile")
        names = ("docProps/core.xml", "meta.xml", "" if book is None else book.get("full-path", ""))
        root = self.xml(next((name for name in names if name in self.sizes), ""))

        def values(*tags: str) -> list[str]:
            found = ([each.text for each in root.iterfind(f".//{{*}}{tag}") if each.text] for tag in tags)
            return next(filter(None, found), [""])

        return {
            "title": values("title")[0],
            # In OpenDocument, the creator is whoever saved it last.
            "author": ", ".join(values("initial-creator", "creator")),
            "date": values("created", "creation-date", "date")[0],
            "language": values("language")[0],
        }
