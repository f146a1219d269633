import random
import re
import sys

import pytest

import outfetch
from outfetch.convert.formats.pdf import reader
from outfetch.convert.formats.pdf.pages import COVER
from outfetch.convert.formats.pdf.text import ordinary
from outfetch.convert.run import read_async
from outfetch.errors import FetchError
from tests.convert.formats.pdfs import PICTURE, drawn, make_pdf, prose, text_of


def test_pdf_pages_and_bookmarks():
    pdf = make_pdf(["Intro\nwords", "more\nFees\nten", PICTURE], bookmarks=[("Intro", 0), ("Fees", 1)], title="Guide")
    document = outfetch.read(pdf, "application/pdf", format="raw")
    assert document.content == "[Page 1]\n\nIntro\nwords\n\n[Page 2]\n\nmore\nFees\nten\n\n[Page 3]"
    assert document.title == "Guide"
    assert [(each.title, each.start) for each in document.headings] == [
        ("Intro", 0),
        ("Fees", document.content.index("Fees")),
    ]
    assert document.anchors["page=2"] == document.content.index("[Page 2]")
    assert "is missing: page 3." in document.notes[0]


async def test_a_long_pdf_is_outlined_by_page():
    document = await read_async(make_pdf([f"Leaf {number}" for number in range(2000)]), None, None)
    assert document.content.endswith("[Page 2000]\n\nLeaf 1999")
    assert document.headings[-1].title == "Page 2000"
    assert document.notes == ()


@pytest.mark.parametrize(
    ("pdf", "cause"),
    [
        (make_pdf([PICTURE]), "is scanned"),
        (make_pdf(["a"], encrypted=True), "encrypted"),
        (b"%PDF-1.4\n" + bytes(range(256)), "broken"),
    ],
    ids=["scanned", "encrypted", "broken"],
)
def test_unreadable_pdfs_say_why(pdf, cause):
    with pytest.raises(FetchError, match=cause):
        outfetch.read(pdf, "application/pdf")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the child's memory limit")
def test_a_pdf_that_exhausts_the_engine_is_an_error():
    with pytest.raises(FetchError, match="ran out of memory"):
        outfetch.read(make_pdf([b"BT /F 1 Tf " + b"(a) Tj " * 4_000_000 + b"ET"]))


def test_headings_and_a_table():
    rows = [("Berth", "Length", "Fee"), ("North", "12", "30"), ("South", "18", "45"), ("East", "25", "70")]
    cells = [(60 + 120 * x, 560 - 16 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row)]
    page = drawn((60, 700, "Harbour dues", 20), *prose(670), *cells, *prose(450))
    document = outfetch.read(make_pdf([page], title="Dues"))
    assert "# Harbour dues\n" in document.content
    assert "| Berth | Length | Fee |\n|---|---|---|\n| North | 12 | 30 |\n" in document.content
    assert [(each.title, each.start) for each in document.headings] == [("Harbour dues", document.content.index("#"))]
    assert (document.title, document.author) == ("Dues", "Port Office")
    assert (document.published, document.language) == ("2031-05-01", "en-GB")
    assert "#" not in outfetch.read(make_pdf([page]), format="text").content


def test_columns_drawn_across_are_read_down():
    left = [
        "Barges enter the upper lock",
        "and wait while the keeper",
        "lets the water drain away",
        "before they leave.",
    ]
    right = [
        "Rowing boats are carried",
        "along the towpath instead",
        "and put back in the water",
        "below the old weir.",
    ]
    lines = [(x, 700 - 14 * row, text) for row in range(4) for x, text in ((60, left[row]), (330, right[row]))]
    assert outfetch.read(make_pdf([drawn(*lines)])).content.split() == " ".join(["[Page 1]", *left, *right]).split()


def test_running_heads_go_and_footnotes_stay():
    def page(number, chapter, remark):
        head = [(60, 750, f"Chapter on {chapter}"), (520, 750, str(number + 40))]
        return drawn(*head, *prose(700), (60, 90, f"{number} {remark}"), (250, 40, "Harbour Office handbook"))

    notes = ["See the tide tables.", "Except on Sundays.", "In metres.", "Ask the keeper.", "Since the flood."]
    pdf = make_pdf([page(n + 1, "tides" if n < 4 else "dues", note) for n, note in enumerate(notes)])
    content = outfetch.read(pdf).content
    assert all(note in content for note in notes)
    assert not any(word in content for word in ("handbook", "43"))
    assert re.findall(r"Chapter on \w+", content) == ["Chapter on tides", "Chapter on dues"]
    assert outfetch.read(pdf, format="full").content.count("Harbour Office handbook") == 5


