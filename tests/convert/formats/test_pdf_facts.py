"""A PDF's text holds what its page shows, or a note says what it lacks."""

import pytest

from outfetch.convert.formats.pdf.fonts import Font, decode
from outfetch.convert.formats.pdf.hyphens import BREAK, mended
from outfetch.convert.formats.pdf.lines import Line, Word
from outfetch.convert.formats.pdf.paragraphs import paragraphs
from outfetch.convert.formats.pdf.reader import read_pdf
from tests.convert.formats.pdfs import SCAN, drawn, make_pdf, prose, rule, text_of

MANUSCRIPT = [
    "The keeper records the water level each morning and posts it on",
    "the board beside the gate. Boats that draw more than the depth of",
    "metres given there must wait in the upper basin until the keeper has",
    "let more water down from the reservoir above the village, which is",
    "slow work in summer, when the feeder is nearly dry, and quick in rain.",
]


def shown(operators):
    return f"\nBT /F 10 Tf 60 600 Td {operators} ET".encode("latin-1")


@pytest.mark.parametrize(
    ("operators", "text"),
    [
        ("(holds 10) Tj /F 7 Tf 4 Ts (4) Tj /F 10 Tf 0 Ts ( litres) Tj", "holds 10^4 litres"),
        ("(holds 10) Tj 4 Ts (4) Tj 0 Ts ( litres) Tj", "holds 10^4 litres"),
        ("(at 10) Tj /F 7 Tf 4 Ts (-3) Tj /F 10 Tf 0 Ts (, or less) Tj", "at 10^-3, or less"),
        ("(pure H) Tj /F 7 Tf -2 Ts (2) Tj /F 10 Tf 0 Ts (O) Tj", "pure H_2O"),
        ("(take 2) Tj /F 7 Tf 4 Ts (n+1) Tj /F 10 Tf 0 Ts ( steps) Tj", "take 2^(n+1) steps"),
        ("(the 1) Tj /F 7 Tf 4 Ts (st) Tj /F 10 Tf 0 Ts ( lock) Tj", "the 1st lock"),
        ("(S) Tj /F 7 Tf (MALL) Tj /F 10 Tf ( capitals) Tj", "SMALL capitals"),
        ("/W 10 Tf (wait 2\xad6 minutes) Tj", "wait 2-6 minutes"),
        ("(x ) Tj /S 10 Tf (\xa3) Tj /F 10 Tf ( 5) Tj", "x ≤ 5"),
        ("(M\x01ller) Tj", "M\ufffdller"),
        ("[(G\xc8) 444 (odel)] TJ", "Gödel"),
    ],
)
def test_signs_and_numbers_stay_what_they_are(operators, text):
    assert text_of(shown(operators)) == text


def test_an_underscore_that_is_drawn_as_a_rule():
    assert (
        text_of(drawn((60, 600, "set max", 10), (99, 600, "size", 10)) + rule(95.6, 600, 98.6, 600)) == "set max_size"
    )


def test_a_fraction_does_not_join_the_number_before_it():
    page = drawn((60, 600, "add 1", 10), (86, 604, "1", 7), (86, 596, "2", 7), (94, 600, "cups", 10))
    assert text_of(page + rule(86, 602.5, 90, 602.5)) == "add 1 1/2 cups"


@pytest.mark.parametrize(
    ("name", "codes", "text"),
    [("Wingdings", "\uf0fc\uf0fe\uf0a8", "✓☑☐"), ("Wingdings-Regular", "ü", "✓"), ("SymbolMT", "\uf06d\uf0b3", "μ≥")],
)
def test_the_symbol_fonts_of_word(name, codes, text):
    word = Word(codes, 0, 9, 9, 9, Font(name), 0)
    decode(word.font, [word], {})
    assert word.text == text


@pytest.mark.parametrize(
    ("mark", "annotation", "text"),
    [
        (rule(84, 603, 96, 603), None, "pay ~~40~~60 now"),
        (b"\n84 602.7 12 0.6 re f", None, "pay ~~40~~60 now"),
        (b"", "/Subtype /StrikeOut /Rect [84 597 96 610]", "pay ~~40~~60 now"),
        (rule(84, 598.5, 96, 598.5), None, "pay 4060 now"),
        (rule(10, 603, 500, 603), None, "pay 4060 now"),
    ],
    ids=["line", "rectangle", "annotation", "underline", "grid line"],
)
def test_struck_text(mark, annotation, text):
    page = drawn(*prose(700), (60, 600, "pay 4060 now", 10, "M")) + mark
    assert text in text_of(page, annotations=[annotation] if annotation else [])


