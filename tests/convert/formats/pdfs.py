"""Small PDFs, written out object by object."""

import zlib

PICTURE = b"q 100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"
# Regular, bold, monospaced, and one whose "x" is the x of formulas, U+1D465.
FONTS = (
    "/F 3 0 R /B << /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold >>"
    " /M << /Type /Font /Subtype /Type1 /BaseFont /Courier >>"
    " /X << /Type /Font /Subtype /Type1 /BaseFont /CambriaMath /ToUnicode 7 0 R >>"
)
_TO_MATH = "begincmap 1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <78> <D835DC65> endbfchar endcmap"


def drawn(*texts):
    """A page's content stream. Each text is x, y, its words, and perhaps its size and its font, one of FONTS."""

    def shown(x, y, words, size=11, font="F"):
        return f"BT /{font} {size} Tf {x} {y} Td ({words}) Tj ET"

    return "\n".join(shown(*text) for text in texts).encode("latin-1")


def prose(top):
    return [(60, top - 14 * line, "boats moor along the quay and pay their dues at the office") for line in range(5)]


def make_pdf(pages, *, bookmarks=(), title="", encrypted=False):
    """A page is its lines of text, or the bytes of its content stream. A bookmark is a title and a page index."""
    first_bookmark = 8 + 2 * len(pages)
    kids = " ".join(f"{8 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R /Lang (en-gb) >>",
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
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {9 + 2 * index} 0 R"
            f" /Resources << /Font << {FONTS} >> >> >>",
            f"<< /Length {len(stream)} /Filter /FlateDecode >>\nstream\n{stream}\nendstream",
        ]
    for number, (name, index) in enumerate(bookmarks, 1):
        following = f"/Next {first_bookmark + number} 0 R" if number < len(bookmarks) else ""
        objects.append(f"<< /Title ({name}) /Dest [{8 + 2 * index} 0 R /Fit] {following} >>")

    body, table = bytearray(b"%PDF-1.4\n"), ["0000000000 65535 f \n"]
    for number, text in enumerate(objects, 1):
        table.append(f"{len(body):010} 00000 n \n")
        body += f"{number} 0 obj\n{text}\nendobj\n".encode("latin-1")
    lock = f"/Encrypt 6 0 R /ID [<{'33' * 16}> <{'33' * 16}>]" if encrypted else ""
    trailer = f"trailer\n<< /Size {len(table)} /Root 1 0 R /Info 5 0 R {lock} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return bytes(body) + f"xref\n0 {len(table)}\n{''.join(table)}{trailer}".encode()