def test_a_bookmark_makes_its_line_a_heading():
    pdf = make_pdf([drawn(*prose(700), (60, 590, "2.1 Fees"), *prose(550))], bookmarks=[("Fees", 0)])
    document = outfetch.read(pdf)
    assert document.content[document.headings[0].start :].startswith("# 2.1 Fees\n")
    assert document.anchors["fees"] == document.headings[0].start


def test_radicals_and_ligatures_become_ordinary_characters():
    assert (
        ordinary("\u2f54位\u2fbc于\u2f00\u2f76 \u2ed3\u2ed4 o\ufb03ce x² re\x01port")
        == "水位高于一米 长门 office x² report"
    )


def page_of(*texts):
    return text_of(texts)


def test_a_listing_keeps_its_lines_and_indents():
    code = [(60, 600, "for boat in quay:"), (86.4, 586, "charge[boat] = 10"), (60, 558, "# Done")]
    content = page_of(*prose(700), *((*line, 11, "M") for line in code), *prose(520))
    assert "office\n\n```\nfor boat in quay:\n    charge[boat] = 10\n\n# Done\n```\n\nboats" in content


def test_prose_that_starts_a_line_with_code_stays_prose():
    lines = prose(700)
    lines[2] = (60, 672, "moor) Tj /F 11 Tf ( is called along the quay to pay all dues at the office", 11, "M")
    assert "\n" not in page_of(*lines)


def test_lists_and_short_lines_keep_their_breaks():
    items = [(60, 600, "- Ropes"), (80, 586, "- Spare ropes"), (60, 572, "- Fenders")]
    content = page_of(*prose(700), *items, (60, 530, "1 Quay Street"), (60, 516, "Port Ellen"))
    assert content.endswith("\n\n- Ropes\n  - Spare ropes\n- Fenders\n\n1 Quay Street\nPort Ellen")


@pytest.mark.parametrize(
    ("line", "font", "shown"),
    [
        ("Mooring fees", "B", "# Mooring fees"),
        ("2.1 Mooring fees", "F", "### 2.1 Mooring fees"),
        ("IV. MOORING FEES", "F", "## IV. MOORING FEES"),
        ("Table 2: Mooring fees", "B", "Table 2: Mooring fees"),
        ("Pay before you moor.", "B", "Pay before you moor."),
        ("2.5 metres at low water", "F", "2.5 metres at low water"),
        ("# Not a heading", "F", "\\# Not a heading"),
    ],
)
def test_which_lines_in_the_size_of_the_body_are_headings(line, font, shown):
    assert page_of(*prose(700), (60, 600, line, 11, font), *prose(560)).split("\n\n")[1] == shown


@pytest.mark.parametrize("turn", [b"0 1 -1 0 612 0 cm ", b"0 -1 1 0 0 792 cm "])
def test_a_page_that_is_set_sideways_reads_as_an_upright_one(turn):
    page = drawn((60, 500, "Harbour dues", 20), *prose(470))
    assert reader.read_pdf(make_pdf([turn + page]), "markdown") == reader.read_pdf(make_pdf([page]), "markdown")


def test_a_book_says_in_place_that_its_cover_is_an_image():
    document = reader.read_pdf(make_pdf([PICTURE, *[drawn(*prose(600))] * 9]), "markdown")
    assert (document.content.split("\n\n")[1], document.notes) == (COVER, ())


def test_the_letters_of_formulas_are_kept():
    assert "\n\nx = 12\n\n" in page_of(*prose(700), (200, 600, "x = 12", 11, "X"), *prose(560))


@pytest.mark.parametrize("seed", range(30))
def test_no_word_is_lost_wherever_it_stands(seed):
    chance = random.Random(seed)
    places = chance.sample([(x, y) for x in range(60, 540, 80) for y in range(140, 640, 16)], chance.randint(1, 120))
    texts = [(x, y, f"w{x}at{y}", chance.choice((8, 11, 11, 14)), chance.choice("FFFBM")) for x, y in places]
    assert sorted(re.findall(r"w\d+at\d+", page_of(*texts))) == sorted(text[2] for text in texts)