def test_plain_text_says_what_is_struck():
    page = drawn((60, 600, "pay 4060 now", 10, "M")) + rule(84, 603, 96, 603)
    assert text_of(page, "text") == "pay (struck out: 40)60 now"


def link_to(target, rect):
    return f"/Subtype /Link /Rect [{rect}] /A << /S /URI /URI ({target}) >>"


def test_links_are_kept_wherever_they_lie():
    page = [(60, 700, "See the tolls, and pay."), (60, 600, "curl tides", 10, "M"), (60, 500, "https://example.com/")]
    annotations = [
        link_to("https://example.com/tolls", "82 697 122 710"),
        link_to("https://example.com/code", "60 597 120 610"),
        link_to("https://example.com/", "60 497 170 510"),
        link_to("https://example.com/logo", "400 100 450 150"),
        link_to("javascript:pay", "60 697 80 710"),
    ]
    assert text_of(page, annotations=annotations) == (
        "See [the tolls](https://example.com/tolls), and pay.\n\n```\ncurl tides\n```\n[Link](https://example.com/code)"
        "\n\nhttps://example.com/\n\n[Link](https://example.com/logo)"
    )


def test_comments_follow_their_page():
    annotations = [
        "/Subtype /Highlight /Rect [82 697 122 710] /T (Ana) /Contents (Which ones?)",
        "/Subtype /Text /Rect [300 300 320 320] /Contents (Ask Bo)",
        "/Subtype /Text /Rect [300 300 320 320] /Contents (Hidden) /F 2",
        "/Subtype /Stamp /Rect [300 400 400 420] /Name /Approved",
    ]
    assert text_of([(60, 700, "See the tolls, and pay.")], annotations=annotations).split("\n\n")[1:] == [
        'Comment by Ana on "the tolls": Which ones?',
        "Comment: Ask Bo",
        "Stamp: Approved",
    ]


@pytest.mark.parametrize(
    ("entries", "value"),
    [
        ("/FT /Btn /V /Yes /AS /Yes", "[x]"),
        ("/FT /Btn /V /Off /AS /Off", "[ ]"),
        ("/FT /Btn /Ff 32768 /V /Yearly /AS /Yearly", "[x]"),
        ("/FT /Tx /V (Grey Heron)", "Grey Heron"),
        ("/FT /Tx /Ff 8192 /V (secret)", "******"),
        ("/FT /Ch /Ff 131072 /Opt [[(7) (North)] [(2) (South)]] /V (2)", "South"),
    ],
)
def test_a_field_stands_by_its_label(entries, value):
    widget = f"/Subtype /Widget /T (field) /Rect [100 597 200 611] {entries}"
    assert text_of([(60, 600, "Answer"), (60, 560, "Next")], annotations=[widget]) == f"Answer {value}\n\nNext"


def test_the_ticks_of_a_printed_form():
    page = drawn((76, 600, "Water"), (76, 584, "Power")) + b"\n60 599 10 10 re S 60 583 10 10 re S\n"
    assert text_of(page) == "Water\nPower"
    assert text_of(page + b"62 588 m 64 585 l 68 591 l S") == "[ ] Water\n[x] Power"


@pytest.mark.parametrize(("x", "size", "step"), [(36, 9, 1), (36, 11, 1), (420, 9, 1), (36, 7, 5)])
def test_line_numbers_stay_out_of_sentences(x, size, step):
    lines = [(60, 700 - 14 * row, text) for row, text in enumerate(MANUSCRIPT * 3)]
    page = lines + [(x, 700 - 14 * row, str(40 + row), size) for row in range(0, 15, step)]
    assert text_of(page) == text_of(lines)
    assert "(line 45)" in text_of(page, "full")


