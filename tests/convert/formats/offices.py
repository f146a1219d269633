"""Small office files and e-books, written out part by part."""

import zipfile
from io import BytesIO
from xml.sax.saxutils import escape, quoteattr

_OOXML = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_OOXML}/officeDocument/2006/relationships"
_DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
_ABOUT = "<dc:title>Guide</dc:title><dc:creator>Port Office</dc:creator><dc:language>en-GB</dc:language>"
_ODF_NAMES = {"draw": "drawing", "fo": "xsl-fo-compatible", "svg": "svg-compatible"}
_ODF = f'{_DC} xmlns:xlink="http://www.w3.org/1999/xlink" ' + " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{_ODF_NAMES.get(prefix, prefix)}:1.0"'
    for prefix in ("office", "text", "draw", "presentation", "table", "style", "fo", "svg", "form", "chart")
)
_SPACES = f'xmlns="{_OOXML}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}" ' + " ".join(
    f'xmlns:{prefix}="{_OOXML}/{path}"'
    for prefix, path in {
        "w": "wordprocessingml/2006/main",
        "p": "presentationml/2006/main",
        "a": "drawingml/2006/main",
        "c": "drawingml/2006/chart",
        "m": "officeDocument/2006/math",
        "mc": "markup-compatibility/2006",
    }.items()
)


def archive(parts):
    body = BytesIO()
    with zipfile.ZipFile(body, "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in parts.items():
            file.writestr(name, text)
    return body.getvalue()


def part(tag, content, attributes=""):
    """A part of Office Open XML."""
    return f"<{tag} {_SPACES} {attributes}>{content}</{tag}>"


def relationships(targets):
    """`targets` maps an id to a target. The id without its digits is the relationship's kind."""
    each = [
        f'<Relationship Id="{name}" Type="{_RELATIONS}/{name.rstrip("0123456789")}" Target={quoteattr(to)}'
        + (' TargetMode="External"/>' if "://" in to else "/>")
        for name, to in targets.items()
    ]
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{"".join(each)}</Relationships>'


def _related(name, content, related):
    """A part, and those that it refers to. `related` maps an id to an address, a content, or a content and its own."""
    folder, file = name.rsplit("/", 1)
    parts, targets = {name: content}, {}
    for key, each in related.items():
        if isinstance(each, str) and each.startswith("http"):
            targets[key] = each
        else:
            targets[key] = f"{file[:-4]}-{key}.xml"
            parts |= _related(f"{folder}/{targets[key]}", *(each if isinstance(each, tuple) else (each, {})))
    return parts | ({f"{folder}/_rels/{file}.rels": relationships(targets)} if targets else {})


def _ooxml(main, content, related):
    return archive(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OOXML}/package/2006/content-types"/>',
            "_rels/.rels": relationships({"officeDocument": main}),
            "docProps/core.xml": f"<core {_DC}>{_ABOUT}<created>2031-05-01T09:00:00Z</created></core>",
            **_related(main, content, related),
        }
    )


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{text if text.startswith('<') else run(text)}</w:p>"


def docx(body, **related):
    return _ooxml("word/document.xml", part("w:document", f"<w:body>{body}</w:body>"), related)


def shape(text, role="", box=None):
    """`text` is plain, or the XML of paragraphs. `box` has the left, the top, the width and the height."""
    placeholder = f"<p:ph {role}/>" if role else ""
    place = '<a:xfrm><a:off x="{}" y="{}"/><a:ext cx="{}" cy="{}"/></a:xfrm>'.format(*box) if box else ""
    words = text if text.startswith("<") else f"<a:p><a:r><a:t>{text}</a:t></a:r></a:p>"
    about = f"<p:nvSpPr><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr><p:spPr>{place}</p:spPr>"
    return f"<p:sp>{about}<p:txBody>{words}</p:txBody></p:sp>"


def slide(shapes, attributes="", **related):
    return part("p:sld", f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>", attributes), related


def pptx(*slides, **related):
    ids = "".join(f'<p:sldId id="{256 + n}" r:id="slide{n}"/>' for n in range(len(slides)))
    related |= {f"slide{n}": each for n, each in enumerate(slides)}
    return _ooxml("ppt/presentation.xml", part("p:presentation", f"<p:sldIdLst>{ids}</p:sldIdLst>"), related)


def row(number, *cells, attributes=""):
    """Each cell is a value, None, or a value and the index of its format."""
    written = []
    for letter, cell in zip("ABCDEFGHIJ", cells, strict=False):
        value, style = cell if isinstance(cell, tuple) else (cell, 0)
        if isinstance(value, str):
            written.append(f'<c r="{letter}{number}" s="{style}" t="inlineStr"><is><t>{escape(value)}</t></is></c>')
        elif value is not None:
            written.append(f'<c r="{letter}{number}" s="{style}"><v>{value}</v></c>')
    return f'<row r="{number}" {attributes}>{"".join(written)}</row>'


def sheet(rows, before="", after="", **related):
    return part("worksheet", f"{before}<sheetData>{rows}</sheetData>{after}"), related


def xlsx(sheets, strings=(), formats=(0, 14), fonts=(), options=""):
    """`sheets` maps a name to a sheet, or to its rows. A name that starts with "hidden" is hidden.

    A format is a code, or the number of a built-in one. Each has the font with its index.
    """
    listed = "".join(
        f'<sheet name="{name}" r:id="worksheet{n}" state="{"hidden" if name.startswith("hidden") else "visible"}"/>'
        for n, name in enumerate(sheets)
    )
    own = {code: 164 + n for n, code in enumerate(formats) if isinstance(code, str)}
    codes = "".join(f'<numFmt numFmtId="{n}" formatCode={quoteattr(code)}/>' for code, n in own.items())
    styles = "".join(f'<xf numFmtId="{own.get(code, code)}" fontId="{n}"/>' for n, code in enumerate(formats))
    looks = "".join(f"<font>{each}</font>" for each in fonts)
    items = (text if text.startswith("<") else f"<t>{text}</t>" for text in strings)
    related = {
        "sharedStrings": part("sst", "".join(f"<si>{each}</si>" for each in items)),
        "styles": part("styleSheet", f"<numFmts>{codes}</numFmts><fonts>{looks}</fonts><cellXfs>{styles}</cellXfs>"),
        **{f"worksheet{n}": sheet(each) if isinstance(each, str) else each for n, each in enumerate(sheets.values())},
    }
    return _ooxml("xl/workbook.xml", part("workbook", f"<sheets>{listed}</sheets>{options}"), related)


def open_part(content):
    return f"<office:document {_ODF}>{content}</office:document>"


def opendocument(kind, body, styles="", parts=()):
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    return archive(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": open_part(f"{content}<office:body><office:{kind}>{body}</office:{kind}></office:body>"),
            "meta.xml": f"<meta {_DC}>{_ABOUT}<creation-date>2031-05-01T09:00:00</creation-date></meta>",
            **dict(parts),
        }
    )


def epub(*chapters, parts=()):
    items = "".join(f'<item id="c{n}" href="text/c%20{n}.xhtml"/>' for n in range(len(chapters)))
    spine = "".join(f'<itemref idref="c{n}"/>' for n in range(len(chapters)))
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><head><link rel="stylesheet" href="../a.css"/></head>'
    page += "<body>{}</body></html>"
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>',
            "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf"><metadata {_DC}>{_ABOUT}'
            f"<dc:date>2031-05-01</dc:date></metadata><manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{f"text/c {n}.xhtml": page.format(html) for n, html in enumerate(chapters)},
            **dict(parts),
        }
    )
