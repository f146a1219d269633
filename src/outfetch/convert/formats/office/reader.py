"""Word, PowerPoint, Excel, OpenDocument, RTF and EPUB files to a document: tells the format, and runs its reader.

Each reader is imported when it is needed, since a process seldom meets more than one or two formats.
"""

import struct
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from lzma import LZMAError
from xml.etree.ElementTree import ParseError

from outfetch.convert.detect_type import unsupported
from outfetch.convert.document import Document, Format, Heading
from outfetch.convert.formats.common import MAX_CHARS, described, joined, numbered
from outfetch.convert.formats.markdown import read_markdown
from outfetch.convert.formats.office.errors import broken, past_limit
from outfetch.convert.formats.office.output import HOW_TO_SEE, Block, Output, pieces
from outfetch.convert.formats.office.package import Package
from outfetch.convert.registry import OFFICE_TYPES
from outfetch.errors import FetchError

NO_TEXT = "The document has no text."
DAMAGED = "A part of the file is missing or damaged, so the text may lack something. Look for another copy."
CUT = f"The text was cut at its limit of {MAX_CHARS:,} characters. For the rest, and any later sheets, {HOW_TO_SEE}."

# What a missing part, a cut record or a wrong offset raises.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    LZMAError,
    ParseError,
    struct.error,
    EOFError,
    OSError,
    LookupError,
    ValueError,
    OverflowError,
    NotImplementedError,
)


def read_office(body: bytes, format: Format) -> Document:
    output = Output(format)
    body = body.lstrip(b"\xef\xbb\xbf \t\r\n")  # A server's script may print these before the file.
    try:
        if body.startswith(b"PK"):
            package = Package(body)
            document = _zipped(package, output)
            return described(
                replace(document, notes=document.notes + (DAMAGED,) * package.is_damaged), **package.metadata()
            )
        if body.startswith(b"\xd0\xcf"):
            return _binary(body, output)
        from outfetch.convert.formats.office.rtf.reader import Rtf

        rtf = Rtf(body, output)
        return described(_text(rtf.blocks(), "rtf", output), **rtf.metadata)
    except RecursionError:
        raise past_limit("nests its parts more deeply than the limit of about 300 levels") from None
    except _DAMAGE as error:
        raise broken() from error


def _zipped(package: Package, output: Output) -> Document:
    usual = ("word/document.xml", "xl/workbook.xml", "ppt/presentation.xml")
    part = next(filter(package.__contains__, (package.relationships("").first("officeDocument"), *usual)), "")
    match "binary" if part.endswith(".bin") else part and package.tree(part).root.tag:
        case "document":
            from outfetch.convert.formats.office.ooxml.docx import read_docx

            return _text(read_docx(package, part, output), "docx", output)
        case "workbook":
            from outfetch.convert.formats.office.ooxml.xlsx import read_xlsx

            return _text(read_xlsx(package, part, output), "xlsx", output)
        case "binary":
            from outfetch.convert.formats.office.binary.xlsb import read_xlsb

            return _text(read_xlsb(package, part, output), "xlsb", output)
        case "presentation":
            from outfetch.convert.formats.office.ooxml.pptx import read_pptx

            return _slides(read_pptx(package, part, output), "pptx", output)
    if package.book_part:
        from outfetch.convert.formats.office.epub import read_epub

        return _text(read_epub(package, output), "epub", output)
    if "content.xml" in package or "encrypted-package" in package:
        from outfetch.convert.formats.office.odf.reader import OpenDocument

        file = OpenDocument(package, output)
        return _slides(file.slides(), "odp", output) if file.kind == "odp" else _text(file.blocks(), file.kind, output)
    raise _other_data()


def _binary(body: bytes, output: Output) -> Document:
    from outfetch.convert.formats.office.binary.container import Container

    container = Container(body)
    if "WordDocument" in container:
        from outfetch.convert.formats.office.binary.doc import read_doc

        document = _text(read_doc(container, output), "doc", output)
    elif "PowerPoint Document" in container:
        from outfetch.convert.formats.office.binary.ppt import read_ppt

        document = _slides(read_ppt(container, output), "ppt", output)
    elif "Workbook" in container or "Book" in container:
        from outfetch.convert.formats.office.binary.xls import read_xls

        document = _text(read_xls(container, output), "xls", output)
    else:
        raise _other_data()
    return described(document, **container.metadata())


def _text(blocks: Iterable[Block], kind: str, output: Output) -> Document:
    markdown = _markdown(blocks, output)
    return _with_notes(
        read_markdown(markdown, OFFICE_TYPES[kind], plain=output.format == "text"), output, bool(markdown)
    )


def _slides(slides: Iterable[list[Block]], kind: str, output: Output) -> Document:
    parts = numbered("Slide", (_markdown(blocks, output) for blocks in slides), output.format)
    outline = [heading for part in parts for heading in part.headings or [Heading(2, part.name, part.start)]]
    has_text = any("\n" in part.text for part in parts)
    return _with_notes(joined(parts, outline, OFFICE_TYPES[kind]), output, has_text)


def _markdown(blocks: Iterable[Block], output: Output) -> str:
    """The blocks and their afterword, up to the last whole line that fits."""

    def with_afterword() -> Iterable[Block]:
        yield from blocks
        yield from output.afterword()

    kept, room = [], MAX_CHARS
    for piece in pieces(with_afterword()):
        if len(piece) > room:
            output.is_cut = True
            whole_lines = piece[: room + 1].rpartition("\n")[0]
            kept.append(whole_lines if whole_lines.strip() else piece[:room])
            break
        kept.append(piece)
        room -= len(piece)
    return "".join(kept).strip()


def _with_notes(document: Document, output: Output, has_text: bool) -> Document:
    notes = (*document.notes, *[CUT] * output.is_cut, *[NO_TEXT] * (not has_text), *output.notes)
    return replace(document, notes=notes, partial=output.is_partial, cut=document.cut or output.is_cut)


def _other_data() -> FetchError:
    return unsupported("The body is an archive or other binary data, not text or a sound office file.")
