"""Small office files and e-books, written out part by part."""

import zipfile
from io import BytesIO

_OOXML = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_OOXML}/officeDocument/2006/relationships"
_DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
_ABOUT = "<dc:title>Guide</dc:title><dc:creator>Port Office</dc:creator><dc:language>en-GB</dc:language>"
_ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in (("office", "office"), ("text", "text"), ("draw", "drawing"), ("presentation", "presentation"))
)


def archive(parts):
    body = BytesIO()
    with zipfile.ZipFile(body, "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in parts.items():
            file.writestr(name, text)
    return body.getvalue()


def _relationships(*targets):
    each = [
        f'<Relationship Id="r{n}" Type="{_RELATIONS}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(targets)
    ]
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{"".join(each)}</Relationships>'


def _ooxml(main, parts):
    return archive(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types"/>',
            "_rels/.rels": _relationships(("officeDocument", main)),
            "docProps/core.xml": f"<core {_DC}>{_ABOUT}<created>2031-05-01T09:00:00Z</created></core>",
            **parts,
        }
    )


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def docx(body, comment=""):
    space = f'xmlns:w="{_OOXML}/wordprocessingml/2006/main"'
    parts = {"word/document.xml": f"<w:document {space}><w:body>{body}</w:body></w:document>"}
    if comment:
        parts["word/comments.xml"] = (
            f'<w:comments {space}><w:comment w:author="Clerk"><w:p>{run(comment)}</w:p></w:comment></w:comments>'
        )
    return _ooxml("word/document.xml", parts)


def pptx(*slides):
    """Each slide is a title, which may be empty, and a text."""
    spaces = (
        f'xmlns:p="{_OOXML}/presentationml/2006/main" xmlns:a="{_OOXML}/drawingml/2006/main" xmlns:r="{_RELATIONS}"'
    )

    def shape(text, role=""):
        words = f"<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody>"
        return f"<p:sp><p:nvSpPr><p:nvPr>{role}</p:nvPr></p:nvSpPr>{words}</p:sp>" if text else ""

    ids = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(slides)))
    parts = {
        "ppt/presentation.xml": f"<p:presentation {spaces}><p:sldIdLst>{ids}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": _relationships(*(("slide", f"slides/s{n}.xml") for n in range(len(slides)))),
    }
    for n, (title, text) in enumerate(slides):
        shapes = shape(title, '<p:ph type="title"/>') + shape(text)
        parts[f"ppt/slides/s{n}.xml"] = f"<p:sld {spaces}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>"
    return _ooxml("ppt/presentation.xml", parts)


def xlsx(sheets, strings=()):
    """`sheets` maps a name to its rows' XML. A name that starts with "hidden" is hidden. Style 1 is a date."""
    space = f'xmlns="{_OOXML}/spreadsheetml/2006/main"'
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n + 1}" r:id="r{n}" state="{"hidden" if "hidden" in name else "visible"}"/>'
        for n, name in enumerate(sheets)
    )
    targets = [("worksheet", f"worksheets/s{n}.xml") for n in range(len(sheets))]
    parts = {
        "xl/workbook.xml": f'<workbook {space} xmlns:r="{_RELATIONS}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _relationships(
            *targets, ("sharedStrings", "sharedStrings.xml"), ("styles", "styles.xml")
        ),
        "xl/sharedStrings.xml": f"<sst {space}>{''.join(f'<si><t>{text}</t></si>' for text in strings)}</sst>",
        "xl/styles.xml": f'<styleSheet {space}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
    }
    for n, rows in enumerate(sheets.values()):
        parts[f"xl/worksheets/s{n}.xml"] = f"<worksheet {space}><sheetData>{rows}</sheetData></worksheet>"
    return _ooxml("xl/workbook.xml", parts)


def opendocument(kind, body):
    return archive(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {_ODF}><office:body><office:{kind}>{body}</office:{kind}>"
            "</office:body></office:document-content>",
            "meta.xml": f"<meta {_DC}>{_ABOUT}<creation-date>2031-05-01T09:00:00</creation-date></meta>",
        }
    )


def epub(html):
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>',
            "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf"><metadata {_DC}>{_ABOUT}'
            '<dc:date>2031-05-01</dc:date></metadata><manifest><item id="a" href="a.xhtml" '
            'media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine></package>',
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{html}</body></html>',
        }
    )
