from io import BytesIO

import pytest
import xlwt

from outfetch.convert.formats.office import sheets
from outfetch.convert.formats.office.binary.xls import NO_RESULTS
from tests.convert.formats.office import binaries
from tests.convert.formats.office.reading import read, table, text
from tests.convert.formats.offices import opendocument, part, row, sheet, xlsx

LOCKS = table(
    "Reach;Rise;Code (hidden column);Plan;",
    "North;7.5%;00501;[Map](https://example.com/a#b);",
    "North;10^4;~~4~~;✓;(hidden row)",
)
SHOWN = f"## Locks\n\nReport\n\n{LOCKS}"
HEAD = ("Reach", "Rise", "Code", "Plan")


def as_xlsx():
    rows = (
        row(1, "Report")
        + row(2, *HEAD)
        + row(3, "North", (0.075, 1), (501, 2), "Map")
        + row(4, "covered", None, (4, 3), ("ü", 4), attributes='hidden="1"').replace(
            '<c r="C4"', '<c r="B4" t="s"><v>0</v></c><c r="C4"'
        )
    )
    after = (
        '<mergeCells><mergeCell ref="A1:D1"/><mergeCell ref="A3:A4"/></mergeCells>'
        '<hyperlinks><hyperlink ref="D3" r:id="hyperlink" location="b"/></hyperlinks>'
        "<headerFooter><oddHeader>&amp;C&amp;12Notice 17</oddHeader></headerFooter>"
    )
    locks = sheet(rows, '<cols><col min="3" max="3" hidden="1"/></cols>', after, hyperlink="https://example.com/a")
    raised = '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>4</t></r><rPh><t>guide</t></rPh>'
    fonts = ("", "", "", "<strike/>", '<name val="Wingdings"/>')
    return xlsx({"Locks": locks, "hidden": row(1, "Old")}, [raised], (0, "0.0%", "00000", 0, 0), fonts)


def saved(book):
    book.save(file := BytesIO())
    return file.getvalue()


def as_xls():
    book = xlwt.Workbook()
    locks, old = book.add_sheet("Locks"), book.add_sheet("hidden")
    locks.write_merge(0, 0, 0, 3, "Report")
    for column, name in enumerate(HEAD):
        locks.write(1, column, name)
    locks.write_merge(2, 3, 0, 0, "North")
    locks.write(2, 1, 0.075, xlwt.easyxf(num_format_str="0.0%"))
    locks.write(2, 2, 501, xlwt.easyxf(num_format_str="00000"))
    locks.write(2, 3, xlwt.Formula('HYPERLINK("https://example.com/a#b";"Map")'))
    locks.write_rich_text(3, 1, ["10", ("4", xlwt.easyfont("escapement superscript"))])
    locks.write(3, 2, 4, xlwt.easyxf("font: struck_out on"))
    locks.write(3, 3, "ü", xlwt.easyxf("font: name Wingdings"))
    locks.row(3).hidden = locks.col(2).hidden = old.visibility = 1
    locks.header_str, locks.footer_str, old.header_str, old.footer_str = b"&C&12Notice 17", b"&P", b"", b""
    old.write(0, 0, "Old")
    return saved(book)


def open_row(*cells, attributes=""):
    """Each cell is its content, or that and its attributes."""
    pairs = (cell if isinstance(cell, tuple) else (cell, "") for cell in cells)
    written = (
        f"<table:table-cell {more}>{words and f'<text:p>{words}</text:p>'}</table:table-cell>" for words, more in pairs
    )
    return f"<table:table-row {attributes}>{''.join(written)}</table:table-row>"


def ods(rows, styles="", after="", parts=()):
    body = f'<table:table table:name="Locks" table:style-name="T">{rows}</table:table>{after}'
    return opendocument("spreadsheet", body, styles, parts)


def as_ods():
    def style(name, family, look, attributes=""):
        named = f'style:name="{name}" style:family="{family}" {attributes}'
        return f"<style:style {named}><style:text-properties {look}/></style:style>"

    styles = (
        style("Up", "text", 'style:text-position="super 58%"')
        + style("Out", "table-cell", 'style:text-line-through-style="solid"')
        + style("Tick", "table-cell", 'fo:font-family="Wingdings"')
        + style("Off", "table", 'table:display="false"')
        + style("T", "table", "", 'style:master-page-name="M"')
    )
    marked = (
        '10<text:span text:style-name="Up">4</text:span>',
        ("4", 'table:style-name="Out"'),
        ("ü", 'table:style-name="Tick"'),
    )
    rows = (
        '<table:table-column table:number-columns-repeated="2"/><table:table-column table:visibility="collapse"/>'
        + open_row(("Report", 'table:number-columns-spanned="4"'))
        + f"<table:table-header-rows>{open_row(*HEAD)}</table:table-header-rows>"
        + open_row(
            ("North", 'table:number-rows-spanned="2"'),
            "7.5%",
            "00501",
            '<text:a xlink:href="https://example.com/a#b">Map</text:a>',
        )
        + open_row("", *marked, attributes='table:visibility="filter"')
        + open_row(("", 'table:number-columns-repeated="16384"'), attributes='table:number-rows-repeated="1048000"')
    )
    hidden = f'<table:table table:name="hidden" table:style-name="Off">{open_row("Old")}</table:table>'
    master = '<a><master-page name="M"><header><p>Notice 17</p></header></master-page></a>'
    return ods(rows, styles, hidden, {"styles.xml": master})


