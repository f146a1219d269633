"""Small PDFs, written out object by object."""

import zlib

from outfetch.convert.formats.pdf.reader import read_pdf

SCAN = b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q\n"
PICTURE = b"q 100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"
# Regular, bold, monospaced, one whose "x" is the x of formulas (U+1D465), one in Windows' encoding, Symbol, and one
# with no Unicode map.
FONTS = (
    "/F 3 0 R /B << /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold >>"
    " /M << /Type /Font /Subtype /Type1 /BaseFont /Courier >>"
    " /X << /Type /Font /Subtype /Type1 /BaseFont /CambriaMath /ToUnicode 7 0 R >>"
    " /W << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
    " /S << /Type /Font /Subtype /Type1 /BaseFont /Symbol >>"
    " /U << /Type /Font /Subtype /Type0 /BaseFont /Private /Encoding /Identity-H /DescendantFonts [<< /Type /Font"
    " /Subtype /CIDFontType2 /BaseFont /Private /DW 500"
    " /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>] >>"
)
_TO_MATH = "begincmap 1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <78> <D835DC65> endbfchar endcmap"


def drawn(*texts):
    """A page's content stream. Each text is x, y, its words, and perhaps its size and its font, one of FONTS."""

    def shown(x, y, words, size=11, font="F"):
        return f"BT /{font} {size} Tf {x} {y} Td ({words}) Tj ET"

    return "\n".join(shown(*text) for text in texts).encode("latin-1")


def prose(top):
    return [(60, top - 14 * line, "boats moor along the quay and pay their dues at the office") for line in range(5)]


def make_pdf(pages, *, bookmarks=(), title="", encrypted=False, annotations=(), size=(612, 792)):
    """A page is its lines of text, or the bytes of its content stream. A bookmark is a title and a page index.

    An annotation is the entries of its dictionary, and is on the first page.
    """
    first_bookmark = 8 + 2 * len(pages)
    kids = " ".join(f"{8 + 2 * index} 0 R" for index in range(len(pages)))
    annots = [f"{first_bookmark + len(bookmarks) + index} 0 R" for index in range(len(annotations))]
    fields = " ".join(name for name, entries in zip(annots, annotations, strict=True) if "/Widget" in entries)
    form = f"/AcroForm << /Fields [{fields}] >>" if fields else ""
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R /Lang (en-gb) {form} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /First {first_bookmark} 0 R >>" if bookmarks else "<< >>",
        f"<< /Title ({title}) /Author (Port Office) /CreationDate (D:20310501090000Z) >>",
        f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>",
        f"<< /Length {len(_TO_MATH)} >>\nstream\n{_TO_MATH}\nendstream",
    ]
    for index, page in enumerate(pages):
        if isinstance(page, str):
            page = (
                f"BT /F 10 Tf 50 760 Td 14 TL {' '.join(f'({line}) Tj T*' for line in page.splitlines())} ET".encode()
            )
        stream = zlib.compress(page).decode("latin-1")
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {size[0]} {size[1]}] /Contents {9 + 2 * index} 0 R"
            f" /Annots [{'' if index else ' '.join(annots)}]"
            f" /Resources << /Font << {FONTS} >> >> >>",
            f"<< /Length {len(stream)} /Filter /FlateDecode >>\nstream\n{stream}\nendstream",
        ]
    for number, (name, index) in enumerate(bookmarks, 1):
        following = f"/Next {first_bookmark + number} 0 R" if number < len(bookmarks) else ""
        objects.append(f"<< /Title ({name}) /Dest [{8 + 2 * index} 0 R /Fit] {following} >>")
    objects += [f"<< /Type /Annot {entries} >>" for entries in annotations]

    body, table = bytearray(b"%PDF-1.4\n"), ["0000000000 65535 f \n"]
    for number, text in enumerate(objects, 1):
        table.append(f"{len(body):010} 00000 n \n")
        body += f"{number} 0 obj\n{text}\nendobj\n".encode("latin-1")
    lock = f"/Encrypt 6 0 R /ID [<{'33' * 16}> <{'33' * 16}>]" if encrypted else ""
    trailer = f"trailer\n<< /Size {len(table)} /Root 1 0 R /Info 5 0 R {lock} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return bytes(body) + f"xref\n0 {len(table)}\n{''.join(table)}{trailer}".encode()


def rule(x0, y0, x1, y1):
    return f"\n{x0} {y0} m {x1} {y1} l S\n".encode()


def text_of(page, format="markdown", **options):
    """What one page is read as. It is a content stream, or a list of texts as for `drawn`."""
    pdf = make_pdf([page if isinstance(page, bytes) else drawn(*page)], **options)
    return read_pdf(pdf, format).content.removeprefix("[Page 1]\n\n")
