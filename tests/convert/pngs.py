"""Reads the little that the tests need of a PNG."""

import struct
from collections import Counter

import pypdfium2


def size_of(png):
    assert png.startswith(b"\x89PNG\r\n\x1a\n")
    return struct.unpack(">II", png[16:24])


def commonest_colour(png):
    """As PDFium decodes it: a PNG's data is a stream that a PDF can hold as it is."""

    data, position = b"", 8
    while position < len(png):
        length, kind = struct.unpack(">I4s", png[position : position + 8])
        data += png[position + 8 : position + 8 + length] * (kind == b"IDAT")
        position += length + 12
    (width, height), is_rgb = size_of(png), png[25] == 2
    assert is_rgb
    image = (
        f"/Subtype /Image /Width {width} /Height {height} /ColorSpace /DeviceRGB /BitsPerComponent 8"
        f" /Length {len(data)} /Filter /FlateDecode /DecodeParms << /Predictor 15 /Colors 3 /Columns {width} >>"
    )
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        b"<< /Type /Page /MediaBox [0 0 40 40] /Contents 4 0 R /Resources << /XObject << /I 5 0 R >> >> >>",
        b"<< /Length 22 >>\nstream\n40 0 0 40 0 0 cm /I Do\nendstream",
        b"<< %b >>\nstream\n%b\nendstream" % (image.encode(), data),
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(objects, 1))
    with pypdfium2.PdfDocument(b"%PDF-1.4\n" + body + b"trailer << /Root 1 0 R >>") as pdf:
        pixels = bytes(pdf[0].render(force_bitmap_format=pypdfium2.raw.FPDFBitmap_BGR, rev_byteorder=True).buffer)
    return Counter(pixels[start : start + 3].hex() for start in range(0, len(pixels), 3)).most_common(1)[0][0]
