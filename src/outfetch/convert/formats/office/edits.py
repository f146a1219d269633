"""Edits to an office file's XML before anydoc reads it, where anydoc would lose text or show too much."""

import re

SLIDE_BREAK = "outfetchslidebreak"
# anydoc takes about 20 bytes of memory for each byte of XML, most of which only says how the text looks.
LARGE_XML_BYTES = 5_000_000

_LOOKS = re.compile(
    rb"(?:<w:(?:rFonts|sz|szCs|lang|color|kern|spacing|noProof|shd|jc|ind|tcW|vAlign|top|left|bottom|right|cnfStyle"
    rb"|proofErr|lastRenderedPageBreak|keepNext|keepLines|widowControl|snapToGrid|bCs|iCs)(?: [^<>]*)?/>"
    rb'| w(?::rsid\w*|14:(?:para|text)Id)="[0-9A-F]{8}")++'
)
_HIDDEN_RUN = re.compile(rb"<w:r(?: [^>]*)?><w:rPr>(?:<(?!/w:rPr|w:vanish)[^>]*>)*+<w:vanish ?/>.*?</w:r>", re.DOTALL)
_RUBY = re.compile(rb"<w:ruby>.*?<w:rubyBase>(.*?)</w:rubyBase>\s*</w:ruby>", re.DOTALL)
_SHAPE_TREE = re.compile(rb"<p:spTree\b[^<>]*(?<!/)>")
_SLIDE_NUMBER = re.compile(rb'<a:fld [^<>]*type="slidenum"[^<>]*(?<!/)>.*?</a:fld>', re.DOTALL)
_DRAWING_PAGE = re.compile(rb"<draw:page [^<>]*(?<!/)>")
_HIDDEN_CELLS = re.compile(rb'(<(?:\w+:)?(?:row|col) [^<>]*?)\bhidden="(?:1|true)"')
_UNCALCULATED = re.compile(rb'<c( r="\w+")?(?: s="\d+"| t="n")*><f>([^<]+)</f>(?:<v ?/>|<v></v>)?</c>')
_HIDDEN_SHEET = re.compile(rb' state="(?:hidden|veryHidden)"')


def word_document(xml: bytes) -> bytes:
    """Without hidden text. A word under a phonetic guide, which anydoc drops with its guide, becomes a plain one."""
    if len(xml) > LARGE_XML_BYTES:
        xml = _LOOKS.sub(b"", xml).replace(b"<w:rPr></w:rPr>", b"")
    return _RUBY.sub(rb"</w:r>\1<w:r>", _HIDDEN_RUN.sub(b"", xml))


def slide(xml: bytes) -> bytes:
    """anydoc does not say where a slide starts, so each is given a first shape that does."""
    shape = f"<p:sp><p:txBody><a:p><a:r><a:t>{SLIDE_BREAK}</a:t></a:r></a:p></p:txBody></p:sp>"
    return _SHAPE_TREE.sub(rb"\g<0>" + shape.encode(), xml)


def speaker_notes(xml: bytes) -> bytes:
    return _SLIDE_NUMBER.sub(b"", xml)


def open_slides(xml: bytes) -> bytes:
    """As `slide`, for OpenDocument."""
    box = f"<draw:text-box><text:p>{SLIDE_BREAK}</text:p></draw:text-box>"
    return _DRAWING_PAGE.sub(rf'\g<0><draw:frame presentation:class="title">{box}</draw:frame>'.encode(), xml)


def worksheet(xml: bytes) -> bytes:
    """With the rows and columns that a filter or a fold hides, and with each formula that has no stored value."""
    if b'hidden="' in xml:
        xml = _HIDDEN_CELLS.sub(rb"\1", xml)
    return _UNCALCULATED.sub(rb'<c\1 t="inlineStr"><is><t>=\2</t></is></c>', xml) if b"<f>" in xml else xml


def every_sheet(xml: bytes) -> bytes:
    """A workbook's list of sheets, with none hidden."""
    return _HIDDEN_SHEET.sub(b"", xml)