def test_the_numbers_of_a_list_stay():
    items = ["Tie up at the quay by the office.", "Pay the keeper what is due.", "Wait for the gate.", "Go on."]
    page = [
        each
        for row, item in enumerate(items)
        for each in ((40, 700 - 14 * row, str(row + 1)), (60, 700 - 14 * row, item))
    ]
    assert text_of(page).split() == " ".join(f"{row + 1} {item}" for row, item in enumerate(items)).split()


def with_margins(heads, y=750):
    return read_pdf(make_pdf([drawn((60, y, head), *prose(600)) for head in heads]), "markdown").content


@pytest.mark.parametrize("y", [750, 40])
@pytest.mark.parametrize(
    "heads",
    [
        [f"Invoice {7310 + page}" for page in range(12)],
        [f"Question {page + 1}" for page in range(3)],
        [f"{page + 1} May 2031" for page in range(8)],
        [str(7310 + page) for page in range(8)],
        ["Status: paid", "Status: due", "Status: paid", "Status: paid"],
        [f"Invoice {7310 + page} - Page {page + 1}" for page in range(8)],
    ],
    ids=lambda heads: heads[0],
)
def test_a_line_in_the_margin_that_tells_pages_apart_stays(heads, y):
    pages = with_margins(heads, y).split("[Page ")[1:]
    assert all(head in page for head, page in zip(heads, pages, strict=True))


@pytest.mark.parametrize("head", ["Page {} of 9", "- {} -", "{}", "Harbour report 2031", "Handbook | {}"])
def test_a_running_head_goes(head):
    assert with_margins([head.format(page + 1) for page in range(9)]) == with_margins([""] * 9)


def test_a_running_head_with_a_reference_is_kept_once():
    assert with_margins(["Invoice 7311"] * 4).count("Invoice 7311") == 1


def notes_on(page):
    return " ".join(read_pdf(make_pdf([drawn(*prose(700)), page]), "markdown").notes)


def test_a_scan_with_a_stamp_gets_a_note():
    note = notes_on(SCAN + drawn((60, 20, "Downloaded from the canal archive", 8)))
    assert all(words in note for words in ("Scanned", "page 2", 'format="image" with #page=2', "outfetch[ocr]"))


@pytest.mark.parametrize("text", [drawn(*prose(700), *prose(600)), b"3 Tr " + drawn((60, 700, "Read before"))])
def test_text_over_a_background_or_a_scan_that_was_read_gets_none(text):
    assert notes_on(SCAN + text) == ""


def test_a_figure_gets_a_note_and_a_logo_none():
    def picture(side):
        return SCAN.replace(b"612 0 0 792", b"%d 0 0 %d" % (side, side)) + drawn(*prose(700))

    assert notes_on(picture(300)).startswith("Figures are not in the text: page 2.")
    assert notes_on(picture(60)) == ""


@pytest.mark.parametrize("shift", [-29, 1000])
def test_a_font_with_no_unicode_map_gives_a_note_and_no_false_words(shift):
    glyphs = "".join(f"{ord(letter) + shift:04x}" for letter in MANUSCRIPT[0])
    document = read_pdf(make_pdf([drawn((60, 700, "Tolls")) + shown(f"/U 10 Tf <{glyphs}> Tj")]), "markdown")
    assert document.content == "[Page 1]\n\nTolls\n\n\ufffd\ufffd\ufffd"
    assert "no Unicode map" in document.notes[0]


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("船只沿码头停泊，并在港务办公室缴纳费", "用，逾期者须另行申请。", "费用"),
        ("boats are kept in the inner har-", "bour all winter", "harbour"),
        ("boats that come from the north-", "East pay less", "north-East"),
        ("the rule was in force in 2030-", "2031 only", "2030-2031"),
        ("see https://example.com/tides/", "today for more", "tides/today"),
    ],
)
def test_how_a_wrapped_line_is_joined(first, second, joined):
    lines = [Line([Word(text, 0, 10 * len(text), 14 * row, 10, Font(), 0)]) for row, text in enumerate((first, second))]
    (block,) = paragraphs(lines)
    assert joined in mended([block.text])[0]


def test_a_hyphen_stays_if_the_word_has_one_elsewhere():
    pages = [f"re{BREAK}sign at the har{BREAK}bour", "re-sign in the harbour"]
    assert mended(pages)[0] == "re-sign at the harbour"
