"""Word, PowerPoint, Excel, OpenDocument and EPUB files to a document, through anydoc."""

import re
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from xml.etree.ElementTree import ParseError

from outfetch.convert.characters import one_line, without_invisible
from outfetch.convert.detect_type import unsupported
from outfetch.convert.document import Document, Format, Heading
from outfetch.convert.formats.common import MAX_CHARS, described, joined, numbered, unreadable
from outfetch.convert.formats.markdown import read_markdown
from outfetch.convert.formats.office import edits, workbooks
from outfetch.convert.formats.office.package import Package
from outfetch.convert.registry import OFFICE_TYPES
from outfetch.errors import Code, FetchError
from outfetch.runtime.dependencies import require

require("anydoc")

import anydoc  # noqa: E402

NO_TEXT = "The document has no text. Its pictures are not read."
CUT = f"The text was cut after {MAX_CHARS:,} characters."
_EDITS = {
    "docx": {r"word/(?:document\d?|footnotes|endnotes)\.xml": edits.word_document},
    "pptx": {r"ppt/slides/[^/]+\.xml": edits.slide, r"ppt/notesSlides/[^/]+\.xml": edits.speaker_notes},
    "odp": {r"content\.xml": edits.open_slides},
    "xlsx": {r"xl/worksheets/[^/]+\.xml": edits.worksheet},
}
_INNER_LINK = re.compile(r'<a id="[^"<>]*"></a>(?:\n\n)?|(?<![!\\])\[((?:[^\[\]\\\n]|\\.){1,300}+)\]\(#[^()\s]*\)')
_SPEAKER_NOTES = re.compile(r"(?:^|(?<=\n\n))> (?=[^\n]*(?:\n>[^\n]*)*\Z)")
_BLANK_TABLE_HEAD = re.compile(r"^\|(?: +\|)+\n(\|(?: --- \|)+)\n(\|.*)", re.MULTILINE)


def read_office(body: bytes, format: Format) -> Document:
    try:
        return _read(body, format)
    except anydoc.EncryptedError:
        raise _encrypted() from None
    except anydoc.ResourceLimitError:
        raise FetchError(
            Code.TOO_LARGE, "The document is too large or too deeply nested once it is unpacked. Look for another copy."
        ) from None
    except (anydoc.ConvertError, zipfile.BadZipFile, zlib.error, ParseError, EOFError, NotImplementedError):
        raise _broken() from None


def _read(body: bytes, format: Format) -> Document:
    package = Package(body) if body.startswith(b"PK") else None
    # A password puts a modern file inside the old binary container, as a stream of this name.
    if package.is_encrypted if package else "EncryptedPackage".encode("utf-16-le") in body:
        raise _encrypted()
    kind = anydoc.format_from_bytes(body)
    if kind not in OFFICE_TYPES:
        raise unsupported("The body is an archive or other binary data, not text or a sound office file.")
    if package is None:
        media = "application/vnd.ms-excel" if kind == "xlsx" else OFFICE_TYPES[kind]
        return _whole(_markdown(body), media, format)
    if kind in ("pptx", "odp"):
        document = _slides(package, kind, format)
    elif kind == "xlsx":
        document = _workbook(package, format)
    elif kind == "docx":
        document = _word_document(package, format)
    else:
        document = _whole(_markdown(body), OFFICE_TYPES[kind], format)
    return described(document, **package.metadata())


def _markdown(body: bytes) -> str:
    markdown = without_invisible(anydoc.to_markdown_bytes(body, ocr="reject"))
    markdown = _INNER_LINK.sub(r"\1", markdown)  # Their targets are the converter's own inventions.
    # A table that names no header row gets a blank one. Its first row nearly always is the header.
    return _BLANK_TABLE_HEAD.sub(r"\2\n\1", markdown).strip()


def _whole(markdown: str, media: str, format: Format, notes: tuple[str, ...] = ()) -> Document:
    notes += (CUT,) if len(markdown) > MAX_CHARS else () if markdown else (NO_TEXT,)
    return replace(read_markdown(markdown[:MAX_CHARS], media, plain=format == "text"), notes=notes)


def _word_document(package: Package, format: Format) -> Document:
    markdown = _markdown(package.edited(_EDITS["docx"]))
    for comment in package.xml("word/comments.xml"):
        author = next((value for key, value in comment.items() if key.endswith("}author")), "")
        text = " ".join("".join(each.itertext()) for each in comment.iterfind(".//{*}p"))
        markdown += f"\n\n> Comment by {one_line(author) or 'a reader'}: {one_line(text)}"
    return _whole(markdown.strip(), OFFICE_TYPES["docx"], format)


def _slides(package: Package, kind: str, format: Format) -> Document:
    if kind == "pptx" and not any(name.startswith("ppt/slides/") for name in package.sizes):
        return _whole("", OFFICE_TYPES[kind], format)
    markdown = _markdown(package.edited(_EDITS[kind]))
    unmarked, *slides = map(str.strip, re.split(f"(?m)^.*{edits.SLIDE_BREAK}.*$", markdown))
    slides = [_SPEAKER_NOTES.sub("> Speaker notes: ", slide, count=1) for slide in slides]
    parts = numbered("Slide", [unmarked, *slides] if unmarked else slides, format)
    outline = [heading for part in parts for heading in part.headings or [Heading(2, part.name, part.start)]]
    return joined(parts, outline, OFFICE_TYPES[kind], () if unmarked or any(slides) else (NO_TEXT,))


def _workbook(package: Package, format: Format) -> Document:
    sheets = workbooks.sheets(package)
    shown = [sheet for sheet in sheets if format == "full" or not sheet.hidden]
    if workbooks.is_large(package):
        markdown = without_invisible(_first(workbooks.markdown_lines(package, shown), MAX_CHARS)).strip()
    else:
        unhide = {r"xl/workbook\.xml": edits.every_sheet} if format == "full" else {}
        markdown = _markdown(package.edited(_EDITS["xlsx"] | unhide))
        if markdown.startswith("|") and len(shown) == 1:  # anydoc names sheets only where there are several.
            markdown = f"## {one_line(shown[0].name)}\n\n{markdown}"
    hidden = len(sheets) - len(shown)
    notes = (f'Hidden sheets are left out: {hidden} of {len(sheets)}. format="full" has them.',) if hidden else ()
    return _whole(markdown, OFFICE_TYPES["xlsx"], format, notes)


def _first(lines: Iterable[str], chars: int) -> str:
    """The lines, up to the first that passes `chars`."""
    kept = []
    for line in lines:
        kept.append(line)
        if (chars := chars - len(line) - 1) < -2:
            break
    return "\n".join(kept)


def _encrypted() -> FetchError:
    return unreadable("The document is encrypted and needs a password. Open it and save a copy without one.")


def _broken() -> FetchError:
    return unreadable(
        "The document is broken: it is damaged or incomplete, and cannot be opened. Look for another copy."
    )