@pytest.mark.parametrize("write", [as_xlsx, as_xls, as_ods])
def test_each_format_shows_the_same_sheet(write):
    main, full = read(write()), read(write(), "full")
    assert main.content == SHOWN
    assert main.notes == (
        'Headers and footers are left out. format="full" has them.',
        'Hidden sheets are left out: 1 of 2. format="full" has them.',
    )
    assert (full.content, full.notes) == (
        f"{SHOWN}\n\n> Header: Notice 17\n\n## hidden (hidden sheet)\n\n{table('Old')}",
        (),
    )


def test_the_binary_workbook():
    def at(column, style=0):
        return binaries.numbers("I", column, style)

    records = (
        (0, bytes(13)),
        (6, at(0) + binaries.counted("North")),
        (5, at(1, 1) + binaries.numbers("d", 0.075)),
        (0, binaries.numbers("I", 1, 0) + b"\0\0\0\x10\0"),
        (2, at(1) + binaries.numbers("i", -1234 << 2 | 3)),
        (176, binaries.numbers("I", 0, 1, 0, 0)),
    )
    assert text(binaries.xlsb(records, "0.0%")) == "## Locks\n\n" + table("North;7.5%;", "North;-12.34;(hidden row)")


def test_blank_rows_and_columns_are_left_out():
    rows = row(1, None, "Lock", None, None, "Depth") + row(2, None, " ") + row(90_000, None, None, None, None, 4)
    assert text(xlsx({"A": rows})) == "## A\n\n" + table("Lock;Depth", ";4")


def test_a_merged_heading_names_each_column_and_a_long_cell_is_not_repeated():
    long = "word " * 20 + "end"
    rows = row(1, "Lock", 2031) + row(2, long, 1, 2) + row(3, None, 3, 4)
    merges = '<mergeCells><mergeCell ref="B1:C1"/><mergeCell ref="A2:A1048576"/></mergeCells>'
    assert text(xlsx({"A": sheet(rows, after=merges)})) == "## A\n\n" + table(
        "Lock;2031;2031", f"{long};1;2", "(as above);3;4"
    )


@pytest.mark.parametrize(("stored", "options"), [("<v/>", ""), ("<v>0</v>", '<calcPr fullCalcOnLoad="1"/>')])
def test_a_formula_without_its_result_is_given_itself(stored, options):
    formulas = ("A1+2", 'HYPERLINK("https://example.com/","Map")')
    cells = "".join(f"<c><f>{formula}</f>{stored}</c>" for formula in formulas)
    document = read(xlsx({"A": f'<row>{cells}<c t="b"><f>1=1</f><v>1</v></c></row>'}, options=options))
    assert document.content == "## A\n\n" + table("=A1+2;[Map](https://example.com/);TRUE")
    assert document.notes == (sheets.UNCALCULATED,)


def test_an_old_workbook_without_results_says_so():
    book = xlwt.Workbook()
    book.add_sheet("A").write(0, 0, xlwt.Formula("1+2"))
    assert NO_RESULTS in read(saved(book)).notes


def test_strings_that_cross_records_are_whole():
    book, strings = xlwt.Workbook(), [f"{n} {'船闸' if n % 2 else 'lock'} " * 900 + "end" for n in range(10)]
    page = book.add_sheet("A")
    for number, string in enumerate(strings):
        page.write(number, 0, string)
    assert text(saved(book)) == "## A\n\n" + table(*strings)


def test_comments_and_ticks_stand_with_their_cells():
    comment = '<comment ref="B2" authorId="0"><text><t>Ann:\nBefore dredging</t></text></comment>'
    box = '<ClientData ObjectType="Checkbox"><Anchor>2, 0, 1, 0, 3, 0, 2, 0</Anchor><Checked>1</Checked></ClientData>'
    locks = sheet(
        row(1, "Lock", "Depth") + row(2, "East", 4),
        comments=part("comments", f"<authors><author>Ann</author></authors><commentList>{comment}</commentList>"),
        vmlDrawing=f"<xml><shape><textbox>Open</textbox>{box}</shape></xml>",
    )
    assert text(xlsx({"A": locks})).split("\n\n")[1:] == [
        table("Lock;Depth;", "East;4;[x] Open"),
        "> Comment by Ann on “B2: East, 4”: Before dredging",
    ]


def test_an_open_sheet_repeats_cells_and_falls_back_on_values():
    cells = (
        ("a", 'table:number-columns-repeated="2"'),
        ("", 'office:value-type="percentage" office:value="0.075"'),
        ("5", 'office:value="-5"'),
    )
    rows = open_row(*cells, attributes='table:number-rows-repeated="2"')
    assert text(ods(rows)) == "## Locks\n\n" + table("a;a;7.5%;-5", "a;a;7.5%;-5")
