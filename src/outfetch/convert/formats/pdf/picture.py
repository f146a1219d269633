"""Draws a page of a PDF, as a viewer shows it: with its comments and the values in its form."""

import math
import struct
import zlib
from contextlib import closing
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from outfetch.convert.formats.common import unreadable
from outfetch.convert.formats.pdf.opening import open_pdf
from outfetch.convert.limits import MAX_IMAGE_BYTES
from outfetch.errors import UsageError

# Vision models scale down what is larger. It is 134 dots an inch on A4, at which footnotes are legible.
LONGEST_SIDE = 1568


class Picture(NamedTuple):
    """One page, drawn."""

    png: bytes
    page_count: int
    """Of the whole PDF."""


def page_picture(body: bytes, number: int = 1) -> Picture:
    """Page `number`, counted from 1, within LONGEST_SIDE pixels and MAX_IMAGE_BYTES. Call it in a worker.

    Raises UsageError if the PDF has no such page, and FetchError if it is encrypted or broken.
    """
    with closing(open_pdf(body)) as pdf:
        if not 1 <= number <= len(pdf):
            raise UsageError(f"The PDF has no page {number}. Name one from #page=1 to #page={len(pdf)}.")
        try:
            with closing(pdf[number - 1]) as page:
                side = LONGEST_SIDE
                while len(png := _png(drawn(page, side))) > MAX_IMAGE_BYTES:  # A photograph hardly compresses.
                    side = int(side * 0.95 * math.sqrt(MAX_IMAGE_BYTES / len(png)))
        except pypdfium2.PdfiumError:
            raise unreadable(f"Page {number} of the PDF is broken, and cannot be drawn. Try another page.") from None
        return Picture(png, len(pdf))


def drawn(page: pypdfium2.PdfPage, longest_side: int) -> pypdfium2.PdfBitmap:
    """In RGB, three bytes a pixel."""
    return page.render(
        # A little less, since each side is rounded up.
        scale=(longest_side - 0.01) / max(page.get_size()),
        force_bitmap_format=raw.FPDFBitmap_BGR,
        rev_byteorder=True,
    )


def _png(bitmap: pypdfium2.PdfBitmap) -> bytes:
    """PDFium writes no image files, and Pillow would be a large dependency for one that is this plain."""
    with closing(bitmap):
        pixels, stride, width, height = bytes(bitmap.buffer), bitmap.stride, bitmap.width, bitmap.height
    # Each row starts with its filter, of which 0 is none.
    rows = b"".join(b"\0" + pixels[start : start + width * 3] for start in range(0, height * stride, stride))
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
