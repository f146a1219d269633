"""Picks the reader for a body, by its media type and first bytes. Light enough to import on every fetch."""

import re

from outfetch.convert.registry import HTML, OFFICE, PDF, READERS, TEXT, Reader
from outfetch.errors import Code, FetchError

SNIFF_BYTES = 1024


_MEDIA_TYPE = re.compile(r"[a-z0-9*.+_-]{1,30}/[a-z0-9*.+_-]{1,100}")
_BINARY_TYPE = re.compile(
    r"(?:image|audio|video|font|model)/.*"
    r"|application/(?:x-)?(?:zip|zip-compressed|gzip|bzip2?|xz|zstd|tar|7z-compressed|rar-compressed|wasm|ogg|msword"
    r"|msdownload|msi|executable|java-archive|protobuf|grpc|shockwave-flash|apple-diskimage|iso9660-image|font-.*"
    r"|.*\+zip|vnd\.(?:rar|sqlite3|android\..*|debian\..*|microsoft\..*|ms-.*|openxmlformats-.*|oasis\.opendocument\..*))"
)
# Binary types under which a reader may yet know the bytes. Servers often name the wrong one of these.
_READABLE_TYPE = re.compile(rf"image/.*|application/(?:x-)?zip(?:-compressed)?|{OFFICE.types}")
_TEXT_SUFFIXES = ("+xml", "+json", "/xml", "/json")
_VAGUE_TYPES = (
    "application/octet-stream",
    "binary/octet-stream",
    "application/binary",
    "application/download",
    "application/force-download",
    "application/x-download",
    "application/unknown",
    "unknown/unknown",
    "*/*",
)
_PDF_SIGNATURE = re.compile(rb"%PDF-\d\.\d[ \r\n%]")
_HTML_START = re.compile(rb"<(?:!doctype html|html|head|body|script|title|meta|div|h1|p)[\s>]", re.IGNORECASE)
_CONTROL_BYTES = bytes(range(8)) + bytes(range(0x0E, 0x1B)) + bytes(range(0x1C, 0x20))
_UTF16_BOMS = (b"\xff\xfe", b"\xfe\xff")


def media_type(content_type: str | None) -> str:
    """The header's type and subtype in lower case, or "" if it names none."""
    essence = (content_type or "").partition(";")[0].partition(",")[0].strip().lower()
    return essence if _MEDIA_TYPE.fullmatch(essence) else ""


def check_type(content_type: str | None) -> None:
    """Refuse a type that no reader takes, so that its body need not be downloaded."""
    media = media_type(content_type)
    if _is_binary_type(media) and not _READABLE_TYPE.fullmatch(media):
        raise not_text(media)


def reader_for(content_type: str | None, head: bytes, url: str | None = None) -> Reader:
    """Decide how to read a body from its first `SNIFF_BYTES` bytes, then its type, then its path."""
    head = head[:SNIFF_BYTES]
    media = media_type(content_type)
    start = head.lstrip(b"\xef\xbb\xbf \t\r\n")
    for reader in READERS:
        if reader.has_signature(start):
            return reader
    named = next((reader for reader in READERS if reader.has_type(media)), None)
    vague = not media or media in _VAGUE_TYPES
    if vague or _is_binary_type(media) or named is PDF:
        if _HTML_START.match(start):  # Such as a login page, sent in a file's place.
            return HTML
        if _PDF_SIGNATURE.search(head):  # PDF readers allow some bytes before the signature.
            return PDF
    if named is PDF and head:
        return PDF
    path = (url or "").partition("#")[0].partition("?")[0].lower()
    by_path = next((reader for reader in READERS if path.endswith(reader.extensions)), None)
    if OFFICE in (named, by_path) and head.startswith(b"PK"):
        return OFFICE
    if _is_binary_type(media) and named is not OFFICE:
        raise not_text(media)
    if _is_binary(head, content_type or "", vague):
        raise binary_body(content_type)
    if not media:
        return HTML
    if vague or media == "text/plain":
        named = by_path
    # Under an office type, text is nearly always CSV.
    return named if named and not named.binary else TEXT


def not_text(media: str) -> FetchError:
    return unsupported(f"The content type is {media}, which is not text.")


def binary_body(content_type: str | None) -> FetchError:
    return unsupported(f"The body is binary data ({media_type(content_type) or 'no content type'}), not text.")


def is_utf16(head: bytes, content_type: str | None) -> bool:
    return head.startswith(_UTF16_BOMS) or "utf-16" in (content_type or "").lower()


def _is_binary_type(media: str) -> bool:
    return not media.endswith(_TEXT_SUFFIXES) and bool(_BINARY_TYPE.fullmatch(media))


def _is_binary(head: bytes, content_type: str, vague: bool) -> bool:
    if is_utf16(head, content_type):
        return False
    if vague and b"\0" in head:
        return True
    # Text may hold a stray control character. Compressed data and images are about a tenth control characters.
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    return controls > 4 + len(head) // 25


def unsupported(cause: str) -> FetchError:
    return FetchError(
        Code.UNSUPPORTED_CONTENT_TYPE,
        f"{cause} outfetch reads HTML, PDF, office files, notebooks, Markdown, feeds, JSON, XML and plain text; "
        "save this file with `outfetch URL -o FILE`, or download it with another tool.",
    )
