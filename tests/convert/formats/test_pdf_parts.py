import pytest

from outfetch.convert.formats.pdf import repairs, tables
from outfetch.convert.formats.pdf.lines import Span, lines_of
from outfetch.convert.formats.pdf.paragraphs import paragraphs


def set_out(*rows, width=5):
    """Each row's texts start 200 points apart, and their characters are `width` wide."""
    return lines_of(
        Span(text, 200 * x, 14 * y, 200 * x + width * len(text), 14 * y + 10, 10)
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
        if text
    )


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
    (block,) = paragraphs(set_out([first], [second], width=10))
    assert joined in block.text


def test_aligned_rows_are_a_table():
    lines = set_out(["文件名", "描述"], ["a.cls", "The class,"], ["", "generated"], ["a.bst", "The style"])
    ((grid, taken),) = tables.aligned_tables(lines)
    assert (grid, taken) == ([["文件名", "描述"], ["a.cls", "The class, generated"], ["a.bst", "The style"]], lines)


@pytest.mark.parametrize(
    "row",
    [("1.", "Tie up."), ("Fees ........", "12"), ("and wait while the keeper", "along the towpath instead")],
    ids=["list", "contents", "columns"],
)
def test_other_aligned_text_is_no_table(row):
    assert not list(tables.aligned_tables(set_out(row, row, row, row)))


def test_prose_that_was_cut_into_cells_is_no_table():
    grid = [["The drug", "is made at"], ["Company", "Name"], ["Street", "address"]]
    assert tables.is_table(grid, set_out(*grid))
    assert not tables.is_table(grid, set_out(*([" ".join(row)] for row in grid)))


def test_a_caption_in_the_first_row_stands_before_the_table():
    grid = [["", "Table 2: Fees"], ["Berth", "Fee"], ["a|b", "3"]]
    assert tables.markdown(grid) == "Table 2: Fees\n\n| Berth | Fee |\n|---|---|\n| a\\|b | 3 |"


def test_misread_ligatures_are_taken_from_the_plain_text():
    spans = repairs.with_ligatures([Span("The eftect after a Thip", 0, 0, 9, 9, 9)], "The e\x1bect after a \x1dip")
    assert spans[0].text == "The effect after a flip"
