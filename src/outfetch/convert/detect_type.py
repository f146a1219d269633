"""Picks the reader for a body, by its media type and first bytes. Light enough to import on every fetch."""

import re

from outfetch.convert.detect_html import WINDOW_CHARS, is_html, is_page
from outfetch.convert.registry import FEED, HTML, MARKDOWN, OFFICE, PDF, READERS, TEXT, Reader
from outfetch.errors import Code, FetchError

SNIFF_BYTES = 1024

_MEDIA_TYPE = re.compile(r"[a-z0-9*.+_-]{1,30}/[a-z0-9*.+_-]{1,100}")
_BINARY_TYPE = re.compile(
    r"(?:image|audio|video|font|model)/.*"
    r"|application/(?:x-)?(?:zip|zip-compressed|bzip2?|xz|zstd|tar|7z-compressed|rar-compressed|wasm|ogg|msword"
    r"|msi|executable|java-archive|protobuf|grpc|shockwave-flash|apple-diskimage|iso9660-image|font-.*"
    r"|.*\+zip|vnd\.(?:rar|sqlite3|android\..*|debian\..*|microsoft\..*|ms-.*|openxmlformats-.*|oasis\.opendocument\..*))"
)
# Binary types under which a reader may yet know the bytes. Servers often name the wrong one of these.
_READABLE_TYPE = re.compile(rf"image/.*|application/(?:x-)?zip(?:-compressed)?|{OFFICE.types}")
# Types that say nothing sure: servers give them to source code and playlists, whose endings other formats share.
_SHARED_TYPE = re.compile(
    r"model/.*|video/(?:mp2t|mpeg|vnd\.dlna\.mpeg-tts)|audio/(?:x-)?(?:mod|mpegurl|scpls)"
    r"|application/(?:x-)?(?:msdownload|g(?:un)?zip(?:-compressed)?)"
)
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
_CONTROL_BYTES = bytes(range(8)) + bytes(range(0x0E, 0x1B)) + bytes(range(0x1C, 0x20))
# A BOM, but not that of UTF-32, or else an XML declaration.
_UTF16_START = re.compile(rb"\xff\xfe(?!\0\0)|\xfe\xff|<\0\?\0|\0<\0\?")
_WIDE_TEXT = re.compile(rb"[\0\xfe\xff]{0,7}(?:[\t-\r -~]\0{1,3}){4}")
_BOMS = re.compile(rb"\A(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)+")


def media_type(content_type: str | None) -> str:
    """The header's type and subtype in lower case, or "" if it names none."""
    essence = (content_type or "").partition(";")[0].partition(",")[0].strip().lower()
    return essence if _MEDIA_TYPE.fullmatch(essence) else ""


def check_type(content_type: str | None, url: str | None = None) -> None:
    """Refuse a type that no reader takes, so that its body need not be downloaded."""
    media = media_type(content_type)
    if _is_binary_type(media, url) and not _READABLE_TYPE.fullmatch(media):
        raise not_text(media)


def reader_for(content_type: str | None, body: bytes, url: str | None = None) -> Reader:
    """Decide how to read a body from its first bytes, then its type, then its path. `url` may be a file's name.

    The first `SNIFF_BYTES` bytes are enough to learn its limit. More may be needed to tell HTML from other text.
    """
    head, media = body[:SNIFF_BYTES], media_type(content_type)
    is_wide = bool(_UTF16_START.match(head)) or "utf-16" in (content_type or "").lower()
    # Every sign is ASCII, so it can be seen before the charset is known.
    window = _BOMS.sub(b"", body[: 3 * WINDOW_CHARS].replace(b"\0", b"") if is_wide else body[: 2 * WINDOW_CHARS])
    start = window[:SNIFF_BYTES].lstrip()
    for reader in READERS:
        if reader.has_signature(head if reader.binary and is_wide else start):
            return reader
    named, by_path = next((reader for reader in READERS if reader.has_type(media)), None), reader_by_path(url)
    text = window.decode("latin-1")
    binary_type = _is_binary_type(media, url)
    vague = not binary_type and _says_little(media)
    if vague or binary_type or named is PDF:
        # Such as a login page, sent in a file's place, or a table that is offered as a workbook.
        is_named_text = by_path in (TEXT, MARKDOWN) and not is_page(text)
        if not is_named_text and start.startswith(b"<") and is_html(text, labelled=False):
            named, binary_type = HTML, False
        elif _PDF_SIGNATURE.search(head) and not is_named_text:  # PDF readers allow some bytes before the signature.
            return PDF
    if named is PDF and head:
        return PDF
    if OFFICE in (named, by_path) and head.startswith(b"PK"):
        return OFFICE
    if binary_type and named is not OFFICE:
        raise not_text(media)
    if not is_wide and _is_binary(head if media or by_path is TEXT else body, vague):
        raise binary_body(content_type, head)
    if media == "text/plain":
        named = None if by_path is HTML else by_path
    elif named is HTML or vague:
        if by_path in (TEXT, MARKDOWN) and not (named is HTML and start.startswith(b"<")):
            named = HTML if is_page(text) else by_path
        elif is_html(text, labelled=HTML in (named, by_path)):
            named = HTML
        else:
            named = None if by_path is HTML else by_path
    # Under an office type, text is nearly always CSV.
    return named if named and not named.binary else TEXT


def reader_by_path(url: str | None) -> Reader | None:
    """The reader that the ending of a URL's path, or of a file's name, speaks for."""
    path = (url or "").partition("#")[0].partition("?")[0].lower().replace("\\", "/")
    if "://" in path:  # A host such as docs.rs is no file.
        path = path.partition("://")[2].partition("/")[2]
    return next((reader for reader in READERS if f"/{path}".endswith(reader.extensions)), None)


def type_read_as(reader: Reader, media: str) -> str:
    """The media type to report for a text that `reader` took: its label, unless that names something else."""
    if reader is HTML:
        return media if HTML.has_type(media) else "text/html"
    if media and not (HTML.has_type(media) or _SHARED_TYPE.fullmatch(media) or _is_binary_type(media, None)):
        return media
    return "text/markdown" if reader is MARKDOWN else "application/xml" if reader is FEED else "text/plain"


def not_text(media: str) -> FetchError:
    return unsupported(f"The content type is {media}, which is not text.")


def binary_body(content_type: str | None, head: bytes) -> FetchError:
    if _WIDE_TEXT.match(head):
        return FetchError(
            Code.UNSUPPORTED_CONTENT_TYPE,
            "The body is binary data, or else text in UTF-32 or in UTF-16 with no byte order mark. To read UTF-16, "
            'save it and run `outfetch read FILE --content-type "text/plain; charset=utf-16le"`, or utf-16be.',
        )
    return unsupported(f"The body is binary data ({media_type(content_type) or 'no content type'}), not text.")


def _says_little(media: str) -> bool:
    """For a type that is not taken as binary: whether it leaves open what the body is."""
    if media.endswith(_TEXT_SUFFIXES):
        return False
    return not media or media in _VAGUE_TYPES or bool(_SHARED_TYPE.fullmatch(media) or _BINARY_TYPE.fullmatch(media))


def _is_binary_type(media: str, url: str | None) -> bool:
    if media.endswith(_TEXT_SUFFIXES) or _SHARED_TYPE.fullmatch(media) or not _BINARY_TYPE.fullmatch(media):
        return False
    return reader_by_path(url) not in (TEXT, MARKDOWN)


def _is_binary(body: bytes, vague: bool) -> bool:
    head = body[:SNIFF_BYTES]
    if vague and b"\0" in body:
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
