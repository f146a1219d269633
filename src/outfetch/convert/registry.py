"""The table of readers: which bodies each takes, how large they may be, and the module that reads them.

A new format is a module in `formats/` and a row here. A module is imported only when its row is used.
"""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

from outfetch.convert.document import Document, Format
from outfetch.convert.scope import Scope

HTML_TYPES = ("text/html", "application/xhtml+xml")
OFFICE_TYPES = {
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "odt": "application/vnd.oasis.opendocument.text",
    "odp": "application/vnd.oasis.opendocument.presentation",
    "ods": "application/vnd.oasis.opendocument.spreadsheet",
    "epub": "application/epub+zip",
    "doc": "application/msword",
    "ppt": "application/vnd.ms-powerpoint",
    "xls": "application/vnd.ms-excel",
    "xlsb": "application/vnd.ms-excel.sheet.binary.macroenabled.12",
    "rtf": "application/rtf",
}


class Size(Enum):
    """How large a body may be."""

    TEXT = auto()
    """Cut at `max_bytes`."""
    FILE = auto()
    """Refused past `max_pdf_bytes`, since part of such a file cannot be read."""
    IMAGE = auto()
    """Refused past `MAX_IMAGE_BYTES`."""


class Source(NamedTuple):
    """What a reader is given."""

    body: bytes
    text: str
    """The decoded body. Empty for a binary format."""
    media: str
    url: str | None
    format: Format
    scope: Scope


class Reader(NamedTuple):
    name: str
    """What messages call such a body."""
    module: str = ""
    """Empty if the decoded text is the content."""
    read: Callable[[Any, Source], Document | None] = lambda module, source: None
    """Calls the module. None means that the body is not of this format after all, and is read as text."""
    types: str = ""
    """A pattern for the media types that name the format."""
    signature: bytes = b""
    """A pattern for the first bytes, by which the format is known under any type."""
    extensions: tuple[str, ...] = ()
    """Endings of a path that name the format when the media type says little."""
    size: Size = Size.TEXT
    binary: bool = False
    """Whether it is given the bytes, and not the decoded text."""

    def __reduce__(self) -> tuple[Callable[[int], "Reader"], tuple[int]]:
        """A worker is told which of its own readers to use, since a lambda cannot be sent."""
        return _numbered, (READERS.index(self),)

    def has_type(self, media: str) -> bool:
        return bool(self.types and re.fullmatch(self.types, media))

    def has_signature(self, start: bytes) -> bool:
        return bool(self.signature and re.match(self.signature, start, re.DOTALL))


HTML = Reader(
    "page",
    "outfetch.convert.html.reader",
    lambda module, source: module.read_html(source.text, source.url, source.format, is_xhtml="xhtml" in source.media),
    types=r"text/html|application/xhtml\+xml",
    extensions=(".html", ".htm", ".xhtml"),
)
PDF = Reader(
    "PDF",
    "outfetch.convert.formats.pdf.reader",
    lambda module, source: module.read_pdf(source.body, source.format, source.scope),
    types=r".*pdf",
    signature=rb"%PDF-",
    size=Size.FILE,
    binary=True,
)
OFFICE = Reader(
    "document",
    "outfetch.convert.formats.office.reader",
    lambda module, source: module.read_office(source.body, source.format),
    types=r"application/(?:epub\+zip|msword|vnd\.(?:ms-(?:word|excel|powerpoint)|openxmlformats-|oasis\.opendocument).*)",
    # A zip archive whose first entry is one of these formats' own, the binary container of Office before 2007, or RTF.
    signature=rb"PK\x03\x04.{26}(?:\[Content_Types\]|_rels/|docProps/|word/|ppt/|xl/|customXml/|\[trash\]/|mimetype"
    rb"|META-INF/(?!.*MANIFEST\.MF)|(?:content|meta|settings|styles)\.xml|manifest\.rdf|Configurations2/|Thumbnails/"
    rb"|OEBPS/|EPUB/|OPS/|content\.opf|toc\.ncx)|\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1|\{\\rtf",
    extensions=tuple(f".{name}" for name in OFFICE_TYPES),
    size=Size.FILE,
    binary=True,
)
NOTEBOOK = Reader(
    "notebook",
    "outfetch.convert.formats.notebook",
    lambda module, source: module.read_notebook(source.text, source.format),
    types=r"application/(?:x-ipynb\+json|vnd\.jupyter.*)",
    signature=rb'\{\s*(?:"cells"\s*:\s*\[\s*\{\s*"(?:attachments|cell_type|execution_count|id|metadata|source)"'
    rb'|"nbformat(?:_minor)?"|"(?:cells|metadata)".*"(?:nbformat|kernelspec|language_info)"\s*:)',
    extensions=(".ipynb",),
    size=Size.FILE,
)
MHTML = Reader(
    "page",
    "outfetch.convert.formats.mhtml",
    lambda module, source: module.read_mhtml(source.body, source.url, source.format),
    # A block of MIME headers. A mail has a recipient, and is read as text, so that its headers stay.
    signature=rb"(?i)(?!(?:[^\r\n]++\r?\n)*?To:)(?=[\w-]++:)(?=.*(?:MIME-Version|Content-Location|boundary))"
    rb"(?:(?:[\w-]++:|[ \t])[^\n]*+\n)*?"
    rb"(?:Content-Type:\s*+(?:multipart/related|text/html)|Snapshot-Content-Location:)",
    size=Size.FILE,
    binary=True,
)
IMAGE = Reader(
    "image",
    "outfetch.convert.formats.image",
    lambda module, source: module.read_image(source.body),
    signature=rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|GIF8[79]a.{2,1000}\0|RIFF.{4}WEBP",
    size=Size.IMAGE,
    binary=True,
)
FEED = Reader(
    "feed",
    "outfetch.convert.formats.feeds",
    lambda module, source: module.read_feed(source.text, source.url, source.format, source.media),
    types=r".*(?:rss|atom)\+xml",
    signature=rb"(?:<[?!][^>]*>\s*)*<(?:rss|feed|rdf:RDF)[\s>]",
)
MARKDOWN = Reader(
    "page",
    "outfetch.convert.formats.markdown",
    lambda module, source: module.read_markdown(source.text, source.media, plain=source.format == "text"),
    types=r"text/(?:x-)?markdown",
    extensions=(".md", ".mdx", ".markdown", "/llms.txt"),
)
# Source code and data, which may quote much HTML, and which servers often take for something else by these endings.
_TEXT_ENDINGS = """txt text log csv tsv json jsonl ndjson yaml yml toml ini cfg conf properties sql diff patch rst adoc
tex js mjs cjs jsx ts mts cts tsx vue svelte astro css scss less py pyi rb go mod rs java kt scala swift c h cc cpp hpp
cs lua sh bash zsh ps1 bat cmd proto graphql srt vtt"""
TEXT = Reader("page", extensions=(*(f".{ending}" for ending in _TEXT_ENDINGS.split()), "/readme", "/changelog"))

# The first row that matches wins.
READERS = (HTML, PDF, OFFICE, NOTEBOOK, MHTML, IMAGE, FEED, MARKDOWN, TEXT)


def _numbered(number: int) -> Reader:
    return READERS[number]
