"""Columns, listings and tables."""

import random
import re

import pytest

from tests.convert.formats.pdfs import drawn, prose, rule, text_of

FEES = [("Berth", "Length", "Fee"), ("North quay", "12", "30.50"), ("South", "", "45"), ("East", "25", "1,070")]


def set_out(rows, top=600, pitch=16, font="F"):
    return [
        (60 + 110 * x, top - pitch * y, text, 10, font)
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
        if text
    ]


def table_in(text):
    return [tuple(cell.strip() for cell in row.split("|")[1:-1]) for row in re.findall(r"(?m)^\| .*", text)]


def across(*ys):
    return b"".join(rule(55, y, 385, y) for y in ys)


def down(top, bottom):
    return b"".join(rule(x, top, x, bottom) for x in (55, 165, 275, 385))


@pytest.mark.parametrize("by_column", [False, True])
@pytest.mark.parametrize(
    "rules",
    [
        b"",
        across(612, 596, 548),
        across(612, 596, 580, 564, 548) + down(612, 548),
        across(612, 596, 548) + down(612, 548),
        across(612, 596, 548) + down(612, 596),
    ],
    ids=["none", "three", "grid", "columns", "head"],
)
def test_a_table_however_it_is_ruled_and_drawn(rules, by_column):
    cells = sorted(set_out(FEES)) if by_column else set_out(FEES)
    assert table_in(text_of(drawn(*prose(720), *cells, *prose(500)) + rules)) == FEES


def test_a_cell_that_wraps_stays_one_cell():
    rows = [("File", "Use"), ("a.cls", "The class that is made"), ("", "from the source"), ("a.bst", "The style")]
    assert table_in(text_of(set_out(rows, pitch=12)))[1] == ("a.cls", "The class that is made from the source")


def test_cells_that_span_rows_and_columns_stand_in_the_first():
    cells = [(60, 592, "Berth", 10), (265, 600, "Fee", 10), *set_out([("", "Summer", "Winter"), FEES[1]], top=584)]
    rules = across(612, 580, 564) + rule(165, 596, 385, 596) + rule(275, 596, 275, 564)
    rules += b"".join(rule(x, 612, x, 564) for x in (55, 165, 385))
    assert table_in(text_of(drawn(*cells) + rules)) == [("Berth", "Fee", ""), ("", "Summer", "Winter"), FEES[1]]


def test_one_string_that_is_spaced_across_columns():
    page = b"".join(b"BT /F 10 Tf 60 Tc 60 %d Td (%d%d) Tj ET\n" % (600 - 14 * n, n, n + 5) for n in range(3))
    assert table_in(text_of(page)) == [("0", "5"), ("1", "6"), ("2", "7")]


@pytest.mark.parametrize("row", [("1.", "Tie up."), ("Fees ............", "12"), ("-", "Ropes")])
def test_other_aligned_text_is_no_table(row):
    assert not table_in(text_of(set_out([row] * 4)))


def test_a_frame_around_prose_is_no_table():
    assert text_of(drawn(*prose(700)) + b"\n50 630 400 90 re S") == text_of(prose(700))


def test_code_keeps_its_spacing_and_its_column():
    left = ["#include <tide.h>", "int level  = 1;", "int margin = 22;", "    return level;"]
    right = ["while open:", "    boats += 1", "    gate.wait()", "close(gate)"]
    page = [(x, 700 - 12 * y, text, 10, "M") for x, lines in ((60, left), (330, right)) for y, text in enumerate(lines)]
    assert text_of(page) == "\n\n".join("\n".join(["```", *lines, "```"]) for lines in (left, right))


def test_code_that_is_set_letter_by_letter_keeps_its_words():
    page = [(60 + 6.9 * x, 700, letter, 10, "M") for x, letter in enumerate("#include <a.h>") if letter != " "]
    assert text_of(page) == "```\n#include <a.h>\n```"


def test_columns_that_are_drawn_across_and_not_level():
    left, right = (
        [f"{side} of the page has line number {row} in it" for row in range(12)] for side in ("Left", "Right")
    )
    page = [(60, 700 - 12 * row, text) for row, text in enumerate(left)]
    page += [(320, 697 - 17 * row, text) for row, text in enumerate(right)]
    assert text_of(sorted(page, key=lambda text: -text[1])).split() == " ".join(left + right).split()


def test_a_table_in_one_column_leaves_the_other_alone():
    page = [(x, y, text[:40]) for x, y, text in prose(600)] + [(x + 270, *rest) for x, *rest in set_out(FEES)]
    text = text_of(page)
    assert table_in(text) == FEES
    assert "\n" not in text.partition("\n\n")[0]


@pytest.mark.parametrize("seed", range(30))
def test_no_word_is_lost_among_rules(seed):
    chance = random.Random(seed)
    xs, ys = range(60, 540, 80), range(140, 640, 16)
    places = chance.sample([(x, y) for x in xs for y in ys], chance.randint(1, 150))
    texts = [
        (x, y, f"w{x}at{y}", chance.choice((8, 11)), chance.choice("FFBM"))
        for x, y in sorted(places)[:: 1 - seed % 2 * 2]
    ]
    rules = [rule(x - 4, chance.choice(ys) - 4, x - 4, chance.choice(ys) - 4) for x in chance.choices(xs, k=9)]
    rules += [rule(chance.choice(xs) - 4, y - 4, chance.choice(xs) - 4, y - 4) for y in chance.choices(ys, k=20)]
    found = re.findall(r"w\d+at\d+", text_of(drawn(*texts) + b"".join(rules)))
    assert sorted(found) == sorted(text[2] for text in texts)
