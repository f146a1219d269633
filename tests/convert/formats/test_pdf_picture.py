import random
import struct
import zlib

import pytest

from outfetch.convert.formats.pdf.picture import LONGEST_SIDE, page_picture
from outfetch.convert.limits import MAX_IMAGE_BYTES
from outfetch.errors import UsageError
from tests.convert.formats.pdfs import make_pdf


def size_of(png):
    return struct.unpack(">II", png[16:24])


def test_the_page_that_was_named_is_drawn():
    png, page_count = page_picture(make_pdf([b"", b"1 0 0 rg 0 0 306 792 re f"]), 2)
    width, height = size_of(png)
    rows = zlib.decompress(png[41:-16])
    assert (page_count, height, len(rows)) == (2, LONGEST_SIDE, height * (1 + 3 * width))
    assert (rows[1:4], rows[-3:]) == (b"\xff\0\0", b"\xff\xff\xff")


@pytest.mark.parametrize("size", [(14400, 14400), (14400, 3), (5, 5)])
def test_any_page_is_drawn_at_the_same_size(size):
    assert max(size_of(page_picture(make_pdf([b""], size=size)).png)) == LONGEST_SIDE


def test_a_photograph_is_made_small_enough_for_a_model():
    noise = random.Random(0).randbytes(1568 * 1568 * 3)
    page = b"612 0 0 612 0 0 cm BI /W 1568 /H 1568 /BPC 8 /CS /RGB ID " + noise + b" EI"
    assert MAX_IMAGE_BYTES / 2 < len(page_picture(make_pdf([page], size=(612, 612))).png) <= MAX_IMAGE_BYTES


def test_a_page_that_is_not_there():
    with pytest.raises(UsageError, match="from #page=1 to #page=2"):
        page_picture(make_pdf([b"", b""]), 3)
